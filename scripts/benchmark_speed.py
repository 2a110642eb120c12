"""Both engines, and the nearest Python peers, on the same cells of the paper's protocol, one core each.

python scripts/benchmark_speed.py [--folds N] [--only engines,peers,latency], on an otherwise idle machine.
scikit-multilearn-ng is timed if it is installed.
"""

import argparse
import subprocess
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import peers
from scipy.sparse import csr_matrix, issparse
from threadpoolctl import threadpool_limits
from timing import cpu_limit, fit_and_score, print_hardware, print_header, print_row

import mekatwin
from mekatwin.data.corpora.registry import CORPORA
from mekatwin.methods import METHODS, PAPER_METHODS
from mekatwin.splits import nested_split

SIZES = (2, 4, 8, 16, 32, 64)
WARM_UP_CORPUS = "emotions"
PEER_LIMIT = 3


class Cell(NamedTuple):
    corpus: str
    fold: int
    method: str
    X: Any
    Y: np.ndarray
    X_test: Any

    def native(self) -> tuple[np.ndarray, float]:
        return fit_and_score(mekatwin.make_classifier(self.method), self.X, self.Y, self.X_test)

    def java(self) -> Any:
        estimator = mekatwin.make_classifier(self.method, "meka")
        return estimator.fit_and_score(self.X, self.Y, self.X_test, (self.corpus, self.fold))


def cells(corpora: list[str], folds: int) -> Iterator[Cell]:
    for corpus, fold in product(corpora, range(folds)):
        data = mekatwin.load_dataset(corpus)
        split = nested_split(len(data.Y), data.fingerprint, fold, 0)
        X_test = data.X[split.test]
        for method, size in product(PAPER_METHODS, SIZES):
            yield Cell(corpus, fold, method, data.X[split.pool[:size]], data.Y[split.pool[:size]], X_test)


def compare_engines(folds: int) -> None:
    """Cells on which Java has no answer count for neither engine."""
    for cell in cells([WARM_UP_CORPUS], 3):
        with suppress(mekatwin.bridge.JavaError):
            cell.java()
    timed = []
    for cell in cells(list(CORPORA), folds):
        with suppress(mekatwin.bridge.JavaError):
            java = cell.java()
            scores, seconds = cell.native()
            difference = np.abs(scores - java.scores).max()
            timed.append(
                (cell.corpus, cell.method, java.fit_seconds + java.predict_seconds, seconds, difference)
            )
    table = pd.DataFrame(timed, columns=["corpus", "method", "java", "native", "difference"])

    def ratio(part: pd.DataFrame) -> str:
        return f"{float(f'{part.java.sum() / part.native.sum():.3g}'):,g}"

    title = f"Java's CPU time over the native engine's, on {len(table)} cells"
    print_header(title, "method", *CORPORA, "all", "Java, s", "native, ms")
    for name, part in [*table.groupby("method", sort=False), ("all twelve", table)]:
        by_corpus = [ratio(part[part["corpus"] == corpus]) for corpus in CORPORA]
        print_row(
            [name, *by_corpus, ratio(part), f"{part['java'].sum():.2f}", f"{1000 * part['native'].sum():.0f}"]
        )
    print(f"\nLargest difference in scores: {table['difference'].max():.1g}")


def compare_peers() -> None:
    libraries = {"scikit-learn": peers.scikit_learn(), "scikit-multilearn-ng": peers.scikit_multilearn()}
    warnings.simplefilter("ignore")
    warm_up, timed = list(cells([WARM_UP_CORPUS], 1)), list(cells(list(CORPORA), 1))
    title = f"A peer's CPU time over the native engine's. A peer is stopped at {PEER_LIMIT} s a cell"
    print_header(title, "method", "peer", "cells, of 30, that it ran", "stopped", "ratio")
    for method, (library, makers) in product(PAPER_METHODS, libraries.items()):
        if method in makers:
            _race(makers[method], [cell for cell in warm_up if cell.method == method])
            theirs, ours = _race(makers[method], [cell for cell in timed if cell.method == method]).T
            n_stopped = (theirs == PEER_LIMIT).sum()
            ratio = f"{'over ' if n_stopped else ''}{theirs.sum() / ours.sum():.3g}"
            print_row([method, library, len(theirs), n_stopped, ratio])


def _race(make_peer: peers.Maker, some_cells: list[Cell]) -> np.ndarray:
    """The peer's seconds and the native engine's, a row for each cell that the peer can run."""
    pairs = []
    for cell in some_cells:
        X, X_test = (csr_matrix(rows) if issparse(rows) else rows for rows in (cell.X, cell.X_test))
        try:
            with cpu_limit(PEER_LIMIT):
                _, theirs = fit_and_score(make_peer(cell.Y), X, cell.Y, X_test)
        except TimeoutError:
            theirs = PEER_LIMIT
        except (ValueError, IndexError, TypeError, KeyError):
            continue  # A peer fails in its own ways on two rows or a constant label.
        pairs.append((theirs, cell.native()[1]))
    return np.array(pairs).reshape(-1, 2)


def measure_latency() -> None:
    data = mekatwin.load_dataset("imdb")
    splits = [nested_split(len(data.Y), data.fingerprint, fold, 0) for fold in range(5)]
    title = "Wall milliseconds with 64 training rows of Imdb: the slowest of five folds, each a median"
    print_header(title, "method", "train, and score 6,000 rows", "score one row")
    for name in METHODS:
        whole, single = [], []
        for split in splits:
            X, Y, X_test = data.X[split.pool[:64]], data.Y[split.pool[:64]], data.X[split.test]
            model = mekatwin.make_classifier(name)
            whole.append(_wall_seconds(3, fit_and_score, model, X, Y, X_test))
            single.append(_wall_seconds(21, model.predict_proba, X_test[:1]))
        print_row([name, f"{1000 * max(whole):.1f}", f"{1000 * max(single):.2f}"])

    first_prediction = (
        "import mekatwin as m; m.make_classifier('ecc').fit([[0], [1]], [[0], [1]]).predict([[1]])"
    )
    commands = {
        "`mekatwin --help`": ["from mekatwin.cli import main; main()", "--help"],
        "importing scikit-learn and Numba": ["import sklearn.base, numba"],
        "a first ECC prediction, imports included": [first_prediction],
    }
    # In turns, so that a drift in the machine's speed falls on all.
    turns = [
        [_wall_seconds(1, subprocess.check_output, [sys.executable, "-c", *it]) for it in commands.values()]
        for _ in range(9)
    ]
    print_header("Wall seconds of a new process: the median of nine", "what", "seconds")
    for what, seconds in zip(commands, np.median(turns, axis=0), strict=True):
        print_row([what, f"{seconds:.2f}"])


def _wall_seconds(repeats: int, function: Any, *arguments: Any) -> float:
    times = []
    for _ in range(repeats):
        start = perf_counter()
        function(*arguments)
        times.append(perf_counter() - start)
    return median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--folds", type=int, default=1, choices=range(1, 6), help="one series of each is timed"
    )
    parser.add_argument("--only", default="engines,peers,latency", type=lambda text: text.split(","))
    options = parser.parse_args()
    print_hardware()
    mekatwin.native.compile_kernels()
    with threadpool_limits(1):
        if "engines" in options.only:
            compare_engines(options.folds)
        if "peers" in options.only:
            compare_peers()
        if "latency" in options.only:
            measure_latency()


if __name__ == "__main__":
    main()
