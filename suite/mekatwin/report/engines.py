"""The two engines side by side, on the cells that both have."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mekatwin.report.cells import SPLIT, Cells

TOLERANCE = 1e-9
"""Scores no further apart than this count as the same."""


@dataclass(frozen=True)
class Agreement:
    by_method: pd.DataFrame
    """For the methods planned in both engines; see `compare_engines`."""

    @property
    def cells(self) -> int:
        return int(self.by_method["cells"].sum())

    @property
    def same(self) -> int:
        return int(self.by_method["same"].sum())

    @property
    def score_difference(self) -> float:
        return float(self.by_method["score_difference"].max())

    @property
    def speed_ratio(self) -> float:
        """Java's CPU time over the native engine's, each summed over all shared cells."""
        native, java = self.by_method[["native", "java"]].mul(self.by_method["cells"], axis=0).sum()
        return float(java / native) if native else np.nan


def compare_engines(cells: Cells) -> Agreement:
    """For each method: `planned` pairs of cells, `cells` that both engines answered, how many have the `same`
    scores, the largest `score_difference` and `measure_difference`, and the mean `native` and `java` seconds.
    """
    pairs = cells.plan[cells.plan.duplicated([*SPLIT, "method"])].groupby("method").size()
    methods = [method for method in cells.methods if method in pairs]
    native, java = cells.in_both_engines("seconds")
    scores = cells.table("score_difference", "native").reindex_like(native).where(native.notna())
    measures = [(a - b).abs().max() for a, b in map(cells.in_both_engines, cells.measures)]
    columns = {
        "planned": pairs,
        "cells": native.count(),
        "same": (scores <= TOLERANCE).sum(),
        "score_difference": scores.max(),
        "measure_difference": pd.DataFrame(measures).max(),
        "native": native.mean(),
        "java": java.mean(),
    }
    table = pd.DataFrame(columns, dtype=float).reindex(methods)
    table["speed_ratio"] = table["java"] / table["native"].replace(0, np.nan)
    counts = ["planned", "cells", "same"]
    table[counts] = table[counts].fillna(0).astype(int)
    return Agreement(table)
