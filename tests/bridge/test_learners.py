"""Any MEKA command line or Mulan learner, users' jars, and another MEKA."""

import pickle
import shutil

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mekatwin
import mekatwin_bridge as bridge
from mekatwin_bridge import JavaError, Meka, Mulan
from mekatwin_bridge.classpath import compile_classes, fetch, library_jars, sha256
from mekatwin_bridge.runtime import find_java
from mekatwin_jars import MEKA
from support.java import in_java

OWN_LEARNER = """
package org.example;

public class Constant extends meka.classifiers.multilabel.BR {
    public double[] distributionForInstance(weka.core.Instance row) {
        double[] scores = new double[row.classIndex()];
        java.util.Arrays.fill(scores, 0.125);
        return scores;
    }
}
"""


def test_every_listed_classifier_runs():
    yeast = mekatwin.load_dataset("yeast")  # Real labels, since pruned sets need labelsets that recur.
    X, Y = yeast.X[:40, :12], yeast.Y[:40, :6]
    names = bridge.list_classifiers()
    assert sum(name.startswith("meka.") for name in names) == 53
    assert sum(name.startswith("mulan.") for name in names) == 27
    for name in names:
        model = Meka(command=name) if name.startswith("meka.") else Mulan(learner=name)
        scores = model.fit(X, Y).predict_proba(X[:3])
        assert scores.shape == (3, 6), name
        assert np.isfinite(scores).all(), name


def test_nested_options_reach_the_innermost_learner(rows):
    X, Y, X_test = rows
    command = """meka.classifiers.multilabel.meta.BaggingML -I 5 \\
        -W meka.classifiers.multilabel.CC -- -W weka.classifiers.functions.SMO"""
    kernel = ' -- -K "weka.classifiers.functions.supportVector.RBFKernel -G 0"'
    linear, flat = (
        Meka(command=line).fit(X, Y).predict_proba(X_test) for line in (command, command + kernel)
    )
    assert set(linear.ravel()) == {0, 0.2, 0.4, 0.6, 0.8, 1}
    assert linear.std(axis=0).min() > 0
    assert flat.std(axis=0).max() < 1e-12


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (Meka(command="meka.classifiers.multilabel.Br"), "Did you mean meka.classifiers.multilabel.BR"),
        (Meka(command="weka.classifiers.trees.J48"), "not a multi-label learner"),
        (Meka(command="BR -W weka.classifiers.trees.J49"), "weka.classifiers.trees.J49"),
        (Meka(command="BR -W weka.classifiers.trees.J48 -- -C high"), "NumberFormatException.*high"),
        (Meka(command="BR -W weka.classifiers.trees.J48 -- -Z"), "Illegal options: -Z"),
        (Meka(command="BR -verbose"), "Illegal options: -verbose"),
        (Meka(command="BaggingML -W meka.classifiers.multilabel.MULAN -- -S Nope"), "no method Nope"),
        (Mulan(learner="MLKNN"), "Did you mean MLkNN"),
        (Mulan(learner="mulan.MLKNN"), "Did you mean mulan.MLkNN"),
        (Meka(command="meka.J48"), "no class meka.J48"),
        (Mulan(learner="MLkNN(1)"), "No matching overloads"),
        (Mulan(learner="MLkNN(neighbours=1)"), "setNeighbours"),
        (Mulan(learner="LabelPowerset(J48(options='-Z'))"), "Illegal options: -Z"),
        (bridge.BinaryRelevance(unpruned=True, confidence=0.1), "unpruned"),
    ],
)
def test_mistakes_show_before_any_work(estimator, message):
    with pytest.raises(JavaError, match=message) as raised:
        estimator.check()
    assert "\n" not in str(raised.value)


def test_a_learner_leaves_the_kept_test_rows_as_they_were(rows):
    X, Y, X_test = rows
    expected = Meka().fit(X, Y).predict_proba(X_test)
    for command in ("BRq", "MBR", "MULAN"):
        Meka(command=command).fit_and_score(X, Y, X_test, "kept")
    assert_array_equal(Meka().fit_and_score(X, Y, X_test, "kept").scores, expected)


def test_votes_ranks_and_decisions_say_what_they_are(rows):
    X, Y, _ = rows
    votes = Meka(command="RAkEL").fit_and_score(X, Y, X)
    assert (votes.kind, votes.scores.max() > 1) == ("unbounded", True)

    decisions = Mulan(learner="RCut").fit_and_score(X, Y, X)
    assert (decisions.kind, set(decisions.scores.ravel())) == ("decisions", {0, 1})

    ranker = Mulan(learner="MultiClassLearner")
    ranks = ranker.fit_and_score(X, Y, X)
    assert ranks.kind == "ranks"
    assert (np.sort(ranks.scores) == np.arange(1, 7)).all()
    assert ranks.scores[Y == 1].mean() > ranks.scores[Y == 0].mean()
    with pytest.raises(ValueError, match="only ranks"):
        ranker.fit(X, Y).predict(X)


def count_live_models():
    import sys

    return len(sys.modules["__main__"].live_models)


def test_a_model_that_cannot_be_serialised_lives_in_the_jvm(rows):
    X, Y, X_test = rows
    model = Meka(command="CCq").fit(X, Y)
    assert model.predict_proba(X_test).shape == (20, 6)
    with pytest.raises(TypeError, match="Java cannot serialise"):
        pickle.dumps(model)

    held = in_java(count_live_models)
    model.fit(X, Y)
    assert in_java(count_live_models) == held

    bridge.close()
    with pytest.raises(JavaError, match="fit it again"):
        model.predict_proba(X_test)


def test_a_users_jar_and_another_meka(tmp_path, monkeypatch, rows):
    X, Y, X_test = rows
    (source := tmp_path / "Constant.java").write_text(OWN_LEARNER)
    jar = tmp_path / "my learner.jar"
    classes = compile_classes(find_java(), [source], library_jars(None))
    shutil.move(shutil.make_archive(tmp_path / "learner", "zip", classes), jar)
    shutil.copy(fetch(MEKA), tmp_path / "meka-2.0-own.jar")
    monkeypatch.setenv("MEKATWIN_JARS", str(tmp_path))
    setup = {"jars": [jar], "meka_version": "2.0-own"}

    assert set(bridge.list_classifiers(**setup)) - set(bridge.list_classifiers()) == {"org.example.Constant"}
    model = Meka(command="org.example.Constant", **setup).fit(X, Y)
    assert (model.predict_proba(X_test) == 0.125).all()
    recorded = bridge.environment(**setup)["jars"]
    assert recorded[jar.name] == sha256(jar)
    assert [name for name in recorded if name.startswith("meka")] == ["meka-2.0-own.jar"]


def test_a_jar_that_is_named_like_another_is_recorded_too(tmp_path):
    own = shutil.copy(fetch(MEKA), tmp_path / "weka.jar")
    plain, recorded = (bridge.environment(jars=jars)["jars"] for jars in ([], [own]))
    assert list(recorded.values()) == [MEKA.sha256, *plain.values()]


@pytest.mark.parametrize(
    ("short", "full"),
    [
        (Meka(command="meka.CC -S 2"), Meka(command="meka.classifiers.multilabel.CC -S 2")),
        (
            Meka(command="meka.BaggingML -I 2 -W meka.BR"),
            Meka(command="meta.BaggingML -I 2 -W meka.classifiers.multilabel.BR"),
        ),
        (Mulan(learner="mulan.MLkNN"), Mulan(learner="mulan.classifier.lazy.MLkNN")),
        (
            Mulan(learner="mulan.RAkEL(mulan.LabelPowerset(NaiveBayes()), 8, 3)"),
            Mulan(learner="RAkEL(LabelPowerset(weka.classifiers.bayes.NaiveBayes()), 8, 3)"),
        ),
    ],
)
def test_a_prefix_or_a_short_name_means_the_classifier(short, full, rows):
    X, Y, X_test = rows
    assert_array_equal(short.fit(X, Y).predict_proba(X_test), full.fit(X, Y).predict_proba(X_test))
