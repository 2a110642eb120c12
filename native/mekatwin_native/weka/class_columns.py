"""Where the class stands in Java's table, for the methods that put it neither first nor plainly last."""

from collections.abc import Sequence

import numpy as np

from mekatwin_native.core.learner import ClassColumn, Tasks


class AmongLabels(ClassColumn):
    """A label that Mulan leaves in its place. The first `n_leading` labels come before the features.

    It follows the shown extra columns whose index is below its own, and `n_before` more.
    """

    n_leading: int
    n_before: int

    def __new__(cls, n_leading: int, n_before: int = 0) -> "AmongLabels":
        column = super().__new__(cls)
        column.n_leading, column.n_before = n_leading, n_before
        return column


class AfterAName(ClassColumn):
    """A last class that follows a lone extra column, whose values have names and not codes."""

    value_names: Sequence[str]

    def __new__(cls, value_names: Sequence[str]) -> "AfterAName":
        column = super().__new__(cls)
        column.value_names = value_names
        return column


class AfterScores(ClassColumn):
    """The last class of `MultiLabelStacking`'s second level. In a test row it is 0, and not missing."""


def class_places(tasks: Tasks) -> np.ndarray:
    """For each task, how many extra columns may precede its class, plus 1 if the features do."""
    extras, column = tasks.views.extras, tasks.class_column
    if column.leads:
        return np.minimum(tasks.target, extras.n_leading)
    if not isinstance(column, AmongLabels):
        return np.full_like(tasks.target, len(extras.n_values) + 1)
    position = tasks.target + column.n_before
    after_features = np.minimum(position, len(extras.n_values)) + 1
    return np.where(tasks.target < column.n_leading, np.minimum(position, extras.n_leading), after_features)


def is_a_label(column: ClassColumn) -> bool:
    """Whether the class is a label, so that a row that is scored with its labels has it.

    Any other is missing.
    """
    return column.names is None and not isinstance(column, AfterAName | AfterScores)
