"""What the bridge and the runner add to Java's time, beside a plain Java loop.

Both sides start and warm up on a corpus's first rows, untimed, and then do the same series of the whole
corpus. For wall time they take turns; the runner's includes its measures, its store and its export, and the
plain loop's includes none. For the CPU times that they report, they do each cell at once on the same core,
so that they meet the same changes in a shared host's speed; that needs Linux.
--chains is the number of series. With 0, smaller corpora have more.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
import psutil

import mekatwin
from benchmarks.data import CORPORA, METHODS, SIZES, Names, load
from benchmarks.plain_loop import PLAIN_COLUMNS, PlainLoop, plain_java
from benchmarks.report import Report, Row, figure
from mekatwin.data import Dataset
from mekatwin.runs.cells import Cell, Outcome
from mekatwin.runs.execution.worker import Worker
from mekatwin.runs.planning.plan import Plan, make_plan
from mekatwin.runs.runner import execute

WALL_SHARE, WALL_SECONDS = 0.15, 0.003
REPORTED_SHARE, REPORTED_SECONDS = 0.10, 0.005
# Emotions has as many chains as in the protocol, and the others what fits in a few minutes.
CHAINS = {"emotions": 100, "yeast": 3, "scene": 3, "slashdot": 1, "imdb": 1}
JVM_PAIRS = 3  # No two JVMs compile the same code alike, and a method's time differs by up to a tenth.
WARM_UP = "warm-up"
WARM_UP_ROWS = 320  # The fewest that have a pool of 64.
WARM_UP_SIZES = (8, 16)  # The bridge warms a method up on fewer than 16 rows, and again on more.
WARM_UP_SECONDS, WARM_UP_ROUNDS = 0.15, 20  # As in its Model.java.
TIMES = ["fit_seconds", "predict_seconds"]

Compute = Callable[[Sequence[Cell]], Iterator[Outcome]]


class Turn(NamedTuple):
    outcomes: list[Outcome]
    plain: list[list[float]]
    waited: float
    """Seconds that the runner waited for the plain loop."""


class Sides(NamedTuple):
    runner: pd.DataFrame
    plain: pd.DataFrame
    runner_seconds: float
    """Wall time from the last warm-up cell to the run's end, without waiting for the plain loop."""


def plan_of(data: Dataset, methods: Names, chains: int) -> Plan:
    head = replace(data, name=WARM_UP, X=data.X[:WARM_UP_ROWS], Y=data.Y[:WARM_UP_ROWS])
    plan = make_plan(
        mekatwin.Experiment(
            data=[head, data],
            methods=list(methods),
            engines=["meka"],
            control=False,
            max_folds=1,
            repeats=chains or CHAINS[data.name],
        )
    )
    warm_up = [cell for cell in plan.cells if cell.dataset == WARM_UP and cell.size in WARM_UP_SIZES]
    return replace(plan, cells=warm_up + [cell for cell in plan.cells if cell.dataset != WARM_UP])


def one_after_the_other(cells: Sequence[Cell], in_runner: Compute, in_plain_java: PlainLoop) -> Turn:
    outcomes, plain = list(in_runner(cells)), []
    paused = perf_counter()
    for outcome in outcomes:
        for _ in range(warm_up_rounds(outcome)):
            in_plain_java(outcome.cell)
        plain.append(in_plain_java(outcome.cell))
    return Turn(outcomes, plain, perf_counter() - paused)


def warm_up_rounds(outcome: Outcome) -> int:
    """About as often as the bridge ran this cell beforehand."""
    if outcome.cell.dataset != WARM_UP or outcome.cell.repeat or not outcome.fit_seconds:
        return 0
    return min(ceil(WARM_UP_SECONDS / (outcome.fit_seconds + (outcome.predict_seconds or 0))), WARM_UP_ROUNDS)


def at_once(cells: Sequence[Cell], in_runner: Compute, in_plain_java: PlainLoop) -> Turn:
    confine_java_to_one_core()
    with ThreadPoolExecutor(1) as aside:
        plain = aside.map(in_plain_java, cells)
        return Turn(list(in_runner(cells)), list(plain), 0)


def confine_java_to_one_core() -> None:
    """All but its compilers, which would otherwise fall behind."""
    core = max(os.sched_getaffinity(0))
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            threads = [psutil.Process(thread.id) for thread in process.threads()]
            others = [thread for thread in threads if "Compiler" not in thread.name()]
            if len(others) < len(threads):
                for thread in others:
                    thread.cpu_affinity([core])


def run_both(data: Dataset, plan: Plan, take_turn: Callable[..., Turn], turn_length: int) -> Sides:
    """Run the plan, and give the plain loop each `turn_length` cells too."""
    compute, start = Worker.compute, perf_counter()
    plain: dict[Cell, list[float]] = {}

    def in_turns(worker: Worker, batch: Sequence[Cell]) -> Iterator[Outcome]:
        nonlocal start
        warming_up = batch[0].dataset == WARM_UP
        take = one_after_the_other if warming_up else take_turn
        for first in range(0, len(batch), turn_length):
            cells = batch[first : first + turn_length]
            turn = take(cells, partial(compute, worker), in_plain_java)
            plain.update(zip(cells, turn.plain, strict=True))
            start = perf_counter() if warming_up else start + turn.waited
            yield from turn.outcomes

    with (
        TemporaryDirectory() as folder,
        plain_java(data, plan, Path(folder)) as in_plain_java,
        patch.object(Worker, "compute", in_turns),
    ):
        run = execute(plan, Path(folder, "run"), jobs=1)
        seconds = perf_counter() - start
        timed = [cell for cell in plan.cells if cell.dataset != WARM_UP]
        alone = pd.DataFrame([plain[cell] for cell in timed], columns=PLAIN_COLUMNS)
        return Sides(pd.DataFrame(timed).merge(run.results), alone, seconds)


def agreement(cells: pd.DataFrame, plain: pd.DataFrame) -> str:
    """Others are expected of homer and mlknn, whose scores on sparse rows may not be those on dense ones."""
    same = np.isclose(cells["log_loss"], plain["log_loss"], rtol=0, atol=1e-9, equal_nan=True)
    others = "" if same.all() else f", but for some of {', '.join(cells['method'][~same].unique())}"
    return f"{same.sum()} of {len(cells)}{others}"


def wall(report: Report, data: Names = CORPORA, methods: Names = METHODS, chains: int = 0) -> None:
    def row(corpus: str) -> Row:
        # A turn is a cell. Where the runner's cost of handing over a chain would show, it is the chain.
        turn_length = len(SIZES) if corpus == "emotions" else 1
        plan = plan_of(load(corpus), methods, chains)
        cells, plain, seconds = run_both(load(corpus), plan, one_after_the_other, turn_length)
        bridged, alone = seconds / len(cells), plain["wall_seconds"].mean()
        allowed = max(WALL_SHARE * alone, WALL_SECONDS)
        report.check(bridged - alone <= allowed, f"the runner adds too much on {corpus}")
        report.check(alone - bridged <= allowed, f"the runner beats Java alone on {corpus}, which is noise")
        more = (
            f"{(bridged - alone) * 1e3:.1f} ms" if allowed == WALL_SECONDS else f"{bridged / alone - 1:.0%}"
        )
        outside = np.subtract([bridged, alone], [side[TIMES].sum(axis=1).mean() for side in (cells, plain)])
        return [
            *(corpus, len(cells), figure(bridged * 1e3), figure(alone * 1e3), more),
            *("{:.1f} / {:.1f}".format(*outside * 1e3), agreement(cells, plain)),
        ]

    columns = "corpus", "cells", "runner, ms a cell", "plain loop", "more"
    extra = "ms outside the learner", "same log loss"
    report.table("Wall time", columns, map(row, data), "speed-bridge", extra)


def reported(report: Report, data: Names = CORPORA, methods: Names = METHODS, chains: int = 0) -> None:
    for corpus in data:
        plan = plan_of(load(corpus), methods, chains)
        pairs = [run_both(load(corpus), plan, at_once, 1) for _ in range(JVM_PAIRS)]
        cells = pd.concat([pair.runner for pair in pairs], ignore_index=True)
        plain = pd.concat([pair.plain for pair in pairs], ignore_index=True)
        ours, theirs = (side[TIMES].groupby(cells["method"], sort=False).mean() for side in (cells, plain))
        met = ((ours - theirs).abs() <= np.maximum(REPORTED_SHARE * theirs, REPORTED_SECONDS)).all(axis=1)
        report.check(met.all(), f"on {corpus}, the times differ for {', '.join(met.index[~met])}")
        report.table(
            f"CPU milliseconds on {corpus}. Cells with the same log loss: {agreement(cells, plain)}",
            ["method", "fit", "predict", "plain fit", "plain predict"],
            (pd.concat([ours, theirs], axis=1) * 1e3).round(1).itertuples(),
        )
        more = [pair.runner[TIMES].sum().sum() / pair.plain[TIMES].sum().sum() - 1 for pair in pairs]
        print("\nAll methods together, in each pair of JVMs:", *map("{:+.1%}".format, more))


PARTS = wall, reported
