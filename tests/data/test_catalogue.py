import hashlib
import os
from dataclasses import replace
from pathlib import Path

import pytest

from mekatwin import Experiment, InputError, load_dataset
from mekatwin.data import describe
from mekatwin.data.corpora import catalogue
from mekatwin.data.corpora import registry as corpora
from mekatwin.data.corpora.catalogue import CATALOGUE
from mekatwin.runs.planning.problems import load_problems

pytestmark = pytest.mark.usefixtures("server")

HEADER = "@relation flags\n@attribute x numeric\n@attribute m\\'usica {0,1}\n@attribute red {0,1}\n@data\n"
FILES = {
    "flags-train.arff": HEADER + "1,0,1\n2,1,1\n3,1,0\n",
    "flags-test.arff": HEADER + "4,0,1\n5,1,0\n",
    "flags.xml": '<labels><label name="red"/><label name="m\\\'usica"/></labels>',
}
GIVEN_FOLDER = os.environ.get("MEKATWIN_DATA", "")


@pytest.fixture
def flags(server, monkeypatch):
    """Flags, as if it were FILES."""
    (server.folder / "flags").mkdir()
    for name, text in FILES.items():
        (server.folder / "flags" / name).write_bytes(text.encode())
    hashes = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in FILES.items()}
    monkeypatch.setitem(catalogue._FILES, "flags", hashes)
    monkeypatch.setitem(CATALOGUE, "flags", replace(CATALOGUE["flags"], rows=5, training_rows=3))


def test_a_corpus_is_fetched_once_and_has_its_training_rows_first(flags, server, monkeypatch):
    first = load_dataset("Flags")
    monkeypatch.delattr(catalogue, "read_arff")
    assert load_dataset("flags").fingerprint == first.fingerprint
    assert server.requests == [f"/flags/{name}" for name in FILES]
    assert (first.name, first.label_names) == ("flags", ["m\\'usica", "red"])
    assert first.X.ravel().tolist() == [1, 2, 3, 4, 5]


def test_holdout_is_the_published_split_and_cv_has_all_rows(flags):
    held = load_problems(Experiment(data="flags", protocol="holdout"))["flags"].splitter
    assert [part.tolist() for part in held.rows(0, 0, 3)] == [[0, 1, 2], [3, 4]]
    assert load_problems(Experiment(data="flags", protocol="cv"))["flags"].splitter.pool_size(0) == 4


def test_a_copy_of_mulans_folders_is_used_and_checked(flags, server, monkeypatch):
    monkeypatch.setenv("MEKATWIN_DATA", str(server.folder))
    assert len(load_dataset("flags").Y) == 5
    (server.folder / "flags" / "flags-test.arff").write_text(HEADER + "4,0,1\n")
    with pytest.raises(InputError, match=r"is not the published flags-test\.arff"):
        load_dataset("flags")
    assert server.requests == []


def test_a_fetch_that_failed_halfway_goes_on(flags, server):
    test = server.folder / "flags" / "flags-test.arff"
    test.write_text("<html>")
    with pytest.raises(InputError, match=f"another SHA-256.*{server.url}flags/flags-test"):
        load_dataset("flags")
    test.write_bytes(FILES[test.name].encode())
    assert len(load_dataset("flags").Y) == 5
    assert server.requests.count("/flags/flags-train.arff") == 1


def test_a_file_that_is_called_like_a_corpus_is_still_read(write, server, monkeypatch):
    file = write("medical", "x,y\n1,0\n2,1\n")
    toml = write("study.toml", 'folds = 2\ndata = [{ source = "medical", labels = "y" }]')
    assert len(load_problems(Experiment.from_toml(toml))["medical"].data.Y) == 2
    monkeypatch.chdir(file.parent)
    assert len(load_dataset("medical", labels="y").Y) == 2
    assert server.requests == []


def test_the_list_says_what_is_here_and_fetches_nothing(flags, command, server):
    assert "Credit:      Gonçalves" in command("describe", "flags").out
    server.requests.clear()
    lines = [" ".join(line.split()) for line in command("datasets").out.splitlines()]
    assert "flags 5 19 7 3.39 3 + 2 yes" in lines
    assert "medical 978 1,449 45 1.25 333 + 645 no" in lines
    assert "emotions 592 71 6 1.87 - no" in lines
    assert server.requests == []


@pytest.mark.parametrize("name", ["yeast", "scene"])
def test_two_of_the_papers_corpora_are_mulans_row_for_row(name, monkeypatch):
    monkeypatch.setenv("MEKATWIN_DATA", GIVEN_FOLDER)
    if not (CATALOGUE[f"{name}-mulan"].is_here() and corpora.locate(name)):
        pytest.skip("The corpus is not in MEKATWIN_DATA.")
    assert load_dataset(name).fingerprint == load_dataset(f"{name}-mulan").fingerprint


@pytest.mark.parametrize("name", CATALOGUE)
def test_the_listed_figures_are_those_of_the_files(name, monkeypatch):
    monkeypatch.setenv("MEKATWIN_DATA", GIVEN_FOLDER)
    corpus = CATALOGUE[name]
    if not corpus.is_here():
        pytest.skip("The corpus is not in MEKATWIN_DATA.")
    found = describe(load_dataset(name))
    assert (found.rows, found.features, found.labels) == (corpus.rows, corpus.features, corpus.labels)
    assert round(found.cardinality, 2) == corpus.cardinality
    lines = Path(corpus.files[0].find(corpus.folder)).read_text().lower().partition("@data")[2].splitlines()
    assert sum(bool(line.strip()) for line in lines) == (corpus.training_rows or corpus.rows)
