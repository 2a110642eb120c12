"""Generated datasets come back the same from every format, and MEKA and Mulan load what is written."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from mekatwin import Dataset, InputError, load_dataset, write_arff
from support.java import load_arff

# Random labels are often suspect.
pytestmark = pytest.mark.filterwarnings("ignore:.*If the labels are misread")

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)

AWKWARD = [
    "?",
    "{a}",
    "it's",
    '"',
    "a b",
    " ",
    "50%",
    "a,b",
    "\\",
    "\\n",
    "a\nb\r\t",
    "<&>",
    "é😀",
    "@data",
    "1.0",
]
words = st.sampled_from(AWKWARD) | st.text("ab0?{},%'\"\\ \t\n\u00a0\u2028é", min_size=1, max_size=4)
numbers = st.sampled_from([0.0, 1.0, 1.234, 1e-7, np.nan]) | st.floats()

EVERY_AWKWARD_NAME = Dataset(
    name="a: -C 9 'b'",
    X=np.arange(len(AWKWARD))[:, None] * np.ones(len(AWKWARD)),
    Y=np.eye(len(AWKWARD)),
    feature_names=[f"{name}'" for name in AWKWARD],
    label_names=AWKWARD,
    categories={0: (*AWKWARD, "")},
)


@st.composite
def datasets(draw, words=words):
    rows, features, labels = draw(st.integers(1, 5)), draw(st.integers(1, 4)), draw(st.integers(2, 3))
    names = draw(st.lists(words, min_size=features + labels, max_size=features + labels, unique=True))
    X = draw(arrays(np.float64, (rows, features), elements=numbers))
    categories = {}
    for column in draw(st.sets(st.integers(0, features - 1))):
        categories[column] = tuple(draw(st.lists(words, min_size=1, max_size=3, unique=True)))
        codes = st.sampled_from([*range(len(categories[column])), np.nan])
        X[:, column] = draw(arrays(np.float64, rows, elements=codes))
    return Dataset(
        name=draw(words),
        X=sparse.csr_array(X) if draw(st.booleans()) else X,
        Y=draw(arrays(np.int8, (rows, labels), elements=st.integers(0, 1))),
        feature_names=names[:features],
        label_names=names[features:],
        categories=categories,
    )


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else matrix


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("mes données")


@seeded
@given(dataset=datasets(), name=st.sampled_from(["a.arff", "a.arff.gz", "a.arff.bz2"]))
@example(dataset=EVERY_AWKWARD_NAME, name="a.arff")
def test_arff(dataset, name, folder):
    write_arff(dataset, folder / name)
    again = load_dataset(folder / name)
    assert_array_equal(dense(again.X), dense(dataset.X))
    assert sparse.issparse(again.X) == sparse.issparse(dataset.X)
    for field in ("fingerprint", "feature_names", "label_names", "categories"):
        assert getattr(again, field) == getattr(dataset, field)


@settings(seeded, max_examples=25)
@given(dataset=datasets())
@example(dataset=EVERY_AWKWARD_NAME)
@example(dataset=replace(EVERY_AWKWARD_NAME, X=sparse.csr_array(EVERY_AWKWARD_NAME.X)))
def test_meka_and_mulan_load_the_same_values(dataset, folder):
    write_arff(dataset, folder / "java.arff")
    labels = len(dataset.label_names)
    for through in ("meka", "mulan"):
        java = load_arff(folder / "java.arff", through, folder / "java.xml")
        assert java["labels"] == list(range(labels))
        assert java["names"] == dataset.label_names + dataset.feature_names
        assert {c: tuple(d) for c, d in enumerate(java["declared"][labels:]) if d} == dataset.categories
        assert_array_equal(java["values"], np.hstack([dataset.Y, dense(dataset.X)]))


@seeded
@given(
    dataset=datasets(st.text("ab,;|\"'\n é", max_size=3).map("a{}z".format)),
    form=st.sampled_from([(",", "."), (";", ","), ("\t", "."), "parquet", "frame"]),
)
def test_tables(dataset, form, folder):
    features = pd.DataFrame(dense(dataset.X)).add_prefix("x")
    for column, values in dataset.categories.items():
        features[f"x{column}"] = [None if np.isnan(c) else values[int(c)] for c in features[f"x{column}"]]
    source = frame = features.join(pd.DataFrame(dataset.Y, columns=dataset.label_names))
    if form == "parquet":
        frame.to_parquet(source := folder / "a.parquet")
    elif form != "frame":
        frame.to_csv(source := folder / "a.csv", sep=form[0], decimal=form[1], index=False)
    again = load_dataset(source, dataset.label_names, categorical=[f"x{c}" for c in dataset.categories])
    assert_array_equal(again.Y, dataset.Y)
    for column, (_, expected) in enumerate(features.items()):
        if column in again.categories:
            codes = np.nan_to_num(again.X[:, column], nan=-1).astype(int)
            assert np.array([*again.categories[column], ""])[codes].tolist() == expected.fillna("").tolist()
        else:
            assert_array_equal(again.X[:, column], expected.astype(float))


@seeded
@given(X=arrays(np.float64, (4, 3), elements=st.integers(-80, 80).map(lambda n: n / 8)), data=st.data())
def test_libsvm(X, data, folder):
    Y = data.draw(arrays(np.int8, (4, 3), elements=st.integers(0, 1)))
    # The format cannot show an empty row, or an empty first or last column.
    X[:, 0], X[0, -1] = 1, 1
    dump_svmlight_file(X, Y, str(folder / "a.svm"), multilabel=True, zero_based=data.draw(st.booleans()))
    again = load_dataset(folder / "a.svm", 3)
    assert_array_equal(again.X.toarray(), X)
    assert_array_equal(again.Y, Y)


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(seeded, max_examples=300)
@given(
    sample=st.sampled_from(
        [
            ("f.arff", "y", "@relation r\n@attribute x real\n@attribute y {0,1}\n@data\n1.5,1\n{0 2}\n"),
            ("f.csv", "y", 'x,c,y\n1.5,"a b",1\n2,b,0\n'),
            ("f.csv", "t", "x;t\n1,5;a|b\n2;\n"),
            ("f.txt", None, "0,1 1:0.5\n1 2:1\n"),
        ]
    ),
    edits=st.lists(
        st.tuples(st.integers(0, 70), st.integers(0, 3), st.text("{},;'\"%?:-e19 \n\0[", max_size=2))
    ),
)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(sample, edits, folder):
    name, labels, text = sample
    for place, removed, added in edits[:3]:
        start = len(text) - place % (len(text) + 1)
        text = text[:start] + added + text[start + removed :]
    (folder / name).write_bytes(text.encode())
    try:
        dataset = load_dataset(folder / name, labels)
    except InputError as error:
        assert name in str(error)
        assert "\n" not in str(error)
    else:
        assert 0 < len(dataset.Y) <= len(text.splitlines())


def test_a_name_that_occurs_twice_is_made_distinct(tmp_path):
    dataset = Dataset(name="a", X=[[1, 2]], Y=[[1]], feature_names=["war", "war_"], label_names=["war"])
    with pytest.warns(UserWarning, match="written as 'war__'"):
        write_arff(dataset, tmp_path / "a.arff")
    assert load_dataset(tmp_path / "a.arff").feature_names == ["war__", "war_"]


def test_a_failed_write_leaves_the_older_file(write):
    path = write("a.arff", "older")
    with pytest.raises(InputError, match="control character"):
        write_arff(Dataset(name="a", X=[[1]], Y=[[1]], feature_names=["x\0"], label_names=["y"]), path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["older"]
