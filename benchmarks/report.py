"""What a workload gives out: tables in Markdown, and the checks that failed."""

from collections.abc import Callable, Iterable, Sequence
from math import isnan
from numbers import Integral
from typing import Any, NoReturn

from benchmarks import ROOT

TABLES = ROOT / "docs" / "results" / "tables"
NO_VALUE = "–"

Row = Sequence[Any]


def figure(value: float, digits: int = 3) -> str:
    """Rounded to so many significant digits."""
    return NO_VALUE if isnan(value) else f"{float(f'{value:.{digits}g}'):,g}"


def _line(cells: Row) -> str:
    texts = (f"{cell:,}" if isinstance(cell, Integral) else str(cell).replace("|", r"\|") for cell in cells)
    return f"| {' | '.join(texts)} |\n"


def _head(columns: Row) -> str:
    return _line(columns) + "|---" * len(columns) + "|\n"


class Report:
    def __init__(self, write: bool, refuse: Callable[[str], NoReturn]) -> None:
        self._write, self.refuse = write, refuse
        self._has_written = False
        self._failures: list[str] = []

    def table(self, title: str, columns: Row, rows: Iterable[Row], file: str = "", extra: Row = ()) -> None:
        """Print each row as soon as it is measured.

        `file` is the table's name in the manual. The `extra` columns follow the others, and are only printed.
        """
        print(f"\n{title}\n\n{_head([*columns, *extra])}", end="", flush=True)
        text = _head(columns)
        for row in rows:
            print(_line(row), end="", flush=True)
            text += _line(row[: len(columns)])
        if file and self._write:
            (path := TABLES / f"{file}.md").write_text(text, encoding="utf-8")
            print(f"\nWrote {path}.")
            self._has_written = True

    def check(self, holds: Any, otherwise: str) -> None:
        if not holds:
            self._failures.append(otherwise)

    def narrowed(self, remedy: str) -> None:
        """Say that this run measures less than the manual shows, which `--write` refuses."""
        if self._write:
            self.refuse(f"--write needs the whole workload: {remedy}")

    def finish(self) -> int:
        """Name the checks that failed, and give the exit code."""
        if self._write and not self._has_written:
            print("\nNothing was written, as the manual includes none of these tables.")
        for failure in self._failures:
            print(f"FAILED: {failure}")
        return int(bool(self._failures))
