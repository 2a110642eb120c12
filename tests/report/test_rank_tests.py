"""The tests of ranks against published worked examples, and against other libraries."""

import numpy as np
import pandas as pd
import pytest
from scikit_posthocs import posthoc_nemenyi_friedman
from scipy import stats

from mekatwin.report.study.rank_tests import Friedman, datasets_needed, friedman, holm, ranks_of, wilcoxon

# Demšar (2006), "Statistical comparisons of classifiers over multiple data sets", Table 6: AUC.
AUC = pd.DataFrame(
    {
        "C4.5": [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
        "+m": [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
        "+cf": [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975.1, 946],
        "+m+cf": [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
    }
).div(1000)


def test_demsars_example_of_friedmans_and_nemenyis_tests():
    test = friedman(-AUC)
    published = {"+m+cf": 1.964, "+m": 2.000, "+cf": 2.893, "C4.5": 3.143}
    assert test.mean_ranks.round(3).to_dict() == published and list(test.mean_ranks.index) == list(published)
    # He does not correct for the ties: one of four methods and three of two. R does, as we do.
    uncorrected = Friedman(test.mean_ranks, 14, test.statistic * (1 - (60 + 3 * 6) / (14 * 60)), None)
    assert (round(uncorrected.statistic, 2), round(uncorrected.f, 2)) == (9.28, 3.69)
    assert test.statistic == pytest.approx(10.2283464566929)
    assert test.degrees == (3, 39) and test.finds_difference and test.shuffled_p is None
    assert round(test.critical_difference, 2) == 1.25
    expected = posthoc_nemenyi_friedman(AUC)
    pd.testing.assert_frame_equal(test.nemenyi().reindex_like(expected), expected)
    assert 0.05 < expected.min(axis=None) < 0.10  # He finds pairs at 10%, and none at 5%.


def test_demsars_example_of_wilcoxons_test():
    test = wilcoxon((AUC["+m"] - AUC["C4.5"]).to_numpy())
    assert test.rank_sums == (93, 12) and (test.wins, test.ties, test.losses) == (10, 2, 2)
    assert test.p_value < 0.05


def test_derrac_and_others_examples_of_iman_davenport_and_holm():
    """Derrac, García, Molina and Herrera (2011), Tables 11 and 16, which print six decimals."""
    assert Friedman(pd.Series(range(9)), 25, 35.99733, None).f == pytest.approx(5.267817, abs=1e-6)
    raw = [0.000006, 0.000332, 0.009823, 0.014171, 0.083642, 0.141093, 0.518605, 0.660706]
    adjusted = [0.000050, 0.002324, 0.058940, 0.070857, 0.334569, 0.423278, 1, 1]
    assert np.roll(holm(np.roll(raw, 3)), -3) == pytest.approx(adjusted, abs=8 * 5e-7)
    assert holm([0.01, 0.04, 0.03]) == pytest.approx([0.03, 0.06, 0.06])


def test_wilcoxons_p_is_scipys_exact_one_with_and_without_ties():
    rng = np.random.default_rng(0)
    tied = [rng.integers(-2, 4, 7) / 10 for _ in range(5)]
    for gains in *tied, *(rng.normal(0.4, size=n) for n in (2, 12, 40)):
        expected = stats.wilcoxon(gains, zero_method="zsplit").pvalue
        assert wilcoxon(gains).p_value == pytest.approx(expected)
    many = rng.normal(0.1, size=201)
    assert wilcoxon(many).p_value == pytest.approx(stats.wilcoxon(many, method="exact").pvalue, abs=0.005)
    assert wilcoxon(np.zeros(9)).p_value == 1


def test_few_datasets_are_judged_by_shuffling_where_f_would_find_too_much():
    near = friedman(pd.DataFrame([[1, 2, 3], [1, 2, 3], [2, 1, 3]]))
    assert near.f_p < 0.05 and near.p_value == pytest.approx(7 / 36) and not near.finds_difference
    alike = friedman(pd.DataFrame([[1, 2, 3]] * 2))
    assert alike.f == np.inf and alike.p_value == pytest.approx(1 / 6)
    assert friedman(pd.DataFrame(np.zeros((12, 3)))).p_value == 1
    assert friedman(AUC[:1]) is None and friedman(AUC.iloc[:, :2]) is None


@pytest.mark.parametrize("n_pairs", [1, 3, 15])
def test_the_datasets_needed_are_the_fewest_on_which_a_sure_winner_passes(n_pairs):
    needed = datasets_needed(n_pairs)
    passes = [wilcoxon(np.arange(1.0, n + 1)).p_value * n_pairs < 0.05 for n in (needed - 1, needed)]
    assert passes == [False, True]


def test_a_last_bit_breaks_no_tie():
    assert ranks_of(pd.DataFrame([[0.1 + 0.2, 0.3, 0.3001]])).to_numpy().tolist() == [[1.5, 1.5, 3]]
    assert wilcoxon(np.array([0.1 + 0.2 - 0.3, 1])).ties == 1
