"""What a run can say about the paper's methods, on the paper's corpora and sizes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from mekatwin.intervals import Estimate, Floats, estimate
from mekatwin.measures import RANKING_LOSSES
from mekatwin.methods import METHODS, PAPER_METHODS
from mekatwin.report.cells import TIMES, Cells, at_sizes, quantity_title, whole_datasets
from mekatwin.report.wording import in_sentence, listed
from mekatwin.runs.plan import PAPER_SIZES

RESAMPLES = 4000


class Untestable(Exception):
    """The run lacks what a claim is about. The message completes "The run has …"."""


@dataclass(frozen=True)
class Quantity:
    """A number for each of some methods, from the same cells; lower is better."""

    methods: Sequence[str]
    estimate: Estimate

    @cached_property
    def values(self) -> pd.Series:
        return pd.Series(self.estimate.values, self.methods)

    @cached_property
    def draws(self) -> pd.DataFrame:
        """The run itself in the first row, and a resampled run in each other."""
        rows = np.vstack([self.estimate.values, self.estimate.resample(RESAMPLES)])
        return pd.DataFrame(rows, columns=self.methods)

    def differences(self, pairs: Sequence[tuple[str, str]], comparisons: int) -> tuple[Floats, Floats]:
        """Simultaneous intervals for the first of each pair less the second."""
        weights = np.array([[(name == a) - (name == b) for a, b in pairs] for name in self.methods], float)
        return self.estimate.combine(weights).interval(comparisons)

    def places(self, comparisons: int) -> tuple[pd.Series, pd.Series]:
        """The best and the worst place, from 1, that the paired intervals leave open for each method."""
        count = len(self.methods)
        low, high = self.differences([(a, b) for a in self.methods for b in self.methods], comparisons)
        behind, ahead = (low > 0).reshape(count, count), (high < 0).reshape(count, count)
        return pd.Series(1 + behind.sum(axis=1), self.methods), pd.Series(
            count - ahead.sum(axis=1), self.methods
        )


@dataclass(frozen=True, eq=False)
class Evidence:
    """One way of reading a run."""

    cells: Cells
    ties: str = "meka"
    readings: Mapping[str, str] = field(default_factory=dict)
    """For a method of the paper, the method that stands in for it."""
    splits: pd.Index | None = None
    """The only splits to use."""
    found: dict[tuple[object, ...], Quantity] = field(default_factory=dict)
    """Shared by the readings of the same splits, which differ in few quantities."""

    def of(self, quantity: str, methods: Sequence[str] = PAPER_METHODS, *, slope: bool = False) -> Quantity:
        """Means over corpora and sizes, or slopes against log size. Times are Java's."""
        names = [self.readings.get(method, method) for method in methods]
        key = quantity, quantity == "ranking_loss" and self.ties, *names, slope
        if key not in self.found:
            table = self._shared_cells(quantity, names)
            if slope and len(table.index.unique("size")) < 2:
                raise Untestable("only one training size")
            self.found[key] = Quantity(methods, estimate(table, self.cells.design, slope=slope))
        return self.found[key]

    def _shared_cells(self, quantity: str, names: list[str]) -> pd.DataFrame:
        losses = {"log_loss": "log_loss", "ranking_loss": RANKING_LOSSES[self.ties]}
        if quantity in TIMES:
            table = self.cells.table(quantity, "meka")
        elif losses[quantity] in self.cells.measures:
            table = self.cells.table(losses[quantity])
        else:
            raise Untestable(f"no {in_sentence(quantity_title(losses[quantity]))}")
        if absent := [METHODS[name].title for name in names if name not in table]:
            raise Untestable(f"no {'Java times' if quantity in TIMES else 'results'} of {listed(absent, 4)}")
        table = in_papers_setting(self.cells, table[names].dropna())
        if quantity in losses:
            # Both losses come from the same cells, so that their resamples belong together.
            for loss in set(losses.values()) & set(self.cells.measures):
                other = self.cells.table(loss).reindex(table.index, columns=names)
                table = table[other.notna().all(axis=1)]
        if self.splits is not None:
            table = table[table.index.isin(self.splits)]
        if table.empty:
            raise Untestable("no cell yet that all these methods share")
        return whole_datasets(table)


def in_papers_setting(cells: Cells, table: pd.DataFrame) -> pd.DataFrame:
    """The rows that have the paper's protocol, one of its corpora and one of its sizes."""
    nested = cells.experiment["protocol"] == "nested"
    corpora = [name for name in cells.datasets if nested and cells.corpus(name)]
    sizes = [size for size in PAPER_SIZES if size != cells.whole_pool]
    return at_sizes(table[table.index.isin(corpora, level="dataset")], sizes)
