"""Each twinned class of MEKA and Mulan, with each of its options, in both engines.

Cells are judged as by `mekatwin parity`, and a class of Mulan must also predict the same labels. It fails if
any cell is different or has no twin. A cell is left out if Java takes longer than --seconds.

Each class runs with its defaults and with each option changed once (the examples in its declaration), over
J48 and a second learner, on each corpus and on generated data. A corpus gives its 8 most frequent labels, its
100 fullest columns and 30 test rows, unless --whole. Defaults run at every size, and a changed option at one,
which goes round from corpus to corpus. --seed gives other rows and other generated data.
"""

from collections.abc import Iterator
from functools import cache, partial
from itertools import product
from typing import Annotated

import pandas as pd

from benchmarks.data import Names, Sizes, fullest_columns, load
from benchmarks.driver import words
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
from mekatwin.parity.core.cases import Case
from support import twins
from support.sweep import OUTCOMES, generated_case

N_LABELS, N_COLUMNS, N_TEST = 8, 100, 30
SHOWN = ("identical", "different", "only Java fails", "left out")


@cache
def case_of(name: str, size: int, seed: int, whole: bool) -> Case:
    if name == "generated":
        return generated_case(seed + size.bit_length(), size)
    data, case = load(name), sampled_case(name, size, N_TEST, [seed, DATA.index(name), size])
    if whole:
        return case
    return case.keeping("labels", fullest_columns(data.Y, N_LABELS)).keeping(
        "features", fullest_columns(data.X, N_COLUMNS)
    )


def of_class(
    learners: Names, data: Names, sizes: Sizes, seed: int, whole: bool, seconds: float, name: str
) -> Iterator[Outcome]:
    for number, text in enumerate(twins.TEXTS[name]):
        own = []
        for turn, (learner, corpus) in enumerate(
            product(learners if twins.takes_a_learner(text) else learners[:1], data)
        ):
            for size in [sizes[(number + turn) % len(sizes)]] if number else sizes:
                case = case_of(corpus, size, seed, whole)
                spec = twins.spec_of(text, learner, case.shape["labels"])
                own.append(judged(name, spec, case, f"{corpus}, {size} rows", seconds)[0])
        if not any(outcome.kind == "identical" for outcome in own):
            print(f"never compared: {text}")
        yield from own


def compare(
    report: Report,
    families: Names = tuple(twins.FAMILIES),
    classes: Names = tuple(twins.TEXTS),
    learners: Annotated[Names, words] = (twins.DEFAULT_LEARNER, "bayes.NaiveBayes"),
    data: Names = DATA,
    sizes: Sizes = (4, 16, 64),
    whole: bool = False,
    seed: int = 0,
    seconds: float = 30.0,
    jobs: int = 1,
) -> None:
    family_of = {name: family for family in families for name in twins.FAMILIES[family] if name in classes}
    work = partial(of_class, learners, data, sizes, seed, whole, seconds)
    outcomes = sweep(report, work, list(family_of), jobs, ["different", "no twin"])
    rows = by_group(outcomes, lambda own: [*counts(own, OUTCOMES), largest_difference(own)])
    report.table("Cells", ["class", *OUTCOMES, "largest difference of the identical"], rows)

    def cells(own: pd.DataFrame) -> Row:
        return own.java_class.nunique(), *counts(own, SHOWN)

    by_family = outcomes.assign(java_class=outcomes.group, group=outcomes.group.map(family_of))
    report.table("By family", ["family", "classes", *SHOWN], by_group(by_family, cells), "parity-methods")


PARTS = (compare,)
