"""From the trees' answers to scores. Totals have a line for each label, and a column for each row."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, step
from mekatwin_native.core.columns import UNUSED, Columns
from mekatwin_native.java.random import generator, next_below
from mekatwin_native.java.tolerance import first_largest
from mekatwin_native.learners.j48.forest import Answers, Forest
from mekatwin_native.learners.j48.route import ask

NOBODY = -1
# What a two-class tree gives: P(1), or a decision. On an exact tie MEKA's CC says 0, and Mulan says 1.
PROBABILITY, MEKA_DECISION, MULAN_DECISION = range(3)
_MULAN_TIE_SEED = 1


class Ballot(NamedTuple):
    """Tree `t` adds its value to `label[t]`, and the rest of 1 to `rival[t]` if it has one."""

    rule: int
    label: np.ndarray
    rival: np.ndarray
    n_labels: int


class Powersets(NamedTuple):
    """Tree `t` decides on `labels[t]`; its class `k` stands for `labelsets[first_class[t] + k]`."""

    labels: np.ndarray
    first_class: np.ndarray
    labelsets: np.ndarray


@kernel
def poll_trees(forest: Forest, columns: Columns, ballot: Ballot, n_features: int) -> np.ndarray:
    """The totals of two-class trees, in order. A label that later trees read gets its column filled."""
    totals = np.zeros((ballot.n_labels, columns.n_rows), np.float64)
    which = np.empty(columns.n_rows, np.int32)
    for tree in range(len(ballot.label)):
        label, rival = ballot.label[tree], ballot.rival[tree]
        values = _values(ask(forest, tree, columns, which), ballot.rule)
        _add_by_row(totals[label], values, which)
        if n_features + label < len(columns.slot) and columns.slot[n_features + label] != UNUSED:
            first = columns.start[columns.slot[n_features + label]]
            decided = columns.values[first : first + columns.n_rows]
            decided[:] = 0.0
            _add_by_row(decided, values, which)
        if rival != NOBODY:
            for index in range(len(values)):
                values[index] = 1 - values[index]
            _add_by_row(totals[rival], values, which)
    return totals


@kernel
def choose_classes(forest: Forest, columns: Columns, ties_at_random: bool) -> np.ndarray:
    """Each tree's class for each row."""
    chosen = np.empty((len(forest.n_classes), columns.n_rows), np.int32)
    for tree in range(len(chosen)):
        _to_likeliest(ask(forest, tree, columns, chosen[tree]), ties_at_random, chosen[tree])
    return chosen


@kernel
def count_labels(chosen: np.ndarray, powersets: Powersets, n_labels: int) -> np.ndarray:
    """The totals of the trees whose chosen labelset holds a label."""
    totals = np.zeros((n_labels, chosen.shape[1]), np.float64)
    for tree in range(len(chosen)):
        labelsets = powersets.labelsets[powersets.first_class[tree] : powersets.first_class[tree + 1]]
        holds = np.empty(len(labelsets), np.float64)
        for place in range(powersets.labels.shape[1]):
            ever_held = False
            for kind in range(len(labelsets)):
                holds[kind] = labelsets[kind, place]
                ever_held |= holds[kind] > 0
            if ever_held:
                _add_by_row(totals[powersets.labels[tree, place]], holds, chosen[tree])
    return totals


@kernel
def class_distributions(forest: Forest, columns: Columns) -> np.ndarray:
    """The first tree's probabilities, a row for each test row."""
    which = np.empty(columns.n_rows, np.int32)
    answers = ask(forest, 0, columns, which)
    distributions = np.zeros((columns.n_rows, forest.n_classes[0]), np.float64)
    for row in range(columns.n_rows):
        for entry in range(answers.start[which[row]], answers.start[which[row] + 1]):
            distributions[row, answers.classes[entry]] = answers.probabilities[entry]
    return distributions


@kernel
def hierarchy_scores(
    confidences: np.ndarray, decisions: np.ndarray, parent: np.ndarray, label: np.ndarray, n_labels: int
) -> np.ndarray:
    """HOMER's totals (`mulan.classifier.meta.HMC`), from a line for each group. The lines are used up.

    The labels under a rejected group all get its confidence, but a label rejected on its own gets 0.
    """
    n_rows = confidences.shape[1]
    totals = np.empty((n_labels, n_rows), np.float64)
    for group in range(len(parent)):
        above, confidence, accepted = parent[group], confidences[group], decisions[group]
        if label[group] != NOBODY:
            for row in range(n_rows):
                confidence[row] *= accepted[row]
        for row in range(n_rows if above != NOBODY else 0):
            confidence[row] = confidence[row] if decisions[above, row] else confidences[above, row]
            accepted[row] *= decisions[above, row]
        for row in range(n_rows if label[group] != NOBODY else 0):
            totals[label[group], row] = confidence[row]
    return totals


@kernel
def scores_by_row(totals: np.ndarray, divisors: np.ndarray) -> np.ndarray:
    """Totals divided, as Java divides them, and turned to a row for each test row. `totals` is used up."""
    n_labels, n_rows = totals.shape
    for label in range(n_labels):
        divisor = divisors[label]
        for row in range(n_rows if divisor != 1 else 0):
            totals[label, row] /= divisor
    scores = np.empty((n_rows, n_labels), np.float64)
    for row in range(n_rows):
        for label in range(n_labels):
            scores[row, label] = totals[label, row]
    return scores


@step
def _values(answers: Answers, rule: int) -> np.ndarray:
    values = np.empty(len(answers.start) - 1, np.float64)
    for index in range(len(values)):
        no = yes = 0.0
        for entry in range(answers.start[index], answers.start[index + 1]):
            if answers.classes[entry]:
                yes = answers.probabilities[entry]
            else:
                no = answers.probabilities[entry]
        if rule == PROBABILITY:
            values[index] = yes
        else:
            values[index] = yes > no if rule == MEKA_DECISION else yes >= no
    return values


@step
def _to_likeliest(answers: Answers, ties_at_random: bool, which: np.ndarray) -> None:
    """Replace each row's answer by its likeliest class.

    J48 takes the first of near ties. Mulan's `LabelPowerset` draws among exact ties, from one
    stream that runs through the test rows, so a row's class depends on the rows before it.
    """
    n_answers = len(answers.start) - 1
    start = np.zeros(n_answers + 1, np.int64)
    likeliest = np.zeros(answers.start[-1] - answers.start[0] + n_answers, np.int64)
    for index in range(n_answers):
        first, end = answers.start[index], answers.start[index + 1]
        count = 0
        if ties_at_random:
            highest = 0.0
            for entry in range(first, end):
                if answers.probabilities[entry] > highest:
                    highest, count = answers.probabilities[entry], 0
                if answers.probabilities[entry] == highest:
                    likeliest[start[index] + count] = answers.classes[entry]
                    count += 1
        elif end > first:
            likeliest[start[index]] = answers.classes[first + first_largest(answers.probabilities[first:end])]
        start[index + 1] = start[index] + max(count, 1)

    state = generator(_MULAN_TIE_SEED)
    for row in range(len(which)):
        answer = np.uint32(which[row])
        first, n_tied = start[answer], start[answer + 1] - start[answer]
        which[row] = likeliest[first + next_below(state, n_tied) if n_tied > 1 else first]


@inner_step
def _add_by_row(totals: np.ndarray, values: np.ndarray, which: np.ndarray) -> None:
    if len(values) > 1:
        for row in range(len(totals)):
            totals[row] += values[np.uint32(which[row])]
    elif values[0] != 0:
        value = values[0]
        for row in range(len(totals)):
            totals[row] += value
