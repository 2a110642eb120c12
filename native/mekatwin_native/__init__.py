"""MEKA's and Mulan's multi-label classifiers in Python, on compiled kernels."""
