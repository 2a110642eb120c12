"""Failures that lie with mekatwin or the machine, and say nothing about the method or the data."""


class CompilationError(RuntimeError):
    """A function could not be compiled or loaded. Numba's own error is its `__cause__`."""
