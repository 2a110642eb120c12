"""The native engine beyond the paper's sizes: how its cost grows, and whether it stays ahead of Java."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

import mekatwin
from benchmarks.data import METHODS, Names, Problem, Sizes, load, shuffled
from benchmarks.isolation import traced_megabytes
from benchmarks.report import Report, Row
from benchmarks.timing import fit_and_score, race
from mekatwin import make_classifier
from mekatwin.methods.spec import TOLERANCE

JAVA_LIMIT = 60
TRAINING_SIZES = (640, 6400)


class Shape(NamedTuple):
    training_rows: int = 640
    test_rows: int = 10_000
    words: int = 5_000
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


def growth(report: Report, methods: Names = METHODS) -> None:
    """Each of four sizes of a generated catalogue is made ten times larger in turn."""
    mekatwin.native.compile_kernels()
    problems = []
    for shape in (
        Shape(),
        *(Shape()._replace(**{name: 10 * size}) for name, size in Shape()._asdict().items()),
    ):
        X, Y = catalogue(shape.training_rows + shape.test_rows, shape.words, shape.labels)
        problems.append(Problem(X[: shape.training_rows], Y[: shape.training_rows], X[shape.training_rows :]))

    def cost(method: str, problem: Problem) -> tuple[float, float]:
        _, seconds = fit_and_score(make_classifier(method), problem)
        return seconds, traced_megabytes(fit_and_score, make_classifier(method), problem)

    def row(method: str) -> Row:
        seconds, megabytes = np.transpose([cost(method, problem) for problem in problems])
        times, peaks = ([f"{it:.1f}" for it in costs[1:] / costs[0]] for costs in (seconds, megabytes))
        return [method, *times, " / ".join(peaks), f"{1000 * seconds[0]:.1f}", f"{megabytes[0]:.1f}"]

    report.table(
        f"The factor by which CPU time grows, from {Shape()}",
        ["method", *(name.replace("_", " ") for name in Shape._fields)],
        map(row, methods),
        "speed-growth",
        ["factors of peak memory", "ms at first", "MB at first"],
    )


def _large_problems(sizes: Sizes) -> dict[str, dict[str, Problem]]:
    """For each dataset, its problems by their headings."""
    mekatwin.native.compile_kernels()
    imdb = load("imdb-full")
    return {
        name: {f"{name}, {size:,}": Problem(X[rows[:size]], Y[rows[:size]], X) for size in sizes}
        for name, (X, Y) in {"Imdb": (imdb.X, imdb.Y), "catalogue": catalogue(100_000, 50_000, 200)}.items()
        for rows in [shuffled(len(Y))]
    }


def native(report: Report, methods: Names = METHODS, sizes: Sizes = TRAINING_SIZES) -> None:
    """Train on a sample of all of Imdb, or of a catalogue of 100,000 items, and score every row."""
    problems = {title: it for own in _large_problems(sizes).values() for title, it in own.items()}
    rows = (
        [method, *(f"{fit_and_score(make_classifier(method), it)[1]:.2f}" for it in problems.values())]
        for method in methods
    )
    report.table("CPU seconds, by data and training rows", ["method", *problems], rows, "speed-large")


def java(report: Report, methods: Names = METHODS, sizes: Sizes = TRAINING_SIZES) -> None:
    """The same in Java, which is stopped at 60 s. Where it fails, it is not given more rows."""
    problems = _large_problems(sizes)

    def entries(method: str, name: str) -> Iterator[str]:
        original, failure = make_classifier(method, "meka", time_limit=JAVA_LIMIT), None
        for problem in problems[name].values():
            if failure:
                yield "not run"
                continue
            try:
                _, theirs, ours, difference, _ = race(name, original, make_classifier(method), problem)
                yield f"{theirs:.2f} / {ours:.2f}{' (other scores)' if difference > TOLERANCE else ''}"
            except mekatwin.bridge.JavaTimeout:
                yield (failure := f"over {JAVA_LIMIT}")
            except mekatwin.bridge.JavaError as error:
                yield (failure := f"fails: {str(error)[:40]}")

    columns = ["method", *(title for own in problems.values() for title in own)]
    report.table(
        "CPU seconds, Java / native",
        columns,
        ([method, *(it for name in problems for it in entries(method, name))] for method in methods),
    )


PARTS = growth, native, java
