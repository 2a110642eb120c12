"""HOMER's groups of labels (`mulan.classifier.meta.HierarchyBuilder`), and the orders that names decide."""

from collections.abc import Callable, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from mekatwin_native.java.random import generator, shuffle
from mekatwin_native.methods.label_names import in_hash_order
from mekatwin_native.methods.mulan.name_order import Described, as_nodes
from mekatwin_native.methods.votes import NOBODY

Clustering = Callable[[np.ndarray, int], np.ndarray]


class LabelGroup(NamedTuple):
    parent: int
    labels: np.ndarray
    cluster: int


def hierarchy(Y: np.ndarray, names: Sequence[str], n_clusters: int, cluster: Clustering) -> list[LabelGroup]:
    """Groups of labels, each after its parent, down to single labels."""
    points, number = np.ascontiguousarray(Y.T, np.float64), {name: it for it, name in enumerate(names)}
    groups: list[LabelGroup] = []
    waiting = [(NOBODY, np.array([number[name] for name in Described(names).listed()]))]
    while waiting:
        parent, labels = waiting.pop()
        # Mulan clusters the root even if it has just one label for each cluster.
        if len(labels) < n_clusters + (parent != NOBODY):
            assigned = np.arange(len(labels))
        else:
            assigned = cluster(points[labels], n_clusters)
            if (assigned == assigned[0]).all():  # Mulan assigns them at random, without a seed.
                assigned = np.arange(len(labels)) % n_clusters
        for own in sorted(set(assigned.tolist())):
            groups.append(LabelGroup(parent, labels[assigned == own], own))
            if len(groups[-1].labels) > 1:
                waiting.append((len(groups) - 1, groups[-1].labels))
    return groups


def dealing(seed: int, Y: np.ndarray) -> Clustering:
    """A clustering that assigns shuffled labels round-robin. As in Java, it differs for each training set."""
    state = generator(seed << 16 ^ crc32(Y.tobytes()))

    def deal(points: np.ndarray, n_clusters: int) -> np.ndarray:
        assigned = np.arange(len(points), dtype=np.int64) % n_clusters
        shuffle(assigned, state)
        return assigned

    return deal


def as_parts(groups: list[LabelGroup], names: Sequence[str]) -> tuple[list[list[int]], list[Described]]:
    """The children of each parent, parents first, in the order of their columns in Java's table; their names.

    The labels keep their order. After them come the larger groups, as Mulan lists its names for them.
    """
    children: dict[int, list[int]] = {}
    called: list[str] = []
    for number, (parent, labels, cluster) in enumerate(groups):
        children.setdefault(parent, []).append(number)
        stem = "MetaLabel " if parent == NOBODY else f"{called[parent]}."
        called.append(names[labels[0]] if len(labels) == 1 else f"{stem}{cluster + 1}")
    in_sets = {parent: as_nodes([called[child] for child in own]) for parent, own in children.items()}
    listed = Described(_children_first(children, called, in_sets)).listed()
    column = {name: position for position, name in enumerate(listed, start=len(names))}
    column |= {name: position for position, name in enumerate(names)}
    parts = {it: sorted(children[it], key=lambda child: column[called[child]]) for it in sorted(children)}
    described = [
        Described([called[it] for it in own], in_hash_order(in_sets[at])) for at, own in parts.items()
    ]
    return list(parts.values()), described


def _children_first(
    children: dict[int, list[int]], called: list[str], in_sets: dict[int, list[str]]
) -> list[str]:
    """The names as Mulan enters them. It takes the roots by cluster, and other children out of a set."""
    backwards, waiting = [], children[NOBODY].copy()
    while waiting:
        backwards.append(called[group := waiting.pop()])
        waiting += sorted(children.get(group, ()), key=lambda child: in_sets[group].index(called[child]))
    return backwards[::-1]
