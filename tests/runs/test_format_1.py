"""format-1/ was written by mekatwin 0.1.0, with the commands in its manifest. Never write it again."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mekatwin
from mekatwin.report import print_summary
from runs.specimens import assert_same_measures

FROZEN = Path(__file__).with_name("format-1")


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FROZEN, tmp_path / "run")


def test_it_opens_whole(folder, capsys):
    run = mekatwin.open_run(folder)
    assert run.manifest == json.loads((FROZEN / "manifest.json").read_text(encoding="utf-8"))
    pd.testing.assert_frame_equal(run.results, pd.read_csv(FROZEN / "results.csv"), rtol=1e-12, atol=0)
    assert run.planned == len(run.results) == 16
    assert {status.partition(":")[0] for status in run.results.status} == {"ok", "java-error"}
    assert run.results.score_difference.count() > 0
    print_summary(run)
    assert "mlknn(k=2)" in capsys.readouterr().out


def test_its_scores_rows_and_labels_still_give_its_measures(folder):
    run = mekatwin.open_run(folder)
    row = run.results[run.results.status == "ok"].iloc[-1]
    Y = mekatwin.load_dataset(folder / "toy.arff").Y
    _, test = run.rows("toy", row.fold, row["repeat"], row["size"])
    assert mekatwin.log_loss(Y[test], run.scores(*row.iloc[:6])) == pytest.approx(row.log_loss)
    measured = mekatwin.measure_run(folder)
    np.testing.assert_allclose(measured.hamming_loss, run.results.hamming_loss, rtol=1e-12)


def test_a_run_goes_on_in_it(folder, computed):
    settings = {"sizes": [2, 8], "max_folds": 1, "repeats": 3, "seed": 3, "measures": "hamming_loss"}
    experiment = mekatwin.Experiment(data=[folder / "toy.arff"], methods=["br"], control=False, **settings)
    grown = mekatwin.run_experiment(experiment, folder)
    assert {cell.repeat for cell in computed} == {2}
    fresh = mekatwin.run_experiment(experiment)
    assert_same_measures(*(it.drop(columns="score_difference").round(12) for it in (grown, fresh)))
