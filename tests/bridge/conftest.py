import numpy as np
import pytest


@pytest.fixture(scope="session")
def rows():
    """X, Y and X_test: 64 training rows, 8 features and 6 labels that depend on them."""
    random = np.random.default_rng(0)
    X = random.random((84, 8)).round(4)
    Y = (X[:64, :6] + random.normal(scale=0.2, size=(64, 6)) > 0.55).astype(int)
    return X[:64], Y, X[64:]
