"""What the learners share that wrap another."""

from collections.abc import Mapping
from dataclasses import field
from typing import Any

from mekatwin_native.core.estimator import Classifier, estimator
from mekatwin_native.core.learner import Learner
from mekatwin_native.core.method import Method
from mekatwin_native.core.parameters import java_seed, whole_number


@estimator
class Wrapper(Learner):
    estimator: Any = field(default=None, kw_only=False)
    n_members: int = 10
    seed: int = 1

    @property
    def tolerance(self) -> float:
        """How far a score may lie from Java's, which depends on the learner."""
        return self._learner().tolerance

    def _default_learner(self) -> Learner:
        raise NotImplementedError

    def _learner(self) -> Learner:
        if self.estimator is None:
            return self._default_learner()
        if isinstance(self.estimator, Learner):
            return self.estimator
        from mekatwin_native.learners.foreign import ForeignLearner

        return ForeignLearner(classifier=self.estimator)

    def _learns_from_test_rows(self) -> bool:
        return self._learner()._learns_from_test_rows()

    def _check_parameters(self) -> None:
        whole_number("n_members", self.n_members)
        java_seed(self.seed)
        if isinstance(self.estimator, Method):
            raise ValueError(
                f"The estimator of {type(self).__name__} must learn one target, and "
                f"{type(self.estimator).__name__} is a multi-label method."
            )
        self._learner().check()

    def _declared_nominal(self) -> Mapping[int, int] | None:
        inner = self.estimator._declared_nominal() if isinstance(self.estimator, Classifier) else None
        if inner and self.nominal and inner != self.nominal:
            raise ValueError("The ensemble and its estimator have different values of nominal. Give it once.")
        return inner or self.nominal
