"""The class distributions that a batch of models predicts for the test rows."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel


class Answers(NamedTuple):
    """Predicted class distributions, called answers.

    A tree gives thousands of rows the same few, so each is stored once.

    Answer `a` is row `a` of a CSR matrix: its non-zero entries are `start[a]:start[a + 1]` of `classes` and
    `probabilities`. Model `m` owns the answers `first[m]:end[m]`, and predicts answer
    `first[m] + which[m, row]` for a test row. A model with a single answer may leave `which[m]` unset.
    """

    first: np.ndarray
    end: np.ndarray
    which: np.ndarray
    start: np.ndarray
    classes: np.ndarray
    probabilities: np.ndarray


def one_answer_a_row(distributions: list[np.ndarray], n_rows: int) -> Answers:
    """Pack one matrix per model, of shape (rows, classes), or (1, classes) if all rows get the same."""
    kept = [matrix != 0 for matrix in distributions]
    end = np.cumsum([len(matrix) for matrix in distributions], dtype=np.int64)
    return Answers(
        first=np.append(0, end[:-1]),
        end=end,
        which=np.tile(np.arange(n_rows, dtype=np.int32), (len(distributions), 1)),
        start=np.concatenate([[0], *(marks.sum(axis=1) for marks in kept)]).cumsum(dtype=np.int64),
        classes=np.concatenate([np.nonzero(marks)[1] for marks in kept], dtype=np.int64),
        probabilities=np.concatenate([it[marks] for it, marks in zip(distributions, kept, strict=True)]),
    )


def joined_answers(parts: list[Answers]) -> Answers:
    """Concatenate the answers of several batches of models."""
    if len(parts) == 1:
        return parts[0]
    moved, n_answers, n_entries = [], 0, 0
    for first, end, which, start, classes, probabilities in parts:
        low, high = first.min(), end.max()
        entries, shift = slice(start[low], start[high]), n_answers - low
        starts = start[low:high] + (n_entries - entries.start)
        moved.append((first + shift, end + shift, which, starts, classes[entries], probabilities[entries]))
        n_answers, n_entries = high + shift, n_entries + entries.stop - entries.start
    whole = Answers(*map(np.concatenate, zip(*moved, strict=True)))
    return whole._replace(start=np.append(whole.start, n_entries))


def as_matrix(answers: Answers, model: int, n_classes: int) -> np.ndarray:
    """One model's distributions, as rows × classes."""
    start = answers.start[answers.first[model] : answers.end[model] + 1]
    distinct, entries = np.zeros((len(start) - 1, n_classes)), slice(start[0], start[-1])
    owners = np.arange(len(distinct)).repeat(np.diff(start))
    distinct[owners, answers.classes[entries]] = answers.probabilities[entries]
    if len(distinct) == 1:
        return distinct.repeat(answers.which.shape[1], axis=0)
    return distinct.take(answers.which[model], axis=0)


@kernel
def likeliest_classes(answers: Answers, margin: float) -> np.ndarray:
    """Each model's most probable class for each row, where a later class must lead by `margin`.

    The result overwrites `answers.which`.
    """
    for model in range(len(answers.first)):
        chosen = np.empty(answers.end[model] - answers.first[model], np.int32)
        for index in range(len(chosen)):
            chosen[index] = _likeliest(answers, answers.first[model] + index, margin)
        which = answers.which[model]
        for row in range(len(which)):
            which[row] = chosen[np.uint32(which[row]) if len(chosen) > 1 else np.uint32(0)]
    return answers.which


@inner_step
def _likeliest(answers: Answers, answer: int, margin: float) -> int:
    holder, held = 0, 0.0
    for entry in range(answers.start[answer], answers.start[answer + 1]):
        if answers.probabilities[entry] - held > margin:
            holder, held = answers.classes[entry], answers.probabilities[entry]
    return holder
