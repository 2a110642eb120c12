"""Decisions of a batch of models: by the learner's own rule if it has one, and else by Java's."""

from dataclasses import dataclass

import numpy as np

from mekatwin_native.core.answers import Answers
from mekatwin_native.core.learner import Models
from mekatwin_native.core.nan_scores import watched
from mekatwin_native.core.store import Query
from mekatwin_native.methods.votes import PROBABILITY, add_votes, turns


def one_class_a_row(classes: np.ndarray, probabilities: np.ndarray) -> Answers:
    """Answers that give each row just this class, with this probability. Both are models × rows."""
    n_models, n_rows = classes.shape
    first = np.arange(n_models, dtype=np.int64) * n_rows
    which = np.tile(np.arange(n_rows, dtype=np.int32), (n_models, 1))
    start = np.arange(classes.size + 1, dtype=np.int64)
    return Answers(
        first, first + n_rows, which, start, classes.astype(np.int64).ravel(), probabilities.ravel()
    )


@dataclass(eq=False)
class _Certainties(Models):
    """Gives all the probability to the class that the wrapped models choose."""

    models: Models

    def distributions(self, query: Query, models: np.ndarray) -> Answers:
        classes = self.models.classify(query, models)
        return one_class_a_row(classes, np.ones(classes.shape))


def deciding(models: Models) -> Models:
    """Models whose most probable class is the decision of these."""
    return _Certainties(models) if models.has_own_rule() else models


def tally(
    models: Models, query: Query, numbers: np.ndarray, *tallies: tuple[int, np.ndarray, np.ndarray]
) -> None:
    """Ask these models, and call `add_votes` with each `(rule, line, totals)`."""
    decider = deciding(models)
    sources = [models if rule == PROBABILITY else decider for rule, _, _ in tallies]
    for turn in turns(query, numbers):
        answers: dict[int, Answers] = {}
        for source, (rule, line, totals) in zip(sources, tallies, strict=True):
            if id(source) not in answers:
                answers[id(source)] = watched(source.distributions(query, turn))
            add_votes(answers[id(source)], rule, turn, line, totals)
