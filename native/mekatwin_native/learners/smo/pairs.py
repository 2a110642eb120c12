"""Which machines SMO trains: one for each pair of classes, and for calibration one for each of its folds."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import bulky_kernel, step
from mekatwin_native.java.random import generator, shuffle
from mekatwin_native.weka.folds import fold_start, stratified


class RowLists(NamedTuple):
    """For machine `m`, the rows of a family's table from `start[m]` to `start[m + 1]`."""

    start: np.ndarray
    rows: np.ndarray


class Pairs(NamedTuple):
    """Machine `m` of task `task[m]` predicts class `second[m]` if its output is positive, else `first[m]`."""

    task: np.ndarray
    first: np.ndarray
    second: np.ndarray

    def take(self, chosen: slice | np.ndarray) -> "Pairs":
        return Pairs(*(part[chosen] for part in self))


class Folds(NamedTuple):
    """For each fold's machine: the index of the pair's machine, the training rows, and the held-out rows."""

    parent: np.ndarray
    trained: RowLists
    held_out: RowLists


@bulky_kernel
def pair_up(targets: np.ndarray, n_classes: np.ndarray, seed: int) -> tuple[Pairs, RowLists]:
    """A machine for each pair of classes that has a row, task after task.

    Its rows are the first class's and then the second's, shuffled. A task's shuffles come from one stream.
    """
    most_pairs, n_rows = 0, targets.shape[1]
    start = np.zeros(len(targets) + 1, np.int64)
    for task in range(len(targets)):
        most_pairs += n_classes[task] * (n_classes[task] - 1) // 2
        start[task + 1] = start[task] + (n_classes[task] - 1) * n_rows
    rows, start = np.empty(start[-1], np.int64), np.zeros(most_pairs + 1, np.int64)
    pairs, count = np.empty((3, most_pairs), np.int64), 0
    for task in range(len(targets)):
        state, classes = generator(seed), _by_class(targets[task], n_classes[task])
        for first in range(n_classes[task]):
            for second in range(first + 1, n_classes[task]):
                end = start[count]
                for kind in (first, second):
                    for row in classes.rows[classes.start[kind] : classes.start[kind + 1]]:
                        rows[end], end = row, end + 1
                if end > start[count]:
                    shuffle(rows[start[count] : end], state)
                    pairs[0, count], pairs[1, count], pairs[2, count] = task, first, second
                    start[count + 1], count = end, count + 1
    return Pairs(pairs[0][:count], pairs[1][:count], pairs[2][:count]), RowLists(start[: count + 1], rows)


@step
def _by_class(target: np.ndarray, n_classes: int) -> RowLists:
    start, rows = np.zeros(n_classes + 2, np.int64), np.empty(len(target), np.int64)
    for kind in target:
        start[kind + 2] += 1
    for kind in range(n_classes):
        start[kind + 2] += start[kind + 1]
    for row in range(len(target)):
        rows[start[target[row] + 1]] = row
        start[target[row] + 1] += 1
    return RowLists(start, rows)


def no_lists(n_machines: int) -> RowLists:
    return RowLists(np.zeros(n_machines + 1, np.int64), np.empty(0, np.int64))


@bulky_kernel
def in_folds(targets: np.ndarray, task: np.ndarray, lists: RowLists, n_folds: int, seed: int) -> Folds:
    """Each machine's folds, of which there are no more than it has rows."""
    n_machines = n_listed = 0
    for machine in range(len(task)):
        n_rows = lists.start[machine + 1] - lists.start[machine]
        n_machines, n_listed = n_machines + min(n_folds, n_rows), n_listed + min(n_folds, n_rows) * n_rows
    trained = RowLists(np.zeros(n_machines + 1, np.int64), np.empty(n_listed, np.int64))
    held_out = RowLists(np.zeros(n_machines + 1, np.int64), np.empty_like(lists.rows))
    parent, number = np.empty(n_machines, np.int64), 0
    for machine in range(len(task)):
        rows, state = lists.rows[lists.start[machine] : lists.start[machine + 1]].copy(), generator(seed)
        count = min(n_folds, len(rows))
        shuffle(rows, state)
        rows = stratified(rows, targets[task[machine]], count)
        for fold in range(count):
            first, end = fold_start(len(rows), count, fold), fold_start(len(rows), count, fold + 1)
            to = trained.start[number]
            for position in range(len(rows)):
                if first <= position < end:
                    held_out.rows[lists.start[machine] + position] = rows[position]
                if not first <= position < end or count == 1:  # Weka throws on a single row.
                    trained.rows[to], to = rows[position], to + 1
            shuffle(trained.rows[trained.start[number] : to], state)
            parent[number], number = machine, number + 1
            trained.start[number], held_out.start[number] = to, lists.start[machine] + end
    return Folds(parent, trained, held_out)
