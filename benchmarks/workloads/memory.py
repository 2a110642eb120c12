"""CPU time and peak memory of every native learner and method, as the data grow. Linux only.

Each measurement is a fit and a `predict_proba` in a forked process, which may take --seconds of CPU time and
allocate --gb. The peak is how far its resident memory rose, so it leaves out the data and the compiled code.
--sizes also takes wide, many-labelsets and many-labels.
"""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Annotated, NamedTuple

import numpy as np
from numba.core import event
from scipy import sparse

import mekatwin_native as native
from benchmarks.data import Names, Problem
from benchmarks.driver import some_of
from benchmarks.isolation import in_a_fork
from benchmarks.report import Report, Row
from benchmarks.timing import fit_and_score
from mekatwin_native.core.learner import Learner
from mekatwin_native.core.method import Method

STORAGES = "dense", "sparse"
WORDS_A_ROW = 30
# A case belongs to the first group whose pattern it matches.
GROUPS = {
    "J48, REPTree, RandomTree, DecisionStump, ZeroR": "../(J48|REPTree|RandomTree|DecisionStump|ZeroR)",
    "RandomForest, Bagging": "../(RandomForest|Bagging)",
    "AdaBoostM1": "../AdaBoostM1",
    "NaiveBayes, NaiveBayesMultinomial": "../NaiveBayes(Multinomial)?",
    "NaiveBayes `-K`": "../NaiveBayes-K",
    "IBk": "../IBk",
    "SGD": "../SGD",
    "Logistic under BR": "BR/Logistic",
    "Logistic under PS": "PS/Logistic",
    "SMO, and `-M` under BR": "../SMO|BR/SMO-M",
    "SMO `-M` under PS": "PS/SMO-M",
    "SMO `-N 1`": "../SMO-N1",
    "SMO, RBF or quadratic": "../SMO-.*",
    "Ensembles of BR, chains or PS; ERFH": "Bagging.*|Ensemble.*|RandomSubspaceML|ERFH",
    "MCC, CT, PCC, CDT": "MonteCarlo.*|.*Trellis|Probabilistic.*",
    "PMCC": "PopulationClassifierChain",
    "CDN": "ConditionalDependencyNetwork",
    "BR, BRq, MBR, the other chains": ".*Relevance|MBR|.*Chain",
    "LC, LP, PS, PSt, PPT, RAkEL, RAkELd, HASEL": "LabelComb.*|LabelPow.*|.*Sets|PPT|.*RAkELd?|HASEL",
    "CLR, FW": "CalibratedLabelRanking|FourClassPairwise",
    "MLkNN, BRkNN, IBLR": "MLkNN|BRkNN|IBLR",
    "Thresholders": "OneThreshold|.Cut|MLPTO|ExampleBased.*",
    "Stacking, IncludeLabels, AdaBoostMH": "MultiLabelStacking|IncludeLabelsClassifier|AdaBoostMH",
    "FewShot": "FewShot",
    "PCTForest": "PCTForest",
    "HOMER, SubsetMapper, RT, MULAN and the rest": ".*",
}


class Size(NamedTuple):
    rows: int = 300
    dense_features: int = 30
    sparse_features: int = 1000
    labels: int = 6
    test_rows: int = 2000


SIZES = {
    "usual": Size(),
    "rows": Size(rows=3000),
    "features": Size(dense_features=300, sparse_features=10_000),
    "labels": Size(labels=60),
    "test-rows": Size(test_rows=20_000),
}
# Only on request: these show what grows as a product of two sizes, and most cases then pass the time limit.
LARGE_SIZES = {
    "wide": Size(25_000, 300, 28_000, 6, 2000),
    "many-labelsets": Size(8000, 10, 1000, 60, 25_000),
    "many-labels": Size(300, 10, 1000, 1000, 25_000),
}


def every_case() -> dict[str, Callable[[], Method]]:
    """Each method with its defaults, and each learner under BR and under PS, which has many classes."""
    classes = {name: cls for name in dir(native) if isinstance(cls := getattr(native, name), type)}
    learners: dict[str, Callable[[], Learner]] = {
        **{name: cls for name, cls in classes.items() if issubclass(cls, Learner)},
        "NaiveBayes-K": partial(native.NaiveBayes, kernel_density=True),
        "SMO-N1": partial(native.SMO, scaling="standardize"),
        "SMO-RBF": partial(native.SMO, kernel="rbf"),
        "SMO-E2": partial(native.SMO, exponent=2.0),
        "SMO-M": partial(native.SMO, calibrate=True),
    }
    cases: dict[str, Callable[[], Method]] = {}
    for short, method in ("BR", native.BinaryRelevance), ("PS", native.MekaPrunedSets):
        for name, learner in sorted(learners.items()):
            if (short, name) != ("PS", "SGD"):
                cases[f"{short}/{name}"] = partial(_over, method, learner)
    return cases | {name: cls for name, cls in classes.items() if issubclass(cls, Method)}


def _over(method: Callable[[Learner], Method], learner: Callable[[], Learner]) -> Method:
    return method(learner())


CASES = every_case()


def generated(size: Size, storage: str) -> Problem:
    """A label is a noisy linear rule that a fifth of rows meet."""
    generator, n_rows = np.random.default_rng(0), size.rows + size.test_rows
    if storage == "dense":
        X = generator.random((n_rows, size.dense_features))
    else:  # Counts of words, of which the first are the most frequent.
        words = (size.sparse_features * generator.random(n_rows * WORDS_A_ROW) ** 2).astype(np.int32)
        places = np.arange(n_rows).repeat(WORDS_A_ROW), words
        X = sparse.csr_array((np.ones(len(words)), places), (n_rows, size.sparse_features))
    signal = X[: size.rows] @ generator.normal(size=(X.shape[1], size.labels))
    signal += signal.std(axis=0) * generator.normal(0, 0.5, signal.shape)
    return Problem(
        X[: size.rows], (signal > np.quantile(signal, 0.8, axis=0)).astype(np.int8), X[size.rows :]
    )


def outcome_of(method: Method, problem: Problem) -> str:
    with event.install_recorder("numba:compile") as compilations:
        try:
            outcome = f"{fit_and_score(method, problem)[1]:.2f}"
        except (ValueError, MemoryError) as error:
            is_refusal = isinstance(error, ValueError) or type(error).__name__ == "NotEnoughMemoryError"
            outcome = "refused" if is_refusal else "out of memory"
    return "compiled" if compilations.buffer else outcome


def entry(method: Method, problem: Problem, seconds: int, gigabytes: float) -> str:
    for _ in range(2):  # Compiling spoils the figures, and is not needed again.
        outcome, peak = in_a_fork(partial(outcome_of, method, problem), seconds, gigabytes)
        if outcome != "compiled":
            break
    return f"{outcome} / {peak:.0f}"


def summary(cells: dict[str, list[list[str]]]) -> Iterator[list[str]]:
    """A row for each of the `GROUPS`, from each case's lines of cells. It has the worst of each column."""
    left = set(cells)
    for title, pattern in GROUPS.items():
        names = {name for name in left if re.fullmatch(pattern, name)}
        left -= names
        columns = zip(*(line for name in names for line in cells[name]), strict=True)
        if names:
            yield [title, *map(_worst, columns)]


def _worst(cells: Iterable[str]) -> str:
    outcomes, peaks = zip(*(cell.split(" / ") for cell in cells), strict=True)
    times = [float(it) for it in outcomes if it[0].isdigit()]
    stopped = [it for it in outcomes if not it[0].isdigit() and it != "refused"]
    shown = min(stopped) if stopped else f"{max(times):.2f}" if times else "refused"
    return f"{shown} / {max(map(int, peaks))}" + " †" * (shown != "refused" and "refused" in outcomes)


def measure(
    report: Report,
    cases: Names = tuple(CASES),
    sizes: Annotated[Names, some_of(SIZES | LARGE_SIZES)] = tuple(SIZES),
    storage: Names = STORAGES,
    seconds: int = 6,
    gb: float = 2.0,
) -> None:
    warnings.simplefilter("ignore")
    cells: dict[str, list[list[str]]] = {name: [] for name in cases}

    def rows(stored: str) -> Iterator[Row]:
        few_rows = generated(Size(100, 10, 30, 4, 100), stored)
        problems = [generated((SIZES | LARGE_SIZES)[size], stored) for size in sizes]
        for name, lines in cells.items():
            with suppress(ValueError):  # This loads the compiled code, which the forks then share.
                fit_and_score(CASES[name](), few_rows)
            lines.append([entry(CASES[name](), problem, seconds, gb) for problem in problems])
            yield [name, *lines[-1]]

    for stored in storage:
        report.table(f"CPU seconds / peak MB, on {stored} rows", ["case", *sizes], rows(stored))
    report.table("The worst of each group", ["case", *sizes], summary(cells), "memory")


PARTS = (measure,)
