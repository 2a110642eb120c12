"""From the predictions of models whose classes are labelsets to scores, of shape (labels, test rows)."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, step
from mekatwin_native.core.answers import Answers
from mekatwin_native.java.random import next_below
from mekatwin_native.methods.labelsets import NO_LABEL, Powersets
from mekatwin_native.methods.votes import NOBODY, add_by_row

# A label's score: 1 if the chosen labelset holds it, else 0; that labelset's probability, else 1 minus it;
# or the sum of the probabilities of all labelsets that hold it. These are Mulan's numbers for the three.
LABELSET, LIKELIEST, MARGINAL = range(3)
NOT_WANTED = np.empty((0, 0))


class Rule(NamedTuple):
    """A label is predicted if the chosen labelset holds it, or `by_scores` if it scores above `threshold`."""

    scoring: int
    by_scores: bool = False
    threshold: float = 0.0


class _Choices(NamedTuple):
    """The classes `start[a]:start[a + 1]` tie for `highest[a]`, the top probability of answer `a`."""

    start: np.ndarray
    classes: np.ndarray
    highest: np.ndarray


@kernel
def add_labelsets(chosen: np.ndarray, numbers: np.ndarray, powersets: Powersets, totals: np.ndarray) -> None:
    """For each of these models, add 1 to the totals of each label in the class that it has chosen."""
    for index in range(len(numbers)):
        model = numbers[index]
        labelsets = powersets.labelsets[powersets.first_class[model] : powersets.first_class[model + 1]]
        holds = np.empty(len(labelsets), np.float64)
        for position in range(labelsets.shape[1]):
            for kind in range(len(labelsets)):
                holds[kind] = labelsets[kind, position]
            _add_unless_zero(totals, powersets.labels[model, position], 0, holds, chosen[index])


@kernel
def add_outputs(
    answers: Answers,
    numbers: np.ndarray,
    powersets: Powersets,
    rule: Rule,
    streams: np.ndarray,
    first_row: int,
    gates: np.ndarray,
    scores: np.ndarray,
    decisions: np.ndarray,
) -> None:
    """Add these models' scores and decisions to the totals of their labels. Either may be `NOT_WANTED`.

    The answers are for the rows from `first_row` on. Each model's random stream advances as it breaks ties. A
    model whose gate is not `NOBODY` is asked only about the rows that are set in `decisions[gate]`.
    """
    needs_a_class = rule.scoring != MARGINAL or (len(decisions) > 0 and not rule.by_scores)
    for index in range(len(numbers)):
        model, which = numbers[index], answers.which[index]
        labelsets = powersets.labelsets[powersets.first_class[model] : powersets.first_class[model + 1]]
        bounds = answers.start[answers.first[index] : answers.end[index] + 1]
        if len(labelsets) == 1:
            bounds = bounds[:2]
        choices = _list_likeliest(answers, bounds, which, len(labelsets), needs_a_class)
        is_gated = gates[model] != NOBODY
        if is_gated or choices.start[-1] >= len(bounds):
            _choose(which, choices.start, streams[model], decisions, gates[model], first_row)
        # Rows that are not asked take one more choice, which adds nothing.
        score = np.zeros(choices.start[-1] + is_gated, np.float64)
        decision = np.zeros(len(score), np.float64)
        for position in range(labelsets.shape[1]):
            line = powersets.labels[model, position]
            if line != NO_LABEL:
                _tabulate(answers, bounds, choices, labelsets, position, rule, score, decision)
                _add_unless_zero(scores, line, first_row, score, which)
                _add_unless_zero(decisions, line, first_row, decision, which)


@inner_step
def _add_unless_zero(
    totals: np.ndarray, line: int, first_row: int, values: np.ndarray, which: np.ndarray
) -> None:
    for index in range(len(values) if len(totals) else 0):
        if values[index] != 0:
            add_by_row(totals[line][first_row : first_row + len(which)], values, which)
            return


@step
def _list_likeliest(
    answers: Answers, bounds: np.ndarray, which: np.ndarray, n_classes: int, with_ties: bool
) -> _Choices:
    """An answer that no row has gets one choice. A tree's inner nodes are such, and would tie all classes."""
    n_answers = len(bounds) - 1
    is_given, room = np.zeros(n_answers, np.bool_), n_answers + n_classes
    for row in range(len(which) if n_answers > 1 else 1):
        is_given[which[row] if n_answers > 1 else 0] = True
    for index in range(n_answers):
        first, end = bounds[index], bounds[index + 1]
        has_no_peak = first == end or not answers.probabilities[first] > 0
        room += (n_classes if has_no_peak else end - first) if is_given[index] and with_ties else 0
    start, highest = np.zeros(n_answers + 1, np.int64), np.zeros(n_answers, np.float64)
    likeliest = np.empty(room, np.int64)
    for index in range(n_answers):
        if not is_given[index]:
            likeliest[start[index]], start[index + 1] = 0, start[index] + 1
            continue
        peak, count = 0.0, 0
        for entry in range(bounds[index], bounds[index + 1]):
            if answers.probabilities[entry] > peak:
                peak, count = answers.probabilities[entry], 0
            if answers.probabilities[entry] == peak:
                likeliest[start[index] + count] = answers.classes[entry]
                count += 1
        if count == 0:
            overflowed = answers.classes[bounds[index] : bounds[index + 1]]
            count = _tied_beside_nan(overflowed, n_classes, likeliest[start[index] :])
            peak = np.nan if len(overflowed) and overflowed[0] == 0 else 0.0
        start[index + 1], highest[index] = start[index] + (count if with_ties else 1), peak
    return _Choices(start, likeliest, highest)


@inner_step
def _tied_beside_nan(overflowed: np.ndarray, n_classes: int, tied: np.ndarray) -> int:
    """Write and count the tied classes where naive Bayes has overflowed, and left each class NaN or 0.

    In `mulan.core.Util.RandomIndexOfMax` nothing beats or equals NaN: as class 0 it stays, and else it loses.
    """
    if len(overflowed) and overflowed[0] == 0:
        tied[0] = 0
        return 1
    count = 0
    for kind in range(n_classes):
        n_passed = kind - count
        if n_passed == len(overflowed) or overflowed[n_passed] != kind:
            tied[count] = kind
            count += 1
    return count


@inner_step
def _choose(
    which: np.ndarray, start: np.ndarray, state: np.ndarray, decisions: np.ndarray, gate: int, first_row: int
) -> None:
    """Replace each row's answer in `which` by the index of its chosen class.

    `LabelPowerset` draws among exact ties, from one stream that runs through the test rows that it is asked
    about, so a row's class depends on the rows before it.
    """
    for row in range(len(which)):
        if gate != NOBODY and not decisions[gate, first_row + row]:
            which[row] = start[len(start) - 1]
            continue
        answer = np.uint32(which[row]) if len(start) > 2 else np.uint32(0)
        first, n_tied = start[answer], start[answer + 1] - start[answer]
        which[row] = first + next_below(state, n_tied) if n_tied > 1 else first


@inner_step
def _tabulate(
    answers: Answers,
    bounds: np.ndarray,
    choices: _Choices,
    labelsets: np.ndarray,
    position: int,
    rule: Rule,
    score: np.ndarray,
    decision: np.ndarray,
) -> None:
    """One label's score and decision for each choice. With a single labelset, Mulan heeds no rule."""
    if len(labelsets) == 1:
        score[0] = decision[0] = labelsets[0, position]
        return
    for answer in range(len(bounds) - 1):
        marginal, highest = 0.0, choices.highest[answer]
        if rule.scoring == MARGINAL:
            for entry in range(bounds[answer], bounds[answer + 1]):
                marginal += (
                    answers.probabilities[entry] if labelsets[answers.classes[entry], position] else 0.0
                )
        for choice in range(choices.start[answer], choices.start[answer + 1]):
            is_held = labelsets[choices.classes[choice], position]
            if rule.scoring == LIKELIEST:
                score[choice] = highest if is_held else 1 - highest
            else:
                score[choice] = marginal if rule.scoring == MARGINAL else is_held
            decision[choice] = score[choice] > rule.threshold if rule.by_scores else is_held != 0
