"""A tree as text, in the form of Weka's `J48.toString`, so that the two engines' trees can be compared."""

import math
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

from mekatwin_native.learners.j48.branching import LEAF
from mekatwin_native.learners.j48.forest import Forest
from mekatwin_native.weka.tolerance import EPSILON, first_largest

_ANY_DOUBLE = Context(prec=320, rounding=ROUND_HALF_UP)


def format_tree(forest: Forest, tree: int, n_features: int, class_names: Sequence[str]) -> str:
    root = forest.root[tree]

    def leaf_text(index: int) -> str:
        answer = slice(*forest.answers.start[index : index + 2])
        classes, node = forest.answers.classes[answer], forest.nodes[index]
        kind = classes[first_largest(forest.answers.probabilities[answer])] if len(classes) else 0
        errors = f"/{_hundredths(node['errors'])}" if node["errors"] > EPSILON else ""
        return f": {class_names[kind]} ({_hundredths(node['weight'])}{errors})"

    def branches(index: int, depth: int) -> list[tuple[Any, int, int]]:
        node = forest.nodes[index]
        return [(node, branch, depth) for branch in reversed(range(node["n_children"]))]

    lines, waiting = [], branches(root, 0)
    while waiting:
        parent, branch, depth = waiting.pop()
        child = root + parent["first_child"] + branch
        outcome = leaf_text(child) if forest.nodes[child]["column"] == LEAF else ""
        lines.append("|   " * depth + _condition(parent, branch, n_features) + outcome)
        waiting += branches(child, depth + 1)
    return "\n".join(lines) or leaf_text(root)


def _condition(node: Any, branch: int, n_features: int) -> str:
    column = node["column"]
    name = f"x{column}" if column < n_features else f"y{column - n_features}"
    if math.isnan(node["threshold"]):
        return f"{name} = {branch}"
    if node["nominal"]:
        return f"{name} {'!=' if branch else '='} {int(node['threshold'])}"
    threshold = (
        Decimal(node["threshold"]).quantize(Decimal("1e-6"), context=_ANY_DOUBLE).normalize(_ANY_DOUBLE)
    )
    return f"{name} {'>' if branch else '<='} {threshold:f}"


def _hundredths(number: float) -> float:
    return math.floor(number * 100 + 0.5) / 100
