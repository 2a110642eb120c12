"""Intervals against SciPy's own tests, and against simulations whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mekatwin.intervals import BY_FOLD, SplitDesign, estimate, interval
from mekatwin.report.cells import SPLIT
from mekatwin.report.statistics import mean, paired_differences


def table_of(values, sizes=(2, 4, 8)):
    """From an array of datasets × folds × repeats × sizes × columns."""
    *shape, _, columns = values.shape
    index = pd.MultiIndex.from_product([*map(range, shape), sizes], names=SPLIT)
    return pd.DataFrame(values.reshape(-1, columns), index)


def clustered_noise(rng, datasets, columns):
    """Mean 0. A fold's luck, a series' and a cell's add up, and the datasets differ in spread."""
    shapes = [(5, 1, 1), (5, 4, 1), (5, 4, 3)]
    noise = sum(rng.standard_normal((datasets, *shape, columns)) for shape in shapes)
    return noise * np.arange(1, datasets + 1).reshape(-1, 1, 1, 1, 1)


def test_one_dataset_gives_the_paired_t_interval_of_its_folds():
    table = table_of(clustered_noise(np.random.default_rng(0), 1, 2))
    folds = table.groupby("fold").mean()
    for comparisons in 1, 66:
        found = paired_differences(table, [(0, 1)], BY_FOLD, comparisons).iloc[0]
        expected = stats.ttest_rel(folds[0], folds[1]).confidence_interval(1 - 0.05 / comparisons)
        assert (found["low"], found["high"]) == pytest.approx(expected)


def test_more_series_of_the_same_folds_do_not_narrow_an_interval():
    folds = pd.DataFrame({"gain": [0.1, 0.4, 0.2]}, pd.RangeIndex(3, name="fold"))
    expected = stats.ttest_1samp(folds["gain"], 0).confidence_interval(0.9)
    for table in folds, pd.concat([folds] * 20):
        assert list(interval(table, level=0.9).loc["gain"]) == pytest.approx([0.7 / 3, *expected])
    assert interval(pd.concat([folds[:1]] * 20))[["low", "high"]].isna().all(axis=None)


def test_two_datasets_give_welchs_interval():
    table = table_of(clustered_noise(np.random.default_rng(1), 2, 1))
    folds = table[0].groupby(["dataset", "fold"]).mean()
    expected = stats.ttest_ind(folds[0] / 2, -folds[1] / 2, equal_var=False).confidence_interval()
    assert np.ravel(estimate(table, BY_FOLD).interval()) == pytest.approx(expected)


@pytest.mark.parametrize("slope", [False, True])
@pytest.mark.parametrize("missing", [0, 0.3])
def test_intervals_cover_the_truth_95_times_in_100(slope, missing):
    rng = np.random.default_rng(2)
    table = table_of(clustered_noise(rng, 3, 4000) + np.array([[10], [7], [4]]))
    low, high = estimate(table.mask(rng.random(table.shape) < missing), BY_FOLD, slope=slope).interval()
    truth = -3 if slope else 7
    assert 0.935 < np.mean((low < truth) & (truth < high)) < 0.97


def test_equal_methods_are_rarely_told_apart_in_any_of_their_pairs():
    found = estimate(table_of(clustered_noise(np.random.default_rng(3), 3, 1000 * 6)), BY_FOLD)
    weights = np.array([np.eye(6)[a] - np.eye(6)[b] for a in range(6) for b in range(a)]).T
    wrong = 0
    for run in np.arange(6000).reshape(-1, 6)[:400]:
        part = type(found)(found.values[run], [errors[:, run] for errors in found.errors], found.degrees)
        low, high = part.combine(weights).interval(15)
        wrong += ((low > 0) | (high < 0)).any()
    assert 0 < wrong / 400 < 0.07


def test_copies_of_a_series_add_no_certainty():
    once = clustered_noise(np.random.default_rng(4), 2, 1)
    intervals = [
        estimate(table_of(values), BY_FOLD).interval() for values in (once, np.repeat(once, 20, axis=2))
    ]
    assert np.ravel(intervals[0]) == pytest.approx(np.ravel(intervals[1]))


def test_cross_validation_has_nadeau_and_bengios_variance():
    table = table_of(np.random.default_rng(5).standard_normal((1, 5, 3, 1, 1)), sizes=[80])
    low, high = estimate(table, SplitDesign(("fold", "repeat"), overlap=1 / 4)).interval()
    assert (high - low) / 2 == pytest.approx(
        stats.t.ppf(0.975, 14) * np.sqrt((1 / 15 + 1 / 4) * table[0].var())
    )


@pytest.mark.parametrize("design", [BY_FOLD, SplitDesign(())])
def test_one_unit_gives_a_mean_but_no_interval(design):
    table = table_of(np.random.default_rng(6).standard_normal((2, 1, 20, 3, 1)))
    found = estimate(table, design)
    assert found.values == pytest.approx(table.mean())
    assert np.isnan(found.interval()).all()


def test_missing_cells_do_not_shift_the_weight_of_a_size_or_dataset():
    table = table_of(np.zeros((2, 5, 1, 3, 1)) + np.array([[9], [3], [0]]))
    table.loc[1] = table.loc[1].to_numpy() + 2
    table = table.query("not (size == 2 and fold > 1) and not (dataset == 1 and fold == 0 and size == 4)")
    assert [mean(table)[0], *estimate(table, BY_FOLD).values] == pytest.approx([5, 5])


def test_a_pair_is_compared_on_the_cells_that_both_have():
    hardness = 100 * np.random.default_rng(7).random((1, 5, 2, 3, 1))
    table = table_of(hardness + np.array([0, 1, 3]))
    table.iloc[::4, 1] = np.nan
    found = paired_differences(table, [(1, 0), (2, 0)], BY_FOLD, 3)
    assert found[["difference", "low", "high"]].to_numpy() == pytest.approx(np.repeat([[1], [3]], 3, axis=1))
    assert list(found["cells"]) == [22, 30]


def test_resamples_have_the_spread_of_the_t_interval():
    found = estimate(table_of(clustered_noise(np.random.default_rng(8), 1, 1)), BY_FOLD)
    quantiles = np.quantile(found.resample(200_000), [0.025, 0.975]) - found.values
    assert quantiles == pytest.approx(np.ravel(found.interval()) - found.values, rel=0.02)
