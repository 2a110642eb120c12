import inspect
import subprocess
import sys

import pytest
from numpy.testing import assert_array_equal

from mekatwin import Experiment, load_dataset, load_pair
from mekatwin.cli import data_options
from mekatwin.data.options import ReadOptions
from mekatwin.runs.planning.problems import load_problems
from support.java import load_arff

FILMS = "id;l'année;pays;genres\n1;1,5;Côte d'Ivoire;comedy|sci fi\n2;2,5;?;sci fi\n"


def test_describe_puts_the_papers_row_beside_the_files(command, server):
    done = command("describe", "yeast")
    assert [line.split() for line in done.out.splitlines()[:3]] == [
        ["features", "rows", "pool", "test", "labels", "labelsets", "cardinality"],
        ["yeast", "103", "2417", "483", "1934", "14", "198", "4.24"],
        ["the", "paper", "103", "2417", "483", "1934", "14", "198", "4.24"],
    ]


def test_describe_says_how_a_file_was_read(write):
    words = ["describe", write("films.csv", FILMS), "--labels", "genres", "--categorical", "pays"]
    script = "from mekatwin.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-Xutf8", "-c", script, *words], capture_output=True, encoding="utf-8", check=True
    )
    assert "Labels from: the tags in column 'genres'" in done.stdout
    assert "Read as:     tags in column 'genres', separated by '|'" in done.stdout
    assert "First row:   'comedy|sci fi' -> 'comedy', 'sci fi'" in done.stdout
    assert "1 numeric, 1 nominal; dense" in done.stdout
    (warning,) = done.stderr.splitlines()
    assert warning.startswith(f"Warning: {words[1]}: column 'id' looks like an identifier")


def test_bad_input_is_one_line_and_exit_code_2(command, write):
    done = command("describe", write("a.csv", "a,b,c,d\n1,2,3,1\n"), "--labels", "-9")
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert "--labels -9 does not fit its 4 columns" in done.err


def test_convert_writes_what_mulan_loads_and_replaces_nothing_unasked(command, write, tmp_path):
    out = tmp_path / "out.arff"
    words = [
        "convert",
        write("films.csv", FILMS),
        out,
        "--labels=genres",
        "--ignore=id",
        "--categorical=pays",
    ]
    xml = write("out.xml", "older")
    assert (command(*words).code, xml.read_text(), out.exists()) == (2, "older", False)
    assert "2 rows, 2 features, 2 labels" in command(*words, "--force").out
    java = load_arff(out, "mulan", xml)
    assert java["names"] == ["comedy", "sci fi", "l'année", "pays"]
    assert_array_equal(java["values"], [[1, 1, 1.5, 1], [0, 1, 2.5, 0]])


def test_convert_writes_only_arff(command, write, tmp_path):
    done = command("convert", write("films.csv", FILMS), tmp_path / "out.csv")
    assert done.code == 2
    assert "must end in .arff" in done.err


def test_the_commands_offer_every_option_of_load_dataset():
    assert ["source", *data_options._OPTIONS] == list(inspect.signature(load_dataset).parameters)
    assert ["train", "test", *data_options._OPTIONS] == list(inspect.signature(load_pair).parameters)
    assert list(data_options._OPTIONS) == list(ReadOptions.model_fields)


def test_the_options_overrule_alike_in_the_command_line_toml_and_python(command, write):
    path = write("a.tsv", "0.5\tжар-птица\n1.5\tжар\n2.5\tлес\n3.5\tлес\n".encode("cp1251"))
    data = load_dataset(path, -1, tag_separator="-", header=False, encoding="cp1251")
    assert data.label_names == ["жар", "лес", "птица"]
    words = ["--labels=-1", "--tag-separator=-", "--no-header", "--encoding=cp1251"]
    assert data.fingerprint in command("describe", path, *words).out
    keys = 'labels = -1\ntag_separator = "-"\nheader = false\nencoding = "cp1251"\n'
    toml = write("a.toml", f'methods = ["prior"]\nsizes = [1]\nfolds = 2\n[[data]]\nsource = "a.tsv"\n{keys}')
    assert load_problems(Experiment.from_toml(toml))["a"].data.fingerprint == data.fingerprint


def test_convert_says_that_mulan_refuses_one_label(command, write, tmp_path):
    out = tmp_path / "out.arff"
    with pytest.warns(UserWarning, match="MEKA loads it, but Mulan refuses"):
        assert command("convert", write("a.csv", "x,y\n0.5,1\n"), out, "--labels=y").code == 0
    assert load_arff(out, "meka")["labels"] == [0]
    with pytest.raises(Exception, match="at least 2 label"):
        load_arff(out, "mulan", tmp_path / "out.xml")
