"""A run folder: opening it, locking it, and exporting its store."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from mekatwin.errors import InputError
from mekatwin.methods import ENGINES
from mekatwin.runs.cells import Cell
from mekatwin.runs.problems import Splitter
from mekatwin.runs.store import STORE_NAME, RunStopped, open_store
from mekatwin.splits import Rows

RESULTS_NAME = "results.csv"
MANIFEST_NAME = "manifest.json"

_NUMBERS = ("fit_seconds", "predict_seconds", "score_difference")


@dataclass(frozen=True, eq=False)
class Run:
    """A run as it stood when it was opened, finished or not."""

    folder: Path
    manifest: dict[str, Any] = field(repr=False)
    plan: pd.DataFrame = field(repr=False)
    """The key of every planned cell."""
    results: pd.DataFrame = field(repr=False)
    """A row for every finished cell, failed ones included."""

    @property
    def planned(self) -> int:
        return len(self.plan)

    def rows(self, dataset: str, fold: int, repeat: int, size: int) -> tuple[Rows, Rows]:
        """The numbers of a cell's training rows and of its test rows, in the order that the method saw."""
        return splitter_of(self.manifest, dataset).rows(int(fold), int(repeat), int(size))

    def scores(
        self, dataset: str, method: str, engine: str, fold: int, repeat: int, size: int
    ) -> NDArray[np.float64]:
        """A cell's scores, test rows × labels, if the run kept them."""
        cell = Cell(dataset, method, engine, int(fold), int(repeat), int(size))
        with open_store(self.folder) as store:
            kept, _ = store.scores(cell)
        if kept is None:
            raise InputError(f"The run has no scores for {cell}. They are kept only with keep_scores.")
        return unpack_scores(kept, self.manifest["datasets"][dataset]["description"]["labels"])


def splitter_of(manifest: dict[str, Any], dataset: str) -> Splitter:
    settings, data = manifest["experiment"], manifest["datasets"][dataset]
    return Splitter(
        protocol=settings["protocol"],
        seed=manifest["seed"],
        folds=settings["folds"],
        fingerprint=data["fingerprint"],
        n_rows=data["description"]["rows"],
        n_train=data["training_rows"],
    )


def unpack_scores(kept: bytes, n_labels: int) -> NDArray[np.float64]:
    return np.frombuffer(zlib.decompress(kept), "<f8").reshape(-1, n_labels).copy()


def open_run(folder: str | PathLike[str]) -> Run:
    """The run in a folder. It may be unfinished, or still going on."""
    folder = Path(folder).expanduser()
    with open_store(folder) as store, store.transaction("DEFERRED"):
        manifest, rows = store.manifest(), store.cells()
    assert manifest is not None
    table = pd.DataFrame(rows, columns=[*Cell._fields, "status", "measures", *_NUMBERS])
    orders = {"dataset": manifest["datasets"], "method": manifest["methods"], "engine": ENGINES}

    def position(column: pd.Series) -> pd.Series:
        order = orders.get(str(column.name))
        return column if order is None else column.map({name: place for place, name in enumerate(order)})

    table = table.sort_values(list(Cell._fields), key=position, ignore_index=True)
    finished = table[table["status"].notna()].reset_index(drop=True)
    names = manifest["experiment"]["measures"]
    measures = pd.DataFrame([json.loads(text) for text in finished["measures"]], columns=names, dtype=float)
    columns = [finished[[*Cell._fields, "status"]], measures, finished[list(_NUMBERS)].astype(float)]
    return Run(folder, manifest, table[list(Cell._fields)], pd.concat(columns, axis=1))


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Make the folder, and hold it against other runs. The system frees the lock however a run ends."""
    lock = FileLock(folder / "run.lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in RESULTS_NAME, MANIFEST_NAME:
            if (folder / name).exists() and not (folder / STORE_NAME).exists():
                raise InputError(f"{folder} has a {name} but is not a run folder. Use another folder.")
        lock.acquire()
    except Timeout:
        raise InputError(f"{folder} is in use by another run. Wait for it, or use another folder.") from None
    except OSError as error:
        raise InputError(f"Cannot use {folder} as a run folder: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def export(folder: Path) -> Run:
    """Write results.csv and manifest.json from the store."""
    run = open_run(folder)
    # A spreadsheet would take these names for formulas.
    names = {
        key: run.results[key].replace(r"^(?=[=+\-@\t\r])", "'", regex=True) for key in ("dataset", "method")
    }
    _replace(folder / MANIFEST_NAME, json.dumps(run.manifest, indent=2) + "\n")
    _replace(folder / RESULTS_NAME, run.results.assign(**names).to_csv(index=False, lineterminator="\n"))
    return run


def _replace(path: Path, text: str) -> None:
    """Whole or not at all: half a table would be read as a smaller run."""
    partial = path.with_suffix(".partial")
    try:
        partial.write_text(text, encoding="utf-8")
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise RunStopped(f"Cannot write {path}: {error.strerror}.") from None
