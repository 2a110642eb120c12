"""What the methods share that turn a multi-label problem into problems for a single-label learner."""

from collections.abc import Mapping
from dataclasses import field, fields
from typing import Any

from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import Classifier, estimator
from mekatwin_native.core.learner import Learner, Models, Tasks
from mekatwin_native.core.method import BatchMethod, Method
from mekatwin_native.core.parameters import thread_count
from mekatwin_native.core.store import Store
from mekatwin_native.core.threads import fit_in_threads
from mekatwin_native.learners.j48.options import PARAMETERS_DOC, J48Options
from mekatwin_native.learners.unlabelled import as_taken_by

_TREE_DEFAULTS = {option.name: option.default for option in fields(J48Options)}

with_learner_documented = documented(
    estimator="""estimator : classifier, optional
        The learner: a native one, such as `NaiveBayes()`, or any classifier of scikit-learn.
        None is J48, with the options below.""",
    tree_options=PARAMETERS_DOC,
)


@estimator
class Transformation(J48Options, Method):
    estimator: Any = field(default=None, kw_only=False)
    n_jobs: int | None = None

    @property
    def tolerance(self) -> float:
        """How far a score may lie from Java's, which depends on the learner."""
        return self.estimator.tolerance if isinstance(self.estimator, Classifier) else super().tolerance

    def _learner(self) -> Learner:
        if self.estimator is None:
            from mekatwin_native.learners.j48.learner import J48

            return J48(**self._tree_options())
        if isinstance(self.estimator, Learner):
            return self.estimator
        from mekatwin_native.learners.foreign import ForeignLearner

        return ForeignLearner(classifier=self.estimator)

    def _may_score_in_pieces(self) -> bool:
        learns = self.estimator is not None and self._learner()._learns_from_test_rows()
        return self._keeps_rows_apart and not learns

    def _fit_tasks(self, store: Store, tasks: Tasks) -> Models:
        learner = self._learner()
        return fit_in_threads(learner, store, as_taken_by(learner, tasks), thread_count(self.n_jobs))

    def _tree_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _TREE_DEFAULTS}

    def _check_parameters(self) -> None:
        thread_count(self.n_jobs)
        if self.estimator is None:
            return self._check_tree_options()
        for name, value in self._tree_options().items():
            if value != _TREE_DEFAULTS[name] and name != "stack":
                raise ValueError(
                    f"{name} is an option of the default learner, so it cannot go with an estimator. "
                    f"For a tree, write estimator=J48({name}={value!r})."
                )
        self._check_estimator()

    def _check_estimator(self) -> None:
        if isinstance(self.estimator, Method):
            raise ValueError(
                f"The estimator of {type(self).__name__} must learn one target, and "
                f"{type(self.estimator).__name__} is a multi-label method."
            )
        self._learner().check()

    def _declared_nominal(self) -> Mapping[int, int] | None:
        """The columns are the method's, whichever of the two was told about them."""
        inner = self.estimator._declared_nominal() if isinstance(self.estimator, Classifier) else None
        if inner and self.nominal and inner != self.nominal:
            raise ValueError("The method and its estimator have different values of nominal. Give it once.")
        return inner or self.nominal

    def _format_trees(self) -> list[str]:
        raise NotImplementedError

    def format_trees(self) -> list[str]:
        """Each tree in order of training, as Weka prints its branches, with features x0… and labels y0…."""
        self._check_fitted()
        return self._format_trees()


@estimator
class BatchTransformation(Transformation, BatchMethod):
    def _format_trees(self) -> list[str]:
        return self._scorers.format_trees()
