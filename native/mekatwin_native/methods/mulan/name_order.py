"""The orders in which Mulan's description of the labels lists their names (`LabelsMetaDataImpl`)."""

from collections.abc import Sequence
from functools import lru_cache

from mekatwin_native.core.relation import Relation
from mekatwin_native.java.hashing import FIRST_TABLE_SIZE, extend_hash
from mekatwin_native.methods.label_names import hash_of, in_hash_order, in_order_of, names_of_labels


class Described(list[str]):
    """Names in the order of their columns. `entered` has them as they came, with any removed since."""

    def __init__(self, names: Sequence[str], entered: Sequence[str] | None = None) -> None:
        super().__init__(names)
        self.entered = list(entered or getattr(names, "entered", names))

    def _left_of(self, names: list[str]) -> list[str]:
        own = set(self)
        return [name for name in names if name in own]

    def listed(self) -> list[str]:
        """The names in the order of a Java hash table that was copied from another."""
        size_of_copy = max(FIRST_TABLE_SIZE, 1 << int(len(self) / 0.75).bit_length())
        return in_hash_order(self._left_of(in_hash_order(self.entered)), size_of_copy)

    def keeping(self, labels: Sequence[int]) -> "Described":
        """RAkEL removes the others from a copy, whose set of nodes has been serialised and read again."""
        size_when_read = 1 << (int(len(self) / 0.75) - 1).bit_length()
        copied = as_nodes(self._left_of(as_nodes(self.entered)), size_when_read)
        return Described([self[label] for label in labels], copied)


def described(given: Sequence[str] | None, relation: Relation, n_labels: int) -> Described:
    """The labels' names: those that a method was given, or else its table's."""
    is_from_a_file = given is None and relation.hierarchy
    entered = _as_read(relation.hierarchy) if is_from_a_file else None
    return Described(names_of_labels(given, relation, n_labels), entered)


@lru_cache(maxsize=16)
def _as_read(hierarchy: tuple[tuple[str, str | None], ...]) -> list[str]:
    """`LabelsBuilder` enters each label after its children, and takes siblings out of a set."""
    children: dict[str | None, list[str]] = {}
    for name, parent in hierarchy:
        children.setdefault(parent, []).append(name)
    backwards, waiting = [], as_nodes(children[None])
    while waiting:
        backwards.append(name := waiting.pop())
        waiting += as_nodes(children[name]) if name in children else ()
    return backwards[::-1]


def as_nodes(names: list[str], table_size: int = FIRST_TABLE_SIZE) -> list[str]:
    """As a set of `LabelNodeImpl` lists them."""
    return in_order_of(names, [extend_hash(1, hash_of(name)) for name in names], table_size)
