"""Mulan's measures, as the constructor of a thresholder names them."""

from typing import Any

from mekatwin_native.core.options import Parameters
from mekatwin_native.errors import NoTwin
from mekatwin_native.java.syntax import Expression, is_called

_RATES = {"FMeasure": "f", "Precision": "precision", "Recall": "recall", "Specificity": "specificity"}
_MEASURES = {
    "HammingLoss": "hamming_loss",
    "SubsetAccuracy": "subset_accuracy",
    "ExampleBasedAccuracy": "example_accuracy",
    **{
        java + rate: f"{average}_{name}"
        for java, average in {"ExampleBased": "example", "Macro": "macro", "Micro": "micro"}.items()
        for rate, name in _RATES.items()
    },
}

# For the thresholders' examples.
EXAMPLE_BASED_MEASURES = (
    *("SubsetAccuracy()", "ExampleBasedAccuracy()", "ExampleBasedFMeasure()", "ExampleBasedFMeasure(2.0)"),
    *("ExampleBasedPrecision()", "ExampleBasedRecall()", "ExampleBasedSpecificity()"),
)
LABEL_BASED_MEASURES = tuple(f"{mean}{rate}({{n_labels}})" for mean in ("Macro", "Micro") for rate in _RATES)


def read_measure(given: Any) -> Parameters:
    """A macro or micro measure is told the number of labels first, and an F measure may be told beta."""
    if not isinstance(given, Expression):
        raise ValueError(f"A thresholder takes a measure, such as HammingLoss(), and not {given!r}.")
    names = [
        name for java, name in _MEASURES.items() if is_called(f"mulan.evaluation.measure.{java}", given.name)
    ]
    if not names:
        raise NoTwin(f"The measure {given.name} has no native twin; {', '.join(_MEASURES)} have.")
    wanted = ["n_labels"] if names[0].startswith(("macro", "micro")) else []
    if len(given.arguments) < len(wanted):
        raise ValueError(f"{given.name} takes the number of labels, as in {given.name}(6).")
    if names[0].endswith("_f"):
        wanted.append("beta")
    if len(given.arguments) > len(wanted) or given.setters or given.words:
        raise NoTwin(f"{given.name} has no native twin with these arguments.")
    return {"measure": names[0], **dict(zip(wanted, given.arguments, strict=False))}
