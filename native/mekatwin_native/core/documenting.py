"""The parts of docstrings that many estimators share."""

from collections.abc import Callable
from typing import TypeVar

from mekatwin_native.java.stacks import STACK_DOC

Class = TypeVar("Class", bound=type)

_COMMON = {
    "stack": STACK_DOC,
    "nominal": """nominal : dict of int to int, optional
        For each column that holds codes of categories, its number of categories. A data frame's
        categoricals need no entry.""",
    "header": """header : Header, optional
        A `Dataset`'s header, in place of `nominal`. The scores are then Java's on that file, with its names,
        declared values and storage. Where `inexact_on` gives a reason why not, `fit` raises `NoTwin`.""",
    "n_jobs": """n_jobs : int, optional
        The number of threads over which `fit` spreads its models; -1 is one for each core. The scores
        are the same to the bit.""",
    "threshold": """threshold : float or "own", default 0.5
        The score from which `predict` gives a label. "own" gives the labels that the method itself
        predicts, which for some of Mulan's are not those of the highest scores.""",
}


def documented(**parts: str) -> Callable[[Class], Class]:
    """A class decorator that fills in a docstring's placeholders, such as `{nominal}`, and `parts`."""

    def fill(cls: Class) -> Class:
        lines = (cls.__doc__ or "").split("\n")
        for name, text in (_COMMON | parts).items():
            # From Python 3.13 a docstring has lost its indentation, and the parts must too.
            for indent, part in ("    ", text), ("", text.replace("\n    ", "\n")):
                lines = [indent + part if line == f"{indent}{{{name}}}" else line for line in lines]
        cls.__doc__ = "\n".join(lines)
        return cls

    return fill
