"""A trellis: labels laid out in a grid, row by row (`meka.classifiers.multilabel.cc.Trellis`)."""

from math import isqrt
from typing import NamedTuple

import numpy as np

from mekatwin_native.core.parameters import whole_number
from mekatwin_native.java.random import draws

# What each further level of density adds, as steps of (rows down, columns to the right).
_PARENTS = (((0, -1), (-1, 0)), ((-1, -1),), ((0, -2), (-2, 0)))
_NEIGHBOURS = (((0, -1), (-1, 0), (0, 1), (1, 0)), ((-1, -1), (-1, 1), (1, -1), (1, 1)))


class Trellis(NamedTuple):
    size: int
    width: int
    density: int

    @staticmethod
    def check(width: int | None, density: int) -> None:
        whole_number("width", 0 if width is None else width, least=0)
        whole_number("density", density, least=0)

    @classmethod
    def of(cls, n_labels: int, width: int | None, density: int) -> "Trellis":
        return cls(n_labels, isqrt(n_labels) if width is None else int(width) or n_labels, int(density))

    def parents(self) -> list[list[int]]:
        """For each position, the earlier positions that it sees in a chain."""
        return self._reached(_PARENTS)

    def neighbours(self) -> list[list[int]]:
        """For each position, those that it sees in a network.

        At density 2 Java throws unless it is narrow.
        """
        return self._reached(_NEIGHBOURS)

    def _reached(self, levels: tuple[tuple[tuple[int, int], ...], ...]) -> list[list[int]]:
        steps = [
            (down * self.width + right, right) for level in levels[: self.density] for down, right in level
        ]
        return [
            [
                position + step
                for step, right in steps
                if 0 <= position % self.width + right < self.width and 0 <= position + step < self.size
            ]
            for position in range(self.size)
        ]


def marks(order: list[int], seen: list[list[int]]) -> np.ndarray:
    """A mask of labels × labels: those at the positions that each label sees from its last position."""
    shown = np.zeros((len(order), len(order)), np.bool_)
    last = {label: position for position, label in enumerate(order)}
    shown.put(
        [label * len(order) + order[it] for label, position in last.items() for it in seen[position]], True
    )
    return shown


def reordered(
    order: list[int], grid: Trellis, weights: np.ndarray, stream: np.ndarray, *, may_repeat: bool
) -> list[int]:
    """From a random first label, each position gets the label that depends most on its parents.

    `CT.orderTrellis` mistakes the label that it has placed for a position in its list of those left, and
    strikes out another. So it mostly throws, and then this gives the order that was meant. Otherwise it gives
    Java's, in which labels may repeat and others be absent. Only a chain can run on that.
    """
    first, parents = int(draws(stream, len(order), 1)[0]), grid.parents()
    as_in_java = _placed(order, first, parents, weights, by_position=True)
    if len(set(as_in_java)) == len(order):
        return as_in_java
    if may_repeat and len(as_in_java) == len(order):
        last = {label: position for position, label in enumerate(as_in_java)}.values()
        families = ([as_in_java[it] for it in (position, *parents[position])] for position in last)
        if all(len(set(family)) == len(family) for family in families):
            return as_in_java
    return _placed(order, first, parents, weights, by_position=False)


def _placed(
    order: list[int], first: int, parents: list[list[int]], weights: np.ndarray, *, by_position: bool
) -> list[int]:
    """It stops short where Java throws. Of equal labels the last wins."""
    left = list(order)
    placed = [left.pop(first)]
    for seen in parents[1:]:
        with np.errstate(invalid="ignore"):
            sums = sum((weights[placed[it], left] for it in seen), np.zeros(len(left)))
        best = len(left) - 1 - int(np.fmax(sums, -np.inf)[::-1].argmax())
        if by_position and not (sums[best] >= -1 and left[best] < len(left)):
            break
        placed.append(left[best])
        del left[left[best] if by_position else best]
    return placed
