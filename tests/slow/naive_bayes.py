"""Weka's naive Bayes in plain Python, a row at a time, on SciPy's normal integral."""

from itertools import pairwise
from math import inf, isnan, sqrt

from scipy.special import ndtr

from slow.java import weka_sorted


def frequencies(n_codes, weighted_codes):
    counts = [1 + sum(weight for code, weight in weighted_codes if code == own) for own in range(n_codes)]
    return lambda code: counts[int(code)] / sum(counts)


def normal_curve(step, weighted_values):
    mass = total = squares = mean = 0.0
    deviation = step / 6
    for value, weight in weighted_values:
        if weight:
            value = round(value / step) * step
            mass, total, squares = mass + weight, total + value * weight, squares + value * value * weight
            mean = total / mass
            if (spread := sqrt(abs(squares - mean * total) / mass)) > 1e-10:
                deviation = max(spread, step / 6)

    def height(value):
        offset = round(value / step) * step - mean
        return (ndtr((offset + step / 2) / deviation) - ndtr((offset - step / 2) / deviation)) / step

    return height


def mean_gap(values):
    gaps = [b - a for a, b in pairwise(sorted({value for value in values if not isnan(value)}))]
    return sum(gaps) / len(gaps) if gaps else 0.01


def distributions(X, y, n_classes, weights, X_test, nominal):
    rows, classes, columns = range(len(X)), range(n_classes), range(X.shape[1])
    for column in columns:
        if column not in nominal:
            rows = weka_sorted(rows, lambda row, c=column: inf if isnan(X[row, c]) else X[row, c])

    def likelihood(column, k):
        known = [(X[row, column], weights[row]) for row in rows if y[row] == k and not isnan(X[row, column])]
        if column in nominal:
            return frequencies(nominal[column], known)
        return normal_curve(mean_gap(X[:, column]), known)

    prior = frequencies(n_classes, list(zip(y, weights, strict=True)))
    likelihoods = [[likelihood(column, k) for k in classes] for column in columns]

    def posterior(row):
        products = [prior(k) for k in classes]
        for value, of_class in zip(row, likelihoods, strict=True):
            if not isnan(value):
                products = [products[k] * max(of_class[k](value), 1e-75) for k in classes]
                products = [product / sum(products) for product in products]
        return products

    return [posterior(row) for row in X_test]
