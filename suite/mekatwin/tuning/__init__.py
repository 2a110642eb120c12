"""Choosing a method's options inside a cell's training rows, by an inner cross-validation."""

from mekatwin.tuning.search import TunedValues, search
from mekatwin.tuning.spec import TunedSpec, Tuning

__all__ = ["TunedSpec", "TunedValues", "Tuning", "search"]
