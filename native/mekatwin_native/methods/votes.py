"""From the answers of two-class models to scores. Totals have a line for each label, and a value a row."""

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
# So many answers at a time stay in the processor's cache.
_ANSWERS_AT_ONCE = 1 << 17


def turns(query: Query, numbers: np.ndarray) -> Iterator[np.ndarray]:
    """The numbers of models, a few at a time."""
    size = 1 + _ANSWERS_AT_ONCE // query.n_rows
    return (numbers[first : first + size] for first in range(0, len(numbers), size))


def in_turns(models: Models, query: Query, numbers: np.ndarray) -> Iterator[tuple[np.ndarray, Answers]]:
    """These models' answers, a few models at a time, each time with their numbers."""
    for turn in turns(query, numbers):
        yield turn, watched(models.distributions(query, turn))


@kernel
def add_votes(answers: Answers, rule: int, numbers: np.ndarray, line: np.ndarray, totals: np.ndarray) -> None:
    """Add what each model gives by the rule to the line that its number has, unless that is `NOBODY`."""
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
