import numpy as np
import pytest

from mekatwin_native import LabelPrior


def test_frequencies_are_drawn_to_the_common_one():
    # The common frequency is (3 + 1) / (6 + 2), so four imaginary rows add 2 to each count.
    scores = LabelPrior().fit([[0], [1]], [[1, 1, 0], [1, 0, 0]]).predict_proba([[5], [-5]])
    np.testing.assert_allclose(scores, [[4 / 6, 3 / 6, 2 / 6]] * 2)


def test_smoothing_must_be_positive():
    with pytest.raises(ValueError, match="smoothing must be a number above 0"):
        LabelPrior(smoothing=0).fit([[0]], [[1]])
