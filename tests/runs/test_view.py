"""A folder shows the experiment as it now stands, and finds its cells by what they are."""

import io
import json
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import mekatwin
from mekatwin import Experiment, InputError, measure_run, open_run, run_experiment
from mekatwin.report.cells import Cells
from mekatwin.report.study.standings import standings
from runs.specimens import TIMES, edited_manifest, toy_dataset

pytestmark = [pytest.mark.usefixtures("computed"), pytest.mark.filterwarnings("ignore:.*the folder's cells")]

DATA = [toy_dataset(name, rows=30, seed=seed) for seed, name in enumerate("abc")]
SMALL = Experiment(data=DATA[:1], methods=["br", "cc"], protocol="cv", folds=2, control=False)


def named(**methods):
    return [{"name": name, "method": method} for name, method in methods.items()]


def shown(folder):
    """All that a folder shows, in its order, but for times."""
    run = open_run(folder)
    exported = pd.read_csv(folder / "results.csv").drop(columns=TIMES)
    facts = {key: list(run.manifest[key].items()) for key in ("methods", "datasets")}
    for _, entry in facts["datasets"]:
        del entry["source"]
    return exported.to_csv(), run.plan.to_csv(), run.pooled.to_csv(), facts, run.manifest["experiment"]


@pytest.fixture
def study(tmp_path, cli, no_report):
    """Write a study's file and run it."""
    for data in DATA:
        mekatwin.write_arff(data, tmp_path / f"{data.name}.arff")

    def run(methods, *flags, data="ab", out="out", more=""):
        tables = "".join(f'[[methods]]\nname = "{name}"\nmethod = "{it}"\n' for name, it in methods.items())
        files = json.dumps([f"{name}.arff" for name in data])
        text = f'data = {files}\nprotocol = "cv"\nfolds = 2\ncontrol = false\n{more}\n{tables}'
        (tmp_path / "study.toml").write_text(text)
        code, printed, errors = cli("run", tmp_path / "study.toml", "--out", tmp_path / out, *flags)
        assert code == 0, errors
        return printed

    return run


def test_an_edited_study_has_the_results_and_the_ranks_of_a_new_folder(study, tmp_path, computed):
    study({"BR": "br", "CC": "cc", "kNN": "mlknn"})
    edited = {"near": "mlknn(k=3)", "Chain": "cc", "BR": "br"}
    computed.clear()
    waiting = pd.read_csv(io.StringIO(study(edited, "--dry-run", data="cab")))
    with pytest.warns(UserWarning, match="4 of the folder's cells, of kNN, are no longer in the experiment"):
        study(edited, data="cab")
    assert list(waiting.itertuples(index=False)) == computed
    assert {cell[:2] for cell in computed} == {("a", "near"), ("b", "near"), *(("c", it) for it in edited)}
    study(edited, data="cab", out="new")
    assert shown(tmp_path / "out") == shown(tmp_path / "new")
    old, new = (standings(Cells(open_run(tmp_path / it)))[0] for it in ("out", "new"))
    assert list(old.ranks) == list(edited)
    pd.testing.assert_frame_equal(old.all_pairs, new.all_pairs)
    assert old.mean_ranks.equals(new.mean_ranks)


def test_what_was_dropped_stays_in_the_store_and_comes_back_for_nothing(study, tmp_path, computed):
    study({"BR": "br", "CC": "cc"}, more="repeats = 2")
    before = open_run(tmp_path / "out").results
    study({"BR": "br"}, data="b")
    run = open_run(tmp_path / "out")
    assert (len(run.results), len(run.set_aside())) == (2, 14)
    assert "log_loss" in run.set_aside()
    assert len(study({"BR": "br", "CC": "cc"}, "--dry-run", more="repeats = 2").splitlines()) == 1
    study({"BR": "br", "CC": "cc"}, more="repeats = 2")
    assert len(computed) == 16
    pd.testing.assert_frame_equal(open_run(tmp_path / "out").results, before, check_exact=True)
    assert open_run(tmp_path / "out").set_aside().empty


def test_flags_add_and_a_file_still_states_what_they_leave_to_it(study, tmp_path, cli, computed):
    def names():
        return [list(open_run(tmp_path / "out").manifest[key]) for key in ("methods", "datasets")]

    flags = ["--protocol", "cv", "--folds", "2", "--no-control", "--out", tmp_path / "out"]
    study({"BR": "br", "CC": "cc"})
    cli("run", "--data", tmp_path / "c.arff", "--methods", "mlknn", *flags)
    assert names() == [["BR", "CC", "mlknn"], ["a", "b", "c"]]
    study({"BR": "br"}, "--methods", "cc", data="ac")
    assert names() == [["BR", "cc", "mlknn"], ["a", "c"]]
    study({"BR": "br"}, "--data", tmp_path / "b.arff")
    assert names() == [["BR"], ["a", "c", "b"]]
    study({"CC": "cc"}, "--add", data="a")
    assert names() == [["BR", "CC"], ["a", "c", "b"]]
    cli("run", "--data", tmp_path / "c.arff", "--methods", "mlknn", "--replace", *flags)
    assert names() == [["mlknn"], ["c"]]
    assert len(computed) == 12


@pytest.mark.filterwarnings("ignore:This experiment has no cell in common")
def test_a_program_adds_in_a_loop_and_replaces_by_an_edit(tmp_path, computed):
    for methods in ["br", "cc", "mlknn"], ["br", "mlknn"]:
        for method in methods:
            run_experiment(replace(SMALL, methods=method, control=True), tmp_path)
        assert {*open_run(tmp_path).results["method"]} == {*methods, "prior"}
    run_experiment(replace(SMALL, methods=named(Chain="cc", BR="br")), tmp_path)
    assert Cells(open_run(tmp_path)).methods == ["Chain", "BR"]
    assert len(computed) == 8


def test_names_may_be_swapped_and_used_again(tmp_path, computed):
    first = run_experiment(replace(SMALL, data=DATA[:2], methods=named(x="br", y="mlknn")), tmp_path)
    swapped = [replace(DATA[0], name="b"), replace(DATA[1], name="a")]
    second = run_experiment(replace(SMALL, data=swapped, methods=named(y="br", x="mlknn")), tmp_path)
    assert (len(computed), list(second.log_loss)) == (8, list(first.log_loss))
    other = replace(SMALL, data=[replace(DATA[2], name="a"), swapped[0]], methods=named(y="br", x="cc"))
    run_experiment(other, tmp_path)
    assert {cell[:2] for cell in computed[8:]} == {("a", "y"), ("a", "x"), ("b", "x")}
    assert list(open_run(tmp_path).results.log_loss) == list(run_experiment(other).log_loss)


def test_a_renamed_method_stays_in_java_and_keeps_its_cells_on_other_datasets(tmp_path, computed):
    text, dotted = "meka.HASEL", replace(DATA[1], label_names=["a.x", "a.y", "b.x", "b.y", "b.z"])
    run_experiment(replace(SMALL, data=[DATA[0], dotted], methods=named(x=text), engines="meka"), tmp_path)
    for data in DATA[0], dotted:
        run_experiment(replace(SMALL, data=data, methods=named(y=text)), tmp_path, add=True)
        assert list(open_run(tmp_path).results["method"]) == ["y"] * 4
    assert len(computed) == 4


@pytest.mark.parametrize("kept", [True, False])
def test_cells_that_come_back_are_measured_as_the_folder_now_is(kept, tmp_path, computed):
    experiment = replace(SMALL, measures="micro_f1", keep_scores=True)
    run_experiment(replace(experiment, keep_scores=kept), tmp_path)
    run_experiment(replace(experiment, methods="br"), tmp_path)
    measure_run(tmp_path, "accuracy", 0.2)
    computed.clear()
    now = replace(experiment, measures=["micro_f1", "accuracy"], threshold=0.2, keep_scores=False)
    results = run_experiment(now, tmp_path)
    assert len(computed) == (0 if kept else 2)
    pd.testing.assert_frame_equal(results.drop(columns=TIMES), run_experiment(now).drop(columns=TIMES))


def test_a_file_may_gain_a_measure_and_a_threshold_if_the_scores_were_kept(study, tmp_path, computed):
    study({"BR": "br"}, more="keep_scores = true")
    for out in "out", "new":
        study({"BR": "br"}, out=out, more='measures = ["micro_f1"]\nthreshold = 0.2')
    assert len(computed) == 8
    assert shown(tmp_path / "out") == shown(tmp_path / "new")


def test_a_control_that_left_the_study_is_refused_and_nothing_moves(tmp_path):
    run_experiment(replace(SMALL, against="cc"), tmp_path)
    with pytest.raises(InputError, match="method to test against 'cc'"):
        run_experiment(replace(SMALL, methods="br", against="cc"), tmp_path)
    assert len(open_run(tmp_path).results) == 4
    run_experiment(replace(SMALL, methods=named(Chain="cc")), tmp_path, add=True)
    assert open_run(tmp_path).manifest["experiment"]["against"] == "Chain"


def test_a_folder_that_ranked_a_method_twice_is_mended_without_training(tmp_path, computed):
    run_experiment(replace(SMALL, methods=named(old="br", new="br", CC="cc")), tmp_path)
    with edited_manifest(tmp_path) as manifest:
        del manifest["code"]
        manifest["history"][0]["revision"] = 3
    run_experiment(replace(SMALL, methods=named(CC="cc", new="br")), tmp_path)
    assert (Cells(open_run(tmp_path)).methods, len(computed)) == (["CC", "new"], 6)


def test_a_dry_run_keeps_names_as_text(study):
    assert study({"=1+1": "br"}, "--dry-run", data="a").splitlines()[1] == "a,'=1+1,native,0,0,15"


def naming(things):
    """Some of the things, in any order, each under any of three names."""
    chosen = st.lists(st.sampled_from(things), min_size=1, unique_by=id)
    return st.builds(lambda names, its: dict(zip(names, its, strict=False)), st.permutations("xyz"), chosen)


@settings(max_examples=8, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(
        st.tuples(naming(DATA), naming(["br", "cc", "mlknn"]), st.integers(1, 2)), min_size=3, max_size=4
    )
)
def test_after_any_edits_it_shows_what_a_new_folder_does_and_trained_nothing_twice(
    tmp_path_factory, computed, edits
):
    folder, trained = tmp_path_factory.mktemp("edited"), []
    for datasets, methods, repeats in edits:
        data = [replace(it, name=name) for name, it in datasets.items()]
        experiment = replace(SMALL, data=data, methods=named(**methods), repeats=repeats, aggregate="pooled")
        computed.clear()
        run_experiment(experiment, folder, add=False)
        trained += [(datasets[it.dataset].name, methods[it.method], *it[2:]) for it in computed]
    run_experiment(experiment, new := tmp_path_factory.mktemp("new"))
    assert shown(folder) == shown(new)
    assert len(trained) == len(set(trained))
