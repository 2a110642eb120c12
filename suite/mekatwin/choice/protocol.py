"""The paper's protocol, cut to fit one dataset."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from typing import Any

import numpy as np

from mekatwin.data import Dataset
from mekatwin.errors import InputError
from mekatwin.paper.protocol import PAPER_REPEATS, PAPER_SIZES
from mekatwin.runs import Experiment
from mekatwin.runs.planning.plan import Plan, make_plan
from mekatwin.runs.planning.problems import Problem
from mekatwin.splits import Rows, Splitter

FEWEST_ROWS = 10
MOST_LABELS = 5_000
FOLDS, MORE_FOLDS = 5, 10
CROSS_VALIDATIONS = 5
"""More would cut the same few rows again, and hardly narrow an interval."""

_PAPER_ROWS = FOLDS * PAPER_SIZES[-1]
FEWEST_TEST_ROWS = _PAPER_ROWS - PAPER_SIZES[-1]
_MOST_ROWS, _MOST_SCORES = 2_000, 250_000
_MOST_TIMED_ROWS, _MOST_TIMED_VALUES = 10_000, 1_000_000


class _RepeatingSplitter(Splitter):
    """Repeats a small test set whole, which changes no mean but raises log loss's cap of ln(test rows).

    On a dozen rows a sure and wrong answer would cost so little that guessing 0 or 1 would win.
    """

    def rows(self, fold: int, repeat: int, size: int) -> tuple[Rows, Rows]:
        train, test = super().rows(fold, repeat, size)
        return train, np.tile(test, ceil(FEWEST_TEST_ROWS / len(test)))


def check_labelled(data: Dataset) -> None:
    """A blank cell of tags reads as "no label applies", but may be a row that is not labelled yet."""
    n_blank = np.count_nonzero(~(data.Y == 1).any(axis=1))
    if data.label_source.startswith("the tags") and 2 * n_blank > len(data.Y):
        raise InputError(
            f"{n_blank:,} of the {len(data.Y):,} rows of {data.name} have no tag. If they are not labelled "
            "yet, give a file without them, and --rows for the number that you score. If no tag applies to "
            "them, add --keep-untagged."
        )


def fit_protocol(data: Dataset, methods: Sequence[Any], engine: str = "native") -> Plan:
    """The paper's protocol where a fold can hold 64 rows. With fewer, the other folds are the pool."""
    n_rows, n_labels = data.Y.shape
    if n_rows < FEWEST_ROWS:
        raise InputError(
            f"Comparing methods takes at least {FEWEST_ROWS} rows, and {data.name} has {n_rows}. "
            "Label more; until then, use the method prior."
        )
    if n_labels > MOST_LABELS:
        raise InputError(
            f"{data.name} has {n_labels:,} labels, and choose takes up to {MOST_LABELS:,}. "
            "Name fewer with --labels, or use `mekatwin run`."
        )
    n_used = min(n_rows, _MOST_ROWS, max(_PAPER_ROWS, _MOST_SCORES // n_labels))
    sample = data.take(np.sort(_random_order(n_rows)[:n_used]))
    experiment = Experiment(data=[sample], methods=methods, engines=[engine])
    if n_used >= _PAPER_ROWS:
        # The spread between folds is the uncertainty, and ten tell it much better than five.
        folds = MORE_FOLDS if n_used >= MORE_FOLDS * PAPER_SIZES[-1] else FOLDS
        repeats = PAPER_REPEATS * FOLDS // folds
        return make_plan(replace(experiment, protocol="nested", folds=folds, repeats=repeats))
    pool = n_used * (FOLDS - 1) // FOLDS
    sizes = [min(size, pool) for size in PAPER_SIZES]
    plan = make_plan(replace(experiment, protocol="cv", sizes=sizes, repeats=CROSS_VALIDATIONS))
    splitter = _RepeatingSplitter(**vars(plan.problems[data.name].splitter))
    return replace(plan, problems={data.name: Problem(sample, None, splitter)})


def timing_problem(sample: Dataset, n_rows: int) -> Problem:
    """Training sets drawn from the sample, and as many of `n_rows` rows to score as can be timed."""
    n_train, n_labels = sample.Y.shape
    stored = sample.X.size  # Of a sparse matrix, this counts the stored values.
    affordable = max(_PAPER_ROWS, _MOST_TIMED_VALUES // (n_labels + stored // n_train))
    scored = np.resize(_random_order(n_train), min(n_rows, _MOST_TIMED_ROWS, affordable))
    data = sample.take(np.concatenate([np.arange(n_train), scored]))
    return Problem(data, None, Splitter("holdout", 0, 1, sample.fingerprint, len(data.Y), n_train))


def shuffled_problem(problem: Problem) -> Problem:
    """The same splits and labels, with each row's features taken from another row."""
    data = problem.data
    return replace(
        problem, data=replace(data.take(_random_order(len(data.Y))), Y=data.Y, weights=data.weights)
    )


def _random_order(count: int) -> Rows:
    return np.random.default_rng(0).permutation(count)
