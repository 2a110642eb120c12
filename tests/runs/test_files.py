"""A run gives each engine the whole file, and keeps to the one that can follow it."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mekatwin import Experiment, InputError, make_classifier, measure, measure_run, open_run, run_experiment
from mekatwin.data.declarations import Declarations
from mekatwin.methods import parse_method
from mekatwin.report.cells import Cells
from mekatwin.runs.planning.plan import make_plan
from mekatwin.runs.storage.header_facts import classes_in, facts_read_by
from runs.specimens import toy_dataset

TOY = toy_dataset()
WEIGHTED = replace(TOY, name="weighted", weights=np.arange(60) % 3 + 0.5)
PARTIAL = replace(TOY, name="partial", Y=np.where(np.arange(300).reshape(60, 5) % 7, TOY.Y, np.nan))
CV = Experiment(protocol="cv", folds=2, keep_scores=True, control=False)


def first_cell(folder, data, method, engine="native"):
    """Its training rows, its test rows and its scores."""
    run = open_run(folder)
    return *map(data.take, run.rows(data.name, 0, 0, 30)), run.scores(data.name, method, engine, 0, 0, 30)


@pytest.mark.parametrize("data", [WEIGHTED, PARTIAL], ids=["weights", "missing labels"])
def test_both_engines_learn_from_the_rows_as_they_are(data, tmp_path, computed):
    experiment = replace(CV, data=[data], methods=["br"], engines=["native", "meka"], control=True)
    results = run_experiment(experiment, tmp_path)
    assert (results["status"] == "ok").all()
    assert results["score_difference"].dropna().tolist() == [0] * 4
    train, test, scores = first_cell(tmp_path, data, "br")
    model = make_classifier("br", data=data).fit(train.X, train.Y, sample_weight=train.weights)
    assert_array_equal(scores, model.predict_proba(test.X))
    assert (scores != make_classifier("br").fit(train.X, train.Y == 1).predict_proba(test.X)).any()
    measured = measure_run(tmp_path, "accuracy").set_index(["method", "engine", "fold"])
    assert measured.loc[("br", "native", 0), "accuracy"] == measure("accuracy", test.Y, scores)


def test_weights_reach_an_estimator_of_scikit_learn_or_it_is_refused(tmp_path, computed):
    scaled = make_pipeline(StandardScaler(), LogisticRegression())
    run_experiment(replace(CV, data=[WEIGHTED], methods=[scaled]), tmp_path)
    train, test, scores = first_cell(tmp_path, WEIGHTED, "Pipeline")
    scaled.fit(train.X, train.Y[:, 0], logisticregression__sample_weight=train.weights)
    assert_array_equal(scores[:, 0], scaled.predict_proba(test.X)[:, 1])
    with pytest.raises(InputError, match="KNeighborsClassifier takes no sample_weight"):
        make_plan(replace(CV, data=[WEIGHTED], methods=[KNeighborsClassifier()]))
    with pytest.raises(InputError, match="labels are missing, and LogisticRegression cannot"):
        make_plan(replace(CV, data=[PARTIAL], methods=[scaled]))


def test_java_runs_on_just_the_dataset_on_which_the_twin_is_not_exact(tmp_path, computed):
    experiment = replace(
        CV, data=[TOY, PARTIAL], methods=["mulan.OneThreshold(MLkNN(3, 1.0), HammingLoss())"], threshold="own"
    )
    (note,) = make_plan(experiment).notes
    assert "runs only in Java on partial" in note
    run_experiment(replace(experiment, sizes=[10, 20]), tmp_path)
    assert {(cell.dataset, cell.engine) for cell in computed} == {("toy", "native"), ("partial", "meka")}
    assert Cells(open_run(tmp_path)).table("log_loss").count().tolist() == [8]


def test_the_native_engine_refuses_where_it_was_asked_for():
    with pytest.raises(InputError, match=r"homer cannot run natively on partial\. Some training labels"):
        make_plan(replace(CV, data=[PARTIAL], methods=["homer"], engines=["native"]))
    with pytest.raises(InputError, match=r"labels are missing.* Try engine='meka'"):
        make_classifier("homer", data=PARTIAL)


def test_labels_that_are_missing_only_in_the_test_file_keep_the_twin():
    entry = {"source": TOY.take(slice(30)), "test": PARTIAL.take(slice(30, None))}
    assert make_plan(Experiment(data=[entry], methods=["homer"])).engines["homer"] == ("native",)


def test_renaming_the_labels_computes_only_the_methods_that_read_names(tmp_path, computed):
    experiment = replace(CV, data=[TOY], methods=["br", "meka.HASEL"])
    run_experiment(experiment, tmp_path)
    computed.clear()
    grouped = replace(TOY, label_names=["a.x", "a.y", "b.x", "b.y", "b.z"])
    with pytest.warns(UserWarning, match="2 of the folder's cells, of meka.HASEL, did not see the names"):
        run_experiment(replace(experiment, data=[grouped]), tmp_path)
    assert [cell.method for cell in computed] == ["meka.HASEL"] * 2
    train, test, scores = first_cell(tmp_path, grouped, "meka.HASEL")
    assert_array_equal(
        scores, make_classifier("meka.HASEL", data=grouped).fit(train.X, train.Y).predict_proba(test.X)
    )
    assert Cells(open_run(tmp_path)).methods == ["br", "meka.HASEL"]


@pytest.mark.parametrize(
    ("text", "fact", "is_read"),
    [
        ("meka.BR -W weka.classifiers.rules.PART", "label names", False),
        ("meka.BR -W weka.classifiers.rules.JRip", "value names", True),
        ("meka.HOMER -W meka.BR -- -W weka.classifiers.rules.PART", "label names", False),
        ("meka.MULAN -S HOMER.Clustering.2.BinaryRelevance", "label names", True),
        ("mulan.ClassifierChain(PART())", "label positions", True),
        ("mulan.HMC()", "hierarchy", True),
        ("mekatwin.bridge.RAkEL()", "hierarchy", True),
        ("meka.BR -W org.example.Mine", "storage", True),
    ],
)
def test_a_method_without_a_twin_is_judged_by_its_text(text, fact, is_read):
    assert (fact in facts_read_by(classes_in(parse_method(text)))) == is_read


def test_a_known_fault_of_java_is_no_result(tmp_path, computed):
    worded = replace(TOY, declared=Declarations(label_values=dict.fromkeys(TOY.label_names, ("no", "yes"))))
    results = run_experiment(replace(CV, data=[worded], methods=["meka.HOMER", "br"]), tmp_path)
    assert not first_cell(tmp_path, worded, "meka.HOMER")[2].any()
    for table in results, measure_run(tmp_path, "accuracy"), measure_run(tmp_path, aggregate="pooled"):
        homer = table[table["method"] == "meka.HOMER"]
        assert len(homer) and homer["status"].str.startswith("java-fault").all()
        assert homer["log_loss"].isna().all()
