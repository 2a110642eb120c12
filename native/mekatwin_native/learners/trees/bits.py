"""Bitsets of test rows, with 64 rows to a word.

A value passes a test if it is at least the split point. A split point of NaN tests for a missing value.
"""

import numpy as np

from mekatwin_native.compiling import inner_step, signed
from mekatwin_native.learners.trees.integers import unsigned


@inner_step
def mark_values(values: np.ndarray, point: float, rows: np.ndarray, bits: np.ndarray) -> None:
    """Set the bits of a dense column's values that pass. Words that are 0 in `rows` are skipped."""
    for word in range(len(rows)):
        own = values[word * 64 : word * 64 + 64]
        if rows[word] and len(own) == 64 and not np.isnan(point):
            bits[word] = _bits_of(own, 64, point)  # A constant length lets this be vectorised.
        elif rows[word]:
            bits[word] = _bits_of(own, len(own), point)


@inner_step
def _bits_of(values: np.ndarray, count: int, point: float) -> int:
    bits = 0
    for row in range(count):
        bits |= signed(_passes(values[row], point)) << row
    return bits


@inner_step
def mark_entries(rows: np.ndarray, values: np.ndarray, point: float, bits: np.ndarray) -> None:
    """Set the bits of a sparse column's values that pass, in every word."""
    zero_passes = _passes(0.0, point)
    bits[:] = -signed(zero_passes)
    for entry in range(len(rows)):
        bits[unsigned(rows[entry] >> 6)] ^= signed(_passes(values[entry], point) != zero_passes) << signed(
            rows[entry] & 63
        )


@inner_step
def _passes(value: float, point: float) -> bool:
    return np.isnan(value) if np.isnan(point) else value >= point


@inner_step
def move(rows: np.ndarray, passed: np.ndarray, into: np.ndarray) -> bool:
    """Move the rows that passed from `rows` to `into`, and return whether there were any."""
    moved = 0
    for word in range(len(rows)):
        taken = rows[word] & passed[word]
        rows[word], into[word], moved = rows[word] ^ taken, taken, moved | taken
    return moved != 0


@inner_step
def has_any(rows: np.ndarray) -> bool:
    found = 0
    for word in range(len(rows)):
        found |= rows[word]
    return found != 0


@inner_step
def unite(bits: np.ndarray, more: np.ndarray) -> None:
    for word in range(len(bits)):
        bits[word] |= more[word]
