"""Sending all test rows down trees at once, a column at a time."""

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.columns import Inputs, column_value, has_nan
from mekatwin_native.learners.j48.branching import LEAF, UNKNOWN, branch_of

# From this many nodes on, walking each row down is cheaper than a pass over a dense column for each node.
_LARGE_TREE = 200


def route(root: np.ndarray, nodes: np.ndarray, trees: np.ndarray, inputs: Inputs, which: np.ndarray) -> bool:
    """Write each row's leaf in each of these trees, or `UNKNOWN`. Return whether a missing value came up."""
    met_missing, has_large = _route_small(root, nodes, trees, inputs, which)
    return (has_large and _route_large(root, nodes, trees, inputs, which)) or met_missing


@kernel
def _route_small(
    root: np.ndarray, nodes: np.ndarray, trees: np.ndarray, inputs: Inputs, which: np.ndarray
) -> tuple[bool, bool]:
    met_missing = has_large = False
    dense = len(inputs.features.rows) == 0 and len(inputs.features.values) > 0
    for index in range(len(trees)):
        own = nodes[root[trees[index]] : root[trees[index] + 1]]
        if len(own) >= _LARGE_TREE and dense:
            has_large = True
        elif len(own) > 1:
            met_missing |= _sweep_columns(own, inputs, trees[index], which[index])
    return met_missing, has_large


@kernel
def _route_large(
    root: np.ndarray, nodes: np.ndarray, trees: np.ndarray, inputs: Inputs, which: np.ndarray
) -> bool:
    met_missing = False
    for index in range(len(trees)):
        own = nodes[root[trees[index]] : root[trees[index] + 1]]
        if len(own) >= _LARGE_TREE:
            met_missing |= _walk_rows(own, inputs, trees[index], which[index])
    return met_missing


@inner_step
def branch_taken(node: np.void, inputs: Inputs, tree: int, row: int) -> int:
    extra = node["column"] - len(inputs.features.slot)
    if extra >= 0:
        return branch_of(
            inputs.extras[inputs.extra_index[tree, extra], row], node["threshold"], node["nominal"]
        )
    return branch_of(column_value(inputs.features, row, node["column"]), node["threshold"], node["nominal"])


@inner_step
def _sweep_columns(nodes: np.ndarray, inputs: Inputs, tree: int, which: np.ndarray) -> bool:
    """Start every row at the leaf of an all-zero row, and move it only where a stored value says otherwise.

    As parents come first, the rows at a node are those that are now assigned to its `zero_leaf`.
    """
    columns, everywhere = inputs.features, nodes[0].zero_leaf
    for row in range(len(which)):
        which[row] = everywhere
    met_missing = False
    for node in nodes:
        if node.column == LEAF:
            continue
        if node.column < len(columns.slot):
            slot = columns.slot[node.column]
            first, has_missing = columns.start[slot], columns.has_missing[slot]
            values = columns.values[first : columns.start[slot + 1]]
        else:
            first, values = 0, inputs.extras[inputs.extra_index[tree, node.column - len(columns.slot)]]
            has_missing = has_nan(values)
        here, threshold, full = node.zero_leaf, node.threshold, len(values) == columns.n_rows
        met_missing |= has_missing
        if full and node.n_children == 2 and not has_missing and not (node.nominal and threshold > 0):
            # The common dense case, in a form that vectorises.
            cut = 0.0 if np.isnan(threshold) else threshold
            low, high = nodes[node.first_child].zero_leaf, nodes[node.first_child + 1].zero_leaf
            for row in range(len(values)):
                taken = high if values[row] > cut else low
                which[row] = taken if which[row] == here else which[row]
            continue
        for index in range(len(values)):
            row = index if full else columns.rows[first + index]
            if which[row] == here:
                branch = branch_of(values[index], threshold, node.nominal)
                which[row] = UNKNOWN if branch == UNKNOWN else nodes[node.first_child + branch].zero_leaf
    return met_missing


@inner_step
def _walk_rows(nodes: np.ndarray, inputs: Inputs, tree: int, which: np.ndarray) -> bool:
    met_missing = False
    for row in range(len(which)):
        index = 0
        while index != UNKNOWN and nodes[index].column != LEAF:
            branch = branch_taken(nodes[index], inputs, tree, row)
            index = UNKNOWN if branch == UNKNOWN else nodes[index].first_child + branch
        which[row] = index
        met_missing |= index == UNKNOWN
    return met_missing
