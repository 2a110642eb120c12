"""A tree's prediction for a row that lacks a tested value: the weighted mean of its branches' predictions."""

import numpy as np

from mekatwin_native.compiling import inner_step, signed
from mekatwin_native.core.columns import Inputs, column_value
from mekatwin_native.learners.trees.compact import CompactForest
from mekatwin_native.learners.trees.grown import LEAF


@inner_step
def add_blend(
    forest: CompactForest,
    tree: int,
    model: int,
    inputs: Inputs,
    row: int,
    forks: np.ndarray,
    mixes: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add the row's distribution to `sums`. Weka averages from the leaves up, so this keeps a stack.

    For the `i`th open test of a missing value, `mixes[i]` is the sum so far, and `forks[i]` holds the current
    child and the end of the children.
    """
    node, n_forks, n_classes = forest.root[tree], 0, len(sums)
    while True:
        node = _descend(forest, node, model, inputs, row)
        column, child = forest.nodes[node]["column"], signed(forest.nodes[node]["child"])
        mixes[n_forks, :n_classes] = 0.0
        if column != LEAF:
            forks[n_forks, 0], forks[n_forks, 1] = child, child + forest.n_branches[column]
            node, n_forks = child, n_forks + 1
            continue
        for entry in range(forest.start[child], forest.start[child + 1]):
            mixes[n_forks, forest.classes[entry]] = forest.probabilities[entry]
        while n_forks:
            node = forks[n_forks - 1, 0]
            for kind in range(n_classes):
                mixes[n_forks - 1, kind] += forest.nodes[node]["share"] * mixes[n_forks, kind]
            node = forks[n_forks - 1, 0] = node + 1
            if node < forks[n_forks - 1, 1]:
                break
            n_forks -= 1
        if not n_forks:
            break
    for kind in range(n_classes):
        sums[kind] += mixes[0, kind]


@inner_step
def _descend(forest: CompactForest, node: int, model: int, inputs: Inputs, row: int) -> int:
    """Follow the row down from `node` to a leaf, or to a test of a value that it lacks."""
    width = len(inputs.features.slot)
    while forest.nodes[node]["column"] != LEAF:
        column = forest.nodes[node]["column"]
        if column < width:
            value = column_value(inputs.features, row, column)
        else:
            value = inputs.extras[inputs.extra_index[model, column - width], row]
        if np.isnan(value):
            break
        has_many = forest.n_branches[column] > 2
        node = forest.nodes[node]["child"] + (
            int(value) if has_many else int(value >= forest.nodes[node]["point"])
        )
    return node
