"""Methods: the named ones, and whatever else a user can name as one."""

from mekatwin.methods.named import CONTROL, ENGINES, METHODS, PAPER_METHODS, find_method
from mekatwin.methods.spec import CannotRun, MethodSpec, make_classifier, parse_method

__all__ = [
    "CONTROL",
    "ENGINES",
    "METHODS",
    "PAPER_METHODS",
    "CannotRun",
    "MethodSpec",
    "find_method",
    "make_classifier",
    "parse_method",
]
