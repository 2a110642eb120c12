"""The labels' names, on which a few of Java's methods depend."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.method import Method
from mekatwin_native.core.relation import Relation
from mekatwin_native.java.hash_trees import order_with_trees
from mekatwin_native.java.hashing import FIRST_TABLE_SIZE, extend_hash, hash_order

Key = TypeVar("Key")


def check_label_names(names: Any, n_labels: int | None) -> None:
    if names is None:
        return
    is_a_list = not isinstance(names, str) and (isinstance(names, Sequence) or np.ndim(names) == 1)
    if not is_a_list or not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        raise ValueError(f"label_names must be a list of different names, not {names!r}.")
    if n_labels is not None and len(names) != n_labels:
        raise ValueError(f"label_names has {len(names)} names, but there are {n_labels} labels.")


@estimator
class NamedLabels(Method):
    """A method whose scores can depend on the labels' names."""

    label_names: Sequence[str] | None = None

    def check(self, n_labels: int | None = None) -> None:
        super().check(n_labels)
        check_label_names(self.label_names, n_labels)


def names_of_labels(given: Sequence[str] | None, relation: Relation, n_labels: int) -> Sequence[str]:
    """Those that a method was given, or else its table's, or else those that the bridge gives Java."""
    names = relation.label_names if given is None else given
    check_label_names(names, None)  # A header's may repeat.
    return [f"y{label}" for label in range(n_labels)] if names is None else names


def names_in_meka(given: Sequence[str] | None, relation: Relation, n_labels: int) -> Sequence[str]:
    names = names_of_labels(given, relation, n_labels)
    return as_moved(names) if given is None and relation.labels_were_moved else names


def as_moved(names: Sequence[str]) -> list[str]:
    """`F.mulan2meka` and `F.meka2mulan` mark each label that they move to the other end of the row."""
    return [name + "-" for name in names]


@lru_cache(maxsize=4096)
def hash_of(name: str) -> int:
    """Java's strings are in UTF-16."""
    hash_code = 0
    for unit in np.frombuffer(name.encode("utf-16-le", "surrogatepass"), "<u2").tolist():
        hash_code = extend_hash(hash_code, unit)
    return hash_code


def in_hash_order(names: list[str], table_size: int = FIRST_TABLE_SIZE) -> list[str]:
    """The names in the order of a Java hash table into which they were inserted in turn."""
    return in_order_of(names, [hash_of(name) for name in names], table_size)


def in_order_of(keys: list[Key], hashes: list[int], table_size: int = FIRST_TABLE_SIZE) -> list[Key]:
    order, has_tree = hash_order(np.array(hashes, np.int64), table_size)
    return [
        keys[it] for it in (order_with_trees(hashes, int(table_size), keys) if has_tree else order.tolist())
    ]
