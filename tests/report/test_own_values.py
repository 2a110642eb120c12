"""What differs between datasets, folds, methods or systems is never shown as one value."""

import io
import os
import sys
import tempfile
from dataclasses import replace

import pandas as pd
import pytest

from mekatwin import InputError
from mekatwin.paper.verdicts import judge
from mekatwin.report import tables
from mekatwin.report.cells import Cells
from mekatwin.report.curves import dataset_pictures, overall_pictures
from mekatwin.report.engines import compare_engines
from mekatwin.report.pooling import pooled_table
from mekatwin.report.provenance import provenance
from mekatwin.report.render import plotting
from mekatwin.report.render.style import Legend
from report.made_up import AS_THE_PAPER_SAYS, KEY, leave_undone, made_up_run

TWO = AS_THE_PAPER_SAYS.loc[["lp", "mlknn"]]
OWN_ROWS = {"a": 391, "b": 129}


def pairs_of_files(further_sizes=()):
    run = made_up_run(truth=TWO, datasets=OWN_ROWS, protocol="holdout", folds=1, sizes=[*further_sizes, 80])
    run.manifest["experiment"]["sizes"] = None
    for name, rows in OWN_ROWS.items():
        run.manifest["datasets"][name]["training_rows"] = rows
        run.manifest["datasets"][name]["description"]["rows"] = 500
        run.results.loc[run.results.eval(f"dataset == '{name}' and size == 80"), "size"] = rows
    return Cells(replace(run, plan=run.results[KEY]))


def means_of(cells):
    return pd.read_csv(io.StringIO(tables.means_csv(cells)))


def test_each_dataset_is_shown_with_its_own_size():
    cells = pairs_of_files()
    assert set(means_of(cells)[["Dataset", "Size"]].itertuples(index=False)) == set(OWN_ROWS.items())
    assert tables.datasets(cells).frame[["Training", "Test"]].to_numpy().tolist() == [[391, 109], [129, 371]]
    pictures = [next(overall_pictures(cells, Legend(cells))), *dataset_pictures(cells, Legend(cells))]
    for picture, rows in zip(pictures, ["129 to 391", "391", "129"], strict=True):
        assert f"a whole pool have {rows} rows" in picture.note


def test_a_curve_ends_at_its_own_datasets_pool():
    cells = pairs_of_files([8])
    pictures = [next(overall_pictures(cells, Legend(cells))), *dataset_pictures(cells, Legend(cells))]
    ticks = [[text.get_text() for text in picture.figure.axes[0].texts[:2]] for picture in pictures]
    assert ticks == [["8", "all"], ["8", "391"], ["8", "129"]]


def test_folds_that_differ_by_a_row_show_both_sizes():
    run = made_up_run(truth=TWO, protocol="cv", folds=3, sizes=None)
    run.results["size"] = run.results["fold"].map({0: 67, 1: 67, 2: 66})
    means = means_of(Cells(replace(run, plan=run.results[KEY])))
    assert means[["Size", "Largest size", "Cells"]].drop_duplicates().to_numpy().tolist() == [[66, 67, 3]]


def test_counts_that_differ_are_shown_as_a_range():
    run = leave_undone(made_up_run(repeats=3, java_repeats=0), "dataset == 'scene' and repeat > 0")
    assert "5 to 15 series a corpus" in judge(Cells(run)).shortfall
    facts = dict(provenance(Cells(replace(run, plan=run.results[KEY]))).rows)
    assert facts["Engine native"] == "2 datasets, 12 methods, 5 folds, 1 to 3 repeats"


def test_pooled_measures_stand_beside_the_means_of_the_same_folds():
    run = made_up_run(truth=TWO, datasets=["yeast"], protocol="cv", sizes=None, repeats=2, noise=0)
    assert pooled_table(Cells(run)) is None
    run.results.loc[run.results["repeat"] == 1, "log_loss"] += 1
    rows = [
        ("lp", "native", 0, 2.0),
        ("lp", "meka", 0, 9.0),
        ("mlknn", "native", 0, 3),
        ("mlknn", "native", 1, 4),
    ]
    pooled = pd.DataFrame(rows, columns=["method", "engine", "repeat", "log_loss"])
    pooled = pooled.assign(dataset="yeast", size=80, status="ok")
    table = pooled_table(Cells(replace(run, pooled=pooled)))
    assert list(table.frame)[3:] == ["Pooled", "Mean over folds", "Repeats"]
    assert table.rows == [
        ["Log loss", "Yeast", "LP", "2.0000", "1.2000", "1"],
        ["Log loss", "Yeast", "ML-kNN", "3.5000", "0.9000", "2"],
    ]


def test_wall_time_and_a_methods_own_tolerance_are_named():
    run = made_up_run(truth=TWO)
    run.results["score_difference"] = 1e-7
    run.manifest["tolerances"] = {"lp": 1e-6}
    run.manifest["history"][0]["clock"] = "wall time"
    same, _, speed = compare_engines(Cells(run)).sentences()
    assert same == "Native scores equal Java's to 1e-9 (1e-6 for lp) on 60 of 120 cells."
    assert speed.endswith("100× the wall time.")


def test_without_a_home_matplotlib_gets_the_cache_or_a_temporary_folder_or_one_line(tmp_path, monkeypatch):
    (unwritable := tmp_path / "file").touch()
    monkeypatch.delitem(sys.modules, "matplotlib")
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(unwritable))

    def folder(cache, temporary):
        monkeypatch.setenv("MPLCONFIGDIR", "")
        monkeypatch.setenv("MEKATWIN_CACHE", str(cache))
        monkeypatch.setattr(tempfile, "tempdir", str(temporary))
        plotting.find_folder()
        return os.environ["MPLCONFIGDIR"]

    assert folder(tmp_path / "cache", unwritable) == str(tmp_path / "cache" / "matplotlib")
    with pytest.warns(UserWarning, match="MEKATWIN_CACHE"):
        assert folder(unwritable, tmp_path).startswith(str(tmp_path / "mekatwin-"))
    with pytest.raises(InputError, match=r"^[^\n]*MEKATWIN_CACHE[^\n]*$"):
        folder(unwritable, unwritable)
