"""`mekatwin parity` on the native twin."""

import json
from pathlib import Path

import mekatwin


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
        document = json.loads(Path("parity.json").read_text())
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
