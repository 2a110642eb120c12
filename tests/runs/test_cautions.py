"""Settings that may not mean what the user thinks: refused if a number would be wrong, else warned of."""

import warnings
from zipfile import ZipFile

import pytest
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline

from mekatwin import Experiment, InputError, make_classifier, measure_run, native, open_run, run_experiment
from mekatwin.methods import parse_method
from mekatwin.report.cells import Cells
from mekatwin.report.study import standing_words
from mekatwin.runs.planning.lineup import choose_engines
from mekatwin.runs.planning.plan import make_plan
from runs.specimens import toy_dataset

TOY = toy_dataset()
CV = {"data": [TOY], "methods": "mlknn", "protocol": "cv"}
TUNED = {"tune": {"k": [1, 3]}, "tune_measure": "accuracy"}
BY_GROUP = {"data": [{"source": TOY, "group_column": TOY.feature_names[0]}]}
RCUT = "mulan.RCut(MLkNN(3, 1.0))"


@pytest.mark.parametrize(
    ("settings", "remedy", "message"),
    [
        ({"tune_measure": "accuracy"}, TUNED, "tune_measure has no effect"),
        (BY_GROUP | TUNED, {"data": [TOY]}, "no notice of groups"),
        ({"methods": "BinaryRelevance(SVC())"}, {"methods": "SVC()"}, "scores only 0 or 1"),
        (
            {"methods": "BaggingML(ClassifierChain(LinearSVC()))"},
            {"methods": "BaggingML(ClassifierChain(CalibratedClassifierCV(LinearSVC())))"},
            "scores only 0 or 1",
        ),
    ],
)
def test_a_doubtful_setting_gets_a_warning_until_it_is_mended(settings, remedy, message):
    with pytest.warns(UserWarning, match=message):
        make_plan(Experiment(**CV | settings))
    with warnings.catch_warnings(action="error", category=UserWarning):
        make_plan(Experiment(**CV | settings | remedy))


@pytest.mark.parametrize(
    ("settings", "remedy", "message"),
    [
        ({"folds": 5}, {"protocol": "cv"}, "has folds but no protocol"),
        ({"folds": 3, "sizes": [8]}, {"protocol": "nested"}, "has folds but no protocol"),
        ({"stratify": True}, {"sizes": [8]}, "has stratify but no protocol"),
        (TUNED, {"protocol": "cv"}, "has tuning but no protocol"),
        ({"train_percent": 70, "folds": 5}, {"folds": None}, "A holdout is one split"),
        ({"sizes": [8], "meka_version": "1.9.8", "engines": "native"}, {"meka_version": None}, "is for Java"),
        (
            {"sizes": [8], "methods": "BinaryRelevance(threshold=0.2)", "measures": "accuracy"},
            {"threshold": 0.2},
            "Give the threshold to the experiment",
        ),
        ({"protocol": "cv", "threshold": 50}, {"threshold": 1}, "score from 0 to 1"),
        ({"protocol": "cv", "threshold": 2}, {"methods": "meka.RAkEL"}, "score from 0 to 1"),
    ],
)
def test_a_setting_that_would_mislead_is_refused_until_it_is_mended(settings, remedy, message, computed):
    common = {"data": [toy_dataset(rows=330)], "methods": "mlknn", "max_folds": 1, "repeats": 1}
    with pytest.raises(InputError, match=message):
        run_experiment(Experiment(**common | settings))
    assert not computed
    assert len(run_experiment(Experiment(**common | settings | remedy)))


def test_a_folder_that_has_begun_has_settled_its_protocol(tmp_path, computed):
    settings = {"data": [TOY], "methods": "br", "folds": 3, "sizes": [4], "control": False}
    run_experiment(Experiment(**settings, protocol="nested", repeats=1), tmp_path)
    assert len(run_experiment(Experiment(**settings, repeats=2), tmp_path)) == len(computed) == 6


@pytest.mark.parametrize("engine", ["native", "meka"])
def test_a_thresholder_is_measured_by_its_own_decisions_under_any_threshold(engine, tmp_path, computed):
    best_f = "mulan.ExampleBasedFMeasureOptimizer(MLkNN(3, 1.0))"
    settings = {"methods": [best_f, "mlknn(k=3)"], "engines": engine, "max_folds": 1, "control": False}
    results = run_experiment(Experiment(**CV | settings, measures="micro_f1", keep_scores=True), tmp_path)
    train, test = map(TOY.take, open_run(tmp_path).rows("toy", 0, 0, 48))
    decisions = make_classifier(best_f).fit(train.X, train.Y).predict(test.X)
    expected = pytest.approx(f1_score(test.Y, decisions, average="micro"), abs=1e-15)
    assert results.micro_f1[0] == expected != results.micro_f1[1]
    note = standing_words.threshold(Cells(open_run(tmp_path)), "micro_f1")
    assert note.endswith(f"threshold 0.5. A method's own decisions count for {best_f}.")
    with pytest.warns(UserWarning, match="keeps its own decisions"):
        assert measure_run(tmp_path, "micro_f1", 0.9).micro_f1[0] == expected
    with pytest.raises(InputError, match="score from 0 to 1"):
        measure_run(tmp_path, "micro_f1", 90)


def test_a_learner_with_a_threshold_of_its_own_keeps_it_in_a_run(computed):
    fixed = "FixedThresholdClassifier(LogisticRegression(), threshold=0.1)"
    common = CV | {"measures": "micro_f1", "max_folds": 1, "control": False}
    own = run_experiment(Experiment(**common | {"methods": [fixed, f"BinaryRelevance({fixed})"]}))
    cut = run_experiment(Experiment(**common | {"methods": "LogisticRegression()"}, threshold=0.1))
    assert own.micro_f1.tolist() == cut.micro_f1.tolist() * 2


def test_ranks_are_not_cut_because_a_pipeline_hides_them(computed):
    methods = [native.MultiClassLearner(), make_pipeline(native.MultiClassLearner())]
    results = run_experiment(Experiment(**CV | {"methods": methods}, measures="hamming_loss", control=False))
    assert results.hamming_loss.isna().all()
    assert results.ranking_loss[:5].tolist() == results.ranking_loss[5:].tolist()


def test_measuring_again_says_whom_a_new_threshold_does_not_suit(tmp_path, computed):
    methods = [RCUT, {"method": "mlknn", "tune": {"threshold": [0.3, 0.6]}, "tune_measure": "accuracy"}]
    run_experiment(
        Experiment(**CV | {"methods": methods}, max_folds=1, threshold="own", keep_scores=True), tmp_path
    )
    with pytest.warns(UserWarning) as caught:
        measure_run(tmp_path, "accuracy", 0.4)
    thresholder, tuned = (str(it.message) for it in caught)
    assert thresholder == f"{RCUT} keeps its own decisions."
    assert tuned == "mlknn(threshold=tuned) keeps the thresholds that its tuning chose."


@pytest.mark.parametrize(
    ("entry", "engine"), [("weka/classifiers/trees/J48.class", "meka"), ("org/My.class", "native")]
)
def test_a_jar_that_may_replace_a_class_is_not_passed_over(entry, engine, tmp_path):
    with ZipFile(tmp_path / "mine.jar", "w") as jar:
        jar.writestr(entry, "")
    experiment = Experiment(jars=[tmp_path / "mine.jar"])
    assert choose_engines(parse_method("br"), experiment)[0] == (engine,)
    assert choose_engines(parse_method("fewshot"), experiment)[0] == ("native",)
    assert choose_engines(parse_method("br"), Experiment(meka_version="1.9.8"))[0] == ("meka",)
