"""MEKA's wrapper of Mulan's methods, which hands them the training rows through a text file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

import mekatwin_native as native
from mekatwin_native.core.declaration import WEKA_J48, CommandLine, Configured, Declaration, Trait
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.gather import without_signed_zeros
from mekatwin_native.core.learner import Learner
from mekatwin_native.core.method import Method, Scorers, WeightedMethod
from mekatwin_native.core.options import UNPRINTED, Option
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Store
from mekatwin_native.core.views import Views
from mekatwin_native.errors import NoTwin
from mekatwin_native.methods.label_names import as_moved, check_label_names, names_in_meka
from mekatwin_native.methods.transformation import BatchTransformation, with_learner_documented
from mekatwin_native.weka.number_text import ROUNDS_EXACTLY_BELOW, number_text

_PRESETS: dict[str, tuple[str, dict[str, Any]]] = {
    "BR": ("BinaryRelevance", {"label_place": "last"}),
    "LP": ("LabelPowerset", {}),
    "CLR": ("CalibratedLabelRanking", {}),
    "RAkEL1": ("RAkEL", {"n_models": 10, "subset_size": None}),
    "RAkEL2": ("RAkEL", {"n_models": None, "subset_size": 3}),
}
_HOMER = re.compile(
    r"HOMER\.(Clustering|BalancedClustering)\.([0-9]{1,9})\.((?i:BinaryRelevance|LabelPowerset|ClassifierChain))"
)
_HOMER_BASES = {
    "binaryrelevance": _PRESETS["BR"],
    "labelpowerset": _PRESETS["LP"],
    "classifierchain": ("MulanClassifierChain", {}),
}
_CLUSTERINGS = {"Clustering": "em", "BalancedClustering": "balanced"}
_WITHOUT_TWIN = {
    "IBLR_ML": "it throws when it predicts on today's Weka. IBLR follows it on the Weka of 2013",
    "BPMLL": "this neural net has no seed, so Java does not repeat itself",
    "HOMER.Random": "its partition has no seed, so Java does not repeat itself",
}


def _prints_its_learner(mulan: Configured) -> str | None:
    """Java prints the learner before each training. The twin knows that text only for an untrained J48."""
    stays_untrained = mulan.settings["-S"] in ("BR", "CLR", "RAkEL1", "RAkEL2", "MLkNN")
    is_known = stays_untrained and mulan.base is not None and mulan.base.java.name == WEKA_J48
    return None if is_known and not mulan.is_wrapped else "this use of MULAN prints its learner"


@Declaration(
    "meka.classifiers.multilabel.MULAN",
    # MEKA lists -no-rename as a flag, but reads the next word as its value.
    options={"-S": Option("preset", str, "RAkEL1"), "-no-rename": Option(None, str, UNPRINTED)},
    base=WEKA_J48,
    traits=Trait.DATES,
    missing_labels="passed on",
    command_line=CommandLine(
        needs_java=_prints_its_learner,
        remembers_rows=True,
        may_throw=lambda mulan, X, Y: len(Y) <= 10 or Y.shape[1] < 6,
    ),
    model_parts=("_Confidences",),
    remark="But for the presets that Java cannot repeat or run.",
    examples=(
        *("-S RAkEL1", "-S RAkEL2", "-S BR", "-S LP", "-S CLR", "-S MLkNN"),
        "-S HOMER.Clustering.3.BinaryRelevance",
        "-S HOMER.BalancedClustering.2.LabelPowerset",
        "-S HOMER.Clustering.3.ClassifierChain",
        "-no-rename true",
    ),
)
@with_learner_documented
@estimator
class MulanWrapper(BatchTransformation, WeightedMethod):
    """A preset of one of Mulan's methods, as MEKA runs it: `meka.classifiers.multilabel.MULAN`.

    The training rows and their weights are rounded to six decimals, and the test rows are not. The scores are
    Mulan's, and its own decisions are lost, unless the learner is one of scikit-learn.

    Parameters
    ----------
    {estimator}
    preset : str, default "RAkEL1"
        MEKA's -S: "BR", "LP", "CLR", "RAkEL1" (10 subsets of half the labels), "RAkEL2" (two subsets of 3 for
        each label), "MLkNN" (k = 10, with no learner), or "HOMER.type.clusters.method". The type is
        Clustering or BalancedClustering, and the method BinaryRelevance, LabelPowerset or ClassifierChain.
    label_names : list of str, optional
        Only HOMER depends on them. None is those of the `header`, or else y0, y1, ….
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import MulanWrapper
    >>> X, Y = [[1], [2], [8], [9]], [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> MulanWrapper(preset="LP").fit(X, Y).predict_proba([[7]]).tolist()
    [[0.0, 1.0]]
    """

    preset: str = "RAkEL1"
    label_names: Sequence[str] | None = None

    def _wrapped(self) -> Method:
        preset = str(self.preset)
        if preset == "MLkNN":
            return native.MLkNN(k=10)
        if preset in _PRESETS:
            return self._on_the_learner(*_PRESETS[preset])
        if found := _HOMER.fullmatch(preset):
            base, clustering = self._on_the_learner(*_HOMER_BASES[found[3].lower()]), _CLUSTERINGS[found[1]]
            return native.HOMER(base, n_clusters=int(found[2]), clustering=clustering)
        for name, reason in _WITHOUT_TWIN.items():
            if f"{preset}.".startswith(f"{name}."):
                raise NoTwin(f"MULAN's preset {name} has no native twin: {reason}.")
        raise ValueError(
            f"preset must be {', '.join(_PRESETS)}, MLkNN or like HOMER.Clustering.3.BinaryRelevance, "
            f"not {self.preset!r}."
        )

    def _on_the_learner(self, name: str, parameters: dict[str, Any]) -> Method:
        return self._over_same_learner(getattr(native, name)(**parameters))

    def check(self, n_labels: int | None = None) -> None:
        check_label_names(self.label_names, n_labels)
        super().check(n_labels)
        self._wrapped().check(n_labels)

    def _may_score_in_pieces(self) -> bool:
        return self._wrapped()._may_score_in_pieces()

    def _count_models(self, n_labels: int) -> int:
        return self._wrapped()._count_models(n_labels)

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        """It has no seed in Java, and so passes none on."""
        names = as_moved(names_in_meka(self.label_names, store.relation, Y.shape[1]))
        rows = store.rows._replace(values=as_printed(store.rows.values))  # A tiny number may become -0.
        rows = without_signed_zeros(rows) if store.relation.is_sparse else rows
        views = views._replace(samples=views.samples._replace(weights=as_printed(views.samples.weights)))
        reread = Store(rows, store.n_values, store.relation.with_labels(names))
        wrapped, is_twin = self._wrapped(), self.estimator is None or isinstance(self.estimator, Learner)
        scorers = wrapped.fit_many(reread, views, Y, None)
        return _Confidences(scorers) if is_twin else scorers


@dataclass
class _Confidences(Scorers):
    """`MULAN` hands on the scores alone, and not Mulan's decisions."""

    wrapped: Scorers

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        return self.wrapped.totals(rows, group)

    def format_trees(self) -> list[str]:
        return self.wrapped.format_trees()


def as_printed(values: np.ndarray) -> np.ndarray:
    """The numbers as they are read back from an ARFF file that Weka wrote."""
    with np.errstate(over="ignore", invalid="ignore"):
        millionths = values * 1e6
        whole = np.rint(millionths)
        is_near_a_half = 0.5 - np.abs(millionths - whole) <= np.abs(millionths) * 2.0**-50
    rounded, doubtful = whole / 1e6, np.flatnonzero(is_near_a_half | (np.abs(values) >= ROUNDS_EXACTLY_BELOW))
    rounded[doubtful] = [float(number_text(value)) for value in values[doubtful].tolist()]
    return rounded
