"""`mekatwin parity` on the native twin."""

import json
from pathlib import Path

import mekatwin
from mekatwin.native import Logistic


def test_a_folder_serves_parity_and_runs_and_is_rechecked_after_a_change(
    cli, computed, toy_file, monkeypatch
):
    cells = [
        "--data",
        toy_file,
        "--methods",
        "br,mlknn(k=3)",
        "--sizes",
        "2,8",
        "--repeats",
        "1",
        "--out",
        "run",
    ]

    def parity(*flags):
        computed.clear()
        code, text, _ = cli("parity", *cells, "--json", "parity.json", *flags)
        document = json.loads(Path("parity.json").read_text(encoding="utf-8"))
        assert document["passed"] == (code == 0) == ("PASSED" in text)
        counts = ("compared", "identical", "different", "no_java_answer")
        return code, {name: [tally[count] for count in counts] for name, tally in document["methods"].items()}

    # Mulan's ML-kNN needs more than k rows.
    agreeing = 0, {"br": [10, 10, 0, 0], "mlknn(k=3)": [5, 5, 0, 5]}
    experiment = mekatwin.Experiment(data=toy_file, methods=["br", "mlknn(k=3)"], sizes=[2, 8], repeats=1)
    mekatwin.run_experiment(experiment, "run")
    assert parity() == agreeing and {cell.engine for cell in computed} == {"meka"}
    assert parity() == agreeing and computed == []

    sound = mekatwin.native.BinaryRelevance.predict_proba
    monkeypatch.setattr(
        mekatwin.native.BinaryRelevance, "predict_proba", lambda *given: sound(*given) * 0.999
    )
    assert parity("--recheck") == (1, {"br": [10, 0, 10, 0], "mlknn(k=3)": [5, 5, 0, 5]})
    assert {cell.method for cell in computed if cell.engine == "meka"} == {"br"}


def test_by_default_one_series_of_yeast_is_compared_and_nothing_is_left(cli, computed):
    code, text, _ = cli("parity", "--methods", "baseline")
    assert code == 0 and "yeast: 1 series of sizes 2, 4, 8, 16, 32, 64" in text
    assert list(Path().iterdir()) == []


def test_a_command_line_is_compared_to_the_tolerance_of_its_learner(cli, computed, toy_file, monkeypatch):
    assert Logistic().tolerance == 1e-9
    monkeypatch.setattr(Logistic, "tolerance", 1e-6)
    bagged = "meka.classifiers.multilabel.meta.BaggingML -W meka.classifiers.multilabel.CC -- -W"
    methods = f"{bagged} weka.classifiers.bayes.NaiveBayes,meka.BR -W weka.classifiers.functions.Logistic"
    code, text, errors = cli(
        "parity", "--data", toy_file, "--sizes", "12", "--methods", methods, "--json", "it"
    )
    assert code == 0 and "meka.BR -W Logistic: 1e-06" in text and "Read as" in errors
    counts = json.loads(Path("it").read_bytes())["methods"].values()
    assert [(it["identical"], it["tolerance"]) for it in counts] == [(1, 1e-9), (1, 1e-6)]


def test_a_command_line_without_a_twin_is_refused_by_the_missing_part(cli):
    code, _, errors = cli("parity", "--methods", "br,meka.BR -W weka.classifiers.rules.PART")
    assert code == 2 and "has no twin to compare" in errors and "rules.PART" in errors
