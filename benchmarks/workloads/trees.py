"""J48 where it has the least to share: full dense sets, and word counts; and a fit in threads."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer

from benchmarks.data import Names, Problem, load, shuffled
from benchmarks.report import Report
from benchmarks.timing import Race, fit_and_score, medians, race, ratio_rows, wall_seconds
from mekatwin import make_classifier

DENSE, WORDS = ("emotions", "yeast", "scene"), ("slashdot", "imdb")
METHODS = ("br", "cc", "lp", "ecc")
LEAST_OVER_JAVA, MOST_OVER_BINARY, LEAST_WITH_TWO_THREADS = 20, 2, 1.7


def two_thirds(X: Any, Y: np.ndarray) -> Problem:
    train, test = np.split(shuffled(len(Y)), [2 * len(Y) // 3])
    return Problem(X[train], Y[train], X[test])


def dense(report: Report, methods: Names = METHODS) -> None:
    problems = {name: two_thirds(load(name).X, load(name).Y) for name in DENSE}

    def races(method: str) -> list[Race]:
        java, twin = make_classifier(method, "meka"), make_classifier(method)
        java.fit_and_score(*problems["emotions"], "warm-up")
        for problem in problems.values():  # Large trees have a compiled function of their own.
            fit_and_score(twin, problem)
        raced = [race(name, java, twin, problem) for name, problem in problems.items()]
        report.check(all(it.difference == 0 for it in raced), f"{method} has other scores than Java")
        is_fast = sum(it.theirs for it in raced) >= LEAST_OVER_JAVA * sum(it.ours for it in raced)
        report.check(is_fast, f"{method} is not {LEAST_OVER_JAVA} times as fast as Java")
        return raced

    raced = ((method, races(method)) for method in methods)
    rows = ratio_rows(raced, DENSE, lambda it: [f"{it.theirs.sum():.2f}", f"{it.ours.sum():.2f}"], digits=2)
    title = "Java's CPU time over the native engine's"
    report.table(title, ["method", *DENSE, "all three"], rows, "speed-j48", ["Java, s", "native, s"])


def words(report: Report, methods: Names = METHODS) -> None:
    """The corpora only say whether a word occurs, so each occurrence is given a drawn count."""

    def entries(method: str, corpus: str) -> Iterator[str]:
        data, model = load(corpus), make_classifier(method)
        counts: Any = data.X.copy()
        counts.data = np.random.RandomState(0).geometric(0.6, counts.nnz).astype(np.float64)
        problems = [two_thirds(X, data.Y) for X in (data.X, counts, TfidfTransformer().fit_transform(counts))]
        model.compile_for(data.X)
        binary, *others = medians(
            lambda it: fit_and_score(model, it)[1], problems, 1 if method == "ecc" else 3
        )
        report.check(
            max(others) <= MOST_OVER_BINARY * binary, f"{method} is slow on {corpus}'s weighted words"
        )
        return (f"{it / binary:.1f}" for it in others)

    columns = [map(" / ".join, zip(*map(partial(entries, it), WORDS), strict=True)) for it in methods]
    title = f"CPU time over that of the same words made binary, on {' / '.join(WORDS)}"
    rows = zip(["counts", "tf-idf"], *columns, strict=True)
    report.table(title, ["words as", *methods], rows, "speed-j48-words")


def threads(report: Report) -> None:
    data, models = load("yeast"), [make_classifier("ecc", n_jobs=count) for count in (1, 2)]
    models[0].compile_for(data.X)
    one, two = medians(lambda model: wall_seconds(model.fit, data.X, data.Y), models, 5)
    title = "Wall seconds to train ECC on all of Yeast: the median of five"
    report.table(title, ["1 thread", "2 threads", "ratio"], [[f"{it:.2f}" for it in (one, two, one / two)]])
    report.check(
        one >= LEAST_WITH_TWO_THREADS * two, f"two threads are not {LEAST_WITH_TWO_THREADS} times as fast"
    )
    report.check(np.array_equal(*(it.predict_proba(data.X) for it in models)), "threads change the scores")


PARTS = dense, words, threads
