import bz2
import gzip
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mekatwin import Dataset, InputError, load_dataset, write_arff
from mekatwin.data import table
from mekatwin.data.formats import files

ARFF = "@relation r\n@attribute x real\n@attribute y {0,1}\n@data\n1,1\n"


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as stream:
        stream.truncate(files.MAX_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit of 1024 MiB"):
        load_dataset(tmp_path / "a.csv", "y")


@pytest.mark.parametrize(("name", "pack"), [("a.arff.gz", gzip.compress), ("a.csv.bz2", bz2.compress)])
def test_decompression_stops_at_the_limit(name, pack, write, monkeypatch):
    monkeypatch.setattr(files, "ALWAYS_EXPANDED", files.MEBIBYTE)
    # The damaged end would give another message, if it were reached.
    path = write(name, (pack(b"0" * 2 * files.MEBIBYTE) * 4)[:-5])
    with pytest.raises(InputError, match="it expands to more than"):
        load_dataset(path, "y")


def test_a_workbook_is_measured_before_it_is_opened(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "ALWAYS_EXPANDED", files.MEBIBYTE)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 4 * files.MEBIBYTE)
    with pytest.raises(InputError, match="it expands to more than"):
        load_dataset(tmp_path / "a.xlsx", "y")


def test_too_many_cells_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "MAX_DENSE_CELLS", 99)
    frame = pd.DataFrame({"x": np.ones(50), "tags": [f"a|b{row}" for row in range(50)]})
    frame.to_parquet(tmp_path / "a.parquet")
    with pytest.raises(InputError, match="50 rows × 2 columns are more than the limit"):
        load_dataset(tmp_path / "a.parquet", "tags")
    with pytest.raises(InputError, match="50 rows × 51 tags are more than the limit"):
        load_dataset(frame, "tags")


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        ('<!DOCTYPE l [<!ENTITY e "y">]><labels><label name="&e;"/></labels>', "never expanded"),
        ('<!DOCTYPE l [<!ENTITY e SYSTEM "a.arff">]><labels><label name="y"/>&e;</labels>', "never expanded"),
        ('<label name="y">' * 101, "nested deeper than the limit of 100"),
    ],
)
def test_xml_has_no_entities_and_a_limited_depth(xml, message, write):
    write("a.xml", xml)
    with pytest.raises(InputError, match=message):
        load_dataset(write("a.arff", ARFF))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.arff.gz", gzip.compress(ARFF.encode(), mtime=0)[:-12], "damaged or cut short"),
        ("a.arff.bz2", ARFF, "damaged or cut short"),
        ("a.xlsx", ARFF, "not a readable workbook"),
        ("a.parquet", ARFF, "not a readable Parquet file"),
        ("a.xls", ARFF, ".xls files are not read"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "it is not text"),
    ],
    ids=lambda value: value if str(value).startswith("a.") else "",
)
def test_a_file_that_is_not_what_it_says_is_refused(name, content, message, write):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load_dataset(write(name, content), "y")


def test_what_is_no_file_is_refused(tmp_path):
    for source, message in [
        (tmp_path, "cannot be read"),
        (tmp_path / "a.csv", "no such file"),
        ([1], "not list"),
    ]:
        with pytest.raises(InputError, match=message):
            load_dataset(source, "y")


def test_sparse_data_is_never_made_dense(write, tmp_path):
    rows, columns = 2000, 5000
    path = write("a.svm", "".join(f"{row % 3},3 {row + 1}:1 {columns}:2\n" for row in range(rows)))
    load_dataset(write("imports.svm", "0 1:1"))
    tracemalloc.start()
    try:
        write_arff(load_dataset(path), tmp_path / "a.arff")
        dataset = load_dataset(tmp_path / "a.arff")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (dataset.X.shape, dataset.X.nnz) == ((rows, columns), 2 * rows)
    assert peak < rows * columns, "a dense copy takes eight times this"


def test_a_sparse_matrix_with_an_index_beyond_its_width_is_no_dataset():
    X = sparse.csr_array(np.eye(2))
    X.indices[1] = 10**6
    with pytest.raises(InputError, match="not a valid CSR matrix"):
        Dataset(name="bad", X=X, Y=np.eye(2), feature_names=["a", "b"], label_names=["y", "z"])
