"""How a method or an ensemble takes the learner that it is given as `estimator`."""

from collections.abc import Mapping
from typing import Any

from mekatwin_native.core.estimator import Classifier
from mekatwin_native.core.learner import Learner
from mekatwin_native.core.method import Method


def as_learner(estimator: Any) -> Learner:
    """A native learner as it is, and a classifier of scikit-learn in its adapter."""
    if isinstance(estimator, Learner):
        return estimator
    from mekatwin_native.learners.foreign import ForeignLearner

    return ForeignLearner(classifier=estimator)


def require_one_target(owner: Classifier, estimator: Any) -> None:
    if isinstance(estimator, Method):
        raise ValueError(
            f"The estimator of {type(owner).__name__} must learn one target, and "
            f"{type(estimator).__name__} is a multi-label method."
        )


def agreed_nominal(owner: Classifier, estimator: Any) -> Mapping[int, int] | None:
    """`nominal` may be given to the owner or to its estimator."""
    inner = estimator._declared_nominal() if isinstance(estimator, Classifier) else None
    if inner and owner.nominal and inner != owner.nominal:
        name = type(owner).__name__
        raise ValueError(f"{name} and its estimator have different values of nominal. Give it once.")
    return inner or owner.nominal
