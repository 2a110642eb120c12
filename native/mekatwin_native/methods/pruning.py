"""Pruned sets: a row with a rare labelset is replaced by copies with frequent subsets of it."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mekatwin_native.core.views import Views
from mekatwin_native.methods.copies import Copies, spread
from mekatwin_native.methods.labelsets import Powersets


class Labelset(NamedTuple):
    bits: int
    """The first label is the highest bit."""
    n_labels: int
    n_rows: int
    number: int


# Given the frequent subsets of a rare labelset, in the order of their classes, those that stand in for it.
# The empty set is never among them.
Choice = Callable[[list[Labelset]], list[Labelset]]


def counted(views: Views, classes: np.ndarray, powersets: Powersets) -> tuple[Copies, np.ndarray]:
    """The rows, with classes numbered consecutively across all models; and each class's unweighted count."""
    rows = Copies.of(views)
    numbers = powersets.first_class[rows.view] + classes[rows.view, rows.rows]
    return rows._replace(classes=numbers), np.bincount(numbers, minlength=len(powersets.labelsets))


def with_stand_ins(
    rows: Copies, powersets: Powersets, counts: np.ndarray, is_frequent: np.ndarray, choose: Choice
) -> tuple[Copies, np.ndarray, np.ndarray]:
    """Replace each row by its copies.

    Also return each copy's source position, and its index among the copies.
    """
    stand_ins = _stand_ins(powersets, counts.tolist(), is_frequent.tolist(), choose)
    lengths = np.array([len(own) for own in stand_ins], np.int64)
    listed = np.array([number for own in stand_ins for number in own], np.int64)
    origin, nth = spread(lengths[rows.classes])
    copies = rows.take(origin)
    return copies._replace(classes=listed[(lengths.cumsum() - lengths)[copies.classes] + nth]), origin, nth


def _stand_ins(
    powersets: Powersets, counts: list[int], is_frequent: list[bool], choose: Choice
) -> list[list[int]]:
    """For each class, the classes of a row's copies. A frequent one stands for itself."""
    packed = np.packbits(powersets.labelsets, axis=1)
    data, width = packed.tobytes(), packed.shape[1]
    bits = [int.from_bytes(data[first : first + width]) for first in range(0, len(data), width)]
    stand_ins = [[number] if stays else [] for number, stays in enumerate(is_frequent)]
    for first, end in pairwise(powersets.first_class.tolist()):
        numbers = [it for it in range(first, end) if is_frequent[it] and bits[it]]
        frequent = [Labelset(bits[it], bits[it].bit_count(), counts[it], it) for it in numbers]
        for number in range(first, end) if frequent else ():
            absent = ~bits[number]
            if not is_frequent[number] and (subsets := [it for it in frequent if not it.bits & absent]):
                stand_ins[number] = [it.number for it in choose(subsets)]
    return stand_ins
