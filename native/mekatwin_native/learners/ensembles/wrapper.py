"""What the learners share that wrap another."""

from collections.abc import Mapping
from dataclasses import field
from typing import Any

from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.learner import Learner
from mekatwin_native.core.parameters import java_seed, whole_number
from mekatwin_native.learners.wrapped import agreed_nominal, as_learner, require_one_target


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
        return self._default_learner() if self.estimator is None else as_learner(self.estimator)

    def _learns_from_test_rows(self) -> bool:
        return self._learner()._learns_from_test_rows()

    def _check_parameters(self) -> None:
        whole_number("n_members", self.n_members)
        java_seed(self.seed)
        require_one_target(self, self.estimator)
        self._learner().check()

    def _declared_nominal(self) -> Mapping[int, int] | None:
        return agreed_nominal(self, self.estimator)
