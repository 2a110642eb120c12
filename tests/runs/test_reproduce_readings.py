"""Which cells `mekatwin reproduce --readings` asks for."""

import pytest

from mekatwin.data.corpora import registry as corpora


@pytest.fixture
def planned(monkeypatch, cli, tmp_path):
    def experiments(*flags):
        found = []
        monkeypatch.setattr(
            "mekatwin.runs.planning.plan.make_plan", lambda experiment, _: found.append(experiment)
        )
        for idle in "runs.execution.progress.announce", "runs.runner.execute", "cli.run_options.show":
            monkeypatch.setattr(f"mekatwin.{idle}", lambda *_, **__: None)
        assert cli("reproduce", "--readings", *flags, "--out", tmp_path)[0] == 0
        return found

    return experiments


def test_each_variant_runs_once_and_natively(planned):
    (experiment,) = planned()
    assert len(experiment.methods) == len(set(experiment.methods)) == 22
    assert (experiment.engines, experiment.data, experiment.repeats) == (
        ("native",),
        tuple(corpora.CORPORA),
        None,
    )


def test_java_runs_only_what_the_claims_about_time_need(planned):
    native, java = planned("--engines", "native,meka")
    assert (native.engines, java.engines, java.repeats) == (("native",), ("meka",), 1)
    assert set(java.methods) == {"mlknn", "ecc", "ecc-subsets", "ecc-mulan", "ebr", "ebr-bagging"}


def test_the_methods_cannot_be_chosen(cli, tmp_path):
    code, _, errors = cli("reproduce", "--readings", "--methods", "br", "--out", tmp_path)
    assert code == 2 and "--readings chooses the methods" in errors
