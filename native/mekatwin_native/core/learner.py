"""The protocol of a learner: a classifier of one target, which trains a whole batch of models at once."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from mekatwin_native.core.answers import Answers, as_matrix, likeliest_classes
from mekatwin_native.core.declaration import Trait, declaration_of
from mekatwin_native.core.estimator import Classifier, estimator
from mekatwin_native.core.inputs import check_row_count, read_weights
from mekatwin_native.core.nan_scores import refuse_nan, watched
from mekatwin_native.core.pieces import classify_in_pieces, query_in_pieces, require_scores
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import Samples, Views, whole_view


class ClassColumn(NamedTuple):
    """The class as a column of Java's table. It matters to a learner that seeds itself from a row's text."""

    leads: bool = False
    """True in MEKA, where it comes before the features: after the visible extra columns whose index is below
    the target's, and before the others.

    In Mulan and Weka it is the last column.
    """
    names: Callable[[int], Sequence[str]] | None = None
    """Maps an index into `Tasks.targets` to the names of its classes. With None, the codes are the names."""


LAST_COLUMN, LEADING_COLUMN = ClassColumn(), ClassColumn(leads=True)


class Tasks(NamedTuple):
    """The models to train. Model `m` learns `targets[target[m]]` from view `m`."""

    views: Views
    targets: np.ndarray
    """int32 classes from 0, of shape (targets, rows of the store).

    `MISSING` is only for a learner that `_sees_unlabelled_rows`.
    """
    target: np.ndarray
    n_classes: np.ndarray
    """For each model, the number of classes, whether or not its rows have them all."""
    only_classify: bool = False
    """A promise that no distribution will be asked for."""
    class_column: ClassColumn = LAST_COLUMN
    seeds: np.ndarray | None = None
    """For each model, an int64 seed from an ensemble.

    It replaces a learner's own where Java's class is `Randomizable`, and other learners ignore it.
    """

    def take(self, chosen: slice | np.ndarray) -> "Tasks":
        """Some of the tasks, numbered from 0. They keep all the samples and targets, and copy none."""
        views = self.views
        shown = views.shown[chosen] if len(views.shown) else views.shown
        return self._replace(
            views=views._replace(sample=views.sample[chosen], shown=shown),
            target=self.target[chosen],
            n_classes=self.n_classes[chosen],
            seeds=None if self.seeds is None else self.seeds[chosen],
        )

    def piece(self, first: int, end: int) -> "Tasks":
        return self.take(slice(first, end))

    def on(self, samples: Samples, sample: np.ndarray, origin: np.ndarray) -> "Tasks":
        """The same tasks on other samples. New sample `s` has the features of old sample `origin[s]`."""
        features = self.views.features[origin] if len(self.views.features) else self.views.features
        return self._replace(views=self.views._replace(samples=samples, sample=sample, features=features))

    def seeds_or(self, own: int) -> np.ndarray:
        """Each model's seed, for a `Randomizable` learner with this seed of its own."""
        return np.full(self.views.size, own, np.int64) if self.seeds is None else self.seeds


def binary_tasks(
    views: Views, targets: np.ndarray, target: np.ndarray, class_column: ClassColumn = LAST_COLUMN
) -> Tasks:
    """Tasks whose targets are all 0 or 1."""
    n_classes = np.full(len(target), 2, np.int64)
    return Tasks(views, np.ascontiguousarray(targets, np.int32), target, n_classes, False, class_column)


class Models:
    """The trained models of a batch of tasks, numbered as those were."""

    def distributions(self, query: Query, models: np.ndarray) -> Answers:
        """The class probabilities of these models, for every test row."""
        raise NotImplementedError

    def classify(self, query: Query, models: np.ndarray) -> np.ndarray:
        """Their classes, as int32 of models × rows. By default the first of the most probable, as in Weka."""
        return self.classify_by(query, models, lambda answers: likeliest_classes(watched(answers), 0.0))

    def classify_by(
        self, query: Query, models: np.ndarray, rule: Callable[[Answers], np.ndarray]
    ) -> np.ndarray:
        """The classes that `rule` picks from the distributions, computed in chunks to bound memory."""
        n_classes = self.classes_a_row(query, models)
        return classify_in_pieces(lambda *asked: rule(self.distributions(*asked)), query, models, n_classes)

    def classes_a_row(self, query: Query, models: np.ndarray) -> int:
        """The most probabilities that one of these models stores for each test row.

        It sets the size of the chunks in which test rows are scored. 0 turns chunking off, which suits models
        whose rows share a few distributions.
        """
        return 0

    def has_own_rule(self) -> bool:
        """Whether `classify` decides even where Java's methods would compare the probabilities.

        That is so for a classifier of scikit-learn, whose `predict` need not give the most probable class.
        """
        return False

    def extras_read(self, shown: np.ndarray) -> np.ndarray:
        """Of the extra columns that each model was shown, those that it reads. Only they need test values."""
        return shown

    def format_tree(self, model: int, class_names: Sequence[str]) -> str:
        raise ValueError("format_trees needs a learner that grows trees, such as J48.")


@estimator
class Learner(Classifier):
    """The base class of learners.

    A subclass implements `fit_many`, and then works alone and in every method.
    """

    def _takes_weights(self) -> bool:
        """Whether Java's class is a `WeightedInstancesHandler`. Boosting resamples for one that is not."""
        return Trait.UNWEIGHTED not in declaration_of(type(self)).traits

    def _sees_unlabelled_rows(self) -> bool:
        """Whether rows with a missing class affect Java's model. If not, the learner is not given them."""
        return False

    def _learns_from_test_rows(self) -> bool:
        """Whether Java's model changes as it scores, as IBk's does."""
        return False

    def _require_memory(self, store: Store, n_classes: int, n_rows: int) -> None:
        """Refuse models that will not fit in memory. `n_rows` is the total size of their samples."""

    def fit_many(self, store: Store, tasks: Tasks) -> Models:
        """Train a model for each task. The learner itself stays as it is."""
        raise NotImplementedError

    def _fit_again(self, store: Store, tasks: Tasks, earlier: Models, numbers: np.ndarray) -> Models:
        """`fit_many` where Java refits the same objects, so that state of `earlier` models may survive."""
        return self.fit_many(store, tasks)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn one target, of any number of classes.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (rows, features)
        y : array of shape (rows,)
        sample_weight : array of shape (rows,), optional
            As in Weka, a weight is not quite a number of copies: a few of its rules count rows.

        Returns
        -------
        self
        """
        store = self._store(X)
        self.check()
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        check_row_count(len(y), store.n_rows)
        classes, codes = np.unique(y, return_inverse=True)
        view, counts = whole_view(read_weights(sample_weight, len(y))), np.array([len(classes)], np.int64)
        self._models = self.fit_many(store, Tasks(view, codes.astype(np.int32)[None], view.sample, counts))
        self.classes_ = classes
        return self

    def _score(self, rows: Rows) -> np.ndarray:
        query, model, n_classes = Query(rows), np.zeros(1, np.int64), len(self.classes_)
        require_scores(query.n_rows, n_classes)
        scores = np.empty((query.n_rows, n_classes))
        for _, own, piece in query_in_pieces(query, 1, self._models.classes_a_row(query, model)):
            scores[own] = as_matrix(self._models.distributions(piece, model), 0, n_classes)
        return scores

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row of X; the first of several. NaN scores raise ValueError."""
        probabilities = self.predict_proba(X)
        refuse_nan(probabilities)
        return self.classes_[probabilities.argmax(axis=1)]
