"""Time and memory of loading each file format, and the time of loading the corpora at hand."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
import pyarrow
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from benchmarks.data import Names
from benchmarks.isolation import traced_megabytes
from benchmarks.report import Report
from benchmarks.timing import on_cpu
from mekatwin import Dataset, load_dataset, write_arff
from mekatwin.data.corpora import registry

FORMATS = ("dense ARFF", "sparse ARFF", "LIBSVM", "CSV", "Parquet", ".xlsx")
LABELS = 10
DENSE_FEATURES = 20
SPARSE_FEATURES = 50_000
STORED_A_ROW = 20


def write_files(folder: Path, rows: int) -> Iterator[tuple[Path, str | None]]:
    """One generated file of each of the `FORMATS`, with its `labels`."""
    random = np.random.default_rng(0)
    Y = random.integers(0, 2, (rows, LABELS))
    label_names = [f"tag_{label}" for label in range(LABELS)]
    X_dense = random.normal(size=(rows, DENSE_FEATURES)).round(6)
    stored = (
        np.repeat(np.arange(rows), STORED_A_ROW),
        random.integers(0, SPARSE_FEATURES, rows * STORED_A_ROW),
    )
    X_sparse = sparse.csr_array((np.ones(rows * STORED_A_ROW), stored), shape=(rows, SPARSE_FEATURES))
    for name, X in (("dense.arff", X_dense), ("sparse.arff", X_sparse)):
        names = [f"x{column}" for column in range(X.shape[1])]
        dataset = Dataset(name=name, X=X, Y=Y, feature_names=names, label_names=label_names)
        write_arff(dataset, folder / name)
        yield folder / name, None
    dump_svmlight_file(dataset.X, Y, str(folder / "sparse.svm"), multilabel=True)
    yield folder / "sparse.svm", None
    frame = pd.DataFrame(X_dense).add_prefix("x").join(pd.DataFrame(Y, columns=label_names))
    for name, write in (("a.csv", frame.to_csv), ("a.parquet", frame.to_parquet), ("a.xlsx", frame.to_excel)):
        write(folder / name, index=False)
        yield folder / name, "tag_*"


def seconds(source: Path | str, labels: str | None = None) -> str:
    return f"{on_cpu(load_dataset, source, labels)[1]:.2f}"


def megabytes(path: Path, labels: str | None) -> str:
    """Python's and NumPy's peak, plus Arrow's."""
    usual_pool = pyarrow.default_memory_pool()
    pool = pyarrow.proxy_memory_pool(usual_pool)
    pyarrow.set_memory_pool(pool)
    peak = traced_megabytes(load_dataset, path, labels)
    pyarrow.set_memory_pool(usual_pool)
    return f"{peak + pool.max_memory() / 1e6:.0f}"


def files(report: Report, rows: int = 1000) -> None:
    """Generated files of --rows rows, and of ten times as many."""
    with TemporaryDirectory() as folder:
        for file in write_files(Path(folder), 10):
            load_dataset(*file)  # The readers' imports are not part of a load.
        small, large = (
            [(seconds(*file), megabytes(*file)) for file in write_files(Path(folder), size)]
            for size in (rows, 10 * rows)
        )
    few, many = f"{rows:,} rows", f"{10 * rows:,} rows"
    lines = ([name, a[0], b[0], a[1], b[1]] for name, a, b in zip(FORMATS, small, large, strict=True))
    report.table("CPU seconds", ["file", few, many, f"peak MB, {few}", many], lines, "speed-loading")


def corpora(report: Report, data: Names = tuple(registry.NAMES)) -> None:
    """From an empty cache of parsed corpora, and again. Nothing is downloaded."""
    at_hand = {name: path for name in data if (path := registry.locate(name))}
    if absent := [name for name in data if name not in at_hand]:
        report.narrowed(f"fetch {', '.join(absent)}")
    with TemporaryDirectory() as folder, patch.dict(os.environ, MEKATWIN_CACHE=folder, MEKATWIN_DATA=folder):
        for path in at_hand.values():
            shutil.copyfile(path, Path(folder, path.name))
        times = [(seconds(name), seconds(name)) for name in at_hand]
    lines = zip(["first load", "second load"], *times, strict=True)
    report.table("CPU seconds", ["corpus", *at_hand], lines, "speed-corpora")


PARTS = files, corpora
