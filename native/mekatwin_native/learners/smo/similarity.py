"""Weka's kernels, called similarities here since a kernel is also a compiled function; and their cache."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, lean_step
from mekatwin_native.compiling.lanes import WIDTH, Lanes, greatest, load, spread, store
from mekatwin_native.java.exp_log import exp
from mekatwin_native.java.power import power

KINDS = ("polynomial", "normalized_polynomial", "rbf")
POLYNOMIAL, NORMALIZED_POLYNOMIAL, RBF = range(3)
NO_CACHE, FULL_CACHE = -1, 0
CACHE_SLOTS = 4


class Similarity(NamedTuple):
    kind: int
    exponent: float
    constant: float
    """Added to every dot product: 1 for lower-order terms, else 0."""
    gamma: float
    cache_size: int

    @property
    def is_linear(self) -> bool:
        return self.kind == POLYNOMIAL and self.exponent == 1 and self.constant == 0


class Cache(NamedTuple):
    """`CachedKernel`'s: a line of slots for each remainder of a key. A slot's key is 0 while it is free.

    `RBFKernel` rounds (a, b) otherwise than (b, a), and the cache answers both with whichever it holds. So
    the scores depend on what it has kept.
    """

    keys: np.ndarray
    values: np.ndarray


@lean_step
def evaluate(similarity: Similarity, product: float, own: float, other: float) -> float:
    """From two rows' dot product, and each one's with itself."""
    if similarity.kind == RBF:
        return greatest(_gaussian(similarity.gamma, spread(product), spread(own), other))
    base = product + similarity.constant
    if similarity.kind == NORMALIZED_POLYNOMIAL:
        squared = (own + similarity.constant) * (other + similarity.constant)
        base = 0.0 if squared <= 0 else base / np.sqrt(squared)
    return power(base, similarity.exponent)


@inner_step
def _gaussian(gamma: float, products: Lanes, own: Lanes, other: float) -> Lanes:
    return exp(-gamma * (own - 2.0 * products + other))


@kernel
def evaluate_all(similarity: Similarity, products: np.ndarray, own: np.ndarray, others: np.ndarray) -> None:
    """In place, where `products` has a line for each of the others."""
    for index in range(len(others)):
        line, n_in_lanes = products[index], len(own) // WIDTH * WIDTH if similarity.kind == RBF else 0
        for at in range(0, n_in_lanes, WIDTH):
            store(line, at, _gaussian(similarity.gamma, load(line, at), load(own, at), others[index]))
        for row in range(n_in_lanes, len(own)):
            line[row] = evaluate(similarity, line[row], own[row], others[index])


@inner_step
def is_cached(similarity: Similarity) -> bool:
    """The cache changes no polynomial's value, and is slower than a square."""
    is_cheap = similarity.kind != RBF and similarity.exponent in (1.0, 2.0)
    return similarity.cache_size > 0 and not is_cheap


@inner_step
def may_waver(similarity: Similarity, n_rows: int) -> bool:
    """Whether a pair of a machine's rows can get one value now, and another later."""
    keeps_all = similarity.cache_size == FULL_CACHE or n_rows * n_rows <= CACHE_SLOTS * similarity.cache_size
    return similarity.kind == RBF and not keeps_all


@inner_step
def bring_to_front(cache: Cache, line: int, key: int) -> bool:
    """Give the key the line's first slot, and say whether that holds its value.

    A key that is found changes places with the first. A new one pushes the others back, and the last out.
    """
    keys, values = cache.keys[line], cache.values[line]
    for slot in range(CACHE_SLOTS):
        if keys[slot] == key:
            keys[0], keys[slot], values[0], values[slot] = key, keys[0], values[slot], values[0]
            return True
    for slot in range(CACHE_SLOTS - 1, 0, -1):
        keys[slot], values[slot] = keys[slot - 1], values[slot - 1]
    keys[0] = key
    return False
