"""Predictions for test rows that lack a value which a tree tests."""

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, step
from mekatwin_native.core.answers import Answers
from mekatwin_native.core.columns import Inputs
from mekatwin_native.learners.j48.branching import LEAF, UNKNOWN
from mekatwin_native.learners.j48.forest import Forest, new_answers, trimmed, with_answer, with_copy
from mekatwin_native.learners.j48.route import branch_taken


@kernel
def with_blends(forest: Forest, trees: np.ndarray, inputs: Inputs, which: np.ndarray) -> Answers:
    """Each tree's leaf distributions, plus a new one for each row that `which` marks as `UNKNOWN`."""
    listed = new_answers()
    bounds = np.zeros(len(trees) + 1, np.int64)
    for index in range(len(trees)):
        tree, count = trees[index], bounds[index]
        n_nodes = forest.root[tree + 1] - forest.root[tree]
        for node in range(n_nodes):
            listed = with_copy(listed, count, forest.answers, forest.root[tree] + node)
            count += 1
        for row in range(which.shape[1] if n_nodes > 1 else 0):
            if which[index, row] == UNKNOWN:
                listed = with_answer(listed, count, _blend(forest, tree, inputs, row))
                which[index, row] = count - bounds[index]
                count += 1
        bounds[index + 1] = count
    start, classes, probabilities = trimmed(listed, bounds[-1])
    return Answers(bounds[:-1], bounds[1:], which, start, classes, probabilities)


@step
def _blend(forest: Forest, tree: int, inputs: Inputs, row: int) -> np.ndarray:
    """At a missing value, sum the children's distributions by their shares (`ClassifierTree.getProbs`).

    The sums nest as the tree does, for their last bits decide exact ties.
    """
    nodes, n_classes = forest.nodes[forest.root[tree] : forest.root[tree + 1]], forest.n_classes[tree]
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
            taken = branch_taken(nodes[index], inputs, tree, row)
            if taken == UNKNOWN:
                break
            index = nodes[index].first_child + taken
        if nodes[index].column == LEAF:
            _add(total, _weighted(forest, tree, index, weight))
        else:
            open_sums.append((index, weight, 0, np.zeros(n_classes, np.float64)))


@step
def _weighted(forest: Forest, tree: int, node: int, weight: float) -> np.ndarray:
    answers, index = forest.answers, forest.root[tree] + node
    distribution = np.zeros(forest.n_classes[tree], np.float64)
    for entry in range(answers.start[index], answers.start[index + 1]):
        distribution[answers.classes[entry]] = weight * answers.probabilities[entry]
    return distribution


@inner_step
def _add(total: np.ndarray, addend: np.ndarray) -> None:
    for index in range(len(total)):
        total[index] += addend[index]
