"""How much each two labels depend on each other, by the measures of `meka.core.StatUtils`.

Many pairs tie, and a last bit then shapes a tree, so each formula keeps Java's order of operations. Most fill
only the upper triangle, as Java's do. A label that every row has, or none, may give an infinity or NaN.
"""

from collections.abc import Callable

import numpy as np

from mekatwin_native.compiling import kernel
from mekatwin_native.java.exp_log import log
from mekatwin_native.methods.label_pairs import require_for_pairs

# What MEKA adds to a count, or raises a count or a share to, so that it can take the logarithm.
_LEAST = 0.0001
# Chi-squared at the level of 0.1, for one degree of freedom.
_CRITICAL_VALUE = 2.706


@kernel
def _logs(values: np.ndarray) -> np.ndarray:
    logs = np.empty(len(values))
    for index in range(len(values)):
        logs[index] = log(values[index])
    return logs


def _log(values: np.ndarray) -> np.ndarray:
    return _logs(values.reshape(-1)).reshape(values.shape)


def _together(marks: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each two columns, the number of rows marked in both. Whole numbers add up exactly in any order."""
    return marks.T.astype(np.float64) @ others.astype(np.float64)


def _shares(table: np.ndarray, value: int, other: int) -> tuple[np.ndarray, np.ndarray]:
    """The share of the rows with these values in each two columns: as it is, and if they were independent."""
    of_count = np.append(_LEAST, np.ones(len(table))).cumsum() / len(
        table
    )  # Java adds 1 at a time, and rounds each sum.
    ones, others = table == value, table == other
    expected = of_count[ones.sum(axis=0)][:, np.newaxis] * of_count[others.sum(axis=0)]
    return of_count[_together(ones, others).astype(np.int64)], expected


def _cooccurrence(Y: np.ndarray) -> np.ndarray:
    return np.triu(np.maximum(_together(Y, Y) / len(Y), _LEAST))


def _binary_information(Y: np.ndarray) -> np.ndarray:
    """Two terms of the mutual information, in which "not both" stands where "neither" belongs."""
    both = np.maximum(_together(Y, Y) / len(Y), _LEAST)
    one, other = both.diagonal()[:, np.newaxis], both.diagonal()
    information = both * _log(both / (one * other)) + (1 - both) * _log(
        (1 - both) / ((1 - one) * (1 - other))
    )
    np.fill_diagonal(information, 0)
    return information


def _information(Y: np.ndarray) -> np.ndarray:
    cells = (_shares(Y, value, other) for value in (0, 1) for other in (0, 1))
    return np.triu(sum(seen * _log(seen / expected) for seen, expected in cells), 1)


def _chi_squared(table: np.ndarray, cells: list[tuple[int, int]]) -> np.ndarray:
    shares = (_shares(table, *cell) for cell in cells)
    return np.triu(sum((seen - expected) * (seen - expected) / expected for seen, expected in shares), 1)


def _conditional_entropy(Y: np.ndarray) -> np.ndarray:
    both, size = np.maximum(_together(Y, Y), _LEAST), len(Y)
    one, other = both.diagonal()[:, np.newaxis], both.diagonal()
    joint = sum(it * _log(it) for it in (size + both - (one + other), other - both, one - both, both))
    return np.triu(-1 / size * (joint - (size - one) * _log(size - one) - one * _log(one.copy())), 1)


def _frequency_ratio(Y: np.ndarray) -> np.ndarray:
    seen, expected = _shares(Y, 1, 1)
    return np.triu(np.abs(1 - expected / seen), 1)


MEASURES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "binary_information": _binary_information,
    "information": _information,
    "cooccurrence": _cooccurrence,
    "conditional_entropy": _conditional_entropy,
    "chi_squared": lambda Y: _chi_squared(Y, [(0, 0), (0, 1), (1, 0), (1, 1)]),
    "frequency_ratio": _frequency_ratio,
    "none": lambda Y: np.zeros((Y.shape[1], Y.shape[1])),
}


def dependences(Y: np.ndarray, measure: str) -> np.ndarray:
    """Labels × labels. Rows count alike, whatever their weights."""
    require_for_pairs(48, Y.shape[1])
    with np.errstate(all="ignore"):
        return MEASURES[measure if len(Y) else "none"](Y)


def error_dependences(errors: np.ndarray) -> np.ndarray:
    """MEKA's LEAD: how far from chance it is that two labels have the same error, of -1, 0 or 1."""
    require_for_pairs(48, errors.shape[1])
    with np.errstate(all="ignore"):
        return _chi_squared(errors, [(0, 0), (1, 1), (-1, -1)]) - _CRITICAL_VALUE
