import re

import numpy as np
import pytest

from mekatwin.report import print_summary
from mekatwin.report.cells import Cells
from mekatwin.report.engines import compare_engines
from report.made_up import AS_THE_PAPER_SAYS, changed, fail, leave_undone, made_up_run

TWO = AS_THE_PAPER_SAYS.loc[["lp", "mlknn"]]


@pytest.fixture
def summary(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    def lines(run):
        print_summary(run)
        printed = capsys.readouterr().out
        assert max(map(len, printed.splitlines())) <= 80 and "…" not in printed
        return [" ".join(line.split()) for line in printed.splitlines()]

    return lines


def test_engines_are_compared_on_the_cells_that_both_have(summary):
    run = made_up_run(truth=TWO, repeats=20, noise=0)
    run.results.loc[run.results["repeat"] > 0, ["log_loss", "fit_seconds"]] += 1
    run.results.loc[run.results.eval("method == 'lp' and size == 2 and fold == 0"), "log_loss"] += 100
    run.results.loc[run.results.eval("method == 'lp' and size == 4 and repeat == 0"), "score_difference"] = (
        0.25
    )
    lines = summary(fail(run, "engine == 'meka' and method == 'lp' and size == 2 and fold == 0"))
    assert [line for line in lines if re.match("lp|mlknn", line)] == [
        "mlknn 0.4000 0.4000 0.2700 0.2700 1.0e-16 100× 60",
        "lp 1.2000 1.2000 0.4100 0.4100 2.5e-01 100× 58 (lacks 2)",
        "mlknn 1.3500 0.2700 950 ms 2 ms 1,200",
        "lp 5.4833 0.4100 950 ms 0.1 ms 1,200",
    ]
    assert "Native scores equal Java's to 1e-9 on 108 of 118 cells." in lines
    assert "2 cells failed: 2 java-error" in lines
    assert any(line.startswith("Most often (") and "java-error: " in line for line in lines)


def test_one_engine_has_one_table(summary):
    lines = summary(made_up_run(truth=TWO, java_repeats=0, noise=0))
    assert "mlknn 0.4000 0.2700 0.02 ms 2 ms 60" in lines
    assert not any("Java" in line for line in lines)


def test_an_unfinished_run_says_what_each_mean_lacks(summary):
    lines = summary(leave_undone(made_up_run(truth=TWO, noise=0), "engine == 'meka' and method == 'lp'"))
    assert "lp – – – – – – 0 (lacks 60)" in lines
    assert "lp 1.2000 0.4100 0.2 ms 0.1 ms 60" in lines
    assert lines[-1] == "The run is unfinished: 180 of 240 cells are done."
    assert summary(leave_undone(made_up_run(), "size > 0")) == [
        "The run is unfinished: 0 of 1,440 cells are done."
    ]


def test_a_cell_without_a_score_difference_is_no_agreement(summary):
    run = made_up_run(truth=TWO)
    run.results.loc[run.results["method"] == "lp", "score_difference"] = np.nan
    lines = summary(run)
    assert "Native scores equal Java's to 1e-9 on 60 of 60 cells." in lines
    assert "The scores of 60 cells could not be compared." in lines


def test_one_unknown_score_difference_leaves_the_largest_unknown(summary):
    run = made_up_run(truth=TWO)
    run.results.loc[run.results.eval("method == 'lp' and fold == 0"), "score_difference"] = np.nan
    assert not any("largest difference" in line for line in summary(run))
    largest = compare_engines(Cells(run)).by_method["score_difference"]
    assert largest.isna().to_dict() == {"mlknn": False, "lp": True}


def test_a_mean_of_one_measure_says_what_it_lacks(summary):
    run = made_up_run(truth=TWO, java_repeats=0, noise=0)
    run.results.loc[run.results.eval("method == 'lp' and fold == 0"), "log_loss"] = np.nan
    assert "lp 1.2000 0.4100 0.2 ms 0.1 ms 48 (lacks 12)" in summary(run)


def test_a_mean_that_lacks_a_size_is_marked_and_comes_last(summary):
    run = fail(made_up_run(truth=TWO, java_repeats=0, noise=0), "method == 'mlknn' and size == 2")
    assert summary(run)[5:8] == [
        "lp 1.2000 0.4100 0.2 ms 0.1 ms 60",
        "mlknn * 0.3900 0.2550 0.02 ms 2 ms 50 (lacks 10)",
        "* Lacks a dataset or a size, so its means cannot be compared with the others.",
    ]


def test_the_control_is_marked(summary):
    text = " ".join(summary(made_up_run(truth=changed(prior={}))))
    assert "prior (control) † 0.9" in text
    assert "† Not from the paper, and without a Java twin." in text


def test_long_names_large_counts_and_all_measures_fit(summary):
    name = "[red]BaggingML -I 5 -W CC -- -W SMO[/red] :smile:"
    run = made_up_run(truth=TWO.rename({"lp": name}), repeats=20, java_repeats=20, noise=0)
    run.results[["hamming_loss", "average_precision", "macro_auc", "coverage"]] = [0.11, 0.22, 0.33, 24.0]
    lines = summary(leave_undone(run, "engine == 'meka' and repeat > 0"))
    assert all(text in "".join(lines) for text in (name, "1,140", "0.2200", "0.3300", "24.0000"))


def test_a_name_too_long_for_its_column_stands_whole_above_its_numbers(summary):
    name = "KNeighborsClassifier(n_neighbors=9,weights=distance)"
    lines = summary(made_up_run(truth=TWO.rename({"lp": name}), java_repeats=0, noise=0))
    assert lines[-3:] == ["mlknn 0.4000 0.2700 0.02 ms 2 ms 60", name, "1.2000 0.4100 0.2 ms 0.1 ms 60"]
