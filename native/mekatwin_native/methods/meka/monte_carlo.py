"""Chains that draw labelsets for each test row, and predict the likeliest that they meet."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import reduce

import numpy as np

from mekatwin_native.core.declaration import WEKA_J48, CommandLine, Configured, Declaration
from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.method import Scorers
from mekatwin_native.core.options import (
    Option,
    Parameters,
    integer,
    is_positive,
    number,
    word_of,
    zero_if_negative,
)
from mekatwin_native.core.parameters import number_between, one_of, switch, whole_number
from mekatwin_native.core.store import Store
from mekatwin_native.core.views import Views
from mekatwin_native.errors import NoTwin
from mekatwin_native.java.random import generator
from mekatwin_native.methods.chains.base import SeededLinks, chain_order, shuffled, with_chain_documented
from mekatwin_native.methods.chains.conditionals import Conditionals
from mekatwin_native.methods.chains.dependence import MEASURES, dependences
from mekatwin_native.methods.chains.links import Ordered, earlier
from mekatwin_native.methods.chains.payoffs import PAYOFFS, OrderEvaluator
from mekatwin_native.methods.chains.population import cooling_swaps, even_swaps, evolve, swapped
from mekatwin_native.methods.chains.sampling import NO_PICKS, LikeliestSamples, Sampler, orders_of
from mekatwin_native.methods.chains.trellis import Trellis, marks, reordered
from mekatwin_native.methods.chains.walks import Population
from mekatwin_native.methods.deciding import deciding
from mekatwin_native.methods.label_pairs import BYTES_A_LINK, require_for_pairs
from mekatwin_native.methods.meka.options import DEPENDENCE_MEASURES, SEED_OPTION, TRELLIS_OPTIONS
from mekatwin_native.methods.transformation import with_learner_documented

_MOST_STEPS = 1_000_000

_with_samples_documented = documented(
    n_samples="""n_samples : int, default 10
        MEKA's -Iy: how many labelsets it draws for a test row. One random stream goes through all rows of a
        call, so a row's scores depend on its place among them.""",
)


@estimator
class _MonteCarlo(SeededLinks):
    n_samples: int = 10

    def _check_parameters(self) -> None:
        super()._check_parameters()
        whole_number("n_samples", self.n_samples, least=0)

    def _fit_conditionals(
        self, store: Store, views: Views, Y: np.ndarray, labels: np.ndarray, shown: np.ndarray
    ) -> Conditionals:
        """Without samples, all that is left is a chain of decisions."""
        found = super()._fit_conditionals(store, views, Y, labels, shown)
        return found if self.n_samples else replace(found, models=deciding(found.models))


def _single(order: Sequence[int], stream: np.ndarray, n_samples: int) -> Sampler:
    return Sampler(Population(np.array([order], np.int64), 0, NO_PICKS), int(stream[0]), n_samples)


_SAMPLING_OPTIONS = {
    "-Iy": Option("n_samples", zero_if_negative, 10),
    "-P": Option(None, str, "Exact match"),  # Only PMCC uses the payoff.
    **SEED_OPTION,
}


def _keeps_its_chain(method: Configured) -> bool:
    """Java keeps the last chain, which also spares the next training a shuffle's random numbers."""
    return bool(method.settings["-Is"] or method.settings["-S"])


@Declaration(
    "meka.classifiers.multilabel.MCC",
    options={"-Is": Option("n_swaps", zero_if_negative, 0), **_SAMPLING_OPTIONS},
    base=WEKA_J48,
    missing_labels="kept",
    command_line=CommandLine(remembers_rows=True, remembers_training=_keeps_its_chain),
    examples=("", "-Is 3", "-Iy 30", '-Is 2 -P "Hamming score"', "-S 3"),
)
@with_learner_documented
@with_chain_documented
@_with_samples_documented
@estimator
class MonteCarloClassifierChain(Ordered, _MonteCarlo):
    """A chain that looks for a likelier labelset than its decisions: `meka.classifiers.multilabel.MCC`.

    The scores are that labelset, 0 or 1.

    Parameters
    ----------
    {estimator}
    {n_samples}
    n_swaps : int, default 0
        MEKA's -Is: how often two labels change places in the chain. MEKA means to undo a swap that does not
        pay, but never does. So its payoff (-P) has no effect, and there is no parameter for it.
    {chain_seed}
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    Most rows have the first label, but the likeliest labelset does not.

    >>> from mekatwin.native import MonteCarloClassifierChain, NaiveBayes
    >>> X, Y = [[0]] * 20, [[0, 0]] * 8 + [[1, 0]] * 6 + [[1, 1]] * 6
    >>> MonteCarloClassifierChain(NaiveBayes()).fit(X, Y).predict_proba([[0]]).tolist()
    [[0.0, 0.0]]
    """

    n_swaps: int = 0

    def _check_parameters(self) -> None:
        super()._check_parameters()
        whole_number("n_swaps", self.n_swaps, least=0, most=_MOST_STEPS)

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        samplers = []
        for seed in self._seeds(views, seeds):
            stream = generator(seed)
            order = tuple(chain_order(Y.shape[1], seed, stream).tolist())
            order = reduce(swapped, even_swaps(stream, len(order), int(self.n_swaps)), order)
            samplers.append(_single(order, stream, int(self.n_samples)))
        chains = orders_of(samplers)
        return LikeliestSamples(self._fit_conditionals(store, views, Y, chains, earlier(chains)), samplers)


def _may_throw_in_reordering(trellis: Configured) -> str | None:
    return "Java's CT may throw as it reorders its trellis" if trellis.settings["-Is"] > 0 else None


@Declaration(
    "meka.classifiers.multilabel.CT",
    options={
        **TRELLIS_OPTIONS,
        "-X": Option("dependence", word_of(DEPENDENCE_MEASURES), "Ibf"),
        "-Is": Option("reorder", is_positive, 0),
        **_SAMPLING_OPTIONS,
    },
    base=WEKA_J48,
    missing_labels="kept",
    compares_labels=lambda trellis, header: trellis.reorder,
    command_line=CommandLine(
        needs_java=_may_throw_in_reordering, remembers_rows=True, remembers_training=_keeps_its_chain
    ),
    examples=("", "-H 3", "-L 3", "-Is 1", "-Is 1 -X C", "-Iy 30", '-P "Hamming score"', "-S 3"),
)
@with_learner_documented
@with_chain_documented
@_with_samples_documented
@estimator
class ClassifierTrellis(Ordered, _MonteCarlo):
    """A Monte Carlo chain in a grid, where a label sees few others: `meka.classifiers.multilabel.CT`.

    The scores are the likeliest labelset that it meets, 0 or 1.

    Parameters
    ----------
    {estimator}
    {grid}
    density : int, default 1
        MEKA's -L. At 0 a label sees none; at 1 those to its left and above; at 2 also the one above and to
        the left; from 3 also the second to the left and the second above.
    reorder : bool, default False
        MEKA's -Is above 0: whether to place labels beside those that they depend on. MEKA's ordering throws
        on most data. Where it does, this gives the order that was meant.
    dependence : str, default "binary_information"
        MEKA's -X: the measure for that, as in `BayesianClassifierChain` but for "errors".
    {n_samples}
    {chain_seed}
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import ClassifierTrellis
    >>> X, Y = [[x] for x in range(20)], [[x < 5, x < 10, x >= 10, x >= 15] for x in range(20)]
    >>> ClassifierTrellis(width=2).fit(X, Y).predict_proba([[7]]).tolist()
    [[0.0, 1.0, 0.0, 0.0]]
    """

    width: int | None = None
    density: int = 1
    reorder: bool = False
    dependence: str = "binary_information"

    def _check_parameters(self) -> None:
        super()._check_parameters()
        Trellis.check(self.width, self.density)
        switch("reorder", self.reorder)
        one_of("dependence", self.dependence, MEASURES)

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        require_for_pairs(BYTES_A_LINK * views.size, Y.shape[1])
        grid, samplers, shown = Trellis.of(Y.shape[1], self.width, self.density), [], []
        for index, seed in enumerate(self._seeds(views, seeds)):
            stream = generator(seed)
            order = chain_order(grid.size, seed, stream).tolist()
            if self.reorder:
                weights = dependences(Y[views.one(index).rows], self.dependence)
                order = reordered(order, grid, weights, stream, may_repeat=True)
            # A label that the ordering has lost gives every sample a probability of 0.
            samplers.append(
                _single(order, stream, int(self.n_samples) if len(set(order)) == grid.size else 0)
            )
            shown.append(marks(order, grid.parents())[order])
        conditionals = self._fit_conditionals(store, views, Y, orders_of(samplers), np.concatenate(shown))
        return LikeliestSamples(conditionals, samplers)


_JAVA_PAYOFFS = {
    "Exact match": "exact_match",
    "Hamming score": "hamming_score",
    "Accuracy": "jaccard_index",
    "Jaccard index": "jaccard_index",
    "ZeroOne loss": "zero_one_loss",
    "Hamming loss": "hamming_loss",
    "Jaccard distance": "jaccard_distance",
}


def _read_payoff(word: str) -> Parameters:
    if word not in _JAVA_PAYOFFS:
        known = ", ".join(_JAVA_PAYOFFS)
        raise NoTwin(f"PMCC's payoff {word!r} has no native twin. Those that have are {known}.")
    return {"payoff": _JAVA_PAYOFFS[word]}


def _prints_its_search(method: Configured) -> str | None:
    return "PMCC prints its search under -O" if method.settings["-O"] > 0 else None


@Declaration(
    "meka.classifiers.multilabel.PMCC",
    options={
        "-M": Option("n_chains", integer, 10),
        "-O": Option("cool", is_positive, 0),
        "-B": Option("cooling_rate", number, 0.03),
        "-Is": Option("n_swaps", integer, 0),  # With this default, Java throws.
        **_SAMPLING_OPTIONS,
        "-P": Option(None, str, "Exact match", parameters=_read_payoff),
    },
    base=WEKA_J48,
    command_line=CommandLine(needs_java=_prints_its_search, remembers_rows=True),
    examples=(
        *("-Is 50", "-Is 12", "-Is 12 -M 4", "-Is 12 -O 1", "-Is 12 -O 1 -B 0.5", "-Is 12 -Iy 3"),
        *("-Is 12 -S 2", '-Is 12 -P "Hamming score"', "-Is 12 -P Accuracy"),
    ),
)
@with_learner_documented
@_with_samples_documented
@estimator
class PopulationClassifierChain(_MonteCarlo):
    """Monte Carlo chains in the best of many orders: `meka.classifiers.multilabel.PMCC`.

    It swaps two labels at a time, and keeps the orders that score best on the training rows. Each sample
    comes from one of these, picked in proportion to that payoff. The scores are the likeliest labelset that
    it meets, 0 or 1. If every payoff is 0, on which Java throws, it keeps the first order alone.

    Parameters
    ----------
    {estimator}
    n_chains : int, default 10
        MEKA's -M: how many orders it keeps.
    n_swaps : int, default 50
        MEKA's -Is: how many it tries after the first. At least `n_chains`.
    payoff : str, default "exact_match"
        MEKA's -P: "exact_match", "hamming_score", "jaccard_index", or 1 minus these: "zero_one_loss",
        "hamming_loss", "jaccard_distance". As in MEKA, higher counts as better even for a loss.
    cool : bool, default False
        MEKA's -O 1: whether swaps come to spare the start of the chain.
    cooling_rate : float, default 0.03
        MEKA's -B: how soon they do.
    {n_samples}
    seed : int, default 0
        MEKA's -S.
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import PopulationClassifierChain
    >>> X, Y = [[x] for x in range(20)], [[x < 5, x < 10, x >= 10] for x in range(20)]
    >>> PopulationClassifierChain(n_chains=3, n_swaps=5).fit(X, Y).predict_proba([[7]]).tolist()
    [[0.0, 1.0, 0.0]]
    """

    n_chains: int = 10
    n_swaps: int = 50
    payoff: str = "exact_match"
    cool: bool = False
    cooling_rate: float = 0.03

    def _check_parameters(self) -> None:
        super()._check_parameters()
        whole_number("n_swaps", self.n_swaps, least=whole_number("n_chains", self.n_chains), most=_MOST_STEPS)
        one_of("payoff", self.payoff, PAYOFFS)
        switch("cool", self.cool)
        if number_between("cooling_rate", self.cooling_rate) < 0:
            raise ValueError(f"cooling_rate must not be negative, as {self.cooling_rate!r} is.")

    def _count_models(self, n_labels: int) -> int:
        return (int(self.n_swaps) + 1) * n_labels

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        samplers = [
            self._search(store, views._replace(sample=views.sample[index : index + 1]), Y, generator(seed))
            for index, seed in enumerate(self._seeds(views, seeds))
        ]
        each = views._replace(sample=views.sample.repeat([len(it.chains.orders) for it in samplers]))
        chains = orders_of(samplers)
        return LikeliestSamples(self._fit_conditionals(store, each, Y, chains, earlier(chains)), samplers)

    def _search(self, store: Store, view: Views, Y: np.ndarray, stream: np.ndarray) -> Sampler:
        n_labels, n_swaps = Y.shape[1], int(self.n_swaps)
        first = tuple(shuffled(n_labels, stream).tolist())
        if self.cool:
            swaps = cooling_swaps(stream, n_labels, n_swaps, float(self.cooling_rate))
        else:
            swaps = even_swaps(stream, n_labels, n_swaps)
        evaluator = OrderEvaluator(self._fit_tasks, store, view, Y, self.payoff)
        orders, payoffs = evolve(first, swaps, int(self.n_chains), evaluator)
        shares = payoffs / payoffs.cumsum()[-1]
        chains = Population(np.array(orders, np.int64), int(shares.argmax()), shares.cumsum())
        scored = deepcopy(evaluator.rows) if self._learner()._learns_from_test_rows() else None
        return Sampler(chains, int(stream[0]), int(self.n_samples), scored)
