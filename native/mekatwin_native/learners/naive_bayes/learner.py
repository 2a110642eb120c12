"""Weka's naive Bayes as a learner."""

from copy import copy
from typing import NamedTuple

import numpy as np

from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.learner import Models, Tasks
from mekatwin_native.core.rows import Rows, count_rows
from mekatwin_native.core.simple import Examples, SimpleLearner
from mekatwin_native.core.store import Store
from mekatwin_native.learners.by_column import blocks_by_column
from mekatwin_native.learners.naive_bayes.estimate import Estimates, estimate
from mekatwin_native.learners.naive_bayes.grid import GridFinder
from mekatwin_native.learners.naive_bayes.posterior import posteriors


class NaiveBayesModel(NamedTuple):
    estimates: Estimates

    def distributions(self, rows: Rows) -> np.ndarray:
        result = np.empty((count_rows(rows), len(self.estimates.prior)))
        for block, columns in blocks_by_column(rows):
            posteriors(self.estimates, columns, result[block])
        return result


@documented()
@estimator
class NaiveBayes(SimpleLearner):
    """Naive Bayes, the twin of `weka.classifiers.bayes.NaiveBayes` with its default options.

    Within a class, the columns are taken to be independent. A nominal column's values are counted, starting
    from 1. A numeric column is rounded to the mean gap between its training values, and gets a normal
    curve. A missing value is left out, in training and in scoring.

    Parameters
    ----------
    {nominal}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, in the order of the columns of `predict_proba`.

    Notes
    -----
    Probabilities are NaN (or, rarely, all 0) where Weka's are. Weka multiplies densities and does not guard
    against overflow, and a numeric column that is constant in training has the density 100. So some 155 such
    columns are enough, as with words on few rows. Declare columns of 0 and 1 as nominal to avoid this.

    Where values are so large that Weka throws, the column says nothing about the class.

    Examples
    --------
    >>> from mekatwin.native import NaiveBayes
    >>> model = NaiveBayes().fit([[1.0], [2.0], [4.0], [6.0]], ["low", "low", "high", "high"])
    >>> model.predict([[1.5], [5.0]]).tolist()
    ['low', 'high']
    """

    def fit_one(self, examples: Examples) -> NaiveBayesModel:
        finder = getattr(self, "_finder", None) or GridFinder()
        return NaiveBayesModel(estimate(examples, finder.find(examples)))

    def fit_many(self, store: Store, tasks: Tasks) -> Models:
        """The tasks share their sorts, through a copy of the learner that lasts for this batch."""
        batch = copy(self)
        batch._finder = GridFinder()
        return SimpleLearner.fit_many(batch, store, tasks)
