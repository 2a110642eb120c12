"""The table of measures, and the functions that compute them by name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from mekatwin.errors import unknown_name
from mekatwin.measures import formulas
from mekatwin.measures.predictions import Predictions, Threshold, UndefinedMeasure

TIE_RULES = ("meka", "mulan", "strict", "half", "worst")
RANKING_LOSSES = {ties: "ranking_loss" if ties == "meka" else f"ranking_loss_{ties}" for ties in TIE_RULES}
"""The name of ranking loss under each tie rule."""
PAPER_MEASURES = ("log_loss", *RANKING_LOSSES.values())


@dataclass(frozen=True)
class Measure:
    title: str
    formula: Callable[[Predictions], float]
    lower_is_better: bool
    ranks_suffice: bool = False
    """Whether it depends only on the order of the labels within each row."""


def _ranking_loss(ties: str) -> Measure:
    title = "Ranking loss" if ties == "meka" else f"Ranking loss ({ties})"
    return Measure(title, partial(formulas.ranking_loss, ties=ties), lower_is_better=True, ranks_suffice=True)


MEASURES = {
    "log_loss": Measure("Log loss", formulas.log_loss, lower_is_better=True),
    **{name: _ranking_loss(ties) for ties, name in RANKING_LOSSES.items()},
    "hamming_loss": Measure("Hamming loss", formulas.hamming_loss, lower_is_better=True),
    "exact_match": Measure("Exact match", formulas.exact_match, lower_is_better=False),
    "accuracy": Measure("Accuracy", formulas.accuracy, lower_is_better=False),
    "micro_f1": Measure("Micro F1", partial(formulas.f1, axis=None), lower_is_better=False),
    "macro_f1": Measure("Macro F1", partial(formulas.f1, axis=0), lower_is_better=False),
    "one_error": Measure("One-error", formulas.one_error, lower_is_better=True, ranks_suffice=True),
    "coverage": Measure("Coverage", formulas.coverage, lower_is_better=True, ranks_suffice=True),
    "average_precision": Measure(
        "Average precision", formulas.average_precision, lower_is_better=False, ranks_suffice=True
    ),
    "macro_auc": Measure("Macro AUC", formulas.macro_auc, lower_is_better=False),
}


class Measured(NamedTuple):
    values: dict[str, float]
    problem: str | None
    """Why some measures are missing from `values`."""


def find_measure(name: str) -> Measure:
    if name not in MEASURES:
        raise unknown_name("measure", name, MEASURES)
    return MEASURES[name]


def log_loss(Y: Any, scores: Any) -> float:
    """The paper's log loss: the mean over rows and labels, with each loss capped at ln(rows)."""
    return measure("log_loss", Y, scores)


def ranking_loss(Y: Any, scores: Any, ties: str = "meka") -> float:
    """The mean share of (relevant, irrelevant) pairs of labels that a row's scores put in the wrong order.

    A tied pair is wrong as MEKA's or Mulan's sort leaves it ("meka", "mulan"), never ("strict"),
    by half ("half") or always ("worst", as in scikit-learn).
    """
    if ties not in TIE_RULES:
        raise unknown_name("tie rule", str(ties), TIE_RULES)
    return measure(RANKING_LOSSES[ties], Y, scores)


def measure(
    name: str, Y: Any, scores: Any, *, threshold: Threshold = 0.5, train_cardinality: float | None = None
) -> float:
    """One measure by name, such as "hamming_loss". Raises `InputError` where it is undefined.

    A label is predicted when its score reaches `threshold`: a number, or "pcut1" with `train_cardinality`,
    the mean number of labels of a training row.
    """
    return find_measure(name).formula(Predictions(Y, scores, threshold, train_cardinality))


def measure_all(
    Y: Any,
    scores: Any,
    *,
    names: Iterable[str] | None = None,
    threshold: Threshold = 0.5,
    train_cardinality: float | None = None,
    ranks_only: bool = False,
) -> Measured:
    """The named measures (by default the paper's) that these scores define, and why they define no more.

    `ranks_only` says that the scores merely order each row's labels, the highest first.
    """
    wanted = {name: find_measure(name) for name in (PAPER_MEASURES if names is None else names)}
    try:
        given = Predictions(Y, scores, threshold, train_cardinality)
    except UndefinedMeasure as error:
        return Measured({}, str(error))
    values, problems = {}, []
    for name, chosen in wanted.items():
        if ranks_only and not chosen.ranks_suffice:
            problems.append("the method ranks labels without scoring them")
            continue
        try:
            values[name] = chosen.formula(given)
        except UndefinedMeasure as error:
            problems.append(str(error))
    return Measured(values, "; ".join(dict.fromkeys(problems)) or None)
