"""mekatwin against plain Java, on random methods and random ARFF and XML files.

A cell is a method and its files, drawn from one seed (tests/differential/). Plain Java is compared with:

  bridge    the engine meka, as a run calls it
  native    the native engine, likewise
  saved     the bridge through fit and predict_proba, which serialise the model; for 2 cells in 5
  command   the native `mekatwin meka`, by what it prints; for MEKA's classes

It fails if any cell is different, or fails only in mekatwin. --first is the first seed, and --matching a
regular expression for the methods' texts. --stack is an older stack for both sides, with --only bridge,saved.
--verbose also lists the cells that were not compared. --show SEED writes that cell's files to --folder, and
compares it alone.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from benchmarks.data import Names
from benchmarks.report import Report
from benchmarks.sweeping import Outcome, counts, sweep
from differential.cells import drawn_cell, drawn_method
from differential.comparisons import AGREEMENTS, COMPARISONS, FAULTS, KINDS, outcomes
from differential.plain_java import PlainJava

HEADINGS = {
    "bridge": "the bridge, in a run",
    "saved": "the bridge, through `fit`",
    "native": "the native engine",
    "command": "`mekatwin meka`",
}


def of_seeds(comparisons: Names, stack: str | None, listed: Names, seeds: Iterable[int]) -> Iterator[Outcome]:
    """Prints a line for each outcome of the listed kinds."""
    with TemporaryDirectory() as folder, closing(PlainJava(Path(folder), stack)) as java:
        for seed in seeds:
            cell = drawn_cell(seed, Path(folder))
            for name, (kind, detail) in outcomes(cell, java, comparisons).items():
                yield Outcome(name, kind, re.sub(r"\d+", "#", detail)[:110] if kind == "twin refuses" else "")
                if kind in listed:
                    print(f"{seed} {name}, {kind}: {cell.method.text()}: {detail[:300]}", flush=True)


def compare(
    report: Report,
    cells: int = 5000,
    first: int = 0,
    only: Names = COMPARISONS,
    matching: str = "",
    stack: str = "",
    verbose: bool = False,
    show: Annotated[int | None, int] = None,
    folder: Path = Path("cell"),
    jobs: int = 1,
) -> None:
    # On cells this small, the optimising compiler costs more than it saves.
    os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")
    seeds = list(range(first, first + cells))
    listed = [kind for kind in KINDS if kind not in AGREEMENTS] if verbose else FAULTS
    if show is not None:
        folder.mkdir(parents=True, exist_ok=True)
        print(f"{drawn_cell(show, folder).method.text()}\nIts files are in {folder}.")
        seeds, listed = [show], KINDS
    elif matching:
        seeds = [seed for seed in seeds if re.search(matching, drawn_method(seed).text())]
    work = partial(of_seeds, only, stack or None, listed)
    found = sweep(report, work, [seeds[job::jobs] for job in range(jobs)], jobs, FAULTS)
    columns = {
        title: counts(found[found.group == name], KINDS) for name, title in HEADINGS.items() if name in only
    }
    rows = zip(KINDS, *columns.values(), strict=True)
    report.table(f"{len(seeds):,} cells", ["outcome", *columns], rows, "parity-files")


PARTS = (compare,)
