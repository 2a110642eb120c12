"""The measures by name, and the functions that compute them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

from mekatwin.errors import unknown_name
from mekatwin.measures import formulas
from mekatwin.measures.predictions import Predictions, Threshold, UndefinedMeasure
from mekatwin.measures.synonyms import unknown_measure

TIE_RULES = ("meka", "mulan", "strict", "half", "worst")
RANKING_LOSSES = {ties: "ranking_loss" if ties == "meka" else f"ranking_loss_{ties}" for ties in TIE_RULES}
"""The name of ranking loss under each tie rule."""
PAPER_MEASURES = ("log_loss", *RANKING_LOSSES.values())


@dataclass(frozen=True)
class Measure:
    title: str
    formula: Callable[[Predictions], float]
    lower_is_better: bool
    needs: Literal["probabilities", "decisions", "order of labels", "order of rows"] = "decisions"


def _ranking_loss(ties: str) -> Measure:
    title = "Ranking loss" if ties == "meka" else f"Ranking loss ({ties})"
    return Measure(
        title, partial(formulas.ranking_loss, ties=ties), lower_is_better=True, needs="order of labels"
    )


MEASURES = {
    "log_loss": Measure("Log loss", formulas.log_loss, lower_is_better=True, needs="probabilities"),
    **{name: _ranking_loss(ties) for ties, name in RANKING_LOSSES.items()},
    "hamming_loss": Measure("Hamming loss", formulas.hamming_loss, lower_is_better=True),
    "exact_match": Measure("Exact match", formulas.exact_match, lower_is_better=False),
    "accuracy": Measure("Accuracy", formulas.accuracy, lower_is_better=False),
    "micro_f1": Measure("Micro F1", partial(formulas.f1, axis=None), lower_is_better=False),
    "macro_f1": Measure("Macro F1", partial(formulas.f1, axis=0), lower_is_better=False),
    "one_error": Measure("One-error", formulas.one_error, lower_is_better=True, needs="order of labels"),
    "coverage": Measure("Coverage", formulas.coverage, lower_is_better=True, needs="order of labels"),
    "average_precision": Measure(
        "Average precision", formulas.average_precision, lower_is_better=False, needs="order of labels"
    ),
    "macro_auc": Measure("Macro AUC", formulas.macro_auc, lower_is_better=False, needs="order of rows"),
}


class Measured(NamedTuple):
    values: dict[str, float]
    problem: str | None
    """Why some measures are missing from `values`."""


def measure_name(name: str) -> str:
    """The name as `MEASURES` has it, from any letter case and with hyphens or spaces."""
    plain = "_".join(str(name).lower().replace("-", " ").split())
    if plain not in MEASURES:
        raise unknown_measure(str(name), MEASURES)
    return plain


def find_measure(name: str) -> Measure:
    return MEASURES.get(name) or MEASURES[measure_name(name)]


def log_loss(Y: Any, scores: Any) -> float:
    """Compute MEKA's log loss: the mean over rows and labels, with each loss capped at ln(rows).

    Parameters
    ----------
    Y : array-like of shape (rows, labels)
        The true labels, 0 or 1.
    scores : array-like of shape (rows, labels)
        Probabilities, from 0 to 1.

    Returns
    -------
    float
        Lower is better.

    Examples
    --------
    >>> import mekatwin
    >>> round(mekatwin.log_loss([[1], [1], [1], [1]], [[0.9], [0.9], [0.9], [0.9]]), 5)
    0.10536
    """
    return measure("log_loss", Y, scores)


def ranking_loss(Y: Any, scores: Any, ties: str = "meka") -> float:
    """Compute the mean share of a row's (relevant, irrelevant) pairs of labels that are in the wrong order.

    Parameters
    ----------
    Y : array-like of shape (rows, labels)
        The true labels, 0 or 1.
    scores : array-like of shape (rows, labels)
        Higher for a label that is more likely relevant.
    ties : {"meka", "mulan", "strict", "half", "worst"}, default="meka"
        A tied pair is wrong as MEKA's or Mulan's sort leaves it, never ("strict"), by half ("half") or
        always ("worst", as in scikit-learn).

    Returns
    -------
    float
        From 0 to 1; lower is better.

    Examples
    --------
    >>> import mekatwin
    >>> mekatwin.ranking_loss([[1, 0, 0]], [[0.5, 0.5, 0.1]], ties="half")
    0.25
    """
    if ties not in TIE_RULES:
        raise unknown_name("tie rule", str(ties), TIE_RULES)
    return measure(RANKING_LOSSES[ties], Y, scores)


def measure(
    name: str, Y: Any, scores: Any, *, threshold: Threshold = 0.5, train_cardinality: float | None = None
) -> float:
    """Compute one measure by its name.

    Parameters
    ----------
    name : str
        "log_loss", "ranking_loss", "hamming_loss", "exact_match", "accuracy" (the Jaccard index),
        "micro_f1", "macro_f1", "one_error", "coverage", "average_precision" or "macro_auc"; or ranking loss
        under another rule for ties, such as "ranking_loss_half".
    Y : array-like of shape (rows, labels)
        The true labels, 0 or 1.
    scores : array-like of shape (rows, labels)
        A method's scores for them.
    threshold : float or "pcut1", default=0.5
        A label is predicted when its score reaches this. "pcut1" is the threshold at which the rows get
        about `train_cardinality` labels each.
    train_cardinality : float, optional
        The mean number of labels of a training row.

    Returns
    -------
    float

    Raises
    ------
    InputError
        If the measure is unknown, or undefined for these scores.

    Examples
    --------
    >>> import mekatwin
    >>> mekatwin.measure("hamming_loss", [[1, 0], [0, 1]], [[0.9, 0.6], [0.2, 0.7]])
    0.25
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
    decisions: Any = None,
) -> Measured:
    """The named measures (by default the paper's) that these scores define, and why they define no more.

    `decisions` are the predicted labels, in place of a threshold's. `ranks_only` says that the scores are no
    probabilities: with `decisions` they are margins, and without they merely order each row's labels.
    """
    wanted = {name: find_measure(name) for name in (PAPER_MEASURES if names is None else names)}
    try:
        given = Predictions(Y, scores, threshold, train_cardinality, decisions)
    except UndefinedMeasure as error:
        return Measured({}, str(error))
    values, problems = {}, []
    for name, chosen in wanted.items():
        if ranks_only and decisions is None and chosen.needs != "order of labels":
            problems.append("the method ranks labels without scoring them")
        elif ranks_only and chosen.needs == "probabilities":
            problems.append("log loss needs probabilities, and the method gives margins")
        else:
            try:
                values[name] = chosen.formula(given)
            except UndefinedMeasure as error:
                problems.append(str(error))
    return Measured(values, "; ".join(dict.fromkeys(problems)) or None)
