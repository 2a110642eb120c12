"""Run BR, CC, LC, ECC, RAkEL and CLR over each of Weka's learners in both engines, and count what agrees.

python scripts/sweep_learners.py [--learners a,b] [--methods a,b] [--data a,b] [--sizes 2,64,full]

Needs the `test` extra and the five corpora. Cells are judged as by `mekatwin parity`, and the exit code is 1
if any is different or has no twin.

A corpus gives cells of 2 to 64 rows, with its 6 most frequent labels and 30 test rows. A full set is two
thirds of it, with 4 labels and 100 test rows, once on 20 of its columns and once on all. A learner's first
set of options runs everywhere. Each other set runs under one method on each corpus, and under every method
on a quarter of the generated data.
A cell is left out if the one before it suggests that Java would need more than --seconds, or if Java
has not answered after ten times as long on the clock. Emotions' full set runs under every method, and each
other full set under one, unless --seconds is inf; the rest are counted as left out too.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from timing import add_choices, print_header, print_row

import mekatwin
from mekatwin.data.corpora.registry import CORPORA
from mekatwin.engines import JavaEngine
from mekatwin.methods import MethodSpec
from mekatwin.parity import native_twin
from mekatwin.parity.core.cases import AnsweredCase, Case
from mekatwin.parity.core.pairs import PairKey
from mekatwin.parity.ports.contest import Contest, explained
from mekatwin.parity.ports.estimator import Port

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import sweep

LEARNERS = {name.partition(".")[2]: name for name in sweep.LEARNERS}
DATA = (*CORPORA, "generated")
SIZES = (*map(str, sweep.SIZES), "full")
FEW_COLUMNS = 20
PATIENCE = 10
GENERATED_SERIES = 4

load_dataset = cache(mekatwin.load_dataset)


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
    data = load_dataset(name)
    rows = np.random.RandomState([seed, DATA.index(name)]).permutation(len(data.Y))

    def case(n_rows: int, n_labels: int, n_test: int) -> Case:
        Y = data.Y[:, np.sort(np.argsort(-data.Y.sum(axis=0), kind="stable")[:n_labels])]
        train, test = rows[:n_rows], rows[-n_test:]
        return sweep.as_case(data.X[train], Y[train], data.X[test], Y[test], data.nominal)

    series = [
        Sample(f"{size} rows", case(int(size), 6, 30), int(size) <= 4) for size in sizes if size != "full"
    ]
    if "full" in sizes:
        full = case(len(rows) * 2 // 3, 4, 100)
        fullest = np.argsort(-np.ravel((data.X != 0).sum(axis=0)), kind="stable")[:FEW_COLUMNS]
        series.append(Sample(f"full, {FEW_COLUMNS} columns", full.keeping("features", sorted(fullest))))
        series.append(Sample("full", full, False))
    return series


def generated_series(seeds: Iterable[int], sizes: list[str]) -> list[Sample]:
    return [
        Sample(f"seed {seed}, {size} rows", sweep.generated_case(seed, int(size)))
        for seed in seeds
        for size in sizes
        if size != "full"
    ]


class Series(NamedTuple):
    spec: MethodSpec
    data: str
    samples: list[Sample]
    has_its_turn: bool = True
    """For a full set, which on the larger corpora takes most of Java's time."""


def all_series(learner: str, options: argparse.Namespace) -> Iterator[Series]:
    seeds = range(options.seed * GENERATED_SERIES, (options.seed + 1) * GENERATED_SERIES)
    variants, first_turn = (
        enumerate(sweep.LEARNERS[learner]),
        list(sweep.LEARNERS).index(learner) + options.seed,
    )
    for (number, chosen), method, name in product(variants, options.methods, options.data):
        spec = sweep.method_spec(method, learner, chosen)
        turn = first_turn + number + list(sweep.METHODS).index(method)
        has_its_turn = turn % len(sweep.METHODS) == DATA.index(name)
        if name == "generated":
            its_seeds = [seeds[turn % len(seeds)]] if number else seeds
            yield Series(spec, name, generated_series(its_seeds, options.sizes))
        elif has_its_turn or not number:
            samples = corpus_series(name, tuple(options.sizes), options.seed)
            yield Series(spec, name, samples, name == "emotions" or (has_its_turn and not number))


class Tally:
    def __init__(self) -> None:
        self.outcomes, self.remarks, self.largest = Counter[str](), Counter[str](), 0.0
        self.n_full = 0

    def add(self, swept: sweep.Swept, sample: Sample) -> None:
        self.outcomes[swept.outcome] += 1
        if swept.outcome == "identical":
            self.largest = max(self.largest, swept.trial.pair().score_difference)
            self.n_full += sample.is_full
        elif swept.outcome in ("both refuse", "only Java fails", "left out"):
            self.remarks[f"{swept.outcome}: {swept.cause[:160]}"] += 1

    def pass_over(self, outcome: str, remark: str, count: int = 1) -> None:
        self.outcomes[outcome] += count
        self.remarks[f"{outcome}: {remark}"] += count


def sweep_learner(learner: str, options: argparse.Namespace) -> Tally:
    tally, may_shrink = Tally(), options.shrink is not None
    for spec, name, series, has_its_turn in all_series(learner, options):
        if reason := spec.refusal("native"):
            tally.pass_over("no twin", reason, len(series))
            continue
        pace = np.zeros(2)
        for sample in series:
            is_dear = not sample.is_always_run and pace @ sample.work > options.seconds
            if is_dear or (sample.is_full and not has_its_turn and options.seconds < np.inf):
                tally.pass_over("left out", f"{name}, {sample.title}")
                continue
            swept = sweep.sweep_cell(spec, sample.case, PATIENCE * options.seconds)
            tally.add(swept, sample)
            pace = swept.java_seconds / sample.work
            if swept.outcome in ("different", "Java unstable"):
                print(f"  {swept.outcome}: {spec.text} on {name}, {sample.title}: {swept.cause}", flush=True)
            if may_shrink and swept.trial and swept.trial.pair().verdict == "different":
                may_shrink = False
                shrink(spec, name, swept.trial, options.shrink)
    return tally


def shrink(spec: MethodSpec, name: str, trial: AnsweredCase, out: Path) -> None:
    contest = Contest(spec, JavaEngine(sweep.JAVA, warm_up=False), Port.of(native_twin), trial.tolerance)
    key = PairKey(name, spec.name, 0, 0, trial.case.shape["training rows"])
    print(*explained(key, trial, contest, out, {}).paragraphs, sep="\n\n", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_choices(parser, learners=LEARNERS, methods=sweep.METHODS, data=DATA, sizes=SIZES)
    parser.add_argument("--seed", type=int, default=0, help="for other rows and other generated data")
    parser.add_argument("--seconds", type=float, default=0.5, help="Java's CPU time for a cell; inf for all")
    parser.add_argument("--shrink", type=Path, metavar="DIR", help="save each learner's first difference")
    options = parser.parse_args()

    lines, passed = [], True
    for name in options.learners:
        print(name, flush=True)
        tally = sweep_learner(LEARNERS[name], options)
        for remark, count in sorted(tally.remarks.items()):
            print(f"  {count} × {remark}")
        counts = [tally.outcomes[outcome] for outcome in sweep.OUTCOMES]
        lines.append([name, *counts, tally.n_full, f"{tally.largest:.1g}"])
        print(" ", dict(tally.outcomes), flush=True)
        passed &= not (tally.outcomes["different"] or tally.outcomes["no twin"])
    columns = (*sweep.OUTCOMES, "identical on full sets", "largest difference of the identical")
    print_header("Cells", "learner", *columns)
    for line in lines:
        print_row(line)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
