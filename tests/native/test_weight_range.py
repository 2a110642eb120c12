"""Weights whose products overflow or vanish would send a kernel beyond its arrays."""

import numpy as np
import pytest

from mekatwin import native

X, Y = np.arange(8.0).reshape(-1, 1), np.repeat([[0, 0], [1, 1]], 4, axis=0)


@pytest.mark.parametrize("weight", [5e-324, 1e-101, 1e101, 1e308])
def test_weights_beyond_the_range_are_refused(weight):
    with pytest.raises(ValueError, match=r"must be from 1e-100 to 1e\+100"):
        native.AdaBoostMH().fit(X, Y, sample_weight=np.full(8, weight))


@pytest.mark.parametrize("largest", [1e-100, 1, 1e100])
def test_only_the_largest_weight_counts(largest):
    model = native.AdaBoostMH().fit(X, Y, sample_weight=[5e-324] + [largest] * 7)
    assert np.isfinite(model.predict_proba(X)).all()
    if largest >= 1:  # Weka's tolerance of 1e-6 takes tiny weights for equal.
        assert model.predict(X).tolist() == Y.tolist()
