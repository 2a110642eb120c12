"""ML-kNN, and its search for neighbours."""
