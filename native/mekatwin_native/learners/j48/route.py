"""Sending all test rows down a tree at once, a column at a time."""

import numpy as np

from mekatwin_native.compiling import inner_step, step
from mekatwin_native.core.columns import Columns, column_value
from mekatwin_native.learners.j48.forest import Answers, Forest, trimmed, with_answer
from mekatwin_native.learners.j48.node import LEAF, UNKNOWN, branch_of

# From this many nodes on, one walk a row is cheaper than one pass over a dense column a node.
_LARGE_TREE = 200


@step
def ask(forest: Forest, tree: int, columns: Columns, which: np.ndarray) -> Answers:
    """A tree's distinct answers; `which` is set to the one that each row gets."""
    first, end = forest.root[tree], forest.root[tree + 1]
    nodes = forest.nodes[first:end]
    leaves = Answers(
        forest.answers.start[first : end + 1], forest.answers.classes, forest.answers.probabilities
    )
    if len(nodes) >= _LARGE_TREE and len(columns.rows) == 0 and len(columns.values) > 0:
        met_missing = _walk_rows(nodes, columns, which)
    else:
        met_missing = _sweep_columns(nodes, columns, which)
    return _with_blends(nodes, leaves, forest.n_classes[tree], columns, which) if met_missing else leaves


@inner_step
def _sweep_columns(nodes: np.ndarray, columns: Columns, which: np.ndarray) -> bool:
    """Every row is taken to hold zeros from its node on, and moves only where a stored value says otherwise.

    As parents come first, the rows that are at a node are those now sent to its zero leaf.
    """
    everywhere = nodes[0].zero_leaf
    for row in range(len(which)):
        which[row] = everywhere
    met_missing = False
    for node in nodes:
        if node.column == LEAF:
            continue
        slot, here, threshold = columns.slot[node.column], node.zero_leaf, node.threshold
        first, end = columns.start[slot], columns.start[slot + 1]
        values, full = columns.values[first:end], end - first == columns.n_rows
        met_missing |= columns.has_missing[slot]
        if full and node.n_children == 2 and not columns.has_missing[slot]:
            # The common dense case, in a form that runs on several rows at a time.
            cut = 0.0 if np.isnan(threshold) else threshold
            low, high = nodes[node.first_child].zero_leaf, nodes[node.first_child + 1].zero_leaf
            for row in range(len(values)):
                taken = high if values[row] > cut else low
                which[row] = taken if which[row] == here else which[row]
            continue
        for index in range(len(values)):
            row = index if full else columns.rows[first + index]
            if which[row] == here:
                branch = branch_of(values[index], threshold)
                which[row] = UNKNOWN if branch == UNKNOWN else nodes[node.first_child + branch].zero_leaf
    return met_missing


@inner_step
def _walk_rows(nodes: np.ndarray, columns: Columns, which: np.ndarray) -> bool:
    met_missing = False
    for row in range(len(which)):
        index = 0
        while index != UNKNOWN and nodes[index].column != LEAF:
            branch = branch_of(column_value(columns, row, nodes[index].column), nodes[index].threshold)
            index = UNKNOWN if branch == UNKNOWN else nodes[index].first_child + branch
        which[row] = index
        met_missing |= index == UNKNOWN
    return met_missing


@step
def _with_blends(
    nodes: np.ndarray, leaves: Answers, n_classes: int, columns: Columns, which: np.ndarray
) -> Answers:
    """The leaves' answers, and one more for each row that met a missing value."""
    answers = Answers(np.zeros(1, np.int64), np.empty(0, np.int64), np.empty(0, np.float64))
    for index in range(len(nodes)):
        answers = with_answer(answers, index, _weighted(leaves, index, 1.0, n_classes))
    count = len(nodes)
    for row in range(len(which)):
        if which[row] == UNKNOWN:
            answers = with_answer(answers, count, _blend(nodes, leaves, n_classes, columns, row))
            which[row] = count
            count += 1
    return trimmed(answers, count)


@step
def _blend(nodes: np.ndarray, leaves: Answers, n_classes: int, columns: Columns, row: int) -> np.ndarray:
    """A missing value sums the children's answers by their shares (`ClassifierTree.getProbs`).

    The sums nest as the tree does, for their last bits decide exact ties.
    """
    # An open sum: a node with a missing value, the weight that reached it, its next child, the sum so far.
    open_sums = [(LEAF, 1.0, 0, np.zeros(n_classes, np.float64))]
    while True:
        parent, weight, branch, total = open_sums.pop()
        if branch == (1 if parent == LEAF else nodes[parent].n_children):
            if parent == LEAF:
                return total
            _add(open_sums[-1][3], total)
            continue
        open_sums.append((parent, weight, branch + 1, total))
        index = 0 if parent == LEAF else nodes[parent].first_child + branch
        weight *= 1.0 if parent == LEAF else nodes[index].share
        while nodes[index].column != LEAF:
            taken = branch_of(column_value(columns, row, nodes[index].column), nodes[index].threshold)
            if taken == UNKNOWN:
                break
            index = nodes[index].first_child + taken
        if nodes[index].column == LEAF:
            _add(total, _weighted(leaves, index, weight, n_classes))
        else:
            open_sums.append((index, weight, 0, np.zeros(n_classes, np.float64)))


@step
def _weighted(answers: Answers, index: int, weight: float, n_classes: int) -> np.ndarray:
    distribution = np.zeros(n_classes, np.float64)
    for entry in range(answers.start[index], answers.start[index + 1]):
        distribution[answers.classes[entry]] = weight * answers.probabilities[entry]
    return distribution


@inner_step
def _add(total: np.ndarray, addend: np.ndarray) -> None:
    for index in range(len(total)):
        total[index] += addend[index]
