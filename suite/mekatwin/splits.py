"""Which rows train and which test.

A split is made from the seed, the dataset's fingerprint, the fold and the repeat, so both engines, any
number of workers and a later run with more repeats see the same rows. Folds and repeats count from 0.
"""

import hashlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Split:
    """Row numbers. The training set of size n is `pool[:n]`, so smaller sets are nested in larger ones."""

    pool: Rows
    test: Rows


def nested_split(
    n_rows: int, fingerprint: str, fold: int, repeat: int, *, seed: int = 0, folds: int = 5
) -> Split:
    """The paper's protocol: one fold is the pool and the others test. A repeat reorders the pool."""
    inside, outside = _cut(_shuffled(n_rows, "folds", seed, fingerprint), fold, folds)
    return Split(inside[_shuffled(len(inside), "chain", seed, fingerprint, fold, repeat)], np.sort(outside))


def cross_validation_split(
    n_rows: int, fingerprint: str, fold: int, repeat: int, *, seed: int = 0, folds: int = 5
) -> Split:
    """Plain k-fold cross-validation: one fold tests and the others are the pool. A repeat cuts new folds."""
    inside, outside = _cut(_shuffled(n_rows, "cv-folds", seed, fingerprint, repeat), fold, folds)
    order = _shuffled(len(outside), "cv-chain", seed, fingerprint, fold, repeat)
    return Split(outside[order], np.sort(inside))


def holdout_split(n_rows: int, fingerprint: str, n_train: int, repeat: int | None, *, seed: int = 0) -> Split:
    """The first `n_train` rows are the pool, in their own order if `repeat` is None, and the rest test."""
    pool = np.arange(n_train) if repeat is None else _shuffled(n_train, "holdout", seed, fingerprint, repeat)
    return Split(pool, np.arange(n_train, n_rows))


def _cut(rows: Rows, fold: int, folds: int) -> tuple[Rows, Rows]:
    """One of `folds` nearly equal stretches of `rows`, and the rest."""
    if not 0 <= fold < folds:
        raise ValueError(f"fold must be from 0 to {folds - 1}, not {fold}.")
    start, stop = len(rows) * fold // folds, len(rows) * (fold + 1) // folds
    return rows[start:stop], np.concatenate([rows[:start], rows[stop:]])


def _shuffled(count: int, *parts: str | int) -> Rows:
    """A permutation named by its parts: positions sorted by 64-bit keys from SHAKE-256.

    NumPy's generators may change their streams between versions; a standard hash cannot. The words among
    the parts are hashed, so none may ever be respelt.
    """
    stream = hashlib.shake_256("/".join(map(str, parts)).encode()).digest(8 * count)
    return np.argsort(np.frombuffer(stream, dtype="<u8"), kind="stable")
