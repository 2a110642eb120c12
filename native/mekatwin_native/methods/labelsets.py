"""Labelsets as the classes of one single-label problem."""

import warnings
from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, step
from mekatwin_native.core.views import Samples, Views, whole_view
from mekatwin_native.java.hash_trees import order_with_trees
from mekatwin_native.java.hashing import FIRST_TABLE_SIZE, extend_hash, hash_order

_DIGIT_ZERO = ord("0")
NO_LABEL = -1


class Powersets(NamedTuple):
    """Model `m` decides on `labels[m]`; its class `k` stands for `labelsets[first_class[m] + k]`.

    A model with fewer labels than another is padded with `NO_LABEL`.
    """

    labels: np.ndarray
    first_class: np.ndarray
    labelsets: np.ndarray

    @property
    def n_classes(self) -> np.ndarray:
        return self.first_class[1:] - self.first_class[:-1]

    def of_model(self, model: int) -> np.ndarray:
        """Its classes × its labels."""
        n_labels = np.count_nonzero(self.labels[model] != NO_LABEL)
        return self.labelsets[self.first_class[model] : self.first_class[model + 1], :n_labels]

    def bit_strings(self, model: int) -> list[str]:
        """Mulan's names for a model's classes, such as "101"."""
        return ["".join(map(str, labelset)) for labelset in self.of_model(model).tolist()]

    def label_lists(self, model: int) -> list[str]:
        """MEKA's names for a model's classes, such as "[0, 2]"."""
        return [str(np.flatnonzero(labelset).tolist()) for labelset in self.of_model(model)]


def as_subsets(parts: list[list[int]]) -> np.ndarray:
    """Lists of labels, of any lengths, as the rows of a matrix that is padded with `NO_LABEL`."""
    width = max(map(len, parts))
    return np.array([part + [NO_LABEL] * (width - len(part)) for part in parts], np.int64)


def as_classes(
    Y: np.ndarray, subsets: np.ndarray, views: Views | None = None, *, as_mulan: bool
) -> tuple[np.ndarray, Powersets]:
    """The classes, of shape (subsets of the labels, rows), and the labelsets that they stand for.

    With `views`, each subset has only the rows of its view. One without rows has a class, of no label.
    """
    if views is None:
        views = whole_view(np.ones(len(Y))).repeated(len(subsets))
    classes, first_class, labelsets, has_tree = _labelset_classes(
        Y, subsets, views.samples, views.sample, as_mulan
    )
    for model in np.flatnonzero(has_tree).tolist():
        own = labelsets[first_class[model] : first_class[model + 1], : _count_labels(subsets[model])]
        _renumber_as_with_trees(classes[model], views.one(model).rows, own, as_mulan)
    return classes, Powersets(subsets, first_class, labelsets)


def _renumber_as_with_trees(
    classes: np.ndarray, rows: np.ndarray, labelsets: np.ndarray, as_mulan: bool
) -> None:
    """Renumber one model's classes and labelsets in place, where a hash bucket became a tree."""
    entered = np.array(list(dict.fromkeys(classes[rows].tolist())))
    bits = labelsets[entered].astype(np.int64)
    hashes = [int(_java_hash(it, np.arange(len(it)), as_mulan)) for it in bits]
    if len(set(hashes)) < len(hashes):
        message = (
            "Java may order these labelsets by where they lie in memory, and so break their ties anyhow."
        )
        warnings.warn(message, stacklevel=2)
    order = entered[order_with_trees(hashes, int(FIRST_TABLE_SIZE), bits.tolist())]
    labelsets[:], classes[rows] = labelsets[order], np.argsort(order)[classes[rows]]


@kernel
def _labelset_classes(
    Y: np.ndarray, subsets: np.ndarray, samples: Samples, sample: np.ndarray, as_bit_strings: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The arrays of `as_classes`, and for each model whether a bucket has become a tree.

    Classes are in the hash order of Mulan's bit strings (`LabelPowersetTransformation`) or of
    MEKA's lists of relevant labels (`PSUtils`).
    """
    classes = np.zeros((len(subsets), len(Y)), np.int32)
    first_class, number = np.zeros(len(subsets) + 1, np.int64), np.empty(len(Y), np.int64)
    has_tree = np.zeros(len(subsets), np.bool_)
    for model in range(len(subsets)):
        rows = samples.rows[samples.start[sample[model]] : samples.start[sample[model] + 1]]
        hashes = _number_by_first_row(Y, rows, subsets[model], as_bit_strings, number)
        order, has_tree[model] = hash_order(hashes, FIRST_TABLE_SIZE)
        place = np.empty(len(order), np.int64)
        for position in range(len(order)):
            place[order[position]] = position
        for row in rows:
            classes[model, row] = place[number[row]]
        first_class[model + 1] = first_class[model] + max(len(order), 1)

    labelsets = np.zeros((first_class[-1], subsets.shape[1]), np.int8)
    for model in range(len(subsets)):
        for row in samples.rows[samples.start[sample[model]] : samples.start[sample[model] + 1]]:
            for index in range(_count_labels(subsets[model])):
                labelsets[first_class[model] + classes[model, row], index] = Y[row, subsets[model, index]]
    return classes, first_class, labelsets, has_tree


@step
def _number_by_first_row(
    Y: np.ndarray, rows: np.ndarray, subset: np.ndarray, as_bit_strings: bool, numbers: np.ndarray
) -> np.ndarray:
    """Number the rows' labelsets as they first appear; return the hash of each."""
    labels, hashes = subset[: _count_labels(subset)], np.empty(len(rows), np.int64)
    n_seen, n_slots = 0, 2 * len(rows) + 1
    first_row_after = np.zeros(n_slots, np.int64)  # Open addressing; 0 is a free slot.
    for row in rows:
        hash_code = _java_hash(Y[row], labels, as_bit_strings)
        slot = hash_code % n_slots
        while first_row_after[slot] and not _agree(Y[first_row_after[slot] - 1], Y[row], labels):
            slot = (slot + 1) % n_slots
        if first_row_after[slot]:
            numbers[row] = numbers[first_row_after[slot] - 1]
        else:
            first_row_after[slot], numbers[row], hashes[n_seen] = row + 1, n_seen, hash_code
            n_seen += 1
    return hashes[:n_seen]


@inner_step
def _count_labels(subset: np.ndarray) -> int:
    count = len(subset)
    while count and subset[count - 1] == NO_LABEL:
        count -= 1
    return count


@inner_step
def _java_hash(row: np.ndarray, labels: np.ndarray, as_bit_string: bool) -> int:
    hash_code = 0 if as_bit_string else 1
    for position in range(len(labels)):
        if as_bit_string:
            hash_code = extend_hash(hash_code, _DIGIT_ZERO + row[labels[position]])
        elif row[labels[position]]:
            hash_code = extend_hash(hash_code, position)
    return hash_code


@inner_step
def _agree(one: np.ndarray, other: np.ndarray, labels: np.ndarray) -> bool:
    for label in labels:  # noqa: SIM110 - Numba has no generator expressions.
        if one[label] != other[label]:
            return False
    return True
