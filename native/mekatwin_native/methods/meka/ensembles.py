"""MEKA's ensembles of chains or of binary relevance, which differ in the rows that a member gets."""

import numpy as np

from mekatwin_native.core.estimator import MultiLabelClassifier, estimator
from mekatwin_native.core.parameters import java_seed, one_of, whole_number
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.samples import Samples, listed_rows, rows_with_weight
from mekatwin_native.java.random import draws, shuffle
from mekatwin_native.methods.meka.chain import chain_for_seed
from mekatwin_native.methods.tree_based import TreeBased
from mekatwin_native.methods.votes import MEKA_DECISION, PROBABILITY, scores_by_row


@estimator
class _Ensemble(TreeBased, MultiLabelClassifier):
    """The score is the mean of the members': of "cc" members' decisions, or "br" members' probabilities."""

    member: str = "cc"
    n_members: int = 10
    seed: int = 1

    def _samples(self, n_rows: int, seeds: list[int]) -> Samples:
        raise NotImplementedError

    def _chain_seeds(self, seeds: list[int]) -> list[int]:
        return seeds

    def _learn(self, rows: Rows, Y: np.ndarray) -> None:
        n_rows, n_labels = Y.shape
        members = np.arange(whole_number("n_members", self.n_members))
        seeds = (java_seed(self.seed) + members).astype(np.int32).tolist()  # Wrapping round, as Java's do.
        if one_of("member", self.member, ("cc", "br")) == "cc":
            chains = np.array([chain_for_seed(n_labels, seed) for seed in self._chain_seeds(seeds)])
            target, self._rule = chains.reshape(-1), MEKA_DECISION
        else:
            chains, target, self._rule = None, np.tile(np.arange(n_labels), len(members)), PROBABILITY
        samples = self._samples(n_rows, seeds)
        self._train(rows, Y.T, samples, target=target, sample=members.repeat(n_labels), chains=chains)
        self._divisors = np.full(n_labels, float(len(members)))

    def _score(self, rows: Rows) -> np.ndarray:
        return scores_by_row(self._poll(self._columns(rows), self._rule, self._n_labels), self._divisors)


@estimator
class BaggingML(_Ensemble):
    """Members trained on bootstrap samples (`meka.classifiers.multilabel.meta.BaggingML`).

    A row that is drawn several times appears once, with that count as its weight.
    """

    def _samples(self, n_rows: int, seeds: list[int]) -> Samples:
        counts = [np.bincount(draws(seed, n_rows, n_rows), minlength=n_rows) for seed in seeds]
        return rows_with_weight(np.array(counts))


@estimator
class EnsembleML(_Ensemble):
    """Members trained on `percent` of the rows (`meka.classifiers.multilabel.meta.EnsembleML`).

    Each member shuffles the rows on top of the earlier members' shuffles, and takes the first.
    """

    member: str = "br"
    percent: int = 67

    def _samples(self, n_rows: int, seeds: list[int]) -> Samples:
        size = n_rows * whole_number("percent", self.percent, most=100) // 100
        order, taken = np.arange(n_rows, dtype=np.int64), np.empty((len(seeds), size), np.int64)
        for member, seed in enumerate(seeds):
            shuffle(order, seed)
            taken[member] = order[:size]
        return listed_rows(taken)

    def _chain_seeds(self, seeds: list[int]) -> list[int]:
        """MEKA seeds a chain with the member's number, whatever the ensemble's seed."""
        return list(range(len(seeds)))
