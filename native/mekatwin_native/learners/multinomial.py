"""Weka's naive Bayes for counts of words."""

from typing import NamedTuple

import numpy as np
from sklearn.utils import Tags

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.compiling.lanes import WIDTH, aligned_lines, load, padded, spread, store, where
from mekatwin_native.core.declaration import Declaration
from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.learner import Tasks
from mekatwin_native.core.memory import require_memory
from mekatwin_native.core.rows import Rows, column_of
from mekatwin_native.core.store import Query, Store
from mekatwin_native.java.exp_log import exp, log
from mekatwin_native.java.summing import add_up
from mekatwin_native.learners.by_column import blocks_by_column
from mekatwin_native.learners.grouped import Asked, Group, GroupLearner


class WordModels(NamedTuple):
    first_class: np.ndarray
    priors: np.ndarray
    log_shares: np.ndarray
    """The logarithm of each word's share of a class's words, of shape (classes, words)."""

    def distributions(self, query: Query, asked: Asked, into: np.ndarray) -> None:
        query.shared(_refuse_missing, lambda: _refuse_missing(query.rows))
        for first_row, columns in blocks_by_column(query):
            _posteriors(self, asked.tasks, first_row, columns, into)


@Declaration("weka.classifiers.bayes.NaiveBayesMultinomial", model_parts=("WordModels",))
@documented()
@estimator
class NaiveBayesMultinomial(GroupLearner):
    """Naive Bayes for counts, the twin of `weka.classifiers.bayes.NaiveBayesMultinomial`.

    Each column counts a word, or weighs it, as tf-idf does. A class draws its words one by one, each with
    its share of the class's training words. Every count starts at 1.

    Parameters
    ----------
    {nominal}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, in the order of the columns of `predict_proba`.

    Notes
    -----
    Like Weka, it refuses nominal columns, missing values, and negative values in training. A chain's earlier
    labels are nominal, so it cannot be the learner of a chain.

    Examples
    --------
    >>> from mekatwin.native import NaiveBayesMultinomial
    >>> model = NaiveBayesMultinomial().fit([[3, 0], [2, 1], [0, 2], [1, 4]], ["cat", "cat", "dog", "dog"])
    >>> model.predict([[5, 1], [0, 1]]).tolist()
    ['cat', 'dog']
    """

    def _fewest_classes(self, tasks: Tasks) -> int:
        """With one labelset MEKA still shows Weka the data, which it may refuse. Mulan trains nothing."""
        return 1 if tasks.class_column.leads else 2

    def _require_memory(self, store: Store, n_classes: int, n_rows: int) -> None:
        width = store.rows.width
        require_memory(
            8 * n_classes * width,
            f"NaiveBayesMultinomial, with a count for each of {n_classes:,} classes and {width:,} columns,",
            "Use fewer labels or columns, or a method that makes fewer classes, such as BR.",
        )

    def fit_group(self, group: Group) -> WordModels:
        if len(group.extra_n_values):
            raise ValueError(
                "NaiveBayesMultinomial takes no nominal column, such as a chain's earlier labels."
            )
        if group.n_values.any():
            raise ValueError("NaiveBayesMultinomial takes no nominal column. Pass counts as numbers.")
        _refuse_missing(group.rows)
        models, has_negative = _count_words(group)
        if has_negative:
            raise ValueError("Negative values in data: NaiveBayesMultinomial learns from counts.")
        return models

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = False
        tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True
        return tags


def _refuse_missing(rows: Rows) -> None:
    if np.isnan(rows.values).any():
        raise ValueError("NaiveBayesMultinomial takes no missing value, and X contains NaN.")


@kernel
def _count_words(group: Group) -> tuple[WordModels, bool]:
    """The models, and whether a weighted count was negative."""
    rows, n_classes, has_negative = group.rows, group.first_class[-1], False
    priors, totals, counts = np.ones(n_classes), np.zeros(n_classes), np.ones((n_classes, rows.width))
    for row in range(len(group.weights)):
        for task in range(len(group.targets)):
            k = group.first_class[task] + group.targets[task, row]
            priors[k] += group.weights[row]
            own, total = counts[k], totals[k]
            for entry in range(rows.start[row], rows.start[row + 1]):
                count = rows.values[np.uint64(entry)] * group.weights[row]
                own[np.uint64(column_of(rows, row, entry))] += count
                total += count
                has_negative |= count < 0
            totals[k] = total
    for k in range(0 if has_negative or not rows.width else n_classes):
        # Weka adds the number of columns with the class, and then takes the class away.
        log_of_total = log(totals[k] + (rows.width + 1) - 1)
        for word in range(rows.width):
            counts[k, word] = (0.0 if counts[k, word] == 1 else log(counts[k, word])) - log_of_total
    for task in range(len(group.targets)):
        total = add_up(priors[group.first_class[task] : group.first_class[task + 1]])
        for k in range(group.first_class[task], group.first_class[task + 1]):
            priors[k] /= total
    return WordModels(group.first_class, priors, counts), has_negative


@kernel
def _posteriors(
    models: WordModels, tasks: np.ndarray, first_row: int, columns: Rows, into: np.ndarray
) -> None:
    line = 0
    for task in tasks:
        first, end = models.first_class[task], models.first_class[task + 1]
        sums = aligned_lines(end - first, padded(columns.width))
        for k in range(len(sums)):
            _add_logs(models.log_shares[first + k], columns, sums[k])
        _to_probabilities(sums, models.priors[first:end])
        for k in range(len(sums)):
            for row in range(columns.width):
                into[line + k, first_row + row] = sums[k, row]
        line += len(sums)


@inner_step
def _add_logs(log_shares: np.ndarray, columns: Rows, sums: np.ndarray) -> None:
    for word in range(len(log_shares)):
        stretch, log_share = slice(columns.start[word], columns.start[word + 1]), log_shares[word]
        counts, rows = columns.values[stretch], columns.columns[stretch]
        for row in range(len(counts) if columns.dense else 0):
            sums[row] += counts[row] * log_share
        for position in range(len(rows)):
            sums[np.uint32(rows[position])] += counts[position] * log_share


@inner_step
def _to_probabilities(sums: np.ndarray, priors: np.ndarray) -> None:
    for row in range(0, sums.shape[1], WIDTH):
        largest, total = load(sums, row), spread(0.0)
        for k in range(1, len(sums)):
            largest = where(load(sums[k], row) > largest, load(sums[k], row), largest)
        for k in range(len(sums)):
            store(sums[k], row, exp(load(sums[k], row) - largest) * priors[k])
            total += load(sums[k], row)
        for k in range(len(sums)):
            store(sums[k], row, load(sums[k], row) / total)
