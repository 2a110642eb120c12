"""One text for both engines: which engine runs it, and what is said of the one that cannot."""

import sqlite3
from contextlib import closing
from dataclasses import fields, replace

import numba
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import mekatwin
from mekatwin import Experiment, InputError, make_classifier, native, open_run, run_experiment
from mekatwin.engines import JavaOptions, Task
from mekatwin.engines.python import NativeEngine
from mekatwin.measuring import Measuring
from mekatwin.methods import parse_method
from mekatwin.runs.execution.computer import CellComputer
from mekatwin.runs.planning.plan import make_plan
from runs.specimens import edited_manifest, toy_dataset

TOY = toy_dataset()
SMALL = Experiment(data=[TOY], sizes=[12], repeats=1, max_folds=1, control=False)
BAYES = "meka.classifiers.multilabel.CC -W weka.classifiers.bayes.NaiveBayes"
NO_TWIN = "meka.BR -W weka.classifiers.rules.PART"
pytestmark = pytest.mark.usefixtures("computed")


def engines_of(*methods, folder=None, **settings):
    return list(make_plan(replace(SMALL, methods=methods, **settings), folder).engines.values())


@pytest.mark.parametrize(
    "text",
    [
        "mlknn( k = 3 )",
        BAYES,
        "CC -S 2 \\\n -W weka.classifiers.trees.J48",
        "mulan.RAkEL(LabelPowerset(J48()), 4, 3)",
    ],
)
def test_a_text_serves_both_engines(text):
    canonical = parse_method(text).text
    assert parse_method(canonical).text == canonical
    models = make_classifier(text, "meka"), make_classifier(text), make_classifier(canonical)
    java, *twins = (model.fit(TOY.X[:30], TOY.Y[:30]).predict_proba(TOY.X[30:]) for model in models)
    np.testing.assert_allclose(twins, [java, java], rtol=0, atol=1e-9)
    assert [type(model).__module__.partition(".")[0] for model in models[:2]] == [
        "mekatwin_bridge",
        "mekatwin_native",
    ]


@pytest.mark.parametrize(
    ("text", "part"), [(NO_TWIN, "PART"), ("meka.BR -W weka.classifiers.trees.J48 -- -R", "-R")]
)
def test_a_text_without_a_twin_is_refused_natively_by_the_missing_part(text, part):
    with pytest.raises(InputError, match=part):
        make_classifier(text)
    with pytest.raises(InputError, match=f"engine native. .*{part}"):
        engines_of(text, engines="native")
    with pytest.warns(UserWarning, match=f"Left out: .* engine native. .*{part}"):
        assert engines_of("br", text, engines="native") == [("native",)]


def test_the_default_engine_is_the_first_that_can_and_a_note_says_why_another_cannot():
    plan = make_plan(replace(SMALL, methods=["br", BAYES, NO_TWIN]))
    assert list(plan.engines.values()) == [("native",), ("native",), ("meka",)]
    (note,) = plan.notes
    assert note.startswith("meka.BR -W PART runs only in Java.") and note.count("PART") == 2


def test_a_folder_that_began_a_text_in_java_goes_on_in_java_and_meets_its_twin(tmp_path):
    run_experiment(replace(SMALL, methods=[BAYES], engines="meka"), tmp_path)
    with closing(sqlite3.connect(tmp_path / "run.sqlite")) as store, store:
        store.execute("UPDATE cells SET native_checksum = NULL")  # As version 0.1.0 left them.
    assert engines_of(BAYES, "meka.BR", folder=tmp_path) == [("meka",), ("native",)]
    both = run_experiment(replace(SMALL, methods=[BAYES], engines=["native", "meka"]), tmp_path)
    assert both.engine.tolist() == ["native", "meka"] and (both.score_difference <= 1e-9).all()
    assert engines_of(BAYES, folder=tmp_path) == [("meka",)]


@pytest.mark.parametrize(("label", "name"), [(None, "MLkNN(k=2)"), ("near", "near")])
def test_the_bridges_estimator_goes_on_natively_where_version_0_1_0_began_it_so(
    label, name, tmp_path, computed
):
    run_experiment(replace(SMALL, methods=[{"method": native.MLkNN(k=2), "name": name}]), tmp_path)
    with edited_manifest(tmp_path) as manifest:
        parameters = {"k": 2, "smoothing": 1.0, "heap": None, "jars": [], "time_limit": 600.0}
        manifest["methods"][name] = {"method": "mekatwin_bridge.methods.MLkNN", "parameters": parameters}
    entry = {"method": "mekatwin.bridge.MLkNN(k=2)"} | ({"name": label} if label else {})
    for _ in range(2):
        results = run_experiment(replace(SMALL, methods=[entry], max_folds=2), tmp_path)
        assert results[["method", "engine", "status"]].to_numpy().tolist() == [[name, "native", "ok"]] * 2
    assert len(computed) == 2
    assert engines_of(entry, folder=tmp_path / "new") == [("meka",)]


def test_a_python_learner_runs_natively_with_the_runs_seed_and_is_left_out_of_java(tmp_path):
    methods = [
        "br(estimator=sklearn.ensemble.ExtraTreesClassifier(n_estimators=2))",
        "br(estimator=mekatwin.native.NaiveBayes())",
        {"method": "cc", "parameters": {"estimator": LogisticRegression()}, "grid": {"estimator__C": [0.5]}},
    ]
    experiment = replace(SMALL, methods=methods, engines=["native", "meka"], seed=4, keep_scores=True)
    assert all("Java cannot call" in note for note in make_plan(experiment).notes)
    results = run_experiment(experiment, tmp_path)
    assert results[["engine", "status"]].values.tolist() == [["native", "ok"]] * 3
    train, test = (run := open_run(tmp_path)).rows("toy", 0, 0, 12)
    by_hand = make_classifier(methods[0], estimator__random_state=4).fit(TOY.X[train], TOY.Y[train])
    np.testing.assert_array_equal(run.scores(*results.iloc[0, :6]), by_hand.predict_proba(TOY.X[test]))


@pytest.mark.parametrize(
    "method", ["clr", "mulan.CalibratedLabelRanking(J48())", make_pipeline(native.CalibratedLabelRanking())]
)
def test_a_method_past_the_limit_is_refused_before_the_run(method):
    Y = np.eye(3000, dtype=np.int8)[:60]
    wide = replace(TOY, Y=Y, label_names=[f"y{label}" for label in range(3000)])
    with pytest.raises(InputError, match=r"\(3,000 labels\): .* the limit is"):
        engines_of(method, data=[wide])


@pytest.mark.parametrize(
    ("method", "engine", "compiled"),
    [
        ("ecc", "meka", []),
        (BAYES, "meka", []),
        (BAYES, "native", ["ClassifierChain"]),
        (make_pipeline(native.MLkNN()), "native", ["MLkNN"]),
        (LogisticRegression(), "native", []),
    ],
)
def test_only_what_a_cell_needs_is_compiled_for_it(method, engine, compiled, monkeypatch):
    asked = []
    for cls in native.BaggingML, native.ClassifierChain, native.MLkNN, native.NaiveBayes:
        monkeypatch.setattr(cls, "compile_for", lambda self, X, nominal: asked.append(type(self).__name__))
    problem = make_plan(replace(SMALL, methods=["br"])).problems["toy"]
    CellComputer(problem, Measuring((), 0.5), JavaOptions()).compile(parse_method(method), engine)
    assert asked == compiled


def test_a_cell_that_waited_for_a_kernel_is_timed_again(monkeypatch):
    late, learn, fits = numba.njit(lambda: 1), native.LabelPrior._learn, []
    engine, spec = NativeEngine(JavaOptions()), parse_method("prior")
    task = Task(TOY.X, TOY.Y, TOY.X, {})
    engine.compile(spec, task)
    monkeypatch.setattr(native.LabelPrior, "_learn", lambda *given: (fits.append(late()), learn(*given)))
    for n_fits in 2, 3:
        assert engine.answer(spec, task).scores.shape == TOY.Y.shape
        assert len(fits) == n_fits


def test_javas_options_have_the_bridges_defaults():
    bridges = mekatwin.bridge.Meka().get_params()
    assert all(bridges[option.name] == option.default for option in fields(JavaOptions))
