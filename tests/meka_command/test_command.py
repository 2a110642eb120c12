"""Which engine answers a command line, and what a mistake in one gets."""

import shlex
import shutil
import sys
from pathlib import Path

import pytest

from meka_command.real_meka import MEKA, WEKA, without_times, write_files
from mekatwin.cli import main
from mekatwin.meka_command.classes import CLASSES
from mekatwin_native import list_twins


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    write_files(folder := tmp_path_factory.mktemp("files"))
    text = (folder / "dense.arff").read_text(encoding="utf-8")
    for name, old, new in [
        ("no-count", ": -C 6", ""),
        ("reordered", "x4 {0,1,2}", "x4 {2,1,0}"),
        ("targets", "y0 {0,1}", "y0 {0,1,2}"),
    ]:
        (folder / f"{name}.arff").write_text(text.replace(old, new), encoding="utf-8")
    return folder


@pytest.fixture
def meka(files, tmp_path, monkeypatch, capfd):
    """Call the command in this process; it returns the exit code, standard output and standard error."""
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "mes données"))

    def call(line):
        monkeypatch.setattr(sys, "argv", ["mekatwin", "meka", *shlex.split(line)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, *capfd.readouterr()

    return call


def test_both_engines_print_the_same_and_say_which_they_are(meka):
    line = f"meka.CC -t dense.arff -x 2 -W {WEKA}trees.J48 -- -C 0.1"
    (code, native, notes), (java_code, java, java_notes) = meka(line), meka(f"--engine meka {line}")
    assert code == java_code == 0
    assert "-C, 0.1, -M, 2]" in native
    assert without_times(native) == without_times(java)
    assert notes.startswith("mekatwin: Ran the native twin.")
    assert java_notes.startswith("mekatwin: Running MEKA in Java")


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("BPNN -t dense.arff", "BPNN has no native twin"),
        (f"BR -t dense.arff -W {WEKA}rules.JRip", "JRip has no native twin"),
        ("BR -t dense.arff -output-debug-info", "-output-debug-info"),
        ("BR -h", "help"),
        ("MajorityLabelset -t dense.arff", "wrongly"),
        (f"BR -t dense.arff -T sparse.arff -W {WEKA}lazy.IBk", "not exact on this file"),
        ("MBR -t dense.arff -predictions out.arff", "alters the rows"),
        ("SubsetMapper -t dense.arff -x 3", "from one training to the next"),
        ("LC -t dense.arff -split-number 1", "may refuse"),
        ("RAkEL -t dense.arff -split-number 2", "all rows are alike"),
        ("CT -t dense.arff -Is 1", "may throw"),
        ("BR -t train.arff -T unlabelled.arff", "missing"),
        ("BR -t targets.arff", "two nominal values"),
        ("BR -t dense.arff -predictions out.csv", ".arff"),
        ("BR -T dense.arff -l test.arff", "not a model of the native twin"),
    ],
)
def test_java_gets_the_very_words_that_the_twin_cannot_answer(meka, monkeypatch, line, reason):
    calls = []
    monkeypatch.setattr("mekatwin.meka_command.java.run_in_java", lambda *given: calls.append(given) or 7)
    code, printed, notes = meka(line)
    assert (code, printed, calls[0][1]) == (7, "", line.split()[1:])
    assert notes.startswith("mekatwin: Running MEKA in Java, since")
    assert reason in notes


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("BR", "Name the training file"),
        ("BR -t absent.arff", "-t absent.arff: there is no such file"),
        ("BR -t", "-t needs a value"),
        ("BR -t no-count.arff -C 6", "@relation"),
        ("BR -t dense.arff -C 12", "12 attributes"),
        ("BR -t dense.arff -x 81", "from 2 to the number of rows, 80"),
        ("BR -t dense.arff -split-number 81", "has 80 rows"),
        ("BR -t dense.arff -split-percentage 66%", "takes a number"),
        ("BR -t dense.arff -threshold pcut", "takes PCut1, PCutL"),
        ("BR -t dense.arff -d nowhere/model", "no folder nowhere"),
        ("--engine native BPNN -t dense.arff", "needs Java, since BPNN has no native twin"),
        (f"{MEKA}Rakel -t dense.arff", f"Did you mean '{MEKA}RAkEL'"),
        ("br -t dense.arff", "Did you mean 'BR'"),
        ("Qqq -t dense.arff", "`mekatwin methods` lists"),
        ("-cp meka.jar BR -t dense.arff", "Leave out java and its options"),
        ("BR -t dense.arff --engine native", "--engine goes before the class"),
        ("BR -t dense.arff -C 0.25", "a learner's own -C goes after --"),
        ("mulan.MLkNN -t dense.arff", "mekatwin run"),
    ],
)
def test_a_mistake_gets_one_line(meka, line, message):
    code, printed, notes = meka(line)
    assert (code, printed) == (2, "")
    assert notes.splitlines()[-1].startswith("Error: ")
    assert message in notes.splitlines()[-1]


def test_a_test_file_with_another_header_gets_a_note(meka):
    assert "declare 'x4' differently" in meka("BR -t dense.arff -T reordered.arff")[2]
    assert "differently" not in meka("BR -t dense.arff -T test.arff")[2]


def test_a_saved_model_says_what_it_cannot_do(meka):
    assert "For Java's format, add --engine meka" in meka("BR -t dense.arff -d model")[2]
    assert "Java cannot read model" in meka("--engine meka BR -T test.arff -l model")[2]
    assert "Give -threshold a number" in meka("BR -T test.arff -l model")[2]
    with Path("model").open("r+b") as model:
        model.truncate(100)
    assert "damaged or cut short" in meka("BR -T test.arff -l model -threshold 0.5")[2]


def test_every_twin_of_meka_and_weka_can_be_printed():
    twins = {twin.java for twin in list_twins() if not twin.java.startswith("mulan.")}
    assert twins <= set(CLASSES)
