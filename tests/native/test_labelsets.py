"""The methods on labelsets, pairs and copies: what the declared examples do not reach."""

from collections import Counter

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import mekatwin
import mekatwin_native as native
from mekatwin_native.methods import copies
from mekatwin_native.methods.meka import four_class
from support.problems import Problem

EM = "HierarchyBuilder.Method.Clustering"
HOMER = f"HOMER(LabelPowerset(J48()), 2, {EM})"
FEW_LABELS = Problem(3, 50, 5, ("continuous", "discrete", "nominal", "signed"), 0.1, duplicates=True)
# Their names share buckets of Java's hash tables, and so few rows leave many ties.
MANY_LABELS = Problem(5, 9, 26, ("continuous", "discrete"))


def labelsets(*bit_strings):
    return np.array([[int(bit) for bit in text] for text in bit_strings])


def without_features(model, Y):
    """Its scores where no row can be told from another, so that a tree gives the classes' frequencies."""
    return model.fit(np.zeros((len(Y), 1)), Y).predict_proba([[0]])[0].tolist()


def assert_equal_to_java(text, problem, **weights):
    X, Y, X_test, nominal = problem.build()
    twin, java = (
        mekatwin.make_classifier(text, engine, nominal=nominal)
        .set_params(threshold="own")
        .fit(X, Y, **weights)
        for engine in ("native", "meka")
    )
    assert np.array_equal(twin.predict_proba(X_test), java.predict_proba(X_test))
    assert twin.gives_ranks or np.array_equal(twin.predict(X_test), java.predict(X_test))


@pytest.mark.parametrize(
    "text",
    [
        "meka.PSt -P 2 -N 3",
        "meka.RAkEL -M 3 -P 3 -N 2",
        "meka.RT",
        "mulan.PPT(J48(), 2, PPT.Strategy.NO_INFORMATION_LOSS)",
        "mulan.IncludeLabelsClassifier(J48())",
        "mulan.MultiClassLearner(J48(), CopyWeight())",
    ],
)
def test_copies_of_a_row_weigh_what_they_do_in_java(text):
    weights = np.random.RandomState(1).choice([0.5, 1, 2, 3.25], FEW_LABELS.n_rows)
    assert_equal_to_java(text, FEW_LABELS, sample_weight=weights)


@pytest.mark.parametrize(
    "text",
    [
        f"mulan.{HOMER}",
        f"mulan.HOMER(LabelPowerset(IBk(options='-K 2')), 3, {EM})",
        f"mulan.HOMER(ClassifierChain(J48()), 4, {EM})",
        f"mulan.RAkEL({HOMER}, 6, 7)",
        f"mulan.RAkEL(RAkEL({HOMER}, 3, 6), 3, 11)",
        "mulan.RAkEL(IncludeLabelsClassifier(RandomTree()), 3, 3)",
    ],
)
def test_a_part_has_the_names_and_the_test_rows_that_it_has_in_java(text):
    assert_equal_to_java(text, MANY_LABELS)


@pytest.mark.parametrize("member", ["PS -- -P 1 -N -2", "RAkEL -- -M 3 -P 1 -N 1", "FW", "RT"])
def test_an_ensembles_members_are_javas(member):
    assert_equal_to_java(f"meka.BaggingML -I 3 -W meka.classifiers.multilabel.{member}", FEW_LABELS)


def test_a_powerset_predicts_its_labelset_though_other_labels_score_higher():
    model = native.LabelPowerset(threshold="own")
    assert without_features(model, labelsets("100", "100", "010", "001", "011")) == [0.4, 0.6, 0.6]
    assert model.predict([[0]]).tolist() == [[1, 0, 0]]


def test_meka_passes_over_a_subset_as_large_and_as_frequent_as_another():
    Y = labelsets("10", "10", "01", "01", "11")
    assert without_features(native.ThresholdedPrunedSets(rare_count=1, n_stand_ins=2), Y) == [0.4, 0.6]
    assert without_features(native.MulanPrunedSets(rare_count=1), Y) == [0.5, 0.5]


def test_the_first_label_can_be_selected_for_a_row_that_lacks_it():
    model = native.MultiClassLearner(transformation="least_frequent")
    assert without_features(model, labelsets("010", "010", "011")) == [3, 1, 2]


def test_hasel_groups_names_up_to_the_first_dot():
    X, Y, X_test, nominal = FEW_LABELS.build()
    model = native.HASEL(label_names=["a.b.c", "é", "a", "ab.a", "é.1"], nominal=nominal).fit(X, Y)
    assert sorted(model.subsets_) == [[0, 2], [1, 4], [3]]
    alone = native.LabelCombination(nominal=nominal).fit(X, Y[:, [1, 4]])
    assert np.array_equal(model.predict_proba(X_test)[:, [1, 4]], alone.predict_proba(X_test))


def test_random_groups_repeat_for_a_seed_and_are_all_as_likely():
    def groups(seed):
        model = native.HOMER(n_clusters=2, clustering="random", seed=seed).fit([[0]], [[1, 0, 0, 0]])
        (descent,) = model._scorers.trained
        parent = descent.parent[descent.label.argsort()[-4:]]
        return tuple(parent == parent[0])

    drawn = [groups(seed) for seed in range(150)]
    assert drawn[:10] == [groups(seed) for seed in range(10)]
    assert len(Counter(drawn)) == 3 and min(Counter(drawn).values()) > 30
    assert not native.from_java(
        "mulan.HOMER(LabelPowerset(), 3, HierarchyBuilder.Method.Random)"
    ).repeats_in_java
    assert native.HOMER().repeats_in_java


@pytest.mark.parametrize(
    ("model", "bit_strings", "expected"),
    [
        (native.LabelPowerset(scoring="labelset"), ["10", "10", "01"], [1, 0]),
        (native.PPT(), ["10", "11"], [0, 0]),
        (native.EnsembleOfPrunedSets(), ["10", "11"], [0, 0]),
        (native.MekaPrunedSets(rare_count=2), ["101", "101"], [1, 0, 1]),
        (native.MekaRAkEL(n_models=2), ["10", "10"], [2, 0]),
        (native.MekaRAkELd(), ["10", "10"], [1, 0]),
        (native.MulanRAkELd(), ["1", "1"], [1]),
        (native.HOMER(native.AdaBoostMH(), n_clusters=2, clustering="random"), ["0000"] * 2, [0, 0, 0, 0]),
    ],
    ids=repr,
)
def test_the_answer_where_java_throws(model, bit_strings, expected):
    assert without_features(model, labelsets(*bit_strings)) == expected


@pytest.mark.parametrize(
    "method", [native.IncludeLabelsClassifier, native.RankingThreshold, native.MulanRAkELd, native.PPT]
)
def test_a_classifier_of_scikit_learn_is_a_learner(method):
    Y = labelsets(*["110"] * 8, *["101"] * 8)
    scores = method(DecisionTreeClassifier()).fit(Y[:, 1:], Y).predict_proba(Y[:, 1:])
    assert np.array_equal(scores > 0, Y)


def test_pairs_in_several_batches_vote_alike(monkeypatch):
    X, Y, X_test, _ = MANY_LABELS.build()
    whole = native.FourClassPairwise().fit(X, Y).predict_proba(X_test)
    monkeypatch.setattr(four_class, "_BATCH", 1000)
    assert np.array_equal(native.FourClassPairwise().fit(X, Y).predict_proba(X_test), whole)


def test_the_limits(monkeypatch):
    native.FourClassPairwise().check(1414)
    with pytest.raises(native.TooLarge, match="1,000,405 models"):
        native.FourClassPairwise().check(1415)
    with pytest.raises(native.TooLarge):
        native.RAkEL(native.CalibratedLabelRanking(), n_models=1000, subset_size=50).check(100)
    monkeypatch.setattr(copies, "MOST_COPIED_VALUES", 11)
    with pytest.raises(native.TooLarge, match="12 values"):
        native.IncludeLabelsClassifier().fit(np.ones((2, 2)), np.ones((2, 3)))


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("mulan.RAkELd(LabelPowerset(J48()))", native.NoTwin, "only with a seed"),
        ("mulan.MultiClassLearner(J48(), SelectRandom())", native.NoTwin, "without a seed"),
        ("mulan.MultiClassLearner(J48(), 3)", ValueError, "second argument is Copy"),
        ("mulan.RAkEL(MultiClassLearner())", ValueError, "only ranks"),
        ("mulan.LabelPowerset(confidenceCalculationMethod=3)", ValueError, "0, 1 or 2"),
        ("mulan.PPT(J48(), 0, PPT.Strategy.INFORMATION_LOSS)", ValueError, "rare_count must be"),
        (
            "mulan.EnsembleOfPrunedSets(101, 3, 0.5, 2, PrunedSets.Strategy.A, 3, J48())",
            ValueError,
            "percent",
        ),
        ("meka.PS -P 5-2", ValueError, "a range such as"),
        ("meka.RAkELd -k 0", ValueError, "subset_size must be"),
    ],
)
def test_a_text_is_refused_with_its_reason(text, error, message):
    with pytest.raises(error, match=message):
        native.from_java(text)


@pytest.mark.parametrize("names", ["ab", ["a", "a"], [1, 2], ["a", "b", "c"], 2])
def test_label_names_must_name_each_label_once(names):
    with pytest.raises(ValueError, match="label_names"):
        native.HASEL(label_names=names).check(2)
