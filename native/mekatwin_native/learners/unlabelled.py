"""Training rows whose class is missing."""

import numpy as np

from mekatwin_native.core.inputs import MISSING
from mekatwin_native.core.learner import Learner, Tasks
from mekatwin_native.core.views import Samples


def has_missing_classes(tasks: Tasks) -> bool:
    return tasks.targets.min(initial=0) == MISSING


def labelled_only(tasks: Tasks) -> Tasks:
    """The tasks without their rows of a missing class (`Instances.deleteWithMissingClass`)."""
    (start, rows, weights), n_lines = tasks.views.samples, len(tasks.targets)
    is_known = tasks.targets != MISSING
    # Tasks that lose no row go on sharing their sample.
    line = np.where(is_known.all(axis=1), is_known.all(axis=1).argmax(), np.arange(n_lines))[tasks.target]
    pairs, sample = np.unique(tasks.views.sample * n_lines + line, return_inverse=True)
    origin, lines = np.divmod(pairs, n_lines)
    kept = [
        start[old] + np.flatnonzero(is_known[own, rows[start[old] : start[old + 1]]])
        for old, own in zip(origin, lines, strict=True)
    ]
    positions = np.concatenate(kept)
    samples = Samples(np.cumsum([0, *map(len, kept)], dtype=np.int64), rows[positions], weights[positions])
    # The compiled functions take any class but a missing one. Like that one, 1 is stored in a sparse row.
    return tasks.on(samples, sample, origin)._replace(targets=np.abs(tasks.targets))


def as_taken_by(learner: Learner, tasks: Tasks) -> Tasks:
    return (
        labelled_only(tasks) if has_missing_classes(tasks) and not learner._sees_unlabelled_rows() else tasks
    )
