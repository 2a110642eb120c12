"""What RAkEL, RAkELd and HOMER share: each trains a multi-label method on several parts of the labels."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.gather import gathered
from mekatwin_native.core.method import BatchMethod, Method, Scorers, WeightedMethod
from mekatwin_native.core.relation import Relation
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Store
from mekatwin_native.core.views import Views
from mekatwin_native.methods.label_names import NamedLabels
from mekatwin_native.methods.labelsets import NO_LABEL
from mekatwin_native.methods.meka.binary_relevance import BinaryRelevance
from mekatwin_native.methods.mulan.by_view import ViewByView, alone
from mekatwin_native.methods.mulan.name_order import Described, described
from mekatwin_native.methods.mulan.powerset import LabelPowerset
from mekatwin_native.methods.powerset_models import Parts
from mekatwin_native.methods.transformation import J48_SHORTHAND_DOC, Transformation
from mekatwin_native.methods.votes import NOBODY
from mekatwin_native.methods.wrapping import MethodWrapper

with_base_documented = documented(
    estimator="""estimator : classifier, optional
        The learner of each part of the labels: a native one, or any classifier of scikit-learn. None is
        J48, with the options below. A native multi-label method learns each part itself.""",
    label_names="""label_names : list of str, optional
        For an estimator that depends on them. None is those of the `header`, or else y0, y1, ….""",
    tree_options=J48_SHORTHAND_DOC,
)


@estimator
class OnParts(MethodWrapper, ViewByView, NamedLabels, WeightedMethod):
    _keeps_rows_apart = True

    def _default_base(self) -> Transformation:
        return LabelPowerset()

    def _size(self, n_labels: int) -> int:
        """The most labels in a part."""
        raise NotImplementedError

    def _models_a_part(self, n_labels: int) -> int:
        return self.estimator._count_models(self._size(n_labels)) if isinstance(self.estimator, Method) else 1

    def check(self, n_labels: int | None = None) -> None:
        super().check(n_labels)
        if isinstance(self.estimator, Method) and n_labels is not None:
            self.estimator.check(self._size(n_labels))

    def _check_estimator(self) -> None:
        super()._check_estimator()
        if isinstance(self.estimator, Method) and self.estimator.gives_ranks:
            raise ValueError(
                f"{type(self).__name__} needs predicted labels, and its estimator only ranks them."
            )

    def _fit_subsets(
        self, base: Method, store: Store, view: Views, Y: np.ndarray, subsets: np.ndarray
    ) -> Parts:
        """Each subset of the labels on all the view's rows."""
        names = partial(described, self.label_names, store.relation, Y.shape[1])
        tables = (keeping(store, names().keeping(it), it) for it in (own[own != NO_LABEL] for own in subsets))
        return fit_parts(base, store, view.repeated(len(subsets)), Y, subsets, tables)


def keeping(store: Store, names: Described, labels: Iterable[int]) -> Relation:
    """The table with just these labels, under these names. `NO_LABEL` is a new one, at the end of the row."""
    old = store.relation.label_places
    positions = old and [store.rows.width if label == NO_LABEL else old[label] for label in labels]
    return store.relation.with_labels(names, positions)


def takes_labels_apart(base: Method) -> bool:
    """Whether a label's outputs are the same in whichever part it is."""
    return type(base) is BinaryRelevance


def fit_parts(
    base: Method,
    store: Store,
    views: Views,
    Y: np.ndarray,
    subsets: np.ndarray,
    tables: Iterable[Relation],
    *,
    gated: bool = False,
) -> Parts:
    """Train on each view, with its subset and that subset's table. Only `gated` parts may be given gates."""
    # A batch is shown all test rows, so it would learn from those that a gate holds back.
    if isinstance(base, LabelPowerset) and not (gated and base._learner()._learns_from_test_rows()):
        return base._fit_parts(store, views, Y, subsets, None)
    trained: list[Scorers | None] = []
    for number, (subset, table) in enumerate(zip(subsets, tables, strict=True)):
        view, own = alone(views, number), np.ascontiguousarray(Y[:, subset[subset != NO_LABEL]])
        can_learn = len(view.samples.rows) or isinstance(base, BatchMethod)
        trained.append(base.fit_many(store.described_by(table), view, own, None) if can_learn else None)
    return SeparateParts(trained)


@dataclass
class SeparateParts(Parts):
    trained: list[Scorers | None]
    """None predicts no label. It stands for a method that Java cannot train on no rows."""

    def add(
        self, rows: Rows, lines: np.ndarray, gates: np.ndarray, scores: np.ndarray, decisions: np.ndarray
    ) -> None:
        for scorers, own, gate in zip(self.trained, lines, gates.tolist(), strict=True):
            asked = None if gate == NOBODY else np.flatnonzero(decisions[gate])
            if scorers is None or (asked is not None and not len(asked)):
                continue
            columns = slice(None) if asked is None else asked
            outputs = scorers.outputs(gathered(rows, asked, None))
            for totals, (added,) in zip((scores, decisions), outputs, strict=True):
                for line, values in zip(own, added if len(totals) else (), strict=False):
                    totals[line][columns] += values

    def format_trees(self) -> list[str]:
        return [tree for scorers in self.trained if scorers for tree in scorers.format_trees()]
