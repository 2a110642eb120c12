import hashlib
import socket
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from mekatwin import Dataset, InputError, load_dataset
from mekatwin.data import describe
from mekatwin.data.corpora import fetching
from mekatwin.data.corpora import registry as corpora
from mekatwin.folders import cache_folder

pytestmark = pytest.mark.usefixtures("server")

# Splits are drawn from the fingerprints, so published results rest on them.
FINGERPRINTS = {
    "emotions": "d69750547cba106f136c79d6b1606cf5cfd4c84e8489e99509874d2339e7d706",
    "yeast": "bb7a7969c911f4337c6571a6c855a9b5a1ae667db151d448de1b2af1227c0cfe",
    "scene": "022d440178f42c95eb4c46bfed7d9f5f9187fb3072cb94da764dc6e602e53358",
    "slashdot": "cca3b08f20423035e4efc37919eb58b8c039fbac08506a86054cfb0c2d1d1840",
    "imdb": "d85552bae17c0ba4dbf4d91d2319fd2889fe931c75f3368627331fe80c5c050f",
}
UNLIKE_THE_PAPER = {"emotions": {"features": 71}, "imdb": {"labelsets": 1002}}
TINY = b"@relation 'r: -C 1'\n@attribute y {0,1}\n@attribute x {a,b}\n@data\n{0 1,1 b}\n{}\n"


@pytest.fixture
def tiny(monkeypatch):
    """Emotions, as if it were TINY."""
    corpus = replace(corpora.CORPORA["emotions"], sha256=hashlib.sha256(TINY).hexdigest())
    monkeypatch.setitem(corpora.CORPORA, "emotions", corpus)


@pytest.mark.parametrize("name", FINGERPRINTS)
def test_a_corpus_has_its_row_of_table_1(name, shared, server, monkeypatch):
    monkeypatch.setenv("MEKATWIN_DATA", str(shared / "datasets"))
    dataset = load_dataset(name)
    expected = corpora.CORPORA[name].paper._replace(**UNLIKE_THE_PAPER.get(name, {}))
    assert describe(dataset) == pytest.approx(expected, abs=0.005)
    assert dataset.fingerprint == FINGERPRINTS[name]
    assert sparse.issparse(dataset.X) == (name in ("slashdot", "imdb"))
    assert (server.requests, dataset.label_reading) == ([], "")


def test_yeast_needs_no_download_and_no_slow_import():
    script = (
        "import sys, mekatwin.data; assert mekatwin.data.corpora.registry.locate('yeast');"
        "print(mekatwin.load_dataset('Yeast').fingerprint, {'river', 'pandas', 'sklearn'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == [FINGERPRINTS["yeast"], "set()"]


def test_the_sample_of_imdb_is_spread_over_the_file():
    tenths = np.bincount(np.array(list(corpora._imdb_sample())) * 10 // 120_919)
    assert tenths.sum() == 7500
    assert abs(tenths - 750).max() < 4 * 26


def test_a_corpus_is_fetched_once_and_parsed_once(tiny, server, monkeypatch):
    (server.folder / "Music.arff").write_bytes(TINY)
    assert corpora.locate("emotions") is None
    first = load_dataset("emotions")
    monkeypatch.delattr(corpora, "read_arff")
    second = load_dataset("emotions")
    assert server.requests == ["/Music.arff"]
    assert corpora.locate("emotions") == cache_folder() / "corpora" / "Music.arff"
    assert second.X.toarray().tolist() == [[1], [0]]
    assert (second.fingerprint, second.categories) == (first.fingerprint, {0: ("a", "b")})


@pytest.mark.parametrize("damaged", ["Music.arff", "parsed/*.npz"])
def test_a_damaged_cache_is_mended(damaged, tiny, server):
    (server.folder / "Music.arff").write_bytes(TINY)
    fingerprint = load_dataset("emotions").fingerprint
    (path,) = (cache_folder() / "corpora").glob(damaged)
    path.write_bytes(path.read_bytes()[:-9])
    assert load_dataset("emotions").fingerprint == fingerprint


def test_a_cache_that_cannot_be_written_is_no_fault(write, monkeypatch):
    monkeypatch.setenv("MEKATWIN_CACHE", str(write("a file", "")))
    assert load_dataset("yeast").fingerprint == FINGERPRINTS["yeast"]


@pytest.mark.parametrize(("served", "cause"), [(None, "answered 404"), (b"<html>", "another SHA-256")])
def test_a_failed_fetch_gives_the_address_and_the_folder(served, cause, server):
    if served:
        (server.folder / "Scene.arff.bz2").write_bytes(served)
    with pytest.raises(InputError, match=cause) as refusal:
        load_dataset("scene")
    assert f"{server.url}Scene.arff.bz2 and put it in {cache_folder() / 'corpora'}" in str(refusal.value)
    assert not any((cache_folder() / "corpora").iterdir())


def too_many_requests(handler):
    handler.send_response(429)
    handler.send_header("Retry-After", "180")
    handler.end_headers()


def silence(handler):
    handler.rfile.read()


def silence_halfway(handler):
    handler.send_response(200)
    handler.send_header("Content-Length", "999")
    handler.end_headers()
    handler.wfile.write(b"@relation")
    silence(handler)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(too_many_requests, "answered 429"), (silence, "was silent"), (silence_halfway, "was silent")],
)
def test_an_odd_answer_is_one_line_and_leaves_nothing(answer, cause, tiny, server, monkeypatch):
    (server.folder / "Music.arff").write_bytes(TINY)
    server.answers.append(answer)
    with monkeypatch.context() as patch, pytest.raises(InputError, match=rf"\A.*the server {cause}.*\Z"):
        patch.setattr(fetching, "PATIENCE_SECONDS", 0.2 if cause == "was silent" else 30)
        load_dataset("emotions")
    assert not any((cache_folder() / "corpora").iterdir())
    assert load_dataset("emotions").Y.tolist() == [[1], [0]]


def test_a_server_that_is_down_is_named_as_the_cause(monkeypatch):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unanswered.getsockname()[1]}/"
        monkeypatch.setitem(corpora.CORPORA, "scene", replace(corpora.CORPORA["scene"], url=url))
        with pytest.raises(InputError, match=f"no connection to the server. Download {url}"):
            load_dataset("scene")


def test_another_file_under_a_corpus_name_is_refused(write, monkeypatch):
    monkeypatch.setenv("MEKATWIN_DATA", str(write("Music.arff", TINY).parent))
    with pytest.raises(InputError, match="is not the published Emotions"):
        load_dataset("emotions")


def test_a_misspelt_corpus_gets_the_nearest_name():
    with pytest.raises(InputError, match="Did you mean 'yeast'"):
        load_dataset("yeats")


def test_the_fingerprint_is_of_values_alone():
    X = np.array([[0.0, np.nan], [1.0, 0.0]])
    dataset = Dataset(name="a", X=X, Y=[[1], [0]], feature_names=["p", "q"], label_names=["y"])
    stored_zero = sparse.csr_array(([-np.nan, -0.0, 1.0], [1, 0, 0], [0, 2, 3]))
    assert replace(dataset, name="b", label_names=["z"], X=stored_zero).fingerprint == dataset.fingerprint
    for change in ({"X": X.T}, {"Y": [[0], [1]]}, {"categories": {0: ("a", "b")}}):
        assert replace(dataset, **change).fingerprint != dataset.fingerprint
    for mistake in ({"Y": [[0.5], [1]]}, {"Y": [[1]]}, {"feature_names": ["p"]}):
        with pytest.raises(InputError):
            replace(dataset, **mistake)
