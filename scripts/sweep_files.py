"""Compare mekatwin with plain Java, on random methods and random ARFF and XML files.

python scripts/sweep_files.py [--cells 5000] [--first 0] [--jobs 2] [--only bridge,saved]
python scripts/sweep_files.py --show 17 --folder cell-17

A cell is a method and its files, drawn from one seed (tests/differential/). Plain Java is compared with:

  bridge    the engine meka, as a run calls it
  native    the native engine, likewise
  saved     the bridge through fit and predict_proba, which serialise the model; for 2 cells in 5
  command   the native `mekatwin meka`, by what it prints; for MEKA's classes

The exit code is 1 if any cell is different, or fails only in mekatwin.
"""

import argparse
import os
import re
import sys
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import add_choices, print_header, print_row

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from differential.cells import drawn_cell, drawn_method
from differential.comparisons import AGREEMENTS, COMPARISONS, FAULTS, KINDS, outcomes
from differential.plain_java import PlainJava

Tally = Counter[tuple[str, str, str]]
"""By comparison, kind of outcome and reason."""


def sweep(
    seeds: Iterable[int], comparisons: Sequence[str], stack: str | None, listed: Sequence[str]
) -> Tally:
    """Prints a line for each outcome of the listed kinds."""
    tally = Tally()
    with TemporaryDirectory() as folder, closing(PlainJava(Path(folder), stack)) as java:
        for seed in seeds:
            cell = drawn_cell(seed, Path(folder))
            for name, (kind, detail) in outcomes(cell, java, comparisons).items():
                tally[name, kind, re.sub(r"\d+", "#", detail)[:110] if kind == "twin refuses" else ""] += 1
                if kind in listed:
                    print(f"{seed} {name}, {kind}: {cell.method.text()}: {detail[:300]}", flush=True)
    return tally


def print_counts(tally: Tally, comparisons: Sequence[str]) -> None:
    counts = Counter[tuple[str, str]]()
    for (name, kind, reason), count in tally.most_common():
        counts[name, kind] += count
        if reason:
            print(f"{count:5} × {name} refuses: {reason}")
    print_header("Cells", "outcome", *comparisons)
    for kind in KINDS:
        print_row([kind, *(counts[name, kind] for name in comparisons)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cells", type=int, default=5000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=1)
    add_choices(parser, only=COMPARISONS)
    parser.add_argument("--matching", default="", metavar="REGEX", help="only the cells whose text matches")
    parser.add_argument("--stack", help="an older stack for both sides, with --only bridge,saved")
    parser.add_argument("--verbose", action="store_true", help="also list the cells that were not compared")
    parser.add_argument(
        "--show", type=int, metavar="SEED", help="write this cell's files, and compare it alone"
    )
    parser.add_argument("--folder", type=Path, default=Path("cell"), help="where --show writes")
    options = parser.parse_args()
    # On cells this small, the optimising compiler costs more than it saves.
    os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")

    start, seeds = time.perf_counter(), list(range(options.first, options.first + options.cells))
    listed = [kind for kind in KINDS if kind not in AGREEMENTS] if options.verbose else FAULTS
    if options.show is not None:
        options.folder.mkdir(parents=True, exist_ok=True)
        print(
            drawn_cell(options.show, options.folder).method.text(),
            f"Its files are in {options.folder}.",
            sep="\n",
        )
        seeds, listed = [options.show], KINDS
    elif options.matching:
        seeds = [seed for seed in seeds if re.search(options.matching, drawn_method(seed).text())]
    work = partial(sweep, comparisons=options.only, stack=options.stack, listed=listed)
    if options.jobs == 1:
        tally = work(seeds)
    else:
        with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:
            tally = sum(pool.map(work, (seeds[it :: options.jobs] for it in range(options.jobs))), Tally())
    print_counts(tally, options.only)
    print(f"\n{len(seeds)} cells in {time.perf_counter() - start:.0f} s")
    return int(any(kind in FAULTS for _, kind, _ in tally))


if __name__ == "__main__":
    sys.exit(main())
