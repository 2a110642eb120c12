"""From trials to a recommendation, and how much the trials support it."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mekatwin.choice.protocol import fit_protocol
from mekatwin.choice.trials import Trials
from mekatwin.data import Dataset
from mekatwin.errors import InputError
from mekatwin.methods import PAPER_METHODS
from mekatwin.report import wording
from mekatwin.report.cells import CONTROL, SPLIT, Cells, at_sizes
from mekatwin.report.statistics import Design, mean, paired_differences
from mekatwin.runs import Run
from mekatwin.runs.cells import Cell, Outcome
from mekatwin.runs.manifest import manifest_of

MEASURES = ("log_loss", "ranking_loss")
_MANY_LABELS = 100
"""Beyond this, ranking loss can cost more than the methods, and is computed only to rank by it."""
_FIRST = ("mlknn", "adaboost-mh", "fewshot", "rf-pct")
_LAST = ("rakel2", "cc", "ebr", "homer", "ecc", "clr")
CANDIDATES = (*_FIRST, *(name for name in PAPER_METHODS if name not in _FIRST + _LAST), *_LAST)
"""In the order in which they are tried, from the quick and promising to those that many labels slow most."""


@dataclass(frozen=True)
class Verdict:
    order: list[str]
    """The lowest mean loss first."""
    leaders: list[str]
    """The first, and those that cannot be told apart from it."""
    below_control: list[str]
    """Those whose loss is surely lower than the control's."""


@dataclass(frozen=True)
class Choice:
    trials: Trials
    cells: Cells
    measure: str
    means: pd.DataFrame
    """Methods × measures, over the deciding sizes."""
    verdict: Verdict
    recommended: str
    """The best method below the control, if its lead is shown to come from the features; else the control."""


def choose(data: Dataset, *, measure: str, n_rows: int, budget: float, seconds: float) -> Choice:
    """Spend `seconds` on trials of the methods that retrain and score `n_rows` within `budget`."""
    n_labels = data.Y.shape[1]
    measures = MEASURES if 1 < n_labels <= _MANY_LABELS else (measure,)
    if n_labels == 1 and measure == "ranking_loss":
        raise InputError(f"{data.name} has one label, so there is nothing to rank. Leave out --measure.")
    with closing(Trials(fit_protocol(data, CANDIDATES), measures, n_rows, budget, seconds)) as trials:
        trials.start_workers()
        trials.time_methods()
        if (quickest := trials.timings[CONTROL].seconds) > budget:
            raise InputError(
                f"The budget of {wording.duration(budget)} is too small: even {CONTROL}, which ignores the "
                f"features, takes {wording.duration(quickest)} to retrain and score "
                f"{wording.counted(n_rows, 'row')}. Raise --budget, or lower --rows."
            )
        outcomes = trials.test_methods()
        cells = _as_cells(trials, outcomes)
        losses = {name: at_sizes(cells.table(name), trials.deciding_sizes) for name in measures}
        verdict = judge(losses[measure], cells.design)
        recommended = CONTROL
        if verdict.below_control:
            # A method can beat the control on noise, merely by smoothing the labels' frequencies better.
            best, rivals = verdict.below_control[0], len(verdict.order) - 1
            if again := trials.test_shuffled(it.cell for it in outcomes if it.cell.method == best):
                both = losses[measure].assign(shuffled=_frame(again).set_index(SPLIT)[measure])
                if _surely_lower(both, [(best, "shuffled")], cells.design, rivals):
                    recommended = best
    means = pd.DataFrame({name: mean(table) for name, table in losses.items()})
    return Choice(trials, cells, measure, means, verdict, recommended)


def judge(losses: pd.DataFrame, design: Design) -> Verdict:
    """Compare the columns with the first and with the control.

    The best of many is ahead by luck alone, so each set of comparisons holds as a whole at 95%.
    """
    order = list(mean(losses).sort_values(kind="stable").index)
    count = len(order) - 1
    behind = _surely_lower(losses, [(order[0], method) for method in order[1:]], design, count)
    ahead = _surely_lower(losses, [(method, CONTROL) for method in order if method != CONTROL], design, count)
    leaders = [method for method in order if (order[0], method) not in behind]
    return Verdict(order, leaders, [method for method, _ in ahead])


def _surely_lower(
    losses: pd.DataFrame, pairs: list[tuple[str, str]], design: Design, comparisons: int
) -> list[tuple[str, str]]:
    if not pairs:
        return []
    highs = paired_differences(losses, pairs, design, comparisons)["high"]
    return [pair for pair, high in zip(pairs, highs, strict=True) if high < 0]


def _as_cells(trials: Trials, outcomes: Sequence[Outcome]) -> Cells:
    """The outcomes as the report takes them. Their times are for a test set, so they are left out."""
    results = _frame(outcomes).assign(fit_seconds=np.nan, predict_seconds=np.nan)
    return Cells(Run(Path(), manifest_of(trials.plan, None), results[list(Cell._fields)], results))


def _frame(outcomes: Sequence[Outcome]) -> pd.DataFrame:
    return pd.DataFrame([outcome.cell._asdict() | outcome.measures for outcome in outcomes])
