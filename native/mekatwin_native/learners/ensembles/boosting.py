"""Weka's AdaBoostM1. All tasks go through the rounds together, so a round is one batch of its learner."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mekatwin_native.core.answers import Answers, joined_answers
from mekatwin_native.core.declaration import Declaration, Trait
from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.gather import gathered
from mekatwin_native.core.learner import Learner, Models, Tasks
from mekatwin_native.core.options import UNPRINTED, Option, integer
from mekatwin_native.core.parameters import switch, whole_number
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import Samples
from mekatwin_native.errors import NoTwin
from mekatwin_native.java.random import generators, next_seeds
from mekatwin_native.learners.answering import room_for_answers, trimmed
from mekatwin_native.learners.batches import fit_in_pieces, for_members, sees_no_column
from mekatwin_native.learners.ensembles.reweighting import (
    add_votes,
    answer_by_softmax,
    evaluated_classes,
    heaviest_rows,
    judge,
    own_samples,
)
from mekatwin_native.learners.ensembles.wrapper import Wrapper
from mekatwin_native.learners.trees.stump import DecisionStump
from mekatwin_native.learners.zero_r import ZeroR
from mekatwin_native.weka.resampling import resampled
from mekatwin_native.weka.tolerance import EPSILON

# Weka draws another sample while a member makes no error, up to so many in all.
_MOST_DRAWS = 10
# Each task's classes are worked out for all its rows, in several arrays.
_COPIES_OF_A_SAMPLE = 2


class Members(NamedTuple):
    """One batch of the learner. Its model `m` belongs to task `owners[m]`, unless that is not in `kept`."""

    models: Models
    choosers: Models
    """The same models as they choose a class."""
    owners: np.ndarray
    votes: np.ndarray
    kept: np.ndarray


@Declaration(
    "weka.classifiers.meta.AdaBoostM1",
    options={
        "-Q": Option("resample"),
        "-P": Option("weight_percent", integer, 100),
        "-S": Option("seed", integer, 1),
        "-I": Option("n_members", integer, 10),
        "-resume": Option(None, default=UNPRINTED),  # Keeps the rows, for more rounds later.
    },
    setters={
        "weightThreshold": "weight_percent",
        "useResampling": "resample",
        "numIterations": "n_members",
        "seed": "seed",
        "classifier": "estimator",
    },
    base="weka.classifiers.trees.DecisionStump",
    traits=Trait.RANDOMIZABLE,
    model_parts=("Members", "_Boosted"),
    examples=("", "-Q -I 5 -S 2", "-I 3 -P 90 -W weka.classifiers.trees.J48"),
)
@documented()
@estimator
class AdaBoostM1(Wrapper):
    """Members that each stress the rows that the last got wrong: `weka.classifiers.meta.AdaBoostM1`.

    Boosting ends when a member makes no error, or errs on half the weight. A lone member gives its own
    probabilities, and several give the softmax of their votes.

    Parameters
    ----------
    estimator : classifier, optional
        The members' learner: a native one, or any classifier of scikit-learn. None is `DecisionStump()`.
    n_members : int, default 10
        Weka's -I: the most rounds.
    weight_percent : int, default 100
        Weka's -P. A member learns from just the heaviest rows, which make up this share of the weight.
    resample : bool, default False
        Weka's -Q. Whether a member gets rows drawn by their weights, and not the weights. A learner that
        takes no weights always does.
    seed : int, default 1
        Weka's -S. Of those draws. Where there are none, it gives each member a new seed, as `Bagging` does.
    {nominal}

    Examples
    --------
    >>> from mekatwin.native import AdaBoostM1
    >>> model = AdaBoostM1().fit([[x] for x in range(9)], ["end"] * 3 + ["middle"] * 3 + ["end"] * 3)
    >>> model.predict([[1], [4], [7]]).tolist()
    ['end', 'middle', 'end']
    """

    weight_percent: int = 100
    resample: bool = False

    def _default_learner(self) -> Learner:
        return DecisionStump()

    def _check_parameters(self) -> None:
        super()._check_parameters()
        whole_number("weight_percent", self.weight_percent, least=0)
        sees_every_row = not switch("resample", self.resample) and self.weight_percent >= 100
        forgets_rows = isinstance(self.estimator, Wrapper) or bool(getattr(self.estimator, "window", None))
        if self._learns_from_test_rows() and (forgets_rows or not sees_every_row):
            raise NoTwin(
                "AdaBoostM1 over IBk has a native twin only if IBk learns from every row: "
                "in Weka it goes on changing as the boosting scores the others."
            )

    def _require_memory(self, store: Store, n_classes: int, n_rows: int) -> None:
        """For one round, after which boosting may end."""
        self._learner()._require_memory(store, n_classes, n_rows)

    def fit_many(self, store: Store, tasks: Tasks) -> Models:
        return fit_in_pieces(lambda piece: self._boost(store, piece), tasks, _COPIES_OF_A_SAMPLE)

    def _boost(self, store: Store, tasks: Tasks) -> Models:
        learner, origin, batches = self._learner(), tasks.views.sample, []
        resamples = bool(self.resample) or not learner._takes_weights()
        data, states = (
            own_samples(tasks.views.samples, origin, resamples),
            generators(tasks.seeds_or(self.seed)),
        )
        is_blind = sees_no_column(tasks.views, store.rows.width)
        if len(blind := np.flatnonzero(is_blind)):
            models = ZeroR().fit_many(store, tasks.take(blind))
            batches.append(
                Members(models, models, blind, np.zeros(len(blind)), np.ones(len(blind), np.bool_))
            )

        is_active = ~is_blind
        for round_ in range(self.n_members):
            shown = data if self.weight_percent >= 100 else heaviest_rows(data, self.weight_percent / 100)
            owners, earlier = np.flatnonzero(is_active), None
            for draws_left in reversed(range(_MOST_DRAWS if resamples else 1)):
                if not len(owners):
                    break
                own_states = states[owners]
                own = (
                    resampled(shown, owners, own_states, 100, False)
                    if resamples
                    else own_samples(shown, owners, False)
                )
                seeds = None if resamples else next_seeds(own_states, 1).ravel()
                states[owners] = own_states
                batch = tasks.take(owners).on(own, np.arange(len(owners)), origin[owners])
                models, choosers = _fit(
                    learner, store, batch._replace(only_classify=False, seeds=seeds), earlier
                )
                errors, votes = _judge(models, choosers, store, tasks.take(owners), owners, data)
                is_redrawn, has_vote = (errors < EPSILON) & (draws_left > 0), ~np.isnan(votes)
                batches.append(
                    Members(models, choosers, owners, votes, has_vote | (~is_redrawn & (round_ == 0)))
                )
                is_active[owners] = has_vote | is_redrawn
                owners, earlier = owners[is_redrawn], (models, np.flatnonzero(is_redrawn))
        return _Boosted([members for members in batches if members.kept.any()], tasks.n_classes)


def _fit(
    learner: Learner, store: Store, tasks: Tasks, earlier: tuple[Models, np.ndarray] | None
) -> tuple[Models, Models]:
    """J48 with `laplace` smooths its probabilities, but chooses a class without."""
    models = learner._fit_again(store, tasks, *earlier) if earlier else learner.fit_many(store, tasks)
    if getattr(learner, "laplace", False):
        return models, learner.fit_many(store, tasks._replace(only_classify=True))
    return models, models


def _judge(
    models: Models, choosers: Models, store: Store, tasks: Tasks, owners: np.ndarray, data: Samples
) -> tuple[np.ndarray, np.ndarray]:
    """Score each member on its task's rows, and reweight those. Return the errors and the votes."""
    views, errors, votes = tasks.views, np.empty(len(owners)), np.empty(len(owners))
    line = np.tile(np.arange(len(views.extras.n_values), dtype=np.int32), (len(owners), 1))
    for sample in np.unique(views.sample):
        numbers = np.flatnonzero(views.sample == sample)
        rows = views.one(numbers[0]).rows
        if not len(rows):
            errors[numbers], votes[numbers] = 0, np.nan
            continue
        extras = views.extras.values.take(rows, axis=1) if line.size else views.extras.values
        query = Query(gathered(store.rows, rows, None), extras, line)
        evaluated = models.classify_by(query, numbers, evaluated_classes)
        chooses_alike = type(choosers).classify is Models.classify and choosers is models
        chosen = evaluated if chooses_alike else choosers.classify(query, numbers)
        truth, found = tasks.targets[tasks.target[numbers]].take(rows, axis=1), np.empty((2, len(numbers)))
        judge(data, owners[numbers], truth, evaluated, chosen, *found)
        errors[numbers], votes[numbers] = found
    return errors, votes


@dataclass(eq=False)
class _Boosted(Models):
    batches: list[Members]
    n_classes: np.ndarray

    def distributions(self, query: Query, models: np.ndarray) -> Answers:
        kept = np.concatenate([members.owners[members.kept] for members in self.batches])
        is_lone = np.bincount(kept)[models] == 1
        voting = np.flatnonzero(~is_lone)
        sums, parts, asked = np.zeros((len(voting), query.n_rows, self.n_classes[models].max())), [], []
        for members in self.batches:
            number = np.full(len(self.n_classes), -1)
            number[members.owners[members.kept]] = np.flatnonzero(members.kept)
            number, own = number[models], for_members(query, members.owners)
            if len(lone := np.flatnonzero(is_lone & (number >= 0))):
                parts.append(members.models.distributions(own, number[lone]))
                asked.append(lone)
            if len(line := np.flatnonzero(number[voting] >= 0)):
                voters = number[voting[line]]
                add_votes(members.choosers.classify(own, voters), members.votes[voters], line, sums)
        if len(voting):
            answers = room_for_answers(self.n_classes[models[voting]], query.n_rows, query.n_rows)
            answer_by_softmax(sums, self.n_classes[models[voting]], answers)
            parts.append(trimmed(answers))
        answers, order = joined_answers(parts), np.concatenate([*asked, voting]).argsort()
        return answers._replace(
            first=answers.first[order], end=answers.end[order], which=answers.which[order]
        )

    def classes_a_row(self, query: Query, models: np.ndarray) -> int:
        return int(self.n_classes[models].max())

    def extras_read(self, shown: np.ndarray) -> np.ndarray:
        read = np.zeros_like(shown)
        for members in self.batches:
            read[members.owners[members.kept]] |= members.models.extras_read(shown[members.owners])[
                members.kept
            ]
        return read
