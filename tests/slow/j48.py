"""J48 with its defaults, by recursion. A case is (features, class, weight)."""

from dataclasses import dataclass, field
from itertools import pairwise
from math import isnan, log2, sqrt

import numpy as np

EPSILON = 1e-6
Z = 0.6744897501960816


@dataclass
class Node:
    cases: list
    test: tuple | None = None  # The column, the threshold or None, and the number of branches.
    children: list = field(default_factory=list)


def weight(cases):
    return sum(case[2] for case in cases)


def bits(weights):
    """The weight times the entropy."""
    return sum(-part * log2(part / sum(weights)) for part in weights if part > EPSILON)


def first_best(items, value):
    """Weka's tolerant scan; None unless something exceeds 0."""
    best, held = None, 0
    for item in items:
        if value(item) - held > EPSILON:
            best, held = item, value(item)
    return best


def branch(test, x):
    value = x[test[0]]
    return None if isnan(value) else int(value if test[1] is None else value > test[1])


def known_parts(test, cases):
    return [[case for case in cases if branch(test, case[0]) == b] for b in range(test[2])]


def divided(test, cases):
    parts, unknown = known_parts(test, cases), [case for case in cases if branch(test, case[0]) is None]
    known = sum(map(weight, parts))
    shares = [weight(part) / known if known else 1 / len(parts) for part in parts]
    return [
        part + [(x, kind, w * share) for x, kind, w in unknown if share > EPSILON]
        for part, share in zip(parts, shares, strict=True)
    ]


class Tree:
    def __init__(self, X, y, weights, nominal, n_classes=2):
        self.cases = list(zip(map(list, X), y, weights, strict=True))
        self.nominal, self.n_classes, self.width = nominal, n_classes, np.shape(X)[1]
        self.root = self.grow(self.cases)
        self.collapse(self.root)
        self.prune(self.root)

    def counts(self, cases):
        counts = [0.0] * self.n_classes
        for _, kind, case_weight in cases:
            counts[kind] += case_weight
        return counts

    def errors(self, cases):
        return weight(cases) - max(self.counts(cases))

    def gain(self, test, cases):
        parts = known_parts(test, cases)
        removed = bits(self.counts([c for p in parts for c in p])) - sum(bits(self.counts(p)) for p in parts)
        return removed / weight(cases)

    def candidate(self, column, cases):
        """A test and its gain, or None."""
        if column in self.nominal:
            test = (column, None, self.nominal[column])
            heavy = [part for part in known_parts(test, cases) if weight(part) > 2 - EPSILON]
            return (test, self.gain(test, cases)) if len(heavy) > 1 else None
        known = [case for case in cases if not isnan(case[0][column])]
        least = min(max(0.1 * weight(known) / self.n_classes, 2), 25)
        values = sorted(case[0][column] for case in known)
        cuts = [(column, (u + v) / 2, 2) for u, v in pairwise(values) if u + 1e-5 < v]
        cuts = [cut for cut in cuts if min(map(weight, known_parts(cut, cases))) > least - EPSILON]
        best = first_best(cuts, lambda cut: self.gain(cut, cases))
        if best is None or len(known) < 2 * least - EPSILON:
            return None
        gain = self.gain(best, cases) - log2(len(cuts)) / weight(cases)
        return (best, gain) if gain >= EPSILON else None

    def grow(self, cases):
        if weight(cases) < 4 - EPSILON or self.errors(cases) < EPSILON:
            return Node(cases)
        candidates = [found for column in range(self.width) if (found := self.candidate(column, cases))]
        many_valued = {
            c for c, declared in self.nominal.items() if declared > 0.3 * len(self.cases) - EPSILON
        }
        gains = [
            gain for test, gain in candidates if test[0] not in many_valued or len(many_valued) == self.width
        ]

        def ratio(candidate):
            parts = [weight(part) for part in known_parts(candidate[0], cases)]
            return candidate[1] * weight(cases) / bits([*parts, weight(cases) - sum(parts)])

        best = first_best([c for c in candidates if gains and c[1] >= np.mean(gains) - 1e-3], ratio)
        if best is None:
            return Node(cases)
        column, threshold, n_branches = best[0]
        if threshold is not None:
            threshold = max(x[column] for x, _, _ in self.cases if x[column] <= threshold)
        test = (column, threshold, n_branches)
        return Node(cases, test, [self.grow(part) for part in divided(test, cases)])

    def over_leaves(self, node, measure):
        return (
            sum(self.over_leaves(child, measure) for child in node.children)
            if node.test
            else measure(node.cases)
        )

    def collapse(self, node):
        if self.over_leaves(node, self.errors) >= self.errors(node.cases) - 1e-3:
            node.test, node.children = None, []
        for child in node.children:
            self.collapse(child)

    def estimate(self, cases):
        def added(n, e):
            if e < 1:
                none = n * (1 - 0.25 ** (1 / n))
                return none + e * (added(n, 1) - none)
            if e + 0.5 >= n:
                return max(n - e, 0)
            f = (e + 0.5) / n
            return (
                n * (f + Z**2 / (2 * n) + Z * sqrt(f / n - f**2 / n + Z**2 / (4 * n**2))) / (1 + Z**2 / n) - e
            )

        return self.errors(cases) + added(weight(cases), self.errors(cases)) if cases else 0

    def refilled(self, node, cases):
        parts = divided(node.test, cases) if node.test else []
        return Node(
            cases, node.test, [self.refilled(*pair) for pair in zip(node.children, parts, strict=True)]
        )

    def prune(self, node):
        if not node.test:
            return
        for child in node.children:
            self.prune(child)
        most = max(weight(child.cases) for child in node.children)
        heaviest = [child for child in node.children if weight(child.cases) > most - EPSILON][-1]
        raised = self.refilled(heaviest, node.cases)
        as_tree, as_raised = (self.over_leaves(root, self.estimate) for root in (node, raised))
        if self.estimate(node.cases) < min(as_tree, as_raised) + 0.1 + EPSILON:
            node.test, node.children = None, []
        elif as_raised < as_tree + 0.1 + EPSILON:
            node.test, node.children = raised.test, raised.children
            self.prune(node)

    def answer(self, x, node=None):
        node = node or self.root
        own = np.array(self.counts(node.cases)) / (weight(node.cases) or 1)
        if not node.test:
            return own
        if (taken := branch(node.test, x)) is not None:
            return self.answer(x, node.children[taken]) if node.children[taken].cases else own
        return sum(
            weight(child.cases) / weight(node.cases) * self.answer(x, child) for child in node.children
        )

    def answers(self, X):
        return np.array([self.answer(x) for x in X])
