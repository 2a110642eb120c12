"""What the methods share that turn a multi-label problem into problems for a single-label learner."""

from collections.abc import Mapping
from dataclasses import field, replace
from typing import Any, TypeVar

from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import Classifier, estimator
from mekatwin_native.core.learner import Learner, Models, Tasks
from mekatwin_native.core.method import BatchMethod, Method
from mekatwin_native.core.parameters import thread_count
from mekatwin_native.core.store import Store
from mekatwin_native.core.threads import fit_in_threads
from mekatwin_native.java.stacks import STACK_DOC, TODAY, StackMixin
from mekatwin_native.learners.unlabelled import as_taken_by
from mekatwin_native.learners.wrapped import agreed_nominal, as_learner, require_one_target

Inner = TypeVar("Inner", bound="Transformation")

J48_SHORTHAND = (
    "confidence",
    "min_leaf",
    "unpruned",
    "collapse",
    "subtree_raising",
    "laplace",
    "mdl_correction",
)
J48_SHORTHAND_DOC = f"""\
{", ".join(J48_SHORTHAND)} : optional
        Short for `estimator=J48(...)` with these options. See `J48` for their meanings and defaults.
    {STACK_DOC}"""

with_learner_documented = documented(
    estimator="""estimator : classifier, optional
        The learner: a native one, such as `NaiveBayes()`, or any classifier of scikit-learn.
        None is J48, with the options below.""",
    tree_options=J48_SHORTHAND_DOC,
)


@estimator
class Transformation(StackMixin, Method):
    """A method that has a learner. A subclass describes its models as tasks, and calls `_fit_tasks`."""

    estimator: Any = field(default=None, kw_only=False)
    n_jobs: int | None = None

    # Short for `estimator=J48(...)`. Only `_resolved_estimator` turns them into a learner.
    confidence: float = 0.25
    min_leaf: int = 2
    unpruned: bool = False
    collapse: bool = True
    subtree_raising: bool = True
    laplace: bool = False
    mdl_correction: bool = True

    @property
    def tolerance(self) -> float:
        """How far a score may lie from Java's, which depends on the learner."""
        return self.estimator.tolerance if isinstance(self.estimator, Classifier) else super().tolerance

    def _resolved_estimator(self) -> Any:
        """`estimator`, or else the J48 that the shorthand describes. A J48 follows the method's stack."""
        if self.estimator is None:
            from mekatwin_native.learners.j48.learner import J48

            return J48(stack=self.stack, **{name: getattr(self, name) for name in J48_SHORTHAND})
        if self.stack is not None and self._legacy != TODAY and isinstance(self.estimator, StackMixin):
            return replace(self.estimator, stack=self.stack)
        return self.estimator

    def _learner(self) -> Learner:
        return as_learner(self._resolved_estimator())

    def _over_same_learner(self, method: Inner) -> Inner:
        """Give a new inner method this one's learner, stack and threads."""
        method.estimator, method.stack, method.n_jobs = self._resolved_estimator(), self.stack, self.n_jobs
        return method

    def _may_score_in_pieces(self) -> bool:
        learns = self.estimator is not None and self._learner()._learns_from_test_rows()
        return self._keeps_rows_apart and not learns

    def _fit_tasks(self, store: Store, tasks: Tasks) -> Models:
        learner = self._learner()
        return fit_in_threads(learner, store, as_taken_by(learner, tasks), thread_count(self.n_jobs))

    def _check_parameters(self) -> None:
        thread_count(self.n_jobs)
        for name in J48_SHORTHAND if self.estimator is not None else ():
            if (value := getattr(self, name)) != getattr(Transformation, name):
                raise ValueError(
                    f"{name} is an option of the default learner, so it cannot go with an estimator. "
                    f"For a tree, write estimator=J48({name}={value!r})."
                )
        self._check_estimator()

    def _check_estimator(self) -> None:
        require_one_target(self, self.estimator)
        self._learner().check()

    def _declared_nominal(self) -> Mapping[int, int] | None:
        return agreed_nominal(self, self.estimator)

    def _format_trees(self) -> list[str]:
        raise NotImplementedError

    def format_trees(self) -> list[str]:
        """Each tree in order of training, as Weka prints its branches, with features x0… and labels y0…."""
        self._check_fitted()
        return self._format_trees()


@estimator
class BatchTransformation(Transformation, BatchMethod):
    """A method that has a learner and writes `fit_many`, as most do."""

    def _format_trees(self) -> list[str]:
        return self._scorers.format_trees()
