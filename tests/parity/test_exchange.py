"""A port that takes part through files."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import mekatwin
from mekatwin.parity.ports.exchange import read_scores
from parity import planted


def read(path, n_labels):
    if path.suffix == ".arff":
        data = mekatwin.load_dataset(path)
        return data.X, data.Y
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    return table[:, n_labels:], table[:, :n_labels].astype(int)


def answer(folder, port):
    """What a program in another language would do."""
    for cell in pd.read_csv(folder / "cells.csv").itertuples():
        (X, Y), (X_test, placeholders) = (
            read(folder / file, cell.labels) for file in (cell.train, cell.test)
        )
        assert len(Y) == cell.size and not placeholders.any()
        np.savetxt(folder / cell.scores, port().fit(X, Y).predict_proba(X_test), delimiter=",")


@pytest.mark.parametrize("file_format", ["csv", "arff"])
def test_scores_from_files_are_judged_on_the_exported_splits(file_format, cli, toy_file):
    assert cli("export-splits", "first", "--data", toy_file, "--seed", "3", "--format", file_format)[0] == 0
    toy_file.unlink()
    folder = Path("first").rename("mes données")
    check = ["parity", "--scores", folder, "--methods", "mlknn", "--json", "result.json"]
    code, _, error = cli(*check)
    assert code == 2 and "15 of 15 files of scores are missing" in error

    answer(folder, planted.MLkNN)
    assert cli(*check)[0] == 0
    assert json.loads(Path("result.json").read_text(encoding="utf-8"))["total"]["identical"] == 15

    answer(folder, planted.OwnNeighbour)
    code, text, _ = cli(*check)
    assert code == 1 and "repeat-0-size-2.scores.csv" in text and "0.3333333333333333" in text

    code, _, error = cli("export-splits", folder)
    assert code == 2 and "not empty" in error
    with (folder / "toy" / "data.arff").open("a") as data:
        data.write(",".join("0" * 13))
    code, _, error = cli(*check)
    assert code == 2 and "has changed" in error


@pytest.mark.parametrize(
    "text",
    [
        "0,1\n0.25,1e-1\n",
        "\ufeffy0,y1\r\n0,1\r\n\r\n0.25,0.1\r\n,\r\n",
        "My scores\nY1;Y0\n1;0\n0,1;0,25",
        "0\t1\n0,25\t0,1\n",
        "  0.00  1.0 \n  0.25  0.1 \n",
        "y1,y0,\n1,0,\n0.1,0.25,\n",
        ",0,1\n0,0.0,1.0\n1,0.25,0.1\n",
        "0,1\n0.0,1.0\n0.25,0.1\n",
        '"","V1","V2"\n"1",0,1\n"2",0.25,0.1\n',
        '"y1" "y0"\n"1" 1 0\n"2" 0.1 0.25\n',
    ],
)
def test_scores_as_programs_write_them(text):
    Path("scores.csv").write_bytes(text.encode())
    assert_array_equal(read_scores(Path("scores.csv"), 2, 2), [[0, 1], [0.25, 0.1]])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no scores"),
        ("0,1\n0.5,1\n0.5", "line 3"),
        ("0,1\n0.5,high\n", "line 2"),
        ("0,high\n0.5,1\n", "line 1"),
    ],
)
def test_scores_that_cannot_be_read(text, words):
    Path("scores.csv").write_text(text)
    with pytest.raises(mekatwin.InputError, match=words):
        read_scores(Path("scores.csv"), 3, 2)
