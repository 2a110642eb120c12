"""The native engine beyond the paper's sizes: how it grows, and whether it stays ahead of Java.

python scripts/benchmark_large_data.py [--only growth,native,java]. Java is stopped at 60 s a cell.
"""

import argparse
import tracemalloc
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from timing import fit_and_score, print_hardware, print_header, print_row

import mekatwin
from mekatwin.methods import PAPER_METHODS

JAVA_LIMIT = 60
TRAINING_SIZES = (640, 6400)


class Shape(NamedTuple):
    training_rows: int = 640
    test_rows: int = 10_000
    features: int = 5_000
    labels: int = 20


def catalogue(n_items: int, n_features: int, n_labels: int) -> tuple[Any, np.ndarray]:
    """Items with about three labels and thirty words, both long-tailed. A label has words of its own."""
    random = np.random.RandomState(0)

    def long_tailed(count: int, shape: tuple[int, int]) -> np.ndarray:
        chances = 1 / np.arange(10, 10 + count)
        return random.choice(count, shape, p=chances / chances.sum())

    labels = long_tailed(n_labels, (n_items, 3))
    topics = random.randint(n_features, size=(n_labels, 20))
    own_words = topics[labels.repeat(2, axis=1), long_tailed(20, (n_items, 6))]
    words = np.hstack([own_words, long_tailed(n_features, (n_items, 24))])
    items = np.arange(n_items)
    X = sparse.csr_array((np.ones(words.size), (items.repeat(30), words.ravel())), (n_items, n_features))
    Y = np.zeros((n_items, n_labels), np.int8)
    Y[items[:, np.newaxis], labels] = 1
    return X.sign(), Y


def cost(method: str, X: Any, Y: np.ndarray, X_test: Any) -> np.ndarray:
    """CPU seconds and peak megabytes, from separate runs, as tracing memory takes time."""
    _, seconds = fit_and_score(mekatwin.make_classifier(method), X, Y, X_test)
    tracemalloc.start()
    fit_and_score(mekatwin.make_classifier(method), X, Y, X_test)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds, peak / 1e6])


def measure_growth() -> None:
    shapes = [Shape(), *(Shape()._replace(**{name: 10 * size}) for name, size in Shape()._asdict().items())]
    problems = []
    for shape in shapes:
        X, Y = catalogue(shape.training_rows + shape.test_rows, shape.features, shape.labels)
        problems.append((X[: shape.training_rows], Y[: shape.training_rows], X[shape.training_rows :]))
    tenfold = [f"10 × {name.replace('_', ' ')}" for name in Shape._fields]
    print_header(f"Factors of CPU time / peak memory, from {Shape()}", "method", "ms / MB", *tenfold)
    for method in PAPER_METHODS:
        base, *larger = (cost(method, *problem) for problem in problems)
        factors = ["{:.1f} / {:.1f}".format(*(grown / base)) for grown in larger]
        print_row([method, f"{1000 * base[0]:.1f} / {base[1]:.1f}", *factors])


def measure_large(name: str, X: Any, Y: np.ndarray, with_java: bool) -> None:
    """Train on a random sample, and score every row."""
    rows = np.random.RandomState(0).permutation(len(Y))
    columns = [f"{engine}, {size:,} rows" for size in TRAINING_SIZES for engine in ("native", "Java")]
    print_header(
        f"CPU seconds on {name}: {X.shape[0]:,} × {X.shape[1]:,}, {Y.shape[1]} labels", "method", *columns
    )
    for method in PAPER_METHODS:
        cells, java_ran = [], with_java
        for size in TRAINING_SIZES:
            problem = X[rows[:size]], Y[rows[:size]], X
            scores, seconds = fit_and_score(mekatwin.make_classifier(method), *problem)
            # What Java cannot do with fewer rows, it is not asked to do with more.
            outcome, java_ran = _java(method, name, problem, scores) if java_ran else ("not run", False)
            cells += [f"{seconds:.2f}", outcome]
        print_row([method, *cells])


def _java(method: str, name: str, problem: tuple[Any, ...], native_scores: np.ndarray) -> tuple[str, bool]:
    try:
        java = mekatwin.make_classifier(method, "meka", time_limit=JAVA_LIMIT).fit_and_score(*problem, name)
    except mekatwin.bridge.JavaTimeout:
        return f"over {JAVA_LIMIT}", False
    except mekatwin.bridge.JavaError as error:
        return f"fails: {str(error)[:40]}", False
    difference = np.abs(java.scores - native_scores).max()
    return f"{java.fit_seconds + java.predict_seconds:.2f}" + (
        " (other scores)" if difference > 1e-9 else ""
    ), True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="growth,native,java", type=lambda text: text.split(","))
    parts = parser.parse_args().only
    print_hardware()
    mekatwin.native.compile_kernels()
    if "growth" in parts:
        measure_growth()
    if "native" in parts or "java" in parts:
        imdb = mekatwin.load_dataset("imdb-full")
        measure_large("all of Imdb", imdb.X, imdb.Y, "java" in parts)
        measure_large("the catalogue", *catalogue(100_000, 50_000, 200), "java" in parts)


if __name__ == "__main__":
    main()
