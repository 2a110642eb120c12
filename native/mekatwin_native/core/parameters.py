"""Checks of estimators' parameters. Each returns the value as the type that the compiled functions take."""

from collections.abc import Collection
from math import inf
from numbers import Integral, Real
from typing import Any

import numpy as np
from joblib import cpu_count

_LARGEST_JAVA_INT = 2**31 - 1


def whole_number(name: str, value: Any, least: int = 1, most: int = _LARGEST_JAVA_INT) -> int:
    if isinstance(value, (int, Integral)) and not isinstance(value, bool) and least <= int(value) <= most:
        return int(value)
    raise ValueError(f"{name} must be an integer from {least} to {most}, not {value!r}.")


def java_seed(value: Any) -> int:
    return whole_number("seed", value, least=-_LARGEST_JAVA_INT - 1)


def thread_count(n_jobs: Any) -> int:
    """As in scikit-learn, None is one thread and -1 is one for each core."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or isinstance(n_jobs, bool) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None, a number of threads, or -1 for every core, not {n_jobs!r}.")
    return int(n_jobs) if int(n_jobs) > 0 else max(cpu_count() + 1 + int(n_jobs), 1)


def number_between(name: str, value: Any, low: float = -inf, high: float = inf) -> float:
    if isinstance(value, (float, Real)) and not isinstance(value, bool) and low < float(value) < high:
        return float(value)
    raise ValueError(f"{name} must be a number above {low:g} and below {high:g}, not {value!r}.")


def switch(name: str, value: Any) -> bool:
    if isinstance(value, (bool, np.bool_)):
        return bool(value)
    raise ValueError(f"{name} must be True or False, not {value!r}.")


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if isinstance(value, str) and value in choices:
        return value
    raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")
