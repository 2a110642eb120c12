"""How good scores are: the paper's two measures, and the usual others."""

from mekatwin.measures.answers import label_scores
from mekatwin.measures.scorers import get_scorer
from mekatwin.measures.table import (
    MEASURES,
    PAPER_MEASURES,
    RANKING_LOSSES,
    TIE_RULES,
    Measured,
    find_measure,
    log_loss,
    measure,
    measure_all,
    measure_name,
    ranking_loss,
)

__all__ = [
    "MEASURES",
    "PAPER_MEASURES",
    "RANKING_LOSSES",
    "TIE_RULES",
    "Measured",
    "find_measure",
    "get_scorer",
    "label_scores",
    "log_loss",
    "measure",
    "measure_all",
    "measure_name",
    "ranking_loss",
]
