"""Links: models of one label that also see some of the others. A chain decides its links in order."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mekatwin_native.compiling import kernel
from mekatwin_native.core.inputs import MISSING
from mekatwin_native.core.learner import LEADING_COLUMN, ClassColumn, Models, Tasks, binary_tasks
from mekatwin_native.core.method import Scorers
from mekatwin_native.core.parameters import one_of, whole_number
from mekatwin_native.core.rows import Rows, count_rows
from mekatwin_native.core.store import Query
from mekatwin_native.core.views import Extras, Samples, Views
from mekatwin_native.methods.deciding import tally
from mekatwin_native.methods.label_pairs import BYTES_A_LINK, require_for_pairs
from mekatwin_native.methods.meka.binary_relevance import lines_of
from mekatwin_native.methods.votes import BINARY_CLASSES, MEKA_DECISION, NOBODY
from mekatwin_native.weka.class_columns import AmongLabels


def check_order(order: str | Sequence[int], words: Sequence[str], n_labels: int | None) -> None:
    """An order is one of the words, or a permutation of the labels."""
    if isinstance(order, str) or np.ndim(order) != 1:
        one_of("order", order, words)
        return
    chain = [whole_number("An index in order", label, least=0) for label in order]
    if sorted(chain) != list(range(n_labels or len(chain))):
        raise ValueError(f"order must hold each label's index once, not {chain}.")


def earlier(chains: np.ndarray) -> np.ndarray:
    """A boolean mask with a row for each link of each chain in turn, which marks the labels before it."""
    n_labels = chains.shape[1]
    require_for_pairs(BYTES_A_LINK * len(chains), n_labels)
    return (chains.argsort()[:, np.newaxis] < np.arange(n_labels)[:, np.newaxis]).reshape(-1, n_labels)


def views_of(samples: Samples, origins: Views, n_each: int) -> Views:
    """A view of each sample. Each `n_each` consecutive ones have the features of one of the `origins`."""
    features = origins.features[origins.sample.repeat(n_each)] if len(origins.features) else origins.features
    return Views(samples, np.arange(origins.size * n_each), features)


def labels_as_extras(Y: np.ndarray, n_leading: int) -> Extras:
    values = np.ascontiguousarray(Y.T, np.float64)
    values[values == MISSING] = np.nan
    return Extras(values, np.full(len(values), 2, np.int64), min(n_leading, len(values)))


def link_tasks(
    views: Views, Y: np.ndarray, labels: np.ndarray, shown: np.ndarray, column: ClassColumn = LEADING_COLUMN
) -> Tasks:
    """A task for each entry of `labels`, of shape (views, links). `shown` marks what each one sees.

    The labels keep the order of their columns: before the features in MEKA, and as in the file in Mulan.
    """
    extras = labels_as_extras(Y, column.n_leading if isinstance(column, AmongLabels) else Y.shape[1])
    links = Views(views.samples, views.sample.repeat(labels.shape[1]), views.features, extras, shown)
    return binary_tasks(links, Y.T, labels.reshape(-1), column)


class Ordered:
    """For an estimator whose scorers have `chains`."""

    _scorers: Any

    @property
    def order_(self) -> list[int]:
        """The labels in the order in which the fitted chain takes them, as `format_trees` does."""
        return self._scorers.chains[0].tolist()


class Chains(Scorers):
    """A chain for each view. Links are queried in waves: each wave has all those whose inputs are decided.

    A tree reads few of the labels that it sees, so its chains take a few waves, not one for each label.
    Without `shown`, a link sees all the labels before it.
    """

    decision = MEKA_DECISION

    def __init__(self, models: Models, chains: np.ndarray, shown: np.ndarray | None = None) -> None:
        self.models, self.chains = models, chains
        reads = models.extras_read(earlier(chains) if shown is None else shown)
        wave, self.kept_on, self.read_from = _plan_waves(chains, reads)
        self.waves = [np.flatnonzero(wave == number) for number in range(wave.max() + 1)]
        self.n_kept = int(self.kept_on.max()) + 1

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        return self.added_up(rows, group, [self.decision])[0]

    def added_up(self, rows: Rows, group: int, rules: Sequence[int]) -> np.ndarray:
        """The totals by each rule of `add_votes`. Only decisions add up the same in any order."""
        n_labels = self.chains.shape[1]
        line = lines_of(self.chains.reshape(-1), n_labels, group)
        totals = np.zeros((len(rules), self.chains.size // group, count_rows(rows)))
        query = Query(rows, np.zeros((self.n_kept, count_rows(rows))), self.read_from)
        wanted = [(rule, line, into) for rule, into in zip(rules, totals, strict=True)]
        for wave in self.waves[:-1]:
            tally(self.models, query, wave, (self.decision, self.kept_on, query.extras), *wanted)
        tally(self.models, query, self.waves[-1], *wanted)
        return totals.reshape(len(rules), -1, n_labels, count_rows(rows))

    def format_trees(self) -> list[str]:
        return [self.models.format_tree(link, BINARY_CLASSES) for link in range(self.chains.size)]


@kernel
def _plan_waves(chains: np.ndarray, reads: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each link's wave; the index of its stored decisions, if a later link reads them; and those it reads."""
    n_chains, n_labels = chains.shape
    wave, kept_on = np.zeros(chains.size, np.int64), np.empty(chains.size, np.int64)
    read_from, link_of = np.empty(reads.shape, np.int32), np.empty(n_labels, np.int64)
    n_kept = 0
    for chain in range(n_chains):
        for position in range(n_labels):
            link = chain * n_labels + position
            link_of[chains[chain, position]], kept_on[link] = link, NOBODY
            for label in range(n_labels):
                read_from[link, label] = NOBODY
                if reads[link, label]:
                    source = link_of[label]
                    if kept_on[source] == NOBODY:
                        kept_on[source], n_kept = n_kept, n_kept + 1
                    read_from[link, label], wave[link] = kept_on[source], max(wave[link], wave[source] + 1)
    return wave, kept_on, read_from
