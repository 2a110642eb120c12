"""CPU time and peak memory of every native learner and method, as the data grow. Linux only.

python scripts/benchmark_memory.py [--cases A,B] [--sizes A,B] [--storage dense,sparse] [--seconds S] [--gb G]

Each measurement is a fit and a `predict_proba` in a forked process, under a cap on time and on memory.
The peak is how far its resident memory rose, so it leaves out the data and the compiled code.
"""

import argparse
import ctypes
import os
import resource
import signal
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from multiprocessing.connection import Connection, Pipe
from typing import Any, NamedTuple

import numpy as np
import psutil
from numba.core import event
from scipy import sparse
from timing import add_choices, fit_and_score, print_hardware, print_header, print_row

import mekatwin_native as native
from mekatwin_native.core.learner import Learner
from mekatwin_native.core.method import Method

WORDS_A_ROW = 30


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


@lru_cache(maxsize=len(SIZES))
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


def main() -> None:
    cases, sizes = every_case(), SIZES | LARGE_SIZES
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_choices(parser, cases=cases, sizes=sizes, storage=("dense", "sparse"))
    parser.set_defaults(sizes=list(SIZES))
    parser.add_argument("--seconds", type=int, default=10, help="of CPU time for one measurement")
    parser.add_argument("--gb", type=float, default=2, help="that one measurement may allocate")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print_hardware()
    for storage in arguments.storage:
        print_header(f"CPU seconds / peak MB, on {storage} rows", "case", *arguments.sizes)
        for name in arguments.cases:
            with suppress(ValueError):  # This loads the compiled code, which the forks then share.
                fit_and_score(cases[name](), *_few_rows(storage))
            problems = (problem(sizes[size], storage) for size in arguments.sizes)
            print_row([name, *(_cell(cases[name](), it, arguments.seconds, arguments.gb) for it in problems)])


def _few_rows(storage: str) -> tuple[Any, np.ndarray, Any]:
    return problem.__wrapped__(Size(100, 10, 30, 4, 100), storage)


if __name__ == "__main__":
    main()
