"""From the predictions of binary models to scores. Totals have the shape (labels, test rows)."""

from collections.abc import Iterator

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.answers import Answers
from mekatwin_native.core.learner import Models
from mekatwin_native.core.nan_scores import watched
from mekatwin_native.core.store import Query
from mekatwin_native.weka.tolerance import exceeds

NOBODY = -1
BINARY_CLASSES = ("0", "1")
# What a model gives: P(1), or a decision. On an exact tie MEKA's CC says 0, and Mulan says 1.
# J48's own decision is 0 on a near tie too.
PROBABILITY, MEKA_DECISION, MULAN_DECISION, MULAN_REJECTION, TREE_DECISION = range(5)
# This many predictions at a time stay in the processor's cache.
_ANSWERS_AT_ONCE = 1 << 17


def turns(query: Query, numbers: np.ndarray) -> Iterator[np.ndarray]:
    """Split the models' indices into chunks."""
    size = 1 + _ANSWERS_AT_ONCE // query.n_rows
    return (numbers[first : first + size] for first in range(0, len(numbers), size))


def in_turns(models: Models, query: Query, numbers: np.ndarray) -> Iterator[tuple[np.ndarray, Answers]]:
    """Yield each chunk of models' indices, with those models' answers."""
    for turn in turns(query, numbers):
        yield turn, watched(models.distributions(query, turn))


@kernel
def add_votes(answers: Answers, rule: int, numbers: np.ndarray, line: np.ndarray, totals: np.ndarray) -> None:
    """Add what each model `m` gives by the rule to `totals[line[m]]`, unless `line[m]` is `NOBODY`."""
    for model in range(len(numbers)):
        if line[numbers[model]] == NOBODY:
            continue
        into, which = totals[line[numbers[model]]], answers.which[model]
        values = np.empty(answers.end[model] - answers.first[model], np.float64)
        for index in range(len(values)):
            values[index] = _value(answers, answers.first[model] + index, rule)
        add_by_row(into, values, which)


@inner_step
def add_by_row(totals: np.ndarray, values: np.ndarray, which: np.ndarray) -> None:
    if len(values) > 1:
        for row in range(len(totals)):
            totals[row] += values[np.uint32(which[row])]
    elif values[0] != 0:
        value = values[0]
        for row in range(len(totals)):
            totals[row] += value


@inner_step
def _value(answers: Answers, answer: int, rule: int) -> float:
    no = yes = 0.0
    for entry in range(answers.start[answer], answers.start[answer + 1]):
        if answers.classes[entry]:
            yes = answers.probabilities[entry]
        else:
            no = answers.probabilities[entry]
    if rule == PROBABILITY:
        return yes
    if rule == MEKA_DECISION:
        return 1.0 if yes > no else 0.0
    if rule == TREE_DECISION:
        return 1.0 if exceeds(yes, no) else 0.0
    return 1.0 if (no > yes) == (rule == MULAN_REJECTION) else 0.0
