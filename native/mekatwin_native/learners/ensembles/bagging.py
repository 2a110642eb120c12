"""Weka's Bagging, and its RandomForest, which is Bagging over RandomTree."""

from dataclasses import dataclass, fields

import numpy as np

from mekatwin_native.compiling import kernel
from mekatwin_native.core.answers import Answers
from mekatwin_native.core.declaration import CommandLine, Declaration, Trait
from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.learner import Learner, Models, Tasks
from mekatwin_native.core.options import UNPRINTED, Option, integer
from mekatwin_native.core.parameters import switch, whole_number
from mekatwin_native.core.store import Query, Store
from mekatwin_native.java.random import generators, next_seeds
from mekatwin_native.learners.answering import append_answers, room_for_answers, trimmed
from mekatwin_native.learners.batches import fit_in_pieces, for_members
from mekatwin_native.learners.ensembles.wrapper import Wrapper
from mekatwin_native.learners.trees.learner import (
    RANDOM_TREE_DOC,
    RANDOM_TREE_OPTIONS,
    RandomTree,
    RandomTreeOptions,
    REPTree,
    TreeLearner,
    has_more_folds_than_rows,
)
from mekatwin_native.learners.unlabelled import as_taken_by
from mekatwin_native.weka.resampling import resampled

# These change only what Weka prints or keeps.
_OUT_OF_BAG_OPTIONS = dict.fromkeys(
    ("-store-out-of-bag-predictions", "-output-out-of-bag-complexity-statistics"),
    Option(None, default=UNPRINTED),
)


@Declaration(
    "weka.classifiers.meta.Bagging",
    options={
        "-P": Option("percent", integer, 100),
        "-represent-copies-using-weights": Option("copies_as_weights"),
        "-print": Option(None),
        "-S": Option("seed", integer, 1),
        "-num-slots": Option(None, integer, 1),
        "-I": Option("n_members", integer, 10),
        **_OUT_OF_BAG_OPTIONS,
    },
    lacking={"-O": "scoring the rows out of the bags, which changes a member such as IBk"},
    setters={
        "bagSizePercent": "percent",
        "numIterations": "n_members",
        "seed": "seed",
        "classifier": "estimator",
    },
    base="weka.classifiers.trees.REPTree",
    traits=Trait.RANDOMIZABLE,
    model_parts=("_Means",),
    examples=(
        "",
        "-I 4 -P 70 -S 3",
        "-I 3 -W weka.classifiers.trees.J48",
        "-I 3 -W weka.classifiers.bayes.NaiveBayes",
    ),
)
@documented()
@estimator
class Bagging(Wrapper):
    """The mean of members that learn from bootstrap samples: `weka.classifiers.meta.Bagging`.

    Parameters
    ----------
    estimator : classifier, optional
        The learner of each member: a native one, or any classifier of scikit-learn. None is `REPTree()`.
    n_members : int, default 10
        Weka's -I.
    percent : int, default 100
        Weka's -P: the size of a sample, in relation to all rows. Rows are drawn by their weights.
    copies_as_weights : bool, default False
        Weka's -represent-copies-using-weights. Whether a row that is drawn twice comes once, with weight 2.
    seed : int, default 1
        Weka's -S. Member i draws its rows with the seed plus i. The seed also gives each member a new one
        in place of its own `seed` or `random_state`, except where Weka's class takes none, as with SMO.
    {nominal}

    Examples
    --------
    >>> from mekatwin.native import J48, Bagging
    >>> model = Bagging(J48()).fit([[x] for x in range(20)], ["low"] * 10 + ["high"] * 10)
    >>> model.predict([[2], [18]]).tolist()
    ['low', 'high']
    """

    percent: int = 100
    copies_as_weights: bool = False

    def _sees_unlabelled_rows(self) -> bool:
        """It draws them like any others."""
        return True

    def _default_learner(self) -> Learner:
        return REPTree()

    def _check_parameters(self) -> None:
        super()._check_parameters()
        whole_number("percent", self.percent, most=100)
        if switch("copies_as_weights", self.copies_as_weights) and not self._learner()._takes_weights():
            raise ValueError(
                f"copies_as_weights needs a learner that takes weights, not {type(self.estimator).__name__}."
            )

    def _require_memory(self, store: Store, n_classes: int, n_rows: int) -> None:
        n_drawn = int(self.n_members) * n_rows * int(self.percent) // 100
        # More than half of a sample's draws are of distinct rows.
        n_kept = n_drawn // 2 if self.copies_as_weights else n_drawn
        self._learner()._require_memory(store, int(self.n_members) * n_classes, n_kept)

    def fit_many(self, store: Store, tasks: Tasks) -> Models:
        learner, n_members = self._learner(), int(self.n_members)
        self._require_memory(store, int(tasks.n_classes.sum()), len(tasks.views.samples.rows))

        def fit(piece: Tasks) -> Models:
            members = as_taken_by(learner, self._members(piece))
            if isinstance(learner, TreeLearner):
                return learner.fit_groups(store, members, n_members)
            return _Means(learner.fit_many(store, members), n_members, piece.n_classes)

        return fit_in_pieces(fit, tasks, n_members)

    def _members(self, tasks: Tasks) -> Tasks:
        """Each task's members in a row. Tasks with the same sample and seed share their bags."""
        member, seeds = np.arange(self.n_members), tasks.seeds_or(self.seed)
        _, first, kind = np.unique(
            tasks.views.sample << 32 | seeds % 2**32, return_index=True, return_inverse=True
        )
        source = tasks.views.sample[first].repeat(len(member))
        of_bags = (seeds[first, np.newaxis] + member).astype(np.int32).astype(np.int64)  # Wrapping round.
        bags = resampled(
            tasks.views.samples,
            source,
            generators(of_bags.ravel()),
            int(self.percent),
            bool(self.copies_as_weights),
        )
        members = tasks.take(np.arange(tasks.views.size).repeat(len(member)))
        members = members.on(bags, (kind[:, np.newaxis] * len(member) + member).ravel(), source)
        return members._replace(
            only_classify=False, seeds=next_seeds(generators(seeds[first]), len(member))[kind].ravel()
        )


@dataclass(eq=False)
class _Means(Models):
    members: Models
    n_members: int
    n_classes: np.ndarray

    def distributions(self, query: Query, models: np.ndarray) -> Answers:
        own = for_members(query, np.arange(len(self.n_classes)).repeat(self.n_members))
        sums = np.zeros((len(models), query.n_rows, self.n_classes[models].max()))
        for member in range(self.n_members):
            _add(self.members.distributions(own, models * self.n_members + member), sums)
        answers = room_for_answers(self.n_classes[models], query.n_rows, query.n_rows)
        _average(sums, answers)
        return trimmed(answers)

    def classes_a_row(self, query: Query, models: np.ndarray) -> int:
        return int(self.n_classes[models].max())

    def extras_read(self, shown: np.ndarray) -> np.ndarray:
        read = self.members.extras_read(shown.repeat(self.n_members, axis=0))
        return np.logical_or.reduce(read.reshape(len(shown), self.n_members, -1), axis=1)


@kernel
def _add(answers: Answers, sums: np.ndarray) -> None:
    for model in range(len(sums)):
        first, has_several = answers.first[model], answers.end[model] - answers.first[model] > 1
        for row in range(sums.shape[1]):
            answer = first + answers.which[model, row] if has_several else first
            for entry in range(answers.start[answer], answers.start[answer + 1]):
                sums[model, row, answers.classes[entry]] += answers.probabilities[entry]


@kernel
def _average(sums: np.ndarray, answers: Answers) -> None:
    n_rows = sums.shape[1]
    for model in range(len(sums)):
        answers.first[model], answers.end[model] = model * n_rows, (model + 1) * n_rows
        append_answers(sums[model], True, model * n_rows, answers)
        for row in range(n_rows):
            answers.which[model, row] = row


@Declaration(
    "weka.classifiers.trees.RandomForest",
    options={
        "-P": Option("percent", integer, 100),
        "-O": Option(None),  # Prints the out-of-bag error.
        "-print": Option(None),
        "-attribute-importance": Option(None),
        "-I": Option("n_trees", integer, 100),
        "-num-slots": Option(None, integer, 1),
        **RANDOM_TREE_OPTIONS,
        **_OUT_OF_BAG_OPTIONS,
    },
    setters={"numIterations": "n_trees", "bagSizePercent": "percent", "seed": "seed"},
    traits=Trait.ROW_TEXT | Trait.RANDOMIZABLE,
    command_line=CommandLine(may_throw=has_more_folds_than_rows),
    model_parts=("_Means",),
    examples=("-I 10", "", "-I 5 -K 2 -depth 4 -S 3", "-I 5 -P 60"),
)
@documented(tree_options=RANDOM_TREE_DOC)
@estimator
class RandomForest(RandomTreeOptions):
    """The mean of random trees on bootstrap samples: `weka.classifiers.trees.RandomForest`.

    Parameters
    ----------
    n_trees : int, default 100
        Weka's -I.
    percent : int, default 100
        Weka's -P: the size of a sample, in relation to all rows. Rows are drawn by their weights.
    {tree_options}
    seed : int, default 1
        Weka's -S. Of the samples, and of the trees' seeds.
    {nominal}

    Examples
    --------
    >>> from mekatwin.native import RandomForest
    >>> forest = RandomForest().fit([[x] for x in range(20)], ["low"] * 10 + ["high"] * 10)
    >>> forest.predict([[2], [18]]).tolist()
    ['low', 'high']
    """

    n_trees: int = 100
    percent: int = 100

    def _check_parameters(self) -> None:
        super()._check_parameters()
        whole_number("n_trees", self.n_trees)
        whole_number("percent", self.percent, most=100)

    def _sees_unlabelled_rows(self) -> bool:
        return True

    def fit_many(self, store: Store, tasks: Tasks) -> Models:
        tree = RandomTree(**{option.name: getattr(self, option.name) for option in fields(RandomTreeOptions)})
        bagging = Bagging(
            tree, n_members=self.n_trees, percent=self.percent, copies_as_weights=True, seed=self.seed
        )
        return bagging.fit_many(store, tasks)
