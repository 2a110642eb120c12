"""What the methods share that wrap another multi-label method."""

from dataclasses import replace

from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.method import Method
from mekatwin_native.methods.transformation import Transformation


@estimator
class MethodWrapper(Transformation):
    """A method around a *base* method. Its `estimator` is that base, or the learner of the default base."""

    def _default_base(self) -> Transformation:
        """A new instance of the method that Java wraps by default, with no learner set."""
        raise NotImplementedError

    def _base(self) -> Method:
        if isinstance(self.estimator, Transformation) and self.n_jobs is not None:
            return replace(self.estimator, n_jobs=self.n_jobs)
        if isinstance(self.estimator, Method):
            return self.estimator
        return self._over_same_learner(self._default_base())

    def _may_score_in_pieces(self) -> bool:
        return self._keeps_rows_apart and self._base()._may_score_in_pieces()

    def _check_estimator(self) -> None:
        if isinstance(self.estimator, Method):
            return self.estimator.check()
        return super()._check_estimator()
