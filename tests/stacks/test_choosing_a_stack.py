"""A stack in a run and in `mekatwin parity`, and what the twin refuses to follow."""

import json
import runpy
from pathlib import Path

import pytest

import mekatwin
from mekatwin import InputError, make_classifier, native
from mekatwin.runs.planning.plan import make_plan
from runs.specimens import toy_dataset

CELLS = ("--sizes", "2,4", "--repeats", "1")


@pytest.fixture(autouse=True)
def _workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("given", "read"), [(2013, "2013"), (" Today", None), ("1.9.9", None), (None, None)])
def test_a_stack_is_read_as_it_is_typed(given, read):
    assert mekatwin.Experiment(stack=given).stack == read


def test_the_terminal_names_an_older_stack(cli, toy_file):
    code, text, _ = cli(
        "run", "--data", toy_file, "--methods", "lp", *CELLS, "--stack", "2013", "--out", "old"
    )
    assert code == 0 and "The scores are those of the stack 2013 (MEKA 1.6.2" in text


def test_an_unknown_stack_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r"must be 2013, 1.7.7, .* not '1.6.2'"):
        mekatwin.Experiment(stack="1.6.2")
    for engine in "native", "meka":
        with pytest.raises(ValueError, match=r"must be 2013, 1.7.7, .* not 2014"):
            make_classifier("mlknn", engine, stack=2014).check()


def test_the_twin_never_gives_todays_scores_for_an_older_stacks():
    with pytest.raises(InputError, match="only as today's Java"):
        make_classifier("meka.CC", stack="2013")
    with pytest.raises(ValueError, match="only over J48, not over NaiveBayes"):
        native.BinaryRelevance(native.NaiveBayes(), stack="2013").check()
    with pytest.raises(ValueError, match="MulanClassifierChain follows only today's"):
        native.MulanClassifierChain(stack="2013").check()
    with pytest.raises(ValueError, match="binary_splits"):
        native.J48(binary_splits=True, stack="2013").check()


def test_a_run_sends_to_java_what_the_twin_cannot_follow():
    methods = ["lp", "fewshot", "meka.CC -W weka.classifiers.trees.J48"]
    plan = make_plan(mekatwin.Experiment(data=toy_dataset(), methods=methods, sizes=[4], stack="2013"))
    assert list(plan.engines.values()) == [("native",), ("native",), ("meka",), ("native",)]
    with pytest.raises(InputError, match="follows the stack 2013 only over J48, not over NaiveBayes"):
        methods = ["br(estimator=mekatwin.native.NaiveBayes())"]
        make_plan(mekatwin.Experiment(data=toy_dataset(), methods=methods, sizes=[4], stack="2013"))


def test_a_folder_holds_one_stack(cli, computed, no_report, toy_file):
    def run(folder, *flags):
        return cli("run", "--data", toy_file, "--methods", "lp", *CELLS, "--out", folder, *flags)

    assert run("old", "--stack", "2013")[0] == run("new")[0] == 0
    old, new = (mekatwin.open_run(folder) for folder in ("old", "new"))
    assert [it.manifest["experiment"]["stack"] for it in (old, new)] == ["2013", "1.9.9"]
    assert (old.results.log_loss != new.results.log_loss).any()
    for folder, flags, conflict in (
        ("old", (), "2013 there and 1.9.9"),
        ("new", ("--stack", "1.9.0"), "1.9.0 here"),
    ):
        code, _, error = run(folder, *flags)
        assert code == 2
        assert conflict in error


def test_parity_shows_how_two_stacks_differ(cli, capsys):
    mekatwin.write_arff(toy_dataset(labels=7), toy_file := "toy.arff")
    methods = ("--methods", "baseline,lp,iblr", "--sizes", "4")
    code, text, _ = cli("parity", "--stack", "today,2013", "--data", toy_file, *methods, "--json", "it.json")
    result = json.loads(Path("it.json").read_text(encoding="utf-8"))
    assert (code, result["reference"], result["tested"]) == (1, "stack 1.9.9", "stack 2013")
    baseline, lp, iblr = (it["different"] for it in result["methods"].values())
    assert (baseline, lp, iblr) == (0, 1, 1)
    assert "only one of the two answers (java-error: weka.core.UnassignedDatasetException" in text
    smallest = result["cases"][0]
    assert (smallest["shape"]["features"], smallest["shape"]["test_rows"]) == (1, 1)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit, match="1"):
        patch.setattr("sys.argv", ["replay.py"])
        runpy.run_path(str(Path(smallest["folder"], "replay.py")), run_name="__main__")
    assert "Verdict: different" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--stack", "today", "--stack", "1.9.9"), "two different stacks"),
        (("--stack", "2013,1.9.0,today"), "one stack, or two"),
        (("--stack", "2013,today", "--margin", "0.1"), "--margin cannot go with two stacks"),
        (("--stack", "2013", "--methods", "meka.BR"), "only as today's Java"),
    ],
)
def test_parity_refuses_what_it_cannot_compare(cli, flags, message):
    code, _, error = cli("parity", *flags)
    assert code == 2
    assert message in error
