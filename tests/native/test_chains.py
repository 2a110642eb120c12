"""The chains' and networks' shortcuts, oddities and limits. test_twins.py holds every option to Java."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

from mekatwin import make_classifier
from mekatwin.bridge import Meka, Mulan
from mekatwin_native import (
    BayesianClassifierChain,
    ConditionalDependencyNetwork,
    NaiveBayes,
    NoTwin,
    ProbabilisticClassifierChain,
    TooLarge,
    from_java,
)
from mekatwin_native.java.leaps import after, double_at, leap, leaps
from mekatwin_native.java.random import generator, next_double
from mekatwin_native.methods.chains import conditionals, search
from mekatwin_native.methods.chains.trellis import Trellis, reordered

RANDOM = np.random.RandomState(0)
X = RANDOM.normal(size=(24, 3))
Y = (X @ RANDOM.normal(size=(3, 7)) + RANDOM.normal(size=(24, 7)) > 0).astype(int)
# Ever further out, so that each row changes what IBk makes of those after it.
X_TEST = RANDOM.normal(size=(20, 3)) * np.linspace(1, 6, 20)[:, np.newaxis]
IBK = "weka.classifiers.lazy.IBk -- -K 3 -I"


def scores(text, X=X, Y=Y, X_test=X_TEST):
    return from_java(text).fit(X, Y).predict_proba(X_test)


def java_doubles(seed):
    stream = generator(seed).astype(object)
    while True:
        yield next_double(stream)


def test_leaps_land_where_the_draws_do():
    drawn, start = np.fromiter(java_doubles(7), float, 300), generator(7)[:1]
    assert_array_equal(double_at(leap(start, *leaps(3, 100))), drawn[::3])
    assert double_at(after(start, 299)) == drawn[299]


@pytest.mark.parametrize(
    "text",
    [
        f"meka.PCC -S 2 -W {IBK}",
        f"meka.MCC -W {IBK}",
        f"meka.PMCC -Is 6 -M 4 -Iy 2 -W {IBK} -W 8",  # Its chains meet different rows, and the training rows.
        f"meka.CDN -I 14 -Ic 9 -W {IBK}",
        "meka.CDN -I 60 -Ic 9",
        "meka.BaggingML -I 3 -W meka.CDN -- -I 12 -Ic 6",
    ],
)
def test_small_blocks_and_crowded_memories_equal_java(text, monkeypatch):
    monkeypatch.setattr(conditionals, "NUMBERS_AT_ONCE", 900)
    monkeypatch.setattr(search, "_BEGINNINGS_AT_ONCE", 20)
    java = Meka(command=text.removeprefix("meka.")).fit(X, Y).predict_proba(X_TEST)
    assert_array_equal(scores(text), java)
    assert_array_equal(scores(text, X_test=sparse.csr_array(X_TEST)), java)


def test_a_link_may_read_more_labels_than_a_word_has_bits():
    many, command = np.tile(Y, 10) ^ (RANDOM.random_sample((24, 70)) < 0.2), f"CDN -I 4 -Ic 3 -W {IBK}"
    java = Meka(command=command).fit(X, many).predict_proba(X_TEST[:3])
    assert_array_equal(scores(f"meka.{command}", Y=many, X_test=X_TEST[:3]), java)


def test_mulans_chain_seeds_a_random_tree_from_a_row_with_its_class_among_the_labels():
    text = "ClassifierChain(RandomTree(), [3, 1, 4, 0, 6, 2, 5])"
    assert_array_equal(scores(f"mulan.{text}"), Mulan(learner=text).fit(X, Y).predict_proba(X_TEST))


def test_pcc_finds_what_trying_every_labelset_does():
    links = [
        NaiveBayes(nominal=dict.fromkeys(range(j), 2)).fit(np.c_[Y[:, :j], X], Y[:, j]) for j in range(7)
    ]
    labelsets = np.array(list(product((0, 1), repeat=7)))
    found = ProbabilisticClassifierChain(NaiveBayes()).fit(X, Y).predict_proba(X_TEST[:5])
    for row, ours in zip(X_TEST[:5], found, strict=True):
        inputs = [np.c_[labelsets[:, :j], np.tile(row, (128, 1))] for j in range(7)]
        yes = np.column_stack([link.predict_proba(it)[:, 1] for link, it in zip(links, inputs, strict=True)])
        assert ours == pytest.approx(yes[np.where(labelsets, yes, 1 - yes).prod(axis=1).argmax()], abs=1e-12)


def test_gibbs_sampling_over_a_classifier_of_scikit_learn_equals_the_plain_loop():
    tree, labels, draws = DecisionTreeClassifier(max_depth=2, random_state=0), Y[:, :3], java_doubles(0)
    models = [clone(tree).fit(np.c_[np.delete(labels, j, 1), X], labels[:, j]) for j in range(3)]
    expected = np.zeros((3, 3))
    for row, sums in zip(X_TEST, expected, strict=False):
        state = np.zeros(3)
        for sweep in range(12):
            for j, model in enumerate(models):
                state[j] = model.predict_proba([np.r_[np.delete(state, j), row]])[0, 0] < next(draws)
            sums += state * (sweep > 12 - 5)
    network = ConditionalDependencyNetwork(tree, n_sweeps=12, n_collected=5).fit(X, labels)
    assert_array_equal(network.predict_proba(X_TEST[:3]), expected / 5)


@pytest.mark.parametrize(
    ("command", "n_labels"),
    [("CT -Is 1 -X C -S 13", 4), ("CDT -I 20 -Ic 9 -X I -S 7", 4), ("CT -Is 1 -X None -S 13", 5)],
)
def test_the_trellis_is_ordered_as_in_java_for_the_rare_seeds_that_do_not_throw(command, n_labels):
    """The last has two labels twice, and loses two."""
    java = Meka(command=command).fit(X, Y[:, :n_labels]).predict_proba(X_TEST)
    assert_array_equal(scores(f"meka.{command}", Y=Y[:, :n_labels]), java)


def test_the_trellis_is_ordered_as_was_meant_where_java_throws():
    follows = np.roll(np.eye(5), 2, axis=1)  # Label j depends most on label j - 2.
    order = reordered([0, 1, 2, 3, 4], Trellis(5, 5, 1), follows, generator(0), may_repeat=True)
    assert order == [0, 2, 4, 1, 3]


def test_a_dense_grid_of_two_full_columns_equals_java():
    command = "CDT -I 20 -Ic 9 -H 2 -L 2"
    java = Meka(command=command).fit(X, Y[:, :6]).predict_proba(X_TEST)
    assert_array_equal(scores(f"meka.{command}", Y=Y[:, :6]), java)


def test_a_dense_grid_has_eight_neighbours_where_java_throws():
    neighbours = Trellis.of(8, 3, 2).neighbours()
    assert (sorted(neighbours[4]), sorted(neighbours[2])) == ([0, 1, 2, 3, 5, 6, 7], [1, 4, 5])


def test_bcc_counts_round_for_a_root_that_is_no_label():
    assert BayesianClassifierChain(seed=9).fit(X, Y).order_[0] == 2


def test_pmcc_keeps_its_first_order_if_no_chain_gets_a_row_right():
    assert_array_equal(scores("meka.PMCC", X[:3], np.eye(3), X_TEST[:2]), np.zeros((2, 3)))


@pytest.mark.parametrize(
    "name", ["BRq", "CCq", "BCC -X L", "PCC", "PMCC -O 1", "CT -Is 1", "CDN", "CDT -X I"]
)
def test_one_row_with_one_label_gets_an_answer(name):
    assert (scores(f"meka.{name}", X[:1], [[1]]) >= 0.99).all()
    assert not scores(f"meka.{name}", X[:1], [[0]]).any()


def test_pcc_refuses_twenty_labels_before_it_trains():
    from_java("meka.PCC").check(19)
    for text in "meka.PCC", "meka.BaggingML -W meka.PCC":
        with pytest.raises(TooLarge, match="the limit is 19 labels"):
            from_java(text).check(20)


@pytest.mark.parametrize(
    ("text", "error", "words"),
    [
        ('meka.PMCC -P "Rank loss"', NoTwin, "payoff 'Rank loss' has no native twin"),
        ("meka.PMCC -Is 5", ValueError, "n_swaps must be an integer from 10"),
        ("meka.BCC -X ibf", ValueError, "takes one of Ibf"),
        ("meka.CDN -Ic 0", ValueError, "n_collected"),
        ("meka.BRq -P -1", ValueError, "ratio"),
        ("mulan.ClassifierChain(J48(), [0, 0])", ValueError, "each label's index once"),
    ],
)
def test_bad_options_are_refused_by_name(text, error, words):
    with pytest.raises(error, match=words):
        from_java(text)


def test_brq_passes_on_that_a_learner_has_no_answer():
    X, Y = np.array([[0], [1]] * 8), np.array([[0, 1], [1, 0]] * 8)
    text = "meka.BRq -W weka.classifiers.trees.RandomTree -- -U"
    for engine in "native", "meka":
        scores = make_classifier(text, engine, {0: 3}).fit(X, Y).predict_proba([[1], [2]])
        np.testing.assert_array_equal(scores, [[1, 0], [np.nan, np.nan]])
