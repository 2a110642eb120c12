"""Slow and obvious twins of the kernels, in plain Python, on dense rows."""
