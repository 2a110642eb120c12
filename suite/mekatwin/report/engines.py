"""The two engines side by side, on the cells that both have."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mekatwin.report import wording
from mekatwin.report.cells import SPLIT, Cells
from mekatwin.report.wording import counted

TOLERANCE = 1e-9
"""Scores no further apart than this count as the same."""


@dataclass(frozen=True)
class Agreement:
    by_method: pd.DataFrame
    """A row for each method that is planned in both engines."""

    @property
    def cells(self) -> int:
        return int(self.by_method["cells"].sum())

    def sentences(self) -> Iterator[str]:
        table = self.by_method
        compared, same = table["compared"].sum(), table["same"].sum()
        if compared:
            yield f"Native scores equal Java's to 1e-9 on {same:,} of {counted(compared, 'cell')}."
        if compared < self.cells:
            yield f"The scores of {counted(self.cells - compared, 'cell')} could not be compared."
        elif compared:
            yield f"The largest difference is {wording.tiny(table['score_difference'].max())}."
        native, java = table[["native", "java"]].mul(table["cells"], axis=0).sum()
        if native:
            yield f"On the cells that both have, Java takes {wording.ratio(java / native)} the CPU time."


def compare_engines(cells: Cells) -> Agreement:
    """The times are means of a cell, and the differences the largest."""
    pairs = cells.plan[cells.plan.duplicated([*SPLIT, "method"])].groupby("method").size()
    methods = [method for method in cells.methods if method in pairs]
    native, java = cells.in_both_engines("seconds")
    scores = cells.table("score_difference", "native").reindex_like(native).where(native.notna())
    measures = [(a - b).abs().max() for a, b in map(cells.in_both_engines, cells.measures)]
    columns = {
        "planned": pairs,
        "cells": native.count(),
        "compared": scores.count(),
        "same": (scores <= TOLERANCE).sum(),
        # One unknown difference leaves the largest unknown.
        "score_difference": scores.max().where(scores.count() == native.count()),
        "measure_difference": pd.DataFrame(measures).max(),
        "native": native.mean(),
        "java": java.mean(),
    }
    table = pd.DataFrame(columns, dtype=float).reindex(methods)
    table["speed_ratio"] = table["java"] / table["native"].replace(0, np.nan)
    counts = ["planned", "cells", "compared", "same"]
    table[counts] = table[counts].fillna(0).astype(int)
    return Agreement(table)
