"""The rows that workloads train on and score."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

import mekatwin
from mekatwin.data.corpora import registry
from mekatwin.methods import PAPER_METHODS
from mekatwin.paper.protocol import PAPER_SIZES
from mekatwin.splits import nested_split

CORPORA, METHODS, SIZES = tuple(registry.CORPORA), tuple(PAPER_METHODS), tuple(PAPER_SIZES)
"""Those of the paper."""
FOLDS = range(5)

Names = Sequence[str]
Sizes = Sequence[int]

load = cache(mekatwin.load_dataset)


class Problem(NamedTuple):
    X: Any
    Y: np.ndarray
    X_test: Any


def paper_split(corpus: str, fold: int = 0) -> Any:
    data = load(corpus)
    return nested_split(len(data.Y), data.fingerprint, fold, 0)


@lru_cache(1)
def _fold(corpus: str, fold: int) -> tuple[np.ndarray, Any]:
    split = paper_split(corpus, fold)
    return split.pool, load(corpus).X[split.test]


def paper_problem(corpus: str, size: int, fold: int = 0) -> Problem:
    """From the fold's first series in the paper's protocol."""
    data, (pool, X_test) = load(corpus), _fold(corpus, fold)
    return Problem(data.X[pool[:size]], data.Y[pool[:size]], X_test)


def shuffled(count: int) -> np.ndarray:
    return np.random.RandomState(0).permutation(count)


def fullest_columns(matrix: Any, count: int) -> list[int]:
    """Those with the fewest zeros, in their order. Of labels, these are the most frequent."""
    return sorted(np.argsort(-np.ravel((matrix != 0).sum(axis=0)), kind="stable")[:count])
