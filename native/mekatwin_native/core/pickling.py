"""The format number that every pickled estimator carries."""

from collections.abc import Callable
from typing import Any

PICKLE_FORMAT = 2

UPGRADES: dict[int, Callable[[Any], None]] = {}
"""For each older format, a function that brings an estimator's state up to today's. `stored` fills it."""
