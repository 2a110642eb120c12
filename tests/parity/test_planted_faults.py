"""Each fault that users have met in other ports is caught, shrunk, and saved so that it fails again."""

import os
import runpy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import mekatwin
from parity import planted


def saved_case(tmp_path):
    (folder,) = (tmp_path / "cases").iterdir()
    return folder, *mekatwin.load_pair(folder / "train.arff", folder / "test.arff")


def replayed(folder, monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["replay.py", *arguments])
    with pytest.raises(SystemExit) as ending:
        runpy.run_path(str(folder / "replay.py"), run_name="__main__")
    return ending.value.code


def test_the_port_passes_before_a_fault_is_planted(toy, tmp_path):
    mekatwin.assert_parity(planted.MLkNN, "mlknn", data=toy, out=tmp_path / "cases")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("port", "method", "words"),
    [
        (planted.OwnNeighbour, "mlknn", "Scores differ"),
        (planted.NotNormalised, "mlknn", "Scores differ"),
        (planted.ChainOrder, "cc", "look at how they are combined"),
        (planted.LostColumn, "br", "shape (1, 0), not (1, 1)"),
        (planted.UnseparatedPair, "clr", "not finite"),
    ],
)
def test_a_fault_is_caught_and_shrunk(port, method, words, failure, tmp_path, monkeypatch, capsys):
    assert words in failure(port, method)
    folder, train, test = saved_case(tmp_path)
    assert (train.X.shape, len(test.Y)) == ((2, 1), 1)
    assert train.Y.shape[1] <= 3
    assert replayed(folder, monkeypatch) == 1
    assert words in capsys.readouterr().out
    assert replayed(folder, monkeypatch, "mekatwin.parity:native_twin") == 0


def test_a_j48_without_subtree_raising_is_caught_at_the_default_sizes(failure, tmp_path):
    yeast = mekatwin.load_dataset("yeast")
    narrow = replace(yeast, X=yeast.X[:, :20], feature_names=yeast.feature_names[:20])  # To be quick.
    message = failure(planted.no_subtree_raising, "br", data=narrow)
    assert "Java's tree 0" in message and "the port's tree 0" in message

    folder, train, test = saved_case(tmp_path)
    assert len(train.Y) <= 32 and train.X.shape[1] <= 5 and test.Y.shape == (1, 1)

    def differs(rows):
        models = mekatwin.make_classifier("br", "meka"), planted.no_subtree_raising(None)
        java, port = (model.fit(train.X[rows], train.Y[rows]).predict_proba(test.X) for model in models)
        return abs(java - port).max() > 1e-9

    rows = np.arange(len(train.Y))
    assert differs(rows)
    assert not any(differs(np.delete(rows, row)) for row in rows)

    # A new process, in another folder, finds the port by itself.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    replay = subprocess.run(
        [sys.executable, folder / "replay.py"], capture_output=True, encoding="utf-8", env=environment
    )
    assert replay.returncode == 1, replay.stderr
    assert "Verdict: different" in replay.stdout
