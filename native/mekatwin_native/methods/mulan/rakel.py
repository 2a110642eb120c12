"""RAkEL (Tsoumakas and Vlahavas, 2007), as Mulan has it."""

from math import comb

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, step
from mekatwin_native.core.answers import Answers
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.learner import ClassColumn, Tasks
from mekatwin_native.core.method import WeightedMethod, by_row
from mekatwin_native.core.parameters import java_seed, whole_number
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import whole_view
from mekatwin_native.java.random import draw_subset, generator, next_below
from mekatwin_native.methods.labelsets import Powersets, as_classes
from mekatwin_native.methods.transformation import Transformation, with_learner_documented
from mekatwin_native.methods.votes import add_by_row, in_turns

_TIE_SEED = 1


@with_learner_documented
@estimator
class RAkEL(Transformation, WeightedMethod):
    """Label powersets on random subsets of the labels: `mulan.classifier.meta.RAkEL` over `LabelPowerset`.

    A label's score is the share of the models that cover it whose chosen labelset holds it, and 0 if none
    covers it. Ties are drawn from a random stream that runs through the test rows, so never split or reorder
    those.

    Parameters
    ----------
    {estimator}
    n_models : int or None, default 10
        The number of subsets. None is twice the number of labels.
    subset_size : int or None, default None
        None is half the number of labels, rounded down.
    seed : int, default 0
        Of the subsets.
    {tree_options}
    {n_jobs}
    {nominal}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import RAkEL
    >>> X, Y = [[1], [2], [8], [9]], [[1, 0, 1], [1, 0, 1], [0, 1, 1], [0, 1, 1]]
    >>> RAkEL(n_models=3, subset_size=2).fit(X, Y).predict_proba([[7]]).tolist()
    [[0.0, 1.0, 1.0]]
    """

    n_models: int | None = 10
    subset_size: int | None = None
    seed: int = 0

    def _check_parameters(self) -> None:
        super()._check_parameters()
        java_seed(self.seed)
        for name in "n_models", "subset_size":
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name))

    def _size(self, n_labels: int) -> int:
        """Where Mulan would throw, the nearest that there is."""
        return min(max(n_labels // 2 if self.subset_size is None else int(self.subset_size), 1), n_labels)

    def _count_models(self, n_labels: int) -> int:
        """Where Mulan would never return, as many as there are subsets."""
        wanted = 2 * n_labels if self.n_models is None else int(self.n_models)
        return min(wanted, comb(n_labels, self._size(n_labels)))

    def _learn(self, store: Store, Y: np.ndarray, weights: np.ndarray) -> None:
        n_labels = Y.shape[1]
        subsets = random_subsets(n_labels, self._count_models(n_labels), self._size(n_labels), int(self.seed))
        classes, self._powersets = as_classes(Y, subsets, as_mulan=True)
        views, bounds = whole_view(weights).repeated(len(subsets)), self._powersets.first_class
        named = ClassColumn(names=self._powersets.bit_strings)
        tasks = Tasks(views, classes, np.arange(len(subsets)), bounds[1:] - bounds[:-1], class_column=named)
        self._models = self._fit_tasks(store, tasks)

    def _score(self, rows: Rows) -> np.ndarray:
        query, subsets = Query(rows), self._powersets.labels
        votes = np.zeros((self._n_labels, query.n_rows))
        for turn, answers in in_turns(self._models, query, np.arange(len(subsets))):
            _count_labels(answers, turn, self._powersets, votes)
        votes /= np.maximum(np.bincount(subsets.reshape(-1), minlength=self._n_labels), 1.0)[:, np.newaxis]
        return by_row(votes)

    def _format_trees(self) -> list[str]:
        models = range(len(self._powersets.labels))
        return [self._models.format_tree(model, self._powersets.bit_strings(model)) for model in models]


def random_subsets(n_labels: int, count: int, size: int, seed: int) -> np.ndarray:
    """Distinct subsets as Mulan draws them. There must be so many."""
    state = generator(seed)
    subsets: dict[bytes, np.ndarray] = {}
    while len(subsets) < count:
        subset = draw_subset(state, n_labels, size)
        subsets.setdefault(subset.tobytes(), subset)
    return np.array(list(subsets.values()))


@kernel
def _count_labels(answers: Answers, numbers: np.ndarray, powersets: Powersets, votes: np.ndarray) -> None:
    """Give each label a vote from each of these models whose chosen labelset holds it."""
    for index in range(len(numbers)):
        model = numbers[index]
        labelsets = powersets.labelsets[powersets.first_class[model] : powersets.first_class[model + 1]]
        chosen, holds = _draw_likeliest(answers, index, len(labelsets)), np.empty(len(labelsets), np.float64)
        for place in range(powersets.labels.shape[1]):
            ever_held = False
            for kind in range(len(labelsets)):
                holds[kind] = labelsets[kind, place]
                ever_held |= holds[kind] > 0
            if ever_held:
                add_by_row(votes[powersets.labels[model, place]], holds, chosen)


@step
def _draw_likeliest(answers: Answers, model: int, n_classes: int) -> np.ndarray:
    """A model's likeliest class for each row, in place of its answer.

    `LabelPowerset` draws among exact ties, from one stream that runs through the test rows, so a row's
    class depends on the rows before it.
    """
    bounds, which = answers.start[answers.first[model] : answers.end[model] + 1], answers.which[model]
    n_answers = len(bounds) - 1
    start = np.zeros(n_answers + 1, np.int64)
    likeliest = np.empty(n_answers * n_classes, np.int64)
    for index in range(n_answers):
        highest, count = 0.0, 0
        for entry in range(bounds[index], bounds[index + 1]):
            if answers.probabilities[entry] > highest:
                highest, count = answers.probabilities[entry], 0
            if answers.probabilities[entry] == highest:
                likeliest[start[index] + count] = answers.classes[entry]
                count += 1
        if count == 0:
            overflowed = answers.classes[bounds[index] : bounds[index + 1]]
            count = _tied_beside_nan(overflowed, n_classes, likeliest[start[index] :])
        start[index + 1] = start[index] + count

    state = generator(_TIE_SEED)
    for row in range(len(which)):
        answer = np.uint32(which[row]) if n_answers > 1 else np.uint32(0)
        first, n_tied = start[answer], start[answer + 1] - start[answer]
        which[row] = likeliest[first + next_below(state, n_tied) if n_tied > 1 else first]
    return which


@inner_step
def _tied_beside_nan(overflowed: np.ndarray, n_classes: int, tied: np.ndarray) -> int:
    """List and count the likeliest where naive Bayes has overflowed, and left each class NaN or 0.

    In `mulan.core.Util.RandomIndexOfMax` nothing beats or equals NaN: as class 0 it stays, and else it loses.
    """
    if len(overflowed) and overflowed[0] == 0:
        tied[0] = 0
        return 1
    count = 0
    for kind in range(n_classes):
        n_passed = kind - count
        if n_passed == len(overflowed) or overflowed[n_passed] != kind:
            tied[count] = kind
            count += 1
    return count
