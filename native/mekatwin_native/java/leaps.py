"""Jumping ahead in a `java.util.Random` stream, without making the draws in between.

Here a state is one integer: the first number of a `generator`. The steps also take arrays, from Python.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from mekatwin_native.compiling import inner_step
from mekatwin_native.java.random import _MULTIPLIER, _STATE_MASK

_INCREMENT = 11


@lru_cache(maxsize=64)
def _over(n_doubles: int) -> tuple[int, int]:
    """The map `factor * s + term` that advances a state `s` by `n_doubles`.

    The term is a geometric series.
    """
    power = pow(_MULTIPLIER, 2 * n_doubles, (_MULTIPLIER - 1) * (_STATE_MASK + 1))
    return power & _STATE_MASK, (power - 1) // (_MULTIPLIER - 1) * _INCREMENT & _STATE_MASK


def leaps(n_doubles: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The factors and terms that skip 0, 1, … `count - 1` times `n_doubles` doubles."""
    factor, term = _over(n_doubles)
    factors, terms = np.full(count, factor, np.int64), np.zeros(count, np.int64)
    factors[:1] = 1
    factors.cumprod(out=factors)  # What overflows is not among a state's 48 bits.
    terms[1:] = factors[:-1].cumsum() * term
    return factors, terms


def after(states: np.ndarray, n_doubles: int) -> np.ndarray:
    return leap(states, *_over(n_doubles))


@inner_step
def leap(state: Any, factor: Any, term: Any) -> Any:
    return (state * factor + term) & _STATE_MASK


@inner_step
def double_at(state: Any) -> Any:
    """What `next_double` would draw."""
    high = leap(state, _MULTIPLIER, _INCREMENT)
    return ((high >> 22 << 27) + (leap(high, _MULTIPLIER, _INCREMENT) >> 21)) * 2.0**-53
