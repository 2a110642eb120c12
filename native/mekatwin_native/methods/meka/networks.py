"""Dependency networks: each label's model sees other labels, in no order, and Gibbs sampling scores them."""

from collections.abc import Sequence

import numpy as np

from mekatwin_native.core.declaration import WEKA_J48, CommandLine, Configured, Declaration
from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.method import Scorers
from mekatwin_native.core.options import Option, integer, word_of, zero_if_negative
from mekatwin_native.core.parameters import one_of, whole_number
from mekatwin_native.core.store import Store
from mekatwin_native.core.views import Views
from mekatwin_native.java.random import generator
from mekatwin_native.methods.chains.base import SeededLinks, shuffled, with_chain_documented
from mekatwin_native.methods.chains.dependence import MEASURES, dependences
from mekatwin_native.methods.chains.sampling import GibbsMeans
from mekatwin_native.methods.chains.trellis import Trellis, marks, reordered
from mekatwin_native.methods.label_pairs import BYTES_A_LINK, require_for_pairs
from mekatwin_native.methods.meka.options import DEPENDENCE_MEASURES, SEED_OPTION, TRELLIS_OPTIONS
from mekatwin_native.methods.transformation import with_learner_documented

_with_sweeps_documented = documented(
    sweeps="""n_sweeps : int, default 1000
        MEKA's -I: how often it draws every label of a test row, given the others, starting from zeros. One
        random stream goes through all rows of a call, so a row's scores depend on its place among them.
    n_collected : int, default 100
        MEKA's -Ic: a score is a label's mean over so many last sweeps. As in MEKA the first of them counts
        as 0, so a certain label scores 0.99.
    seed : int, default 0
        MEKA's -S.""",
)


@estimator
class _Network(SeededLinks):
    n_sweeps: int = 1000
    n_collected: int = 100

    def _check_parameters(self) -> None:
        super()._check_parameters()
        whole_number("n_sweeps", self.n_sweeps, least=0)
        whole_number("n_collected", self.n_collected)

    def _shown(self, Y: np.ndarray, seed: int, stream: np.ndarray) -> np.ndarray:
        """A boolean mask of labels × labels, whose row `j` marks those that label `j` sees."""
        raise NotImplementedError

    def _spoils_the_row(self, views: Views) -> bool:
        return False

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        require_for_pairs(BYTES_A_LINK * views.size, Y.shape[1])
        streams, shown = [], []
        for number, seed in enumerate(self._seeds(views, seeds)):
            stream = generator(seed)
            shown.append(self._shown(Y[views.one(number).rows], seed, stream))
            streams.append(int(stream[0]))
        labels = np.arange(Y.shape[1])[np.newaxis].repeat(views.size, axis=0)
        conditionals = self._fit_conditionals(store, views, Y, labels, np.concatenate(shown))
        sizes = int(self.n_sweeps), int(self.n_collected)
        return GibbsMeans(conditionals, streams, *sizes, self._spoils_the_row(views))


_SWEEP_OPTIONS = {
    "-I": Option("n_sweeps", zero_if_negative, 1000),
    "-Ic": Option("n_collected", integer, 100),
    **SEED_OPTION,
}
# A thousand sweeps take Java long, so only the defaults have them.
_EXAMPLES = ("", "-I 150", "-I 60 -Ic 20", "-I 120 -S 3")


@Declaration(
    "meka.classifiers.multilabel.CDN",
    options=_SWEEP_OPTIONS,
    base=WEKA_J48,
    missing_labels="kept",
    command_line=CommandLine(remembers_rows=True, uses_test_labels="starts from the labels in a test row"),
    examples=_EXAMPLES,
)
@with_learner_documented
@_with_sweeps_documented
@estimator
class ConditionalDependencyNetwork(_Network):
    """A model for each label, which sees all the others: `meka.classifiers.multilabel.CDN`.

    It is a poor member of an ensemble. In MEKA each member changes the test row for the next, which then
    scores one label fewer, and the twin keeps that.

    Parameters
    ----------
    {estimator}
    {sweeps}
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import ConditionalDependencyNetwork
    >>> X, Y = [[x] for x in range(20)], [[x < 5, x >= 10] for x in range(20)]
    >>> ConditionalDependencyNetwork().fit(X, Y).predict_proba([[2], [18]]).tolist()
    [[0.99, 0.0], [0.0, 0.99]]
    """

    def _shown(self, Y: np.ndarray, seed: int, stream: np.ndarray) -> np.ndarray:
        return ~np.eye(Y.shape[1], dtype=np.bool_)

    def _spoils_the_row(self, views: Views) -> bool:
        """A member with a choice of the features gets a row of its own."""
        return not len(views.features)


def _may_throw_in_reordering(trellis: Configured) -> str | None:
    return "Java's CDT may throw as it reorders its trellis" if trellis.settings["-X"] != "None" else None


@Declaration(
    "meka.classifiers.multilabel.CDT",
    options={
        **TRELLIS_OPTIONS,
        "-X": Option("dependence", word_of({**DEPENDENCE_MEASURES, "None": None}), "None"),
        **_SWEEP_OPTIONS,
    },
    base=WEKA_J48,
    missing_labels="kept",
    compares_labels=lambda trellis, header: trellis.dependence is not None,
    command_line=CommandLine(needs_java=_may_throw_in_reordering, remembers_rows=True),
    examples=(*_EXAMPLES, "-I 120 -H 3", "-I 120 -H 2 -L 2", "-I 120 -X Ibf"),
)
@with_learner_documented
@with_chain_documented
@_with_sweeps_documented
@estimator
class ConditionalDependencyTrellis(_Network):
    """A dependency network in a grid, where a label sees its neighbours: `meka.classifiers.multilabel.CDT`.

    The labels lie in the grid in a random order.

    Parameters
    ----------
    {estimator}
    {grid}
    density : int, default 1
        MEKA's -L. At 0 a label sees none, at 1 its four neighbours, and from 2 the diagonal ones too. On most
        grids Java throws from 2.
    dependence : str, optional
        MEKA's -X. If given, labels are placed beside those that they depend on, by a measure of
        `BayesianClassifierChain` but for "errors". MEKA's ordering throws on most data. Where it does, this
        gives the order that was meant.
    {sweeps}
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import ConditionalDependencyTrellis
    >>> X, Y = [[x] for x in range(20)], [[x < 5, x >= 10] for x in range(20)]
    >>> ConditionalDependencyTrellis(n_collected=10).fit(X, Y).predict_proba([[2], [18]]).tolist()
    [[0.9, 0.0], [0.0, 0.9]]
    """

    width: int | None = None
    density: int = 1
    dependence: str | None = None

    def _check_parameters(self) -> None:
        super()._check_parameters()
        Trellis.check(self.width, self.density)
        if self.dependence is not None:
            one_of("dependence", self.dependence, MEASURES)

    def _shown(self, Y: np.ndarray, seed: int, stream: np.ndarray) -> np.ndarray:
        grid = Trellis.of(Y.shape[1], self.width, self.density)
        order = shuffled(grid.size, generator(seed)).tolist()
        if self.dependence is not None:
            order = reordered(order, grid, dependences(Y, self.dependence), stream, may_repeat=False)
        return marks(order, grid.neighbours())
