"""The values that rows hold, listed alike for dense and sparse rows."""

import numpy as np

from mekatwin_native.core.rows import Rows


def nonzero_entries(rows: Rows) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The position in `rows.values`, row, column and value of all that is not 0, missing values included."""
    entries = np.flatnonzero(rows.values != 0)
    row = np.searchsorted(rows.start, entries, side="right") - 1
    column = entries - row * rows.width if rows.dense else rows.columns[entries].astype(np.int64)
    return entries, row, column, rows.values[entries]
