"""Labelsets as the classes of one single-label problem."""

import warnings
from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, step
from mekatwin_native.java.hashing import FIRST_TABLE_SIZE, extend_hash, hash_order

_DIGIT_ZERO = ord("0")


class Powersets(NamedTuple):
    """Model `m` decides on `labels[m]`; its class `k` stands for `labelsets[first_class[m] + k]`."""

    labels: np.ndarray
    first_class: np.ndarray
    labelsets: np.ndarray

    def bit_strings(self, model: int) -> list[str]:
        """Mulan's names for a model's classes, such as "101"."""
        own = self.labelsets[self.first_class[model] : self.first_class[model + 1]]
        return ["".join(map(str, labelset)) for labelset in own.tolist()]


def as_classes(Y: np.ndarray, subsets: np.ndarray, *, as_mulan: bool) -> tuple[np.ndarray, Powersets]:
    """For each subset of the labels, a line with the class of every row; and what the classes stand for."""
    classes, n_classes, order_is_open = _labelset_classes(Y, subsets, as_mulan)
    if order_is_open:
        message = "Java leaves the order of these labelsets open, so it may break their ties another way."
        warnings.warn(message, stacklevel=2)
    first_class = np.concatenate(([0], n_classes.cumsum()))
    labelsets = np.empty((first_class[-1], subsets.shape[1]), np.int8)
    labelsets[first_class[:-1] + classes.T] = Y[:, subsets]
    return classes, Powersets(subsets, first_class, labelsets)


@kernel
def _labelset_classes(
    Y: np.ndarray, subsets: np.ndarray, as_bit_strings: bool
) -> tuple[np.ndarray, np.ndarray, bool]:
    """For each subset of the labels, the class of every row and the number of classes.

    Classes are in the hash order of Mulan's bit strings (`LabelPowersetTransformation`) or of
    MEKA's lists of relevant labels (`PSUtils`). The last result says that Java's order is open.
    """
    classes = np.empty((len(subsets), len(Y)), np.int32)
    n_classes = np.empty(len(subsets), np.int64)
    order_is_open = False
    for model in range(len(subsets)):
        hashes = _number_by_first_row(Y, subsets[model], as_bit_strings, classes[model])
        order, has_tree = hash_order(hashes, FIRST_TABLE_SIZE)
        place = np.empty(len(order), np.int64)
        for position in range(len(order)):
            place[order[position]] = position
        for row in range(len(Y)):
            classes[model, row] = place[classes[model, row]]
        n_classes[model] = len(order)
        order_is_open |= has_tree
    return classes, n_classes, order_is_open


@step
def _number_by_first_row(
    Y: np.ndarray, labels: np.ndarray, as_bit_strings: bool, numbers: np.ndarray
) -> np.ndarray:
    """Number the rows' labelsets as they first appear; return the hash of each."""
    hashes = np.empty(len(Y), np.int64)
    n_seen, n_slots = 0, 2 * len(Y) + 1
    first_row_after = np.zeros(n_slots, np.int64)  # Open addressing; 0 is a free slot.
    for row in range(len(Y)):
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
def _java_hash(row: np.ndarray, labels: np.ndarray, as_bit_string: bool) -> int:
    hash_code = 0 if as_bit_string else 1
    for place in range(len(labels)):
        if as_bit_string:
            hash_code = extend_hash(hash_code, _DIGIT_ZERO + row[labels[place]])
        elif row[labels[place]]:
            hash_code = extend_hash(hash_code, place)
    return hash_code


@inner_step
def _agree(one: np.ndarray, other: np.ndarray, labels: np.ndarray) -> bool:
    for label in labels:  # noqa: SIM110 - Numba has no generator expressions.
        if one[label] != other[label]:
            return False
    return True
