"""Classifier chains: each label's model also sees the labels before it."""

from collections.abc import Sequence

import numpy as np

from mekatwin_native.compiling import kernel
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.learner import LEADING_COLUMN, Models, binary_tasks
from mekatwin_native.core.method import Scorers, WeightedMethod
from mekatwin_native.core.parameters import java_seed, one_of, whole_number
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import Extras, Views
from mekatwin_native.java.random import generator, shuffle
from mekatwin_native.methods.meka.binary_relevance import lines_of
from mekatwin_native.methods.transformation import BatchTransformation, with_learner_documented
from mekatwin_native.methods.votes import BINARY_CLASSES, MEKA_DECISION, NOBODY, add_votes, in_turns


@with_learner_documented
@estimator
class ClassifierChain(BatchTransformation, WeightedMethod):
    """A model for each label, which also sees the labels before it: `meka.classifiers.multilabel.CC`.

    The scores are its decisions, 0 or 1, in the order of the columns.

    Parameters
    ----------
    {estimator}
    order : {"shuffled", "columns"} or sequence of int, default "shuffled"
        The order of the labels in the chain. MEKA shuffled them in 2013, and today keeps the columns'.
    seed : int, default 0
        Of the shuffle. An ensemble gives each member a seed, of which 0 keeps the order of the columns.
    {tree_options}
    {n_jobs}
    {nominal}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import ClassifierChain
    >>> X, Y = [[1], [2], [8], [9]], [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> ClassifierChain(order=[1, 0]).fit(X, Y).predict_proba([[7]]).tolist()
    [[0.0, 1.0]]
    """

    order: str | Sequence[int] = "shuffled"
    seed: int = 0

    def check(self, n_labels: int | None = None) -> None:
        super().check(n_labels)
        java_seed(self.seed)
        if isinstance(self.order, str) or np.ndim(self.order) != 1:
            one_of("order", self.order, ("shuffled", "columns"))
            return
        chain = [whole_number("An index in order", label, least=0) for label in self.order]
        if sorted(chain) != list(range(n_labels or len(chain))):
            raise ValueError(f"order must hold each label's index once, not {chain}.")

    def _count_models(self, n_labels: int) -> int:
        return n_labels

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        n_labels = Y.shape[1]
        chains = self._chains(views.size, n_labels, seeds)
        # `CNode` puts the earlier labels before the features, and in the order of their columns.
        labels = Extras(np.ascontiguousarray(Y.T, np.float64), np.full(n_labels, 2, np.int64), n_labels)
        links = Views(views.samples, views.sample.repeat(n_labels), views.features, labels, earlier(chains))
        tasks = binary_tasks(links, Y.T, chains.reshape(-1), LEADING_COLUMN)
        return Chains(self._fit_tasks(store, tasks), chains)

    def _chains(self, count: int, n_labels: int, seeds: Sequence[int] | None) -> np.ndarray:
        chains = np.empty((count, n_labels), np.int64)
        chains[:] = np.arange(n_labels) if isinstance(self.order, str) else self.order
        if isinstance(self.order, str) and self.order == "shuffled":
            for chain, seed in zip(chains, [int(self.seed)] * count if seeds is None else seeds, strict=True):
                if seed or seeds is None:  # Today's `CC` takes the seed 0 for no shuffle.
                    shuffle(chain, generator(seed))
        return chains


def earlier(chains: np.ndarray) -> np.ndarray:
    """For each link of each chain in turn, a line that marks the labels before it."""
    n_labels = chains.shape[1]
    return (chains.argsort()[:, np.newaxis] < np.arange(n_labels)[:, np.newaxis]).reshape(-1, n_labels)


class Chains(Scorers):
    """A chain for each view. Links are asked in waves, each of all those whose inputs are decided.

    A tree reads few of the labels that it sees, so its chains take a few waves, not one for each label.
    """

    def __init__(self, models: Models, chains: np.ndarray) -> None:
        self.models, self.chains = models, chains
        wave, self.kept_on, self.read_from = _plan_waves(chains, models.extras_read(earlier(chains)))
        self.waves = [np.flatnonzero(wave == number) for number in range(wave.max() + 1)]
        self.n_kept = int(self.kept_on.max()) + 1

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        n_rows, n_labels = len(rows.start) - 1, self.chains.shape[1]
        query = Query(rows, np.zeros((self.n_kept, n_rows)), self.read_from)
        line = lines_of(self.chains.reshape(-1), n_labels, group)
        totals = np.zeros((self.chains.size // group, n_rows))
        for wave in self.waves:
            for turn, answers in in_turns(self.models, query, wave):
                add_votes(answers, MEKA_DECISION, turn, line, totals)
                if wave is not self.waves[-1]:
                    add_votes(answers, MEKA_DECISION, turn, self.kept_on, query.extras)
        return totals.reshape(-1, n_labels, n_rows)

    def format_trees(self) -> list[str]:
        return [self.models.format_tree(link, BINARY_CLASSES) for link in range(self.chains.size)]


@kernel
def _plan_waves(chains: np.ndarray, reads: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each link's wave, the line for its decisions if a later link reads them, and the lines it reads."""
    n_chains, n_labels = chains.shape
    wave, kept_on = np.zeros(chains.size, np.int64), np.empty(chains.size, np.int64)
    read_from, link_of = np.empty(reads.shape, np.int32), np.empty(n_labels, np.int64)
    n_kept = 0
    for chain in range(n_chains):
        for place in range(n_labels):
            link = chain * n_labels + place
            link_of[chains[chain, place]], kept_on[link] = link, NOBODY
            for label in range(n_labels):
                read_from[link, label] = NOBODY
                if reads[link, label]:
                    source = link_of[label]
                    if kept_on[source] == NOBODY:
                        kept_on[source], n_kept = n_kept, n_kept + 1
                    read_from[link, label], wave[link] = kept_on[source], max(wave[link], wave[source] + 1)
    return wave, kept_on, read_from
