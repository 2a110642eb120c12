"""CPU time and peak memory of every native learner and method, as the data grow. Linux only.

python scripts/benchmark_memory.py [--cases A,B] [--sizes A,B] [--storage A] [--seconds S] [--gb G] [--write]

Each measurement is a fit and a `predict_proba` in a forked process, under a cap on time and on memory.
The peak is how far its resident memory rose, so it leaves out the data and the compiled code.
"""

import argparse
import ctypes
import os
import re
import resource
import signal
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil
from numba.core import event
from scipy import sparse
from timing import add_choices, fit_and_score, print_hardware, print_header, print_row

import mekatwin_native as native
from mekatwin_native.core.learner import Learner
from mekatwin_native.core.method import Method

TABLE = Path(__file__).parents[1] / "docs" / "results" / "tables" / "memory.md"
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


def problem(size: Size, storage: str) -> tuple[Any, np.ndarray, Any]:
    """Training rows, their labels and test rows. A label is a noisy linear rule that a fifth of rows meet."""
    generator, n_rows = np.random.default_rng(0), size.rows + size.test_rows
    if storage == "dense":
        X = generator.random((n_rows, size.dense_features))
    else:  # Counts of words, of which the first are the most frequent.
        words = (size.sparse_features * generator.random(n_rows * WORDS_A_ROW) ** 2).astype(np.int32)
        places = np.arange(n_rows).repeat(WORDS_A_ROW), words
        X = sparse.csr_array((np.ones(len(words)), places), (n_rows, size.sparse_features))
    signal = X[: size.rows] @ generator.normal(size=(X.shape[1], size.labels))
    signal += signal.std(axis=0) * generator.normal(0, 0.5, signal.shape)
    return X[: size.rows], (signal > np.quantile(signal, 0.8, axis=0)).astype(np.int8), X[size.rows :]


def _measure_here(method: Method, data: tuple, seconds: int, gigabytes: float, parent: Connection) -> None:
    """Send the resident bytes at the start, and then the outcome: None if a kernel had to be compiled."""
    before = psutil.Process().memory_info()
    parent.send(before.rss)
    resource.setrlimit(resource.RLIMIT_AS, (before.vms + int(gigabytes * 1e9),) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 1))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with event.install_recorder("numba:compile") as compilations:
        try:
            outcome = f"{fit_and_score(method, *data)[1]:.2f}"
        except (ValueError, MemoryError) as error:
            is_refusal = isinstance(error, ValueError) or type(error).__name__ == "NotEnoughMemoryError"
            outcome = "refused" if is_refusal else "out of memory"
    parent.send(None if compilations.buffer else outcome)


def measure(method: Method, data: tuple, seconds: int, gigabytes: float) -> str:
    """A cell of the table. "compiled" asks for another try, as compiling has spoilt the figures."""
    ours, theirs = Pipe(duplex=False)
    ctypes.CDLL(None).malloc_trim(0)  # Or the child would use freed memory, and seem to take none.
    if not (child := os.fork()):
        try:
            _measure_here(method, data, seconds, gigabytes, theirs)
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0)
    _, status, usage = os.wait4(child, 0)
    peak = usage.ru_maxrss * 1024 - ours.recv()
    if ours.poll():
        outcome = ours.recv()
    else:
        outcome = f"over {seconds}" if os.WTERMSIG(status) == signal.SIGXCPU else "crashed"
    return f"{outcome} / {peak / 1e6:.0f}" if outcome else "compiled"


def _cell(method: Method, data: tuple, seconds: int, gigabytes: float) -> str:
    cell = measure(method, data, seconds, gigabytes)
    return measure(method, data, seconds, gigabytes) if cell == "compiled" else cell


def summary(cells: dict[str, list[list[str]]]) -> Iterator[list[str]]:
    """A row for each of the `GROUPS`, from each case's lines of cells. It has the worst of each column."""
    left = set(cells)
    for title, pattern in GROUPS.items():
        names = {name for name in left if re.fullmatch(pattern, name)}
        left -= names
        columns = zip(*(line for name in names for line in cells[name]), strict=True)
        yield [title, *map(_worst, columns)]


def _worst(cells: Iterable[str]) -> str:
    outcomes, peaks = zip(*(cell.split(" / ") for cell in cells), strict=True)
    times = [float(it) for it in outcomes if it[0].isdigit()]
    stopped = [it for it in outcomes if not it[0].isdigit() and it != "refused"]
    shown = min(stopped) if stopped else f"{max(times):.2f}" if times else "refused"
    return f"{shown} / {max(map(int, peaks))}" + " †" * (shown != "refused" and "refused" in outcomes)


def write_summary(cells: dict[str, list[list[str]]]) -> None:
    rows = [["case", *SIZES], ["---"] * (1 + len(SIZES)), *summary(cells)]
    TABLE.write_text("".join(f"| {' | '.join(row)} |\n" for row in rows), encoding="utf-8")


def main() -> None:
    cases, sizes = every_case(), SIZES | LARGE_SIZES
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_choices(parser, cases=cases, sizes=sizes, storage=STORAGES)
    parser.set_defaults(sizes=list(SIZES))
    parser.add_argument("--seconds", type=int, default=6, help="of CPU time for one measurement")
    parser.add_argument("--gb", type=float, default=2, help="that one measurement may allocate")
    parser.add_argument(
        "--write",
        action="store_true",
        help=f"put a summary of the whole sweep in the manual's table {TABLE.name}",
    )
    arguments = parser.parse_args()
    if arguments.write and (arguments.cases, arguments.sizes, arguments.storage) != (
        list(cases),
        list(SIZES),
        list(STORAGES),
    ):
        parser.error("--write needs the whole sweep: leave out --cases, --sizes and --storage")
    warnings.simplefilter("ignore")
    print_hardware()
    cells: dict[str, list[list[str]]] = {name: [] for name in arguments.cases}
    for storage in arguments.storage:
        print_header(f"CPU seconds / peak MB, on {storage} rows", "case", *arguments.sizes)
        few_rows = problem(Size(100, 10, 30, 4, 100), storage)
        problems = [problem(sizes[size], storage) for size in arguments.sizes]
        for name, lines in cells.items():
            with suppress(ValueError):  # This loads the compiled code, which the forks then share.
                fit_and_score(cases[name](), *few_rows)
            lines.append([_cell(cases[name](), it, arguments.seconds, arguments.gb) for it in problems])
            print_row([name, *lines[-1]])
    if arguments.write:
        write_summary(cells)


if __name__ == "__main__":
    main()
