"""Weka's SVM kernels, and the cache of their values."""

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


class SVMKernel(NamedTuple):
    kind: int
    exponent: float
    constant: float
    """Added to every dot product: 1 for lower-order terms, else 0."""
    gamma: float
    cache_size: int

    @property
    def is_linear(self) -> bool:
        return self.kind == POLYNOMIAL and self.exponent == 1 and self.constant == 0


class KernelCache(NamedTuple):
    """The cache of Weka's `CachedKernel`: a hash table with four slots a bucket. A free slot has the key 0.

    `RBFKernel` rounds (a, b) and (b, a) differently, and the cache returns whichever it holds for both. So
    the scores depend on what it has kept.
    """

    keys: np.ndarray
    values: np.ndarray


@lean_step
def evaluate(svm_kernel: SVMKernel, product: float, own: float, other: float) -> float:
    """The kernel value, from the dot product of two rows and their squared norms."""
    if svm_kernel.kind == RBF:
        return greatest(_gaussian(svm_kernel.gamma, spread(product), spread(own), other))
    base = product + svm_kernel.constant
    if svm_kernel.kind == NORMALIZED_POLYNOMIAL:
        squared = (own + svm_kernel.constant) * (other + svm_kernel.constant)
        base = 0.0 if squared <= 0 else base / np.sqrt(squared)
    return power(base, svm_kernel.exponent)


@inner_step
def _gaussian(gamma: float, products: Lanes, own: Lanes, other: float) -> Lanes:
    return exp(-gamma * (own - 2.0 * products + other))


@kernel
def evaluate_all(svm_kernel: SVMKernel, products: np.ndarray, own: np.ndarray, others: np.ndarray) -> None:
    """Turn dot products of shape (len(others), len(own)) into kernel values, in place."""
    for index in range(len(others)):
        line, n_in_lanes = products[index], len(own) // WIDTH * WIDTH if svm_kernel.kind == RBF else 0
        for at in range(0, n_in_lanes, WIDTH):
            store(line, at, _gaussian(svm_kernel.gamma, load(line, at), load(own, at), others[index]))
        for row in range(n_in_lanes, len(own)):
            line[row] = evaluate(svm_kernel, line[row], own[row], others[index])


@inner_step
def is_cached(svm_kernel: SVMKernel) -> bool:
    """Whether to use the cache. It changes no polynomial's value, and is slower than computing a square."""
    is_cheap = svm_kernel.kind != RBF and svm_kernel.exponent in (1.0, 2.0)
    return svm_kernel.cache_size > 0 and not is_cheap


@inner_step
def may_waver(svm_kernel: SVMKernel, n_rows: int) -> bool:
    """Whether evictions from the cache can change the kernel value of a pair of rows during training."""
    keeps_all = svm_kernel.cache_size == FULL_CACHE or n_rows * n_rows <= CACHE_SLOTS * svm_kernel.cache_size
    return svm_kernel.kind == RBF and not keeps_all


@inner_step
def bring_to_front(cache: KernelCache, line: int, key: int) -> bool:
    """Move the key to its bucket's first slot, and return whether its value was cached.

    A key that is found is swapped with the first. A new one shifts the others back, and evicts the last.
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
