"""The driver of the benchmarks and sweeps."""

from pathlib import Path

import pytest


@pytest.fixture
def driver(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).parents[1])
    from benchmarks import driver, report

    monkeypatch.setattr(report, "TABLES", tmp_path)
    return driver


def exit_code(driver, *arguments):
    with pytest.raises(SystemExit) as stopped:
        driver.main(list(arguments))
    return stopped.value.code


def test_every_workload_is_listed_and_has_its_help(driver, capsys):
    assert exit_code(driver) == 0
    listing = capsys.readouterr().out
    assert {"speed", "large-data", "sweep-files"} <= set(driver.WORKLOADS)
    for name in driver.WORKLOADS:
        assert exit_code(driver, name, "--help") == 0
        assert f"  {name} " in listing and "--write" in capsys.readouterr().out


def test_a_table_is_printed_and_is_written_only_on_request(driver, tmp_path, capsys, monkeypatch):
    from benchmarks.workloads import loading

    monkeypatch.setattr(loading.files, "__defaults__", (2,))
    monkeypatch.setattr(loading, "SPARSE_FEATURES", 50)
    assert driver.main(["loading", "--only", "files"]) == 0
    assert "| Parquet | " in capsys.readouterr().out and not list(tmp_path.iterdir())

    assert driver.main(["loading", "--only", "files", "--write"]) == 0
    table = (tmp_path / "speed-loading.md").read_text(encoding="utf-8")
    assert table in capsys.readouterr().out
    assert table.startswith("| file | 2 rows | 20 rows | peak MB, 2 rows | 20 rows |\n|---|")
    assert table.count("\n") == 2 + len(loading.FORMATS)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("loading --only files --rows 2 --write", "--write needs the whole workload: leave out --rows"),
        ("loading --only corpora --rows 2", "--rows is not an option of corpora"),
        ("loading --data yeast,beast", "beast is not one of emotions"),
    ],
)
def test_a_narrowed_write_and_a_wrong_option_are_refused(driver, tmp_path, capsys, arguments, message):
    assert exit_code(driver, *arguments.split()) == 2
    assert message in capsys.readouterr().err and not list(tmp_path.iterdir())


@pytest.mark.parametrize(("kinds", "code"), [(["same", "same"], 0), (["same", "different"], 1), ([], 1)])
def test_a_sweep_fails_on_a_fault_and_on_no_cells(driver, kinds, code):
    from benchmarks.sweeping import Outcome, counts, sweep

    report = driver.Report(False, pytest.fail)
    outcomes = sweep(report, lambda kind: [Outcome("br", kind)], kinds, 1, ["different"])
    assert counts(outcomes, ["same"]) == [kinds.count("same")]
    assert report.finish() == code
