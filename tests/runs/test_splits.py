import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mekatwin.splits import cross_validation_split, holdout_split, nested_split


def test_splits_never_change():
    nested = nested_split(20, "ab", 1, 2, seed=3)
    assert nested.pool.tolist() == [18, 11, 17, 5]
    assert nested.test.tolist() == [0, 1, 2, 3, 4, 6, 7, 8, 9, 10, 12, 13, 14, 15, 16, 19]
    crossed = cross_validation_split(10, "ab", 1, 2, seed=3)
    assert (crossed.pool.tolist(), crossed.test.tolist()) == ([7, 9, 8, 3, 1, 2, 0, 4], [5, 6])
    held = holdout_split(8, "ab", 6, 2, seed=3)
    assert (held.pool.tolist(), held.test.tolist()) == ([3, 2, 4, 1, 5, 0], [6, 7])


@pytest.mark.parametrize(("rows", "pool"), [(592, 118), (2417, 483), (2407, 481), (3782, 756), (7500, 1500)])
def test_the_first_fold_has_the_sizes_of_table_1(rows, pool):
    split = nested_split(rows, "ab", 0, 0)
    assert (len(split.pool), len(split.test)) == (pool, rows - pool)


@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(rows=st.integers(10, 300), folds=st.integers(2, 10), seed=st.integers(0, 2**70))
def test_folds_are_disjoint_even_and_cover_the_rows(rows, folds, seed):
    for cut, part in (nested_split, "pool"), (cross_validation_split, "test"):
        splits = [cut(rows, "ab", fold, 1, seed=seed, folds=folds) for fold in range(folds)]
        parts = [getattr(split, part) for split in splits]
        assert sorted(np.concatenate(parts)) == list(range(rows))
        assert max(map(len, parts)) - min(map(len, parts)) <= 1
        assert all(sorted([*split.pool, *split.test]) == list(range(rows)) for split in splits)


def test_a_repeat_keeps_the_nested_test_set_and_cuts_new_folds_for_cross_validation():
    first, second = (nested_split(100, "ab", 0, repeat) for repeat in (0, 1))
    assert first.test.tolist() == second.test.tolist()
    assert first.pool.tolist() != second.pool.tolist()
    first, second = (cross_validation_split(100, "ab", 0, repeat) for repeat in (0, 1))
    assert first.test.tolist() != second.test.tolist()


def test_the_seed_and_the_data_each_change_the_folds():
    tests = [nested_split(100, data, 0, 0, seed=seed).test for data, seed in [("a", 0), ("a", 1), ("b", 0)]]
    assert len({tuple(test) for test in tests}) == 3
