"""J48 where it has the least to share: dense data of full size, and word counts; and a fit in threads.

python scripts/benchmark_trees.py [--only dense,words,threads], on an otherwise idle machine.
The exit code is 1 if scores differ or a target is missed.
"""

import argparse
import sys
from itertools import product
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer
from timing import add_choices, fit_and_score, print_hardware, print_header, print_row

import mekatwin

DENSE, WORDS = ("emotions", "yeast", "scene"), ("slashdot", "imdb")
METHODS = ("br", "cc", "lp", "ecc")
LEAST_OVER_JAVA, MOST_OVER_BINARY, LEAST_WITH_TWO_THREADS = 20, 2, 1.7


def two_thirds(X: Any, Y: np.ndarray) -> tuple[Any, np.ndarray, Any]:
    """The training rows, their labels, and the other rows."""
    rows, n_train = np.random.RandomState(0).permutation(len(Y)), 2 * len(Y) // 3
    return X[rows[:n_train]], Y[rows[:n_train]], X[rows[n_train:]]


def dense() -> bool:
    print_header("Java's CPU time over the native engine's", "method", *DENSE, "all", "Java, s", "native, s")
    cells = {name: two_thirds(data.X, data.Y) for name in DENSE for data in [mekatwin.load_dataset(name)]}
    passed = True
    for method in METHODS:
        java, twin = (mekatwin.make_classifier(method, engine) for engine in ("meka", "native"))
        java.fit_and_score(*cells["emotions"], "warm-up")
        for cell in cells.values():  # Large trees have a kernel of their own.
            fit_and_score(twin, *cell)
        timed = []
        for name, cell in cells.items():
            theirs, (scores, seconds) = java.fit_and_score(*cell, name), fit_and_score(twin, *cell)
            timed.append((theirs.fit_seconds + theirs.predict_seconds, seconds))
            passed &= np.array_equal(scores, theirs.scores)
        totals = np.sum(timed, axis=0)
        print_row([method, *(f"{a / b:.1f}" for a, b in [*timed, totals]), *(f"{it:.2f}" for it in totals)])
        passed &= totals[0] >= LEAST_OVER_JAVA * totals[1]
    return passed


def words() -> bool:
    """The corpora only say whether a word occurs, so each occurrence is given a drawn count."""
    print_header(
        "CPU time over that of the same words made binary", "method", "data", "counts", "tf-idf", "binary, s"
    )
    passed = True
    for method, name in product(METHODS, WORDS):
        data, model = mekatwin.load_dataset(name), mekatwin.make_classifier(method)
        counts: Any = data.X.copy()
        counts.data = np.random.RandomState(0).geometric(0.6, counts.nnz).astype(np.float64)
        cells = [two_thirds(X, data.Y) for X in (data.X, counts, TfidfTransformer().fit_transform(counts))]
        model.compile_for(data.X)
        turns = [
            [fit_and_score(model, *cell)[1] for cell in cells] for _ in range(1 if method == "ecc" else 3)
        ]
        binary, *others = np.median(turns, axis=0)
        print_row([method, name, *(f"{it / binary:.1f}" for it in others), f"{binary:.2f}"])
        passed &= max(others) <= MOST_OVER_BINARY * binary
    return passed


def threads() -> bool:
    data = mekatwin.load_dataset("yeast")
    models = [mekatwin.make_classifier("ecc", n_jobs=count) for count in (1, 2)]
    models[0].compile_for(data.X)
    seconds: list[list[float]] = [[], []]
    for _, (model, own) in product(range(5), zip(models, seconds, strict=True)):
        start = perf_counter()
        model.fit(data.X, data.Y)
        own.append(perf_counter() - start)
    one, two = map(median, seconds)
    print_header(
        "Wall seconds to train ECC on all of Yeast: the median of five", "1 thread", "2 threads", "ratio"
    )
    print_row(f"{it:.2f}" for it in (one, two, one / two))
    return one >= LEAST_WITH_TWO_THREADS * two and np.array_equal(
        *(it.predict_proba(data.X) for it in models)
    )


def main() -> int:
    parts, parser = (
        {it.__name__: it for it in (dense, words, threads)},
        argparse.ArgumentParser(description=__doc__),
    )
    add_choices(parser, only=parts)
    chosen = parser.parse_args().only
    print_hardware()
    outcomes = [parts[name]() for name in chosen]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
