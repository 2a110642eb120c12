"""The run's SQLite file: its manifest, and a row for every planned cell."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from mekatwin.errors import InputError
from mekatwin.runs.cells import CRASHED, OK, Cell, Outcome

FORMAT_VERSION = 1
STORE_NAME = "run.sqlite"

_KEY = ", ".join(Cell._fields)
_IS_CELL = f"({_KEY}) = (?, ?, ?, ?, ?, ?)"
_WITH_TWIN = """cells AS cell LEFT JOIN cells AS twin
    ON twin.engine = iif(cell.engine = 'meka', 'native', 'meka')
    AND (twin.dataset, twin.method, twin.fold, twin.repeat, twin.size)
        = (cell.dataset, cell.method, cell.fold, cell.repeat, cell.size)"""
_CELL_KEY = ", ".join(f"cell.{column}" for column in Cell._fields)
_SCHEMA = (
    "CREATE TABLE manifest (json TEXT NOT NULL)",
    "CREATE TABLE labels (dataset TEXT PRIMARY KEY, packed BLOB NOT NULL)",
    f"""CREATE TABLE cells (
        dataset TEXT, method TEXT, engine TEXT, fold INTEGER, repeat INTEGER, size INTEGER,
        status TEXT, measures TEXT, fit_seconds REAL, predict_seconds REAL,
        native_checksum INTEGER, score_difference REAL, ranks_only INTEGER, scores BLOB,
        PRIMARY KEY ({_KEY}))""",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class RunStopped(RuntimeError):
    """The run cannot go on for now. Its finished cells are safe, and running it again resumes it."""


class Store:
    """A cell whose status is NULL is planned and not finished."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection

    @contextmanager
    def transaction(self, kind: str = "IMMEDIATE") -> Iterator[None]:
        self._sql.execute(f"BEGIN {kind}")
        with self._sql:
            yield

    def format_version(self) -> int:
        """0 until the first plan is written."""
        return int(self._sql.execute("PRAGMA user_version").fetchone()[0])

    def manifest(self) -> dict[str, Any] | None:
        if not self.format_version():
            return None
        return dict(json.loads(self._sql.execute("SELECT json FROM manifest").fetchone()[0]))

    def write_manifest(self, manifest: Mapping[str, Any]) -> None:
        if not self.format_version():
            for statement in _SCHEMA:
                self._sql.execute(statement)
        self._sql.execute("REPLACE INTO manifest (rowid, json) VALUES (1, ?)", [json.dumps(manifest)])

    def plan(self, cells: Sequence[Cell]) -> None:
        """Add cells, in place of what earlier commands left undone of the same dataset, method and engine."""
        self._sql.executemany(
            "DELETE FROM cells WHERE (dataset, method, engine) = (?, ?, ?) AND status IS NULL",
            {cell[:3] for cell in cells},
        )
        self._sql.executemany(f"INSERT OR IGNORE INTO cells ({_KEY}) VALUES (?, ?, ?, ?, ?, ?)", cells)

    def settled(self, *, retry_failed: bool, need_scores: bool) -> set[Cell]:
        """The cells that need no computing."""
        if not self.format_version():
            return set()
        rows = self._sql.execute(
            f"SELECT {_KEY}, status, measures != '{{}}' AND scores IS NULL FROM cells WHERE status NOT NULL"
        )
        return {
            Cell(*key)
            for *key, status, lacks_scores in rows
            if (status == OK if retry_failed else not status.startswith(CRASHED))
            and not (need_scores and lacks_scores)
        }

    def failed(self) -> set[Cell]:
        return {Cell(*key) for key in self._sql.execute(f"SELECT {_KEY} FROM cells WHERE status != ?", [OK])}

    def unequal(self) -> set[Cell]:
        """The Java cells whose scores differ from their twin's, by an amount that is not yet known."""
        rows = self._sql.execute(
            f"""SELECT {_CELL_KEY} FROM {_WITH_TWIN} WHERE cell.engine = 'meka'
            AND cell.score_difference IS NULL AND cell.native_checksum != twin.native_checksum"""
        )
        return {Cell(*key) for key in rows}

    def save(self, outcomes: Iterable[Outcome]) -> None:
        self._sql.executemany(
            f"""UPDATE cells SET status = ?, measures = ?, fit_seconds = ?, predict_seconds = ?,
            native_checksum = ?, score_difference = NULL, ranks_only = ?, scores = ? WHERE {_IS_CELL}""",
            (
                (
                    *(it.status, json.dumps(it.measures), it.fit_seconds, it.predict_seconds),
                    *(it.checksum, it.ranks_only, it.scores, *it.cell),
                )
                for it in outcomes
            ),
        )

    def save_differences(self, outcomes: Iterable[Outcome]) -> None:
        """From Java cells that ran again beside their twins, if Java gave the same scores as before."""
        self._sql.executemany(
            f"""UPDATE cells SET native_checksum = ?, score_difference = ?
            WHERE {_IS_CELL} AND native_checksum = ?""",
            (
                (it.twin_checksum, it.score_difference, *it.cell, it.checksum)
                for it in outcomes
                if it.twin_checksum is not None
            ),
        )

    def save_measures(self, cell: Cell, status: str, measures: Mapping[str, float]) -> None:
        values = (status, json.dumps(measures), *cell)
        self._sql.execute(f"UPDATE cells SET status = ?, measures = ? WHERE {_IS_CELL}", values)

    def save_labels(self, dataset: str, packed: bytes) -> None:
        self._sql.execute("REPLACE INTO labels VALUES (?, ?)", (dataset, packed))

    def labels(self, dataset: str) -> bytes:
        return bytes(
            self._sql.execute("SELECT packed FROM labels WHERE dataset = ?", [dataset]).fetchone()[0]
        )

    def cells(self) -> list[tuple[Any, ...]]:
        """Key, status, measures, times and score difference.

        A Java cell's checksum is of its own scores until a difference is saved, and then of the twin's that
        it was compared with. Either way it says something only of a native cell with that same checksum.
        """
        return self._sql.execute(
            f"""SELECT {_CELL_KEY}, cell.status, cell.measures, cell.fit_seconds, cell.predict_seconds,
                iif(twin.native_checksum = cell.native_checksum,
                    coalesce(cell.score_difference, twin.score_difference, 0.0), NULL)
            FROM {_WITH_TWIN}"""
        ).fetchall()

    def answered(self) -> dict[Cell, bool]:
        """The cells that have measures or scores, and whether their scores are kept."""
        rows = self._sql.execute(
            f"""SELECT {_KEY}, scores NOT NULL FROM cells WHERE measures != '{{}}' OR scores NOT NULL
            ORDER BY dataset, fold, repeat"""
        )
        return {Cell(*key): bool(kept) for *key, kept in rows}

    def scores(self, cell: Cell) -> tuple[bytes | None, bool]:
        """A cell's kept scores, and whether they are only ranks."""
        row = self._sql.execute(f"SELECT scores, ranks_only FROM cells WHERE {_IS_CELL}", cell).fetchone()
        return (row[0], bool(row[1])) if row else (None, False)


@contextmanager
def open_store(folder: Path, *, create: bool = False) -> Iterator[Store]:
    """The folder's store. It keeps SQLite's plain journal, which unlike WAL works on network disks."""
    path = folder / STORE_NAME
    if not (create or path.is_file()):
        lack = f"it has no {STORE_NAME}" if folder.is_dir() else "there is no such folder"
        raise InputError(f"{folder} is not a run folder: {lack}.")
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as connection:
            store = Store(connection)
            if store.format_version() > FORMAT_VERSION:
                raise InputError(f"{folder} was written by a later version of mekatwin. Upgrade to open it.")
            if not (create or store.format_version()):
                raise InputError(f"The run in {folder} was stopped before it began. Run it again.")
            yield store
    except sqlite3.OperationalError as error:
        raise RunStopped(f"Cannot use {path}: {error}.") from None
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} is damaged, or is not a run's store: {error}.") from None
