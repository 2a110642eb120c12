"""Writing a batch's `Answers` from a compiled function."""

import numpy as np

from mekatwin_native.compiling import inner_step
from mekatwin_native.core.answers import Answers
from mekatwin_native.java.summing import add_up
from mekatwin_native.weka.tolerance import is_zero


def room_for_answers(n_classes: np.ndarray, n_rows: int, n_each: int) -> Answers:
    """Empty `Answers` for models with these numbers of classes, each with up to `n_each` distributions."""
    n_models, n_entries = len(n_classes), n_classes.sum() * n_each
    first, end, start = (np.empty(size, np.int64) for size in (n_models, n_models, n_models * n_each + 1))
    start[0] = 0
    return Answers(
        first,
        end,
        np.empty((n_models, n_rows), np.int32),
        start,
        np.empty(n_entries, np.int64),
        np.empty(n_entries),
    )


def trimmed(answers: Answers) -> Answers:
    start = answers.start[: answers.end.max(initial=0) + 1]
    return answers._replace(
        start=start, classes=answers.classes[: start[-1]], probabilities=answers.probabilities[: start[-1]]
    )


@inner_step
def append_answers(sums: np.ndarray, averages: bool, first: int, answers: Answers) -> None:
    """Append each row of `sums` as an answer. `Bagging` divides it by its sum, unless that is about 0."""
    to = answers.start[first]
    for line in range(len(sums)):
        total = add_up(sums[line])
        total = total if averages and not is_zero(total) else 1.0
        for kind in range(sums.shape[1]):
            if sums[line, kind] != 0:
                answers.classes[to], answers.probabilities[to] = kind, sums[line, kind] / total
                to += 1
        answers.start[first + line + 1] = to
