"""Compiled lanes against NumPy, with their exp and log."""

import math

import numpy as np
from numpy.testing import assert_array_equal, assert_array_max_ulp

from mekatwin_native.compiling import kernel
from mekatwin_native.compiling.lanes import WIDTH, aligned_zeros, any_of, load, spread, store, where
from mekatwin_native.java.exp_log import exp, log_up_to_two


@kernel
def _apply(x, u, results):
    for place in range(0, len(x), WIDTH):
        a, b = load(x, place), load(u, place)
        mixed = where(a >= -3, abs(a) / b, 2 - a * b) + spread(1 + any_of(a > -0.1))
        mixed *= -b
        store(results[0], place, exp(a))
        store(results[1], place, log_up_to_two(b))
        store(results, 2 * len(x) + place, mixed)


def applied(x, u, function=_apply):
    results = aligned_zeros(3, len(x))
    function(x, u, results)
    return results


RANDOM = np.random.RandomState(0)
X, U = -20 * RANDOM.rand(40_000), 1 + np.exp(-12 * RANDOM.rand(40_000))


def test_compiled_lanes_are_numpys():
    assert_array_equal(applied(X[:800], U[:800]), applied(X[:800], U[:800], _apply.py_func))


def test_exp_and_log_are_right_to_the_ends_of_their_ranges():
    x, u = np.linspace(-760, 709.7, 4000), np.linspace(1, 2, 4000)
    assert_array_max_ulp(applied(x, u)[:2], [np.exp(x), np.log(u)], 1)
    x = np.array([0.0, -np.inf, np.inf, np.nan, 709.8, -745.2, -745.1, 1e-300])
    exps, logs, _ = applied(x, np.array([1, 2, np.nan, 1 + 2**-52] * 2))
    assert_array_equal(exps, [1, 0, np.inf, np.nan, np.inf, 0, 5e-324, 1])
    assert_array_equal(logs[:4], [0, math.log(2), np.nan, math.log1p(2**-52)])
