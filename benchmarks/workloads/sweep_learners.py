"""BR, CC, LC, ECC, RAkEL and CLR over each of Weka's learners, in both engines.

Cells are judged as by `mekatwin parity`. It fails if any is different or has no twin. --seed gives other rows
and other generated data, and --shrink DIR saves each learner's first difference.

A corpus gives cells of 2 to 64 rows, with its 6 most frequent labels and 30 test rows. A full set is two
thirds of it, with 4 labels and 100 test rows, once on 20 of its columns and once on all. A learner's first
set of options runs everywhere. Each other set runs under one method on each corpus, and under every method
on a quarter of the generated data.
A cell is left out if the one before it suggests that Java would need more than --seconds, or if Java
has not answered after ten times as long on the clock. Emotions' full set runs under every method, and each
other full set under one, unless --seconds is inf; the rest are counted as left out too.
"""

from collections.abc import Iterator
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd

from benchmarks.data import Names, fullest_columns, load
from benchmarks.report import Report, Row
from benchmarks.sweeping import (
    DATA,
    Outcome,
    by_group,
    counts,
    judged,
    largest_difference,
    sampled_case,
    sweep,
)
from mekatwin.engines import JavaEngine
from mekatwin.methods import MethodSpec
from mekatwin.parity import native_twin
from mekatwin.parity.core.cases import AnsweredCase, Case
from mekatwin.parity.core.pairs import PairKey
from mekatwin.parity.ports.contest import Contest, explained
from mekatwin.parity.ports.estimator import Port
from support import sweep as cells

LEARNERS = {name.partition(".")[2]: name for name in cells.LEARNERS}
SIZES = (*map(str, cells.SIZES), "full")
FEW_COLUMNS = 20
PATIENCE = 10
GENERATED_SERIES = 4
SHOWN = ("different", "both refuse", "only Java fails", "left out")
OTHERS = ("Java unstable", "no twin")


class Sample(NamedTuple):
    title: str
    case: Case
    is_always_run: bool = True

    @property
    def is_full(self) -> bool:
        return self.title.startswith("full")

    @property
    def work(self) -> np.ndarray:
        """The numbers of values to train on and to score."""
        shape = self.case.shape
        return np.array([shape["training rows"], shape["test rows"]]) * shape["features"]


@cache
def corpus_series(name: str, sizes: tuple[str, ...], seed: int) -> list[Sample]:
    """From the cheapest to the dearest."""
    data = load(name)

    def case(n_rows: int, n_labels: int, n_test: int) -> Case:
        sampled = sampled_case(name, n_rows, n_test, [seed, DATA.index(name)])
        return sampled.keeping("labels", fullest_columns(data.Y, n_labels))

    series = [
        Sample(f"{size} rows", case(int(size), 6, 30), int(size) <= 4) for size in sizes if size != "full"
    ]
    if "full" in sizes:
        full = case(len(data.Y) * 2 // 3, 4, 100)
        fullest = fullest_columns(data.X, FEW_COLUMNS)
        series.append(Sample(f"full, {FEW_COLUMNS} columns", full.keeping("features", fullest)))
        series.append(Sample("full", full, False))
    return series


def all_series(
    learner: str, methods: Names, data: Names, sizes: Names, seed: int
) -> Iterator[tuple[MethodSpec, str, list[Sample], bool]]:
    """Each method and dataset, its samples, and whether to run its full sets, which take longest."""
    seeds = range(seed * GENERATED_SERIES, (seed + 1) * GENERATED_SERIES)
    first_turn = list(cells.LEARNERS).index(learner) + seed
    for (number, chosen), method, name in product(enumerate(cells.LEARNERS[learner]), methods, data):
        spec = cells.method_spec(method, learner, chosen)
        turn = first_turn + number + list(cells.METHODS).index(method)
        has_its_turn = turn % len(cells.METHODS) == DATA.index(name)
        if name == "generated":
            its_seeds = [seeds[turn % len(seeds)]] if number else seeds
            drawn = product(its_seeds, (int(size) for size in sizes if size != "full"))
            yield (
                spec,
                name,
                [Sample(f"seed {it}, {n} rows", cells.generated_case(it, n)) for it, n in drawn],
                True,
            )
        elif has_its_turn or not number:
            samples = corpus_series(name, tuple(sizes), seed)
            yield spec, name, samples, name == "emotions" or (has_its_turn and not number)


def of_learner(
    methods: Names, data: Names, sizes: Names, seed: int, seconds: float, out: Path | None, name: str
) -> Iterator[Outcome]:
    for spec, corpus, series, has_its_turn in all_series(LEARNERS[name], methods, data, sizes, seed):
        pace = np.zeros(2)
        for sample in series:
            is_dear = not sample.is_always_run and pace @ sample.work > seconds
            if is_dear or (sample.is_full and not has_its_turn and seconds < np.inf):
                yield Outcome(name, "left out", f"{corpus}, {sample.title}")
                continue
            outcome, swept = judged(name, spec, sample.case, f"{corpus}, {sample.title}", PATIENCE * seconds)
            yield outcome._replace(is_full=sample.is_full)
            pace = swept.java_seconds / sample.work
            if out and swept.trial and swept.trial.pair().verdict == "different":
                save_shrunk(spec, corpus, swept.trial, out)
                out = None


def save_shrunk(spec: MethodSpec, name: str, trial: AnsweredCase, out: Path) -> None:
    contest = Contest(spec, JavaEngine(cells.JAVA, warm_up=False), Port.of(native_twin), trial.tolerance)
    key = PairKey(name, spec.name, 0, 0, trial.case.shape["training rows"])
    print(*explained(key, trial, contest, out, {}).paragraphs, sep="\n\n", flush=True)


def compare(
    report: Report,
    learners: Names = tuple(LEARNERS),
    methods: Names = tuple(cells.METHODS),
    data: Names = DATA,
    sizes: Names = SIZES,
    seed: int = 0,
    seconds: float = 0.5,
    shrink: Annotated[Path | None, Path] = None,
    jobs: int = 1,
) -> None:
    def entries(own: pd.DataFrame) -> Row:
        same = own[own.kind == "identical"]
        return len(same), same.is_full.sum(), *counts(own, SHOWN + OTHERS), largest_difference(own)

    work = partial(of_learner, methods, data, sizes, seed, seconds, shrink)
    report.table(
        "Cells",
        ["learner", "identical", "of those, on full sets", *SHOWN],
        by_group(sweep(report, work, learners, jobs, ["different", "no twin"]), entries),
        "parity-learners",
        [*OTHERS, "largest difference of the identical"],
    )


PARTS = (compare,)
