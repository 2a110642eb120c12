"""Weka's logistic regression as a learner."""

from math import inf
from numbers import Real

from mekatwin_native.core.declaration import Declaration, Trait
from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.options import Only, Option, integer, number
from mekatwin_native.core.parameters import switch, whole_number
from mekatwin_native.learners.grouped import Group, GroupLearner
from mekatwin_native.learners.logistic.bfgs import UNTIL_CONVERGED
from mekatwin_native.learners.logistic.model import LogisticModels
from mekatwin_native.learners.logistic.training import LogisticOptions, train


@Declaration(
    "weka.classifiers.functions.Logistic",
    options={
        "-S": Option("standardize", value=False),
        "-R": Option("ridge", number, 1e-8),
        "-M": Option("max_iterations", integer, -1),
        "-num-decimal-places": Option(None, integer, Only("4")),
    },
    lacking={"-C": "conjugate gradients"},
    setters={"ridge": "ridge", "maxIts": "max_iterations"},
    traits=Trait.REPLACES_MISSING_VALUES,
    examples=("", "-R 0.1", "-M 5"),
)
@documented()
@estimator
class Logistic(GroupLearner):
    """Multinomial logistic regression, the twin of `weka.classifiers.functions.Logistic`.

    A missing value counts as its column's mean, or its most frequent value if the column is nominal. Columns
    that are constant in training are dropped, and a nominal one becomes a 0/1 column for each value.

    Parameters
    ----------
    ridge : float, default 1e-8
        The weight of the squared coefficients in the loss (Weka's `-R`). The default hardly restrains them,
        so on few rows most probabilities are close to 0 or 1.
    max_iterations : int, default -1
        The most steps that the optimiser takes, or -1 to go on until it converges (`-M`).
    standardize : bool, default True
        Whether the ridge applies to columns scaled to mean 0 and deviation 1. False is Weka's `-S`.
    {nominal}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, in the order of the columns of `predict_proba`.

    Notes
    -----
    There is a coefficient for each varying column and each class but one. Time and memory grow with the
    square of their number, and more than 30,000 are refused.

    The optimiser magnifies the last bit of `exp` and `log`. Ours are those of Java on x86-64, so the scores
    may differ from those of a JVM on another processor.

    Weka refuses rows whose weights add up to 1 or less; here they are scaled to a mean of 1. Where Weka's
    optimiser throws, this one keeps the coefficients that it has reached.

    Examples
    --------
    >>> from mekatwin.native import Logistic
    >>> model = Logistic(ridge=1.0).fit([[1.0], [2.0], [4.0], [6.0]], ["low", "low", "high", "high"])
    >>> model.predict([[1.5], [5.0]]).tolist()
    ['low', 'high']
    """

    ridge: float = 1e-8
    max_iterations: int = UNTIL_CONVERGED
    standardize: bool = True

    def _check_parameters(self) -> None:
        self._options()

    def _options(self) -> LogisticOptions:
        if isinstance(self.ridge, bool) or not (isinstance(self.ridge, Real) and 0 <= self.ridge < inf):
            raise ValueError(f"ridge must be a finite number, 0 or more, not {self.ridge!r}.")
        max_iterations = whole_number("max_iterations", self.max_iterations, least=UNTIL_CONVERGED)
        return LogisticOptions(float(self.ridge), max_iterations, switch("standardize", self.standardize))

    def fit_group(self, group: Group) -> LogisticModels:
        return train(group, self._options())
