import numpy as np
import pytest


@pytest.fixture
def mixed():
    """X, Y and nominal: measurements, counts, flags and nominal columns, with missing values."""
    random = np.random.default_rng(0)
    n_rows = 240
    measured = random.normal(size=(n_rows, 4))
    counts = random.poisson(0.3, (n_rows, 3)) * [1, -1, 40]
    flags = random.random((n_rows, 3)) < 0.3
    codes = random.integers(0, 4, (n_rows, 2))
    X = np.hstack([measured, counts, flags, codes])
    Y = np.column_stack([measured[:, 0] > 0, flags[:, 0], codes[:, 0] == 2, random.random(n_rows) < 0.2])
    X[random.random(X.shape) < 0.03] = np.nan
    return X, Y.astype(np.int8), {7: 2, 10: 4, 11: 4}
