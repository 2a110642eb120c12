"""Weka's nearest neighbours as a learner."""

import numpy as np

from mekatwin_native.core.declaration import CommandLine, Declaration, Trait
from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.gather import gathered, omitting_zeros
from mekatwin_native.core.learner import Tasks
from mekatwin_native.core.memory import require_memory
from mekatwin_native.core.options import Only, Option, Parameters, integer
from mekatwin_native.core.parameters import one_of, whole_number
from mekatwin_native.core.store import Store
from mekatwin_native.errors import NoTwin
from mekatwin_native.java.syntax import split_words
from mekatwin_native.learners.by_column import by_column
from mekatwin_native.learners.grouped import Group, GroupLearner
from mekatwin_native.learners.ibk.model import WEIGHTINGS, NeighbourModels
from mekatwin_native.learners.ibk.sparse import SparseRanges, sparse_ranges

_SEARCH, _DISTANCE = "weka.core.neighboursearch.LinearNNSearch", "weka.core.EuclideanDistance"


def _default_search(text: str) -> Parameters:
    """Accept Weka's default search, which Weka prints in every command line, and no other."""
    name, *words = split_words(text) or ("",)
    distance = split_words(words[1]) if len(words) == 2 and words[0] == "-A" else None
    if name != _SEARCH or (words and distance not in [(_DISTANCE,), (_DISTANCE, "-R", "first-last")]):
        raise NoTwin(f"IBk's search {text} has no native twin. Only Weka's default has.")
    return {}


@Declaration(
    "weka.classifiers.lazy.IBk",
    options={
        "-K": Option("k", integer, 1),
        "-W": Option("window", integer, 0),
        "-E": Option(None),  # Only for a numeric class.
        "-I": Option("weighting", value="inverse"),
        "-F": Option("weighting", value="similarity"),
        "-A": Option(
            None, str, Only(f'{_SEARCH} -A "{_DISTANCE} -R first-last"'), parameters=_default_search
        ),
    },
    lacking={"-X": "choosing k by cross-validation"},
    constructors=((), ("k",)),
    setters={"kNN": "k", "windowSize": "window"},
    traits=Trait.DISTANCES,
    command_line=CommandLine(remembers_rows=True),
    examples=("", "-K 3", "-K 5 -I", "-K 4 -F"),
)
@documented()
@estimator
class IBk(GroupLearner):
    """A vote of the nearest training rows, the twin of `weka.classifiers.lazy.IBk`.

    Distance is Euclidean, with each numeric column scaled to its range. Two codes of a nominal column are
    0 or 1 apart, and a missing value is as far from the other as it could be.

    Parameters
    ----------
    k : int, default 1
        The number of neighbours (Weka's `-K`). Rows that tie with the last of them vote too.
    weighting : {"uniform", "inverse", "similarity"}, default "uniform"
        Whether a vote counts 1, one over its distance (`-I`), or 1 minus its distance (`-F`).
    window : int, default 0
        If not 0, only so many of the last training rows are kept (`-W`).
    {nominal}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, in the order of the columns of `predict_proba`.

    Notes
    -----
    As in Weka, each test row widens the ranges for itself and for the rows after it. So a row's scores can
    depend on those before it in the same call. Every call starts again from the training ranges.

    Examples
    --------
    >>> from mekatwin.native import IBk
    >>> model = IBk(k=3).fit([[1.0], [2.0], [4.0], [6.0]], ["low", "low", "high", "high"])
    >>> model.predict([[1.5], [5.0]]).tolist()
    ['low', 'high']
    """

    k: int = 1
    weighting: str = "uniform"
    window: int = 0

    def _check_parameters(self) -> None:
        whole_number("k", self.k)
        one_of("weighting", self.weighting, WEIGHTINGS)
        whole_number("window", self.window, least=0)

    def _learns_from_test_rows(self) -> bool:
        return True

    def _require_memory(self, store: Store, n_classes: int, n_rows: int) -> None:
        """A window may leave few of the rows, so nothing is refused then."""
        n_values = 0 if self.window else n_rows * len(store.rows.values) // max(store.n_rows, 1)
        require_memory(
            n_values * (8 if store.rows.dense else 12),
            f"IBk, whose models keep {n_rows:,} rows in all,",
            "Use fewer rows, or a method whose models share their rows, such as BR.",
        )

    def fit_group(self, group: Group) -> NeighbourModels:
        return self._models_of(self._in_window(group), None)

    def _fit_placed(self, group: Group, store: Store, tasks: Tasks, members: list[int]) -> NeighbourModels:
        if not group.is_sparse:
            return self.fit_group(group)
        group = self._in_window(group)
        ranges = sparse_ranges(group, tasks.take(np.array(members)), store.relation.scored_first)
        if ranges is not None:  # A column may then omit zeros that lie outside its range.
            group = group._replace(rows=omitting_zeros(group.rows))
        return self._models_of(group, ranges)

    def _in_window(self, group: Group) -> Group:
        return _last_rows(group, int(self.window)) if 0 < self.window < len(group.weights) else group

    def _models_of(self, group: Group, ranges: SparseRanges | None) -> NeighbourModels:
        own = group._replace(rows=by_column(group.rows), weights=group.weights.copy())
        return NeighbourModels(own, int(self.k), WEIGHTINGS.index(self.weighting), ranges)


def _last_rows(group: Group, count: int) -> Group:
    last = np.arange(len(group.weights))[-count:]
    return group._replace(
        rows=gathered(group.rows, last, None),
        weights=group.weights[last],
        targets=group.targets.take(last, axis=1),
        extras=gathered(group.extras, None, last),
    )
