"""Time and memory of loading, at one size and at ten times that size, and of the corpora at hand.

python scripts/benchmark_loading.py [--rows 1000]
"""

import argparse
import os
import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from mekatwin import Dataset, load_dataset, write_arff
from mekatwin.data.corpora import registry as corpora

LABELS = 10
DENSE_FEATURES = 20
SPARSE_FEATURES = 50_000
STORED_A_ROW = 20


def write_files(folder: Path, rows: int) -> Iterator[tuple[Path, str | None]]:
    """One generated file of each format, with its `labels`."""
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


def cpu_seconds(source: Path | str, labels: str | None = None) -> float:
    start = time.process_time()
    load_dataset(source, labels)
    return time.process_time() - start


def peak_megabytes(path: Path, labels: str | None) -> float:
    """Python's and NumPy's peak plus Arrow's, in a load of its own, since tracing is slow."""
    usual_pool = pyarrow.default_memory_pool()
    pool = pyarrow.proxy_memory_pool(usual_pool)
    pyarrow.set_memory_pool(pool)
    tracemalloc.start()
    load_dataset(path, labels)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    pyarrow.set_memory_pool(usual_pool)
    return (peak + pool.max_memory()) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1000, help="the smaller of the two sizes")
    rows = parser.parse_args().rows
    at_hand = {name: path for name in corpora.NAMES if (path := corpora.locate(name))}
    with TemporaryDirectory() as folder:
        for path, labels in write_files(Path(folder), 10):
            load_dataset(path, labels)  # The readers' imports are not part of a load.
        small, large = (
            {
                path.name: (cpu_seconds(path, labels), peak_megabytes(path, labels))
                for path, labels in write_files(Path(folder), size)
            }
            for size in (rows, 10 * rows)
        )
        print(f"| file | CPU s, {rows:,} rows | 10 times as many | peak MB | 10 times as many |")
        print("|---|---|---|---|---|")
        for name, (seconds, megabytes) in small.items():
            print(
                f"| {name} | {seconds:.2f} | {large[name][0]:.2f} | {megabytes:.0f} | {large[name][1]:.0f} |"
            )

        print("\n| corpus | CPU s, first load | second load |\n|---|---|---|")
        # An empty cache of parsed corpora, with the files as they are found now.
        for path in at_hand.values():
            Path(folder, path.name).write_bytes(path.read_bytes())
        os.environ.update(MEKATWIN_CACHE=folder, MEKATWIN_DATA=folder)
        for name in at_hand:
            print(f"| {name} | {cpu_seconds(name):.2f} | {cpu_seconds(name):.2f} |")


if __name__ == "__main__":
    main()
