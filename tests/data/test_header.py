"""A dataset keeps all that its file says."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mekatwin import Dataset, Header, InputError, load_dataset, load_pair, write_arff
from mekatwin.data.corpora.fetching import parsed_once
from mekatwin.data.dataset import stacked

ARFF = """@relation walks
@attribute km numeric {2}
@attribute hill {no,yes}
@attribute ground {sand,'wet rock'}
@attribute hill.steep {0,1}
@attribute day date yyyy-MM-dd
@attribute sea {0,1}
@data
3,yes,sand,1,2014-01-28,0,{2.5}
{0 7,2 'wet rock',4 2014-01-29,5 ?}
1,no,sand,0,2014-01-30,1
"""
XML = """<labels xmlns="http://mulan.sourceforge.net/labels">
<label name="sea"/><label name="hill"><label name="hill.steep"/></label></labels>"""
PLAIN = "@relation 'r: -C -2'\n@attribute x numeric\n@attribute a {0,1}\n@attribute b {0,1}\n"
PLAIN += "@data\n1,0,1\n2,1,1\n"


@pytest.fixture
def walks(write):
    write("walks.xml", XML)
    return load_dataset(write("walks.arff", ARFF))


def test_the_header_has_what_the_files_declare(walks):
    assert walks.header == Header(
        feature_names=("km", "ground", "day"),
        label_names=("hill", "hill.steep", "sea"),
        categories={1: ("sand", "wet rock")},
        label_values={0: ("no", "yes")},
        label_positions=(1, 3, 5),
        hierarchy={"sea": None, "hill": None, "hill.steep": "hill"},
        dates={2: "yyyy-MM-dd"},
        attribute_weights={"km": 2},
        storage="mixed",
        has_weights=True,
        has_missing_labels=True,
    )
    assert list(walks.header.hierarchy) == ["sea", "hill", "hill.steep"]
    assert_array_equal(walks.Y, [[1, 1, 0], [0, 0, np.nan], [0, 0, 1]])
    assert (walks.weights.tolist(), walks.sparse_rows.tolist()) == ([2.5, 1, 1], [False, True, False])


def test_a_pickled_header_names_no_private_module(walks):
    assert b"data.header" not in pickle.dumps(walks.header)
    assert pickle.loads(pickle.dumps(walks.header)) == walks.header


def test_a_part_of_the_rows_has_its_own_facts(walks):
    last, middle = walks.take([2]), walks.take(slice(1, 2))
    assert (last.Y.dtype, last.weights, last.header.storage) == (np.int8, None, "dense")
    assert (middle.header.has_missing_labels, middle.header.storage) == (True, "sparse")
    assert walks.take([0, 0]).weights.tolist() == [2.5, 2.5]
    again = stacked(walks.take([0]), walks.take([1, 2]))
    assert (again.header, again.fingerprint) == (walks.header, walks.fingerprint)


def test_a_part_of_the_columns_has_its_own_header(walks):
    header = walks.with_labels([1, 2]).with_features([1, 2]).header
    assert (header.label_positions, header.hierarchy) == ((1, 3), {"sea": None, "hill.steep": None})
    assert (header.label_values, header.attribute_weights, header.dates) == ({}, {}, {1: "yyyy-MM-dd"})


def test_naming_the_labels_again_keeps_the_hierarchy(walks, tmp_path):
    assert load_dataset(tmp_path / "walks.arff", labels="hill*,sea").header == walks.header


def test_a_label_that_declares_the_relevant_value_first_is_marked(write):
    with pytest.warns(UserWarning, match="MEKA goes by position"):
        data = load_dataset(write("turned.arff", PLAIN.replace("b {0,1}", "b {1,0}")))
    assert (data.header.relevant_first, data.Y.tolist()) == ({1}, [[0, 1], [1, 1]])


def test_only_values_make_the_fingerprint(write):
    plain = load_dataset(write("plain.arff", PLAIN))
    assert plain.fingerprint == "415179886ea769ddcd875829468131554810a0a82b3e7263f89d41d176ea66d5"
    assert (
        load_dataset(write("one.arff", PLAIN.replace("2,1,1", "{0 2,1 1,2 1},{1}"))).fingerprint
        == plain.fingerprint
    )
    others = [load_dataset(write("other.arff", PLAIN.replace("1,0,1", it))) for it in ("1,0,1,{2}", "1,?,1")]
    assert len({it.fingerprint for it in (plain, *others)}) == 3


def test_a_dense_row_keeps_its_minus_zero_beside_sparse_rows(write):
    mixed = load_dataset(write("mixed.arff", PLAIN.replace("1,0,1", "-0.0,0,1") + "{1 1}\n"))
    dense = load_dataset(write("dense.arff", PLAIN.replace("1,0,1", "-0.0,0,1")))
    for data in mixed, stacked(dense, mixed.take([2])):
        assert np.signbit(data.X.data).tolist() == [True, False]
        assert data.fingerprint == replace(data, X=data.X.toarray() + 0.0).fingerprint


def test_a_test_file_has_its_own_weights_and_storage(write):
    train, test = load_pair(write("a.arff", PLAIN), write("b.arff", PLAIN.split("1,0,1")[0] + "{1 1},{3}\n"))
    assert (train.weights, train.storage, test.weights.tolist(), test.storage) == (
        None,
        "dense",
        [3],
        "sparse",
    )


def test_a_written_file_keeps_the_rows_facts_and_the_hierarchy(walks, tmp_path):
    write_arff(walks, tmp_path / "copy.arff")
    copy = load_dataset(tmp_path / "copy.arff")
    assert copy.fingerprint == walks.fingerprint
    assert copy.header == replace(walks.header, label_values={}, label_positions=(0, 1, 2), dates={})
    assert_array_equal(copy.sparse_rows, walks.sparse_rows)


def test_the_kept_copy_of_a_corpus_has_its_header(walks, tmp_path, monkeypatch):
    monkeypatch.setenv("MEKATWIN_CACHE", str(tmp_path / "cache"))
    parsed_once("walks", "0" * 64, lambda: walks)
    kept = parsed_once("walks", "0" * 64, pytest.fail)
    assert (kept.header, kept.fingerprint, kept.declared) == (walks.header, walks.fingerprint, walks.declared)


def test_a_table_declares_no_values_and_no_layout(write):
    header = load_dataset(write("t.csv", "a,town,b\n1,Brest,0\n1,Arles,1\n"), labels="a,b").header
    assert (header.categories, header.label_positions, header.storage) == ({0: ("0", "1")}, None, "dense")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"weights": [1]}, "weights has the shape"),
        ({"weights": [1, -1]}, "negative"),
        ({"Y": [[2], [0]]}, "only 0 and 1"),
    ],
)
def test_bad_arrays_are_refused(fields, message):
    with pytest.raises(InputError, match=message):
        Dataset(name="d", X=[[1], [2]], feature_names=["x"], label_names=["y"], **{"Y": [[1], [0]]} | fields)


def test_describe_tells_of_weights_missing_labels_and_the_hierarchy(walks, command, tmp_path):
    printed = command("describe", tmp_path / "walks.arff").out
    assert all(it in printed for it in ("from 1 to 2.5", "1 of the rows' labels", "1 labels have a parent"))
