"""Scoring 64 rows at a time: the rows that reach a node are bits, and a test divides them with an AND.

A test on a sparse column is worked out once for all the trees that make it.
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import bulky_kernel, inner_step, lean_step, step
from mekatwin_native.core.answers import Answers
from mekatwin_native.core.columns import UNUSED, Inputs, has_nan
from mekatwin_native.learners.answering import append_answers
from mekatwin_native.learners.trees.bits import has_any, mark_entries, mark_values, move, unite
from mekatwin_native.learners.trees.blend import add_blend
from mekatwin_native.learners.trees.forest import Forest
from mekatwin_native.learners.trees.grown import LEAF
from mekatwin_native.learners.trees.integers import lowest_bit, unsigned

# The bits of tests on sparse columns are kept in at most 32 MB.
_MOST_KEPT_WORDS = 1 << 22


class _Room(NamedTuple):
    everyone: np.ndarray
    waiting: np.ndarray
    """The nodes that rows have reached, with a line of `reached` each."""
    reached: np.ndarray
    kept_test: np.ndarray
    """The column and point of each line of `kept`."""
    kept: np.ndarray
    may_be_missing: np.ndarray
    forks: np.ndarray
    votes: np.ndarray
    """The rows for which a tree says 1, those that meet a missing value, and the bits of rows' counts."""


_SAID_YES, _UNKNOWN, _COUNTS = range(3)


@bulky_kernel
def sieve(
    forest: Forest,
    group: int,
    averages: bool,
    n_classes: np.ndarray,
    models: np.ndarray,
    inputs: Inputs,
    answers: Answers,
) -> None:
    """Fill in the answers of some models, each of which is `group` trees in a row."""
    n_rows, room, n_answers = inputs.features.n_rows, _new_room(forest, group, models, inputs), 0
    for index in range(len(models)):
        model = models[index]
        trees = range(model * group, (model + 1) * group)
        counts_votes = _note_missing(inputs, model, room) and n_classes[model] == 2
        for tree in trees:
            counts_votes &= forest.is_certain[tree]
        sums = np.zeros((0 if counts_votes else n_rows, n_classes[model]), np.float64)
        mixes = np.zeros((len(room.forks), n_classes[model]), np.float64)
        room.votes[_COUNTS:] = 0
        for tree in trees:
            _sift(forest, tree, model, inputs, room, sums)
            if counts_votes:
                _count_votes(room.votes)
            for word in range(0 if counts_votes else len(room.everyone)):
                bits = room.votes[_UNKNOWN, word]
                while bits:
                    row, bits = word * 64 + lowest_bit(bits), bits & (bits - 1)
                    add_blend(forest, tree, model, inputs, row, room.forks, mixes, sums[row])
        if counts_votes:
            sums = _sums_by_count(room.votes, group, answers.which[index])
        for row in range(0 if counts_votes else n_rows):
            answers.which[index, row] = row
        answers.first[index], answers.end[index] = n_answers, n_answers + len(sums)
        append_answers(sums, averages, n_answers, answers)
        n_answers += len(sums)


@step
def _new_room(forest: Forest, group: int, models: np.ndarray, inputs: Inputs) -> _Room:
    n_rows, depth, n_branches = inputs.features.n_rows, 0, 2
    for model in models:
        for tree in range(model * group, (model + 1) * group):
            depth = max(depth, forest.depth[tree])
    may_be_missing = np.zeros(len(forest.n_branches), np.bool_)
    for column in range(len(forest.n_branches)):
        n_branches = max(n_branches, forest.n_branches[column])
        may_be_missing[column] = column < len(inputs.features.slot) and inputs.features.has_missing[column]
    n_words, n_bits = (n_rows + 63) // 64, 1
    while group >> n_bits:
        n_bits += 1
    everyone = np.zeros(n_words, np.int64)
    for word in range(n_words):
        everyone[word] = -1 if n_rows >= 64 * (word + 1) else ~(-1 << n_rows % 64)
    n_waiting = min(depth * (n_branches - 1), depth + n_rows) + 2
    n_kept = 1 + min(len(inputs.features.has_missing), _MOST_KEPT_WORDS // n_words)
    kept_test = np.zeros((n_kept, 2), np.float64)
    kept_test[:, 0] = UNUSED
    return _Room(
        everyone,
        np.empty(n_waiting, np.int64),
        np.zeros((n_waiting, n_words), np.int64),
        kept_test,
        np.zeros((n_kept, n_words), np.int64),
        may_be_missing,
        np.zeros((depth + 1, 2), np.int64),
        np.zeros((_COUNTS + n_bits, n_words), np.int64),
    )


@inner_step
def _note_missing(inputs: Inputs, model: int, room: _Room) -> bool:
    """Look through a model's extra columns. True if it can meet no missing value at all."""
    width, found = len(inputs.features.slot), False
    for extra in range(len(room.may_be_missing) - width):
        line = inputs.line[model, extra]
        room.may_be_missing[width + extra] = line >= 0 and has_nan(inputs.extras[line])
    for column in range(len(room.may_be_missing)):
        found |= room.may_be_missing[column]
    return not found


@lean_step
def _sift(forest: Forest, tree: int, model: int, inputs: Inputs, room: _Room, sums: np.ndarray) -> None:
    """Add each leaf's answer to the sums of its rows, or without sums, mark the rows that get 1."""
    for word in range(len(room.everyone)):
        room.reached[0, word] = room.everyone[word]
        room.votes[_SAID_YES, word] = room.votes[_UNKNOWN, word] = 0
    room.waiting[0], top = forest.root[tree], 0
    while top >= 0:
        node = forest.nodes[room.waiting[top]]
        column, child = node["column"], node["child"]
        rows, home = room.reached[top], top
        if column == LEAF and len(sums):
            _add_answer(forest, child, rows, sums)
        elif column == LEAF and child:
            unite(room.votes[_SAID_YES], rows)
        if column == LEAF or not has_any(rows):
            top -= 1
            continue
        if room.may_be_missing[column]:
            move(rows, room.kept[_test(inputs, model, column, np.nan, rows, room)], room.reached[top + 1])
            unite(room.votes[_UNKNOWN], room.reached[top + 1])
        # Each later branch, from the last, takes its rows away from the first.
        for branch in range(forest.n_branches[column] - 1, 0, -1):
            room.waiting[top + 1] = child + branch
            passed = room.kept[_test(inputs, model, column, node["point"] + (branch - 1), rows, room)]
            top += move(rows, passed, room.reached[top + 1])
        room.waiting[home] = child


@inner_step
def _test(inputs: Inputs, model: int, column: int, point: float, rows: np.ndarray, room: _Room) -> int:
    """The line of `kept` that marks, of these rows at least, the values that reach the point.

    Line 0 serves the dense columns, and is not kept for long.
    """
    features = inputs.features
    if column >= len(features.slot):
        values = inputs.extras[inputs.line[model, column - len(features.slot)]]
    else:
        first, end = features.start[column], features.start[column + 1]
        values = features.values[first:end]
        if end - first < features.n_rows:
            line = 1 + column % (len(room.kept) - 1)
            if room.kept_test[line, 0] != column or room.kept_test[line, 1] != point:
                room.kept_test[line, 0], room.kept_test[line, 1] = column, point
                mark_entries(features.rows[first:end], values, point, room.kept[line])
            return line
    mark_values(values, point, rows, room.kept[0])
    return 0


@inner_step
def _add_answer(forest: Forest, answer: int, rows: np.ndarray, sums: np.ndarray) -> None:
    for entry in range(forest.start[answer], forest.start[answer + 1]):
        kind, probability = unsigned(forest.classes[entry]), forest.probabilities[entry]
        for word in range(len(rows)):
            bits = rows[word]
            while bits:
                sums[unsigned(word * 64 + lowest_bit(bits)), kind] += probability
                bits &= bits - 1


@lean_step
def _count_votes(votes: np.ndarray) -> None:
    """Add a bit to each row's count, as a ripple-carry adder does."""
    carry = votes[_SAID_YES]
    for bit in range(_COUNTS, len(votes)):
        digits = votes[bit]
        for word in range(len(carry)):
            digits[word], carry[word] = digits[word] ^ carry[word], digits[word] & carry[word]


@step
def _sums_by_count(votes: np.ndarray, group: int, which: np.ndarray) -> np.ndarray:
    """A line of sums for each number of votes; `which` gets each row's."""
    which[:] = 0
    for bit in range(len(votes) - _COUNTS):
        for word in range(votes.shape[1]):
            digits, own = votes[_COUNTS + bit, word], which[word * 64 : word * 64 + 64]
            for row in range(len(own) if digits else 0):
                own[row] |= (digits >> row & 1) << bit
    sums = np.zeros((group + 1, 2), np.float64)
    for count in range(group + 1):
        sums[count, 0], sums[count, 1] = group - count, count
    return sums
