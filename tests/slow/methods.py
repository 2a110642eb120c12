"""The multi-label methods. Each takes X, Y, X_test and nominal, and gives scores."""

import sys
from itertools import combinations, pairwise
from math import isnan, log

import numpy as np
from scipy.special import softmax

from slow.j48 import Tree
from slow.java import Random, in_hash_order, java_hash, shuffled, weka_sorted


def _answers(X, y, X_test, nominal, weights=None, n_classes=2):
    return Tree(X, y, np.ones(len(X)) if weights is None else weights, nominal, n_classes).answers(X_test)


def br(X, Y, X_test, nominal):
    return np.column_stack([_answers(X, y, X_test, nominal)[:, 1] for y in Y.T])


def cc(X, Y, X_test, nominal, seed=0, weights=None):
    chain, decided = shuffled(range(Y.shape[1]), seed), np.zeros((len(X_test), Y.shape[1]))
    for place, label in enumerate(chain):
        seen = sorted(chain[:place])
        declared = dict.fromkeys(range(place), 2) | {place + c: count for c, count in nominal.items()}
        train, test = np.hstack([Y[:, seen], X]), np.hstack([decided[:, seen], X_test])
        decided[:, label] = _answers(train, Y[:, label], test, declared, weights).argmax(axis=1)
    return decided


def ecc(X, Y, X_test, nominal):
    total = 0
    for seed in range(1, 11):
        random = Random(seed)
        rows, weights = np.unique([random.below(len(X)) for _ in X], return_counts=True)
        total += cc(X[rows], Y[rows], X_test, nominal, seed, weights)
    return total / 10


def clr(X, Y, X_test, nominal):
    votes = (br(X, Y, X_test, nominal) >= 0.5) * 1.0
    for a, b in combinations(range(Y.shape[1]), 2):
        if (rows := Y[:, a] != Y[:, b]).any():
            wins = _answers(X[rows], Y[rows, a], X_test, nominal)[:, 1] >= 0.5
            votes[:, a] += wins
            votes[:, b] += ~wins
    return votes / Y.shape[1]


def _powerset(X, Y, X_test, nominal, hash_of):
    labelsets = in_hash_order(map(tuple, Y.tolist()), hash_of)
    classes = [labelsets.index(tuple(row)) for row in Y.tolist()]
    return np.array(labelsets), _answers(X, classes, X_test, nominal, n_classes=len(labelsets))


def lp(X, Y, X_test, nominal):
    labelsets, answers = _powerset(X, Y, X_test, nominal, lambda s: java_hash(np.flatnonzero(s).tolist(), 1))
    return labelsets[answers.argmax(axis=1)]


def rakel1(X, Y, X_test, nominal):
    n_labels, random, subsets = Y.shape[1], Random(0), []
    while len(subsets) < 10:
        subset = set()
        while len(subset) < n_labels // 2:
            subset.add(random.below(n_labels))
        subsets += [] if sorted(subset) in subsets else [sorted(subset)]
    votes, cover = np.zeros((len(X_test), n_labels)), np.zeros(n_labels)
    for subset in subsets:
        labelsets, answers = _powerset(
            X, Y[:, subset], X_test, nominal, lambda s: java_hash([48 + b for b in s], 0)
        )
        ties = Random(1)
        for row, answer in enumerate(answers):
            tied = np.flatnonzero(answer == answer.max())
            votes[row, subset] += labelsets[tied[ties.below(len(tied)) if len(tied) > 1 else 0]]
        cover[subset] += 1
    return votes / np.maximum(cover, 1)


def homer(X, Y, X_test, nominal, cluster):
    """`cluster` gives the clusters of 0/1 vectors."""
    scores = np.zeros((len(X_test), Y.shape[1]))

    def descend(labels, rows, reached, is_root):
        assigned = cluster(Y.T[labels] * 1.0) if is_root or len(labels) > 3 else np.arange(len(labels))
        assigned = assigned if len(set(assigned)) > 1 else np.arange(len(labels)) % 3
        for group in (labels[assigned == number] for number in set(assigned)):
            relevant = Y[:, group].any(axis=1)
            no, yes = _answers(X[rows], relevant[rows] * 1, X_test, nominal).T
            if len(group) == 1:
                scores[reached & (yes >= no), group[0]] = yes[reached & (yes >= no)]
            else:
                scores[np.ix_(reached & (yes < no), group)] = yes[reached & (yes < no), np.newaxis]
                descend(group, relevant, reached & (yes >= no), False)

    names = in_hash_order(range(Y.shape[1]), lambda label: java_hash(f"y{label}".encode(), 0))
    descend(np.array(names), np.ones(len(X), bool), np.ones(len(X_test), bool), True)
    return scores


def mlknn(X, Y, X_test, nominal):
    low, high = np.fmin.reduce(X), np.fmax.reduce(X)

    def distance(one, other):
        total = 0.0
        for column, pair in enumerate(zip(one, other, strict=True)):
            width = high[column] - low[column]
            known = [(value - low[column]) / width if width else 0.0 for value in pair if not isnan(value)]
            if column in nominal or not known:
                difference = float(pair[0] != pair[1])
            else:
                difference = known[0] - known[1] if len(known) == 2 else max(known[0], 1 - known[0])
            total += difference * difference
        return total

    def nearest(x, but=None):
        return Y[min((row for row in range(len(X)) if row != but), key=lambda row: distance(x, X[row]))]

    neighbours, having = np.array([nearest(x, row) for row, x in enumerate(X)]), Y.sum(axis=0)
    prior, scores = (1 + having) / (2 + len(X)), []
    for x in X_test:
        alike = neighbours == nearest(x)
        relevant = prior * (1 + (alike & (Y == 1)).sum(axis=0)) / (2 + having)
        irrelevant = (1 - prior) * (1 + (alike & (Y == 0)).sum(axis=0)) / (2 + len(X) - having)
        scores.append(relevant / (relevant + irrelevant))
    return np.array(scores)


def _add(numbers):
    """Left to right; `sum` compensates from Python 3.12."""
    total = 0.0
    for number in numbers:
        total += number
    return total


def _tests(cases, column, declared):
    """Each test's point and class weights inside, outside and missing. A numeric column sorts the cases."""

    def counts(chosen):
        return [_add(w for x, kind, w in cases if kind == wanted and chosen(x[column])) for wanted in (0, 1)]

    missing = counts(isnan)
    if declared:
        by_value = [counts(lambda value, code=code: value == code) for code in range(declared)]
        totals = [_add(line) for line in zip(*by_value, strict=True)]
        for code, inside in enumerate(by_value):
            yield code, [inside, [totals[0] - inside[0], totals[1] - inside[1]], missing]
        return
    inside, outside = [0.0, 0.0], counts(lambda value: not isnan(value))
    cases[:] = weka_sorted(
        cases, lambda case: sys.float_info.max if isnan(case[0][column]) else case[0][column]
    )
    for (x, kind, w), (following, _, _) in pairwise(cases):
        inside[kind] += w
        outside[kind] -= w
        if x[column] < following[column]:
            yield (x[column] + following[column]) / 2, [inside[:], outside[:], missing]


def _stump(cases, nominal):
    def entropy(lines):
        terms = [(sign, w) for no, yes in lines for sign, w in ((1, no), (1, yes), (-1, no + yes)) if w > 0]
        return -_add(sign * (w * log(w)) for sign, w in terms) / (_add(map(_add, lines)) * log(2))

    cases = list(cases)
    tests = [(c, *test) for c in range(len(cases[0][0])) for test in _tests(cases, c, nominal.get(c))]
    column, point, lines = min(tests, key=lambda test: entropy(test[2]))
    lines[2] = lines[2] if any(lines[2]) else np.add(lines[0], lines[1])

    def answer(x):
        inside = x[column] == point if column in nominal else x[column] <= point
        line = lines[2 if isnan(x[column]) else 1 - inside]
        line = line if _add(line) else lines[2]
        return np.divide(line, _add(line))

    return answer


def adaboost_mh(X, Y, X_test, nominal):
    labels = range(Y.shape[1])
    cases = [
        ([*x, label], int(y[label]), 1.0) for x, y in zip(X.tolist(), Y, strict=True) for label in labels
    ]
    stumps, votes = [], []
    for _ in range(10):
        stump = _stump(cases, nominal | {X.shape[1]: len(labels)})
        wrong = [stump(x).argmax() != kind for x, kind, _ in cases]
        total = _add(w for _, _, w in cases)
        error = _add(case[2] for case, is_wrong in zip(cases, wrong, strict=True) if is_wrong) / total
        if not 1e-6 <= error <= 0.5 - 1e-6:
            stumps = stumps or [stump]
            break
        stumps.append(stump)
        votes.append(log((1 - error) / error))
        raised = [case[2] * ((1 - error) / error if w else 1) for case, w in zip(cases, wrong, strict=True)]
        new_total = _add(raised)
        cases = [(x, kind, w * total / new_total) for (x, kind, _), w in zip(cases, raised, strict=True)]

    def score(x):
        if len(stumps) == 1:
            return stumps[0](x)[1]
        return softmax(np.bincount([stump(x).argmax() for stump in stumps], votes, minlength=2))[1]

    return np.array([[score([*x, label]) for label in labels] for x in X_test.tolist()])
