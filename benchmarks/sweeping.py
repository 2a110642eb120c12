"""A sweep: the outcomes of many cells, found in parallel and counted."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmarks.data import CORPORA, Names, load
from benchmarks.report import Report, Row, figure
from mekatwin.methods import MethodSpec
from mekatwin.parity.core.cases import Case
from support.sweep import Swept, as_case, sweep_cell

DATA = (*CORPORA, "generated")
REMARK_LENGTH = 160


class Outcome(NamedTuple):
    group: str
    kind: str
    remark: str = ""
    """Equal remarks are counted, and printed once."""
    difference: float = 0.0
    """In the scores, where they count as identical."""
    is_full: bool = False
    """Whether it trained on a full set."""


def sampled_case(corpus: str, n_train: int, n_test: int, seed: Sequence[int]) -> Case:
    data = load(corpus)
    rows = np.random.RandomState(seed).permutation(len(data.Y))
    train, test = rows[:n_train], rows[-n_test:]
    return as_case(data.X[train], data.Y[train], data.X[test], data.Y[test], data.nominal)


def judged(group: str, spec: MethodSpec, case: Case, where: str, seconds: float) -> tuple[Outcome, Swept]:
    """Run a cell in both engines. A difference is printed at once."""
    reason = spec.refusal("native")
    swept = Swept("no twin", reason, None, (0, 0)) if reason else sweep_cell(spec, case, seconds)
    if swept.outcome == "identical":
        return Outcome(group, "identical", "", swept.trial.pair().score_difference), swept
    if swept.outcome in ("different", "Java unstable"):
        print(f"{swept.outcome}: {spec.text} on {where}: {swept.cause}", flush=True)
    return Outcome(group, swept.outcome, (swept.cause or "")[:REMARK_LENGTH]), swept


def _listed(work: Callable[[Any], Iterable[Outcome]], item: Any) -> list[Outcome]:
    return list(work(item))


def sweep(
    report: Report, work: Callable[[Any], Iterable[Outcome]], items: Sequence[Any], jobs: int, faults: Names
) -> pd.DataFrame:
    """The outcomes of all items. It fails if any is of a kind in `faults`, or if there are none."""
    outcomes: list[Outcome] = []
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        for done, own in enumerate((map if jobs == 1 else pool.map)(partial(_listed, work), items), 1):
            outcomes += own
            print(f"{done} of {len(items)} done, with {len(outcomes):,} outcomes", flush=True)
    frame = pd.DataFrame(outcomes, columns=Outcome._fields)
    for (group, kind, remark), count in (
        frame[frame.remark != ""].groupby(["group", "kind", "remark"]).size().items()
    ):
        print(f"{count:5} × {group}, {kind}: {remark}")
    report.check(outcomes, "no cell was run")
    for kind, count in zip(faults, counts(frame, faults), strict=True):
        report.check(not count, f"{count} × {kind}")
    return frame


def counts(outcomes: pd.DataFrame, kinds: Names) -> list[int]:
    return [int((outcomes.kind == kind).sum()) for kind in kinds]


def by_group(outcomes: pd.DataFrame, cells: Callable[[pd.DataFrame], Row]) -> Iterator[Row]:
    """A row for each group, and one for all."""
    for group, own in [*outcomes.groupby("group", sort=False), ("all", outcomes)]:
        yield [group, *cells(own)]


def largest_difference(outcomes: pd.DataFrame) -> str:
    return figure(outcomes.difference.max(), 1)
