"""Where Java's scores are known to mean nothing, they are kept, and no table ranks them."""

import numpy as np
import pytest

from mekatwin import Dataset, Experiment, open_run, run_experiment
from mekatwin.methods import parse_method
from mekatwin.methods.java_faults import java_fault
from mekatwin.report.cells import Cells
from mekatwin.report.study.standings import standings
from runs.specimens import toy_dataset

TOY = toy_dataset()
NO_TWIN = "-W weka.classifiers.rules.PART"
CDN = "meka.CDN -- -I 20 -Ic 5"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((f"meka.{it} -W meka.CDN", "each CDN") for it in ("BaggingML", "BaggingMLdup", "EnsembleML")),
        *((f"meka.{it} -W meka.MBR", "each MBR") for it in ("BaggingML", "HOMER", "ERFH")),
        (f"meka.BaggingML -W meka.classifiers.multilabel.CDN -- {NO_TWIN}", "each CDN"),
        ("meka.EnsembleML -W meka.SubsetMapper -- -W meka.CDN", "each CDN"),
        ("BaggingML(ConditionalDependencyNetwork(LogisticRegression()))", "each CDN"),
        ("meka.SubsetMapper -W meka.RAkEL", "counts votes"),
        (f"meka.SubsetMapper -W meka.FW -- {NO_TWIN}", "counts votes"),
        ('meka.PMCC -Is 5 -P "Hamming loss"', "even if that is a loss"),
        (f'meka.PMCC -Is 5 -P "ZeroOne loss" {NO_TWIN}', "even if that is a loss"),
        ("mulan.RCut(MLkNN(), HammingLoss())", "predicts no label"),
        ("mulan.RCut(BinaryRelevance(PART()), MicroFMeasure(5), 3)", "predicts no label"),
    ],
)
def test_a_fault_is_named_with_or_without_a_twin(text, cause):
    assert cause in java_fault(parse_method(text), TOY.header)


@pytest.mark.parametrize(
    "text",
    [
        *("ecc", "homer", "meka.CDN", "meka.MBR", "meka.PCC", "meka.BaggingML -W meka.CDT"),
        *("meka.BaggingML -I 1 -W meka.CDN", "meka.RandomSubspaceML -W meka.CDN"),
        *("meka.SubsetMapper -W meka.CDN", "meka.BaggingML -W meka.RAkEL", "meka.PMCC -Is 5"),
        *("mulan.RCut(MLkNN())", "mulan.RCut(BinaryRelevance(PART()))", "KNeighborsClassifier()"),
        "mulan.RCut(RAkEL(LabelPowerset(PART()), 4, 2))",
    ],
)
def test_the_same_classes_are_sound_elsewhere(text):
    assert java_fault(parse_method(text), TOY.header) is None


def test_pcc_is_at_fault_from_twenty_labels():
    def fault(n_labels):
        header = TOY.with_labels(np.arange(n_labels) % 5).header
        return java_fault(parse_method(f"meka.PCC {NO_TWIN}"), header)

    assert fault(19) is None
    assert "a million labelsets" in fault(20)


def test_its_scores_stay_javas_and_enter_no_rank(tmp_path, computed):
    bagged = f"meka.BaggingML -I 3 -W {CDN}"
    experiment = Experiment(
        data=TOY, methods=["br", "cc", bagged], engines=["native", "meka"], protocol="cv", max_folds=1
    )
    results = run_experiment(experiment, tmp_path).set_index("method").loc[bagged.replace("meka.C", "C")]
    assert results["status"].str.startswith("java-fault: MEKA's BaggingML").all()
    assert results["log_loss"].isna().all()
    assert results["score_difference"].tolist() == [0, 0]
    assert sorted(standings(Cells(open_run(tmp_path)))[0].mean_ranks.index) == ["br", "cc"]


def test_a_learner_s_nan_that_a_chain_takes_for_a_class_is_a_fault_in_both_engines(computed):
    # NaiveBayes multiplies the densities of 200 constant columns, which overflows.
    X = np.column_stack([TOY.X[:, 0], np.zeros((60, 200))])
    words = Dataset(
        name="words", X=X, Y=TOY.Y, feature_names=[f"x{i}" for i in range(201)], label_names=list("abcde")
    )
    methods = [f"meka.{it} -W weka.classifiers.bayes.NaiveBayes" for it in ("CC", "BR")]
    both = {"engines": ["native", "meka"], "control": False}
    results = run_experiment(Experiment(data=words, methods=methods, protocol="cv", max_folds=1, **both))
    assert list(results["status"].str.partition(":")[0]) == ["java-fault"] * 2 + ["invalid-scores"] * 2
    assert results["ranking_loss"].isna().all()
    assert (results["score_difference"] == 0).all()


def test_a_class_of_another_package_keeps_it_in_its_name():
    texts = {
        "meka.classifiers.multitarget.CC": "meka.classifiers.multitarget.CC",
        "meka.classifiers.multilabel.CC": "meka.CC",
        "meka.classifiers.multilabel.incremental.meta.BaggingMLUpdateable": "meka.BaggingMLUpdateable",
        "meka.classifiers.multilabel.mine.CC": "meka.classifiers.multilabel.mine.CC",
        "meka.BaggingML -W meka.classifiers.multitarget.CC -- -W weka.classifiers.trees.J48": (
            "meka.BaggingML -W meka.classifiers.multitarget.CC -- -W J48"
        ),
    }
    assert {text: parse_method(text).name for text in texts} == texts
