"""Both engines refuse a malformed sparse matrix, in every format, and leave a valid one as it was."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import mekatwin

X = np.array([[1, 0, 2, 0], [0, 1, 0, 3], [2, 0, 0, 1], [0, 2, 5, 0], [1, 0, 0, 4], [0, 0, 3, 2]], float)
Y = np.array([[1, 0], [0, 1], [1, 1], [0, 0], [1, 1], [0, 1]])
FORMATS = "csr", "csc", "bsr", "coo", "lil", "dok", "dia"


def put(part, place, value):
    return lambda matrix: getattr(matrix, part).__setitem__(place, value)


def change(part, how):
    return lambda matrix: setattr(matrix, part, how(getattr(matrix, part)))


COMPRESSED = {
    "an index beyond": put("indices", -1, 6),
    "an index far beyond": put("indices", 0, 2**30),
    "a negative index": put("indices", 0, -1),
    "an index that 32 bits would wrap": change("indices", lambda it: it.astype(np.int64) + 2**32),
    "fractional indices": change("indices", lambda it: it / 2),
    "too few indices": change("indices", lambda it: it[:-1]),
    "too few values": change("data", lambda it: it[:-1]),
    "indptr from 1": put("indptr", 0, 1),
    "indptr that falls": put("indptr", 1, 2**30),
    "indptr that falls to 0": put("indptr", -1, 0),
    "indptr beyond the values": put("indptr", -1, 2**30),
    "too short an indptr": change("indptr", lambda it: it[:-1]),
}
FLAWS = {(form, name): edit for form in FORMATS[:3] for name, edit in COMPRESSED.items()} | {
    ("csr", "an index of the width"): put("indices", -1, 4),
    ("bsr", "blocks that do not fit"): change("data", lambda it: np.ones((len(it), 1, 3))),
    ("coo", "a row beyond"): put("row", 0, 6),
    ("coo", "a column beyond"): put("col", 0, 4),
    ("coo", "a negative row"): put("row", 0, -(2**30)),
    ("coo", "too few values"): change("data", lambda it: it[:-1]),
    ("lil", "a column beyond"): lambda matrix: matrix.rows[0].__setitem__(-1, 4),
    ("lil", "a negative column"): lambda matrix: matrix.rows[0].__setitem__(0, -1),
    ("lil", "too many values"): lambda matrix: matrix.data[0].extend([1.0] * 9999),
    ("lil", "too few rows"): change("rows", lambda it: it[:-1]),
    ("dok", "a key beyond"): lambda matrix: matrix._dict.update({(0, 4): 1.0}),
    ("dok", "a negative key"): lambda matrix: matrix._dict.update({(-1, 0): 1.0}),
    ("dia", "too few offsets"): change("offsets", lambda it: it[:-1]),
    ("dia", "an offset twice"): change("offsets", np.zeros_like),
}


@pytest.fixture(scope="module", params=["native", "meka"])
def make(request):
    return lambda nominal=None: mekatwin.make_classifier(
        "mulan.MLkNN(2, 1.0)", engine=request.param, nominal=nominal
    )


@pytest.fixture(scope="module")
def fitted(make):
    return [make(nominal).fit(X, Y) for nominal in (None, {0: 3})]


def stored(dense, form):
    return (
        sparse.bsr_array(dense, blocksize=(1, 1)) if form == "bsr" else sparse.csr_array(dense).asformat(form)
    )


@pytest.mark.parametrize("flaw", FLAWS, ids=": ".join)
def test_a_malformed_matrix_is_refused_in_fit_and_in_predict(make, fitted, flaw):
    FLAWS[flaw](matrix := stored(X, flaw[0]))
    refusal = rf"^X is not a valid {flaw[0].upper()} matrix[^\n]*$"
    for model in fitted:
        with pytest.raises(ValueError, match=refusal):
            model.predict_proba(matrix)
        with pytest.raises(ValueError, match=refusal):
            make(model.nominal).fit(matrix, Y)


def test_malformed_labels_are_refused(make):
    (labels := sparse.csr_array(Y)).indices[0] = 2**30
    with pytest.raises(ValueError, match=r"^Y is not a valid CSR matrix"):
        make().fit(X, labels)


def test_more_columns_than_an_index_can_count_are_refused(make):
    with pytest.raises(ValueError, match="the limit is 2,147,483,647"):
        make().fit(sparse.csr_array((6, 2**40)), Y)


def reversed_after_scipy_looked():
    matrix = sparse.csr_array(X)
    assert matrix.has_canonical_format
    matrix.indices[:2], matrix.data[:2] = [2, 0], [2, 1]
    return matrix


def with_duplicates():
    tidy = sparse.csr_array(X.astype(int))
    halves = np.column_stack([tidy.data - 1, np.ones_like(tidy.data)]).ravel()
    return sparse.csr_array((halves, tidy.indices.repeat(2), tidy.indptr * 2), X.shape)


def with_unused_room():
    matrix = sparse.csr_array(X)
    matrix.indices, matrix.data = np.append(matrix.indices, np.int32(99)), np.append(matrix.data, np.inf)
    return matrix


def with_a_far_diagonal():
    matrix = sparse.dia_array(X)
    return sparse.dia_array((np.vstack([matrix.data, np.ones(4)]), [*matrix.offsets, 2**31 - 1]), X.shape)


VALID = {form: lambda form=form: stored(X, form) for form in FORMATS} | {
    make.__name__: make
    for make in (reversed_after_scipy_looked, with_duplicates, with_unused_room, with_a_far_diagonal)
}


@pytest.mark.parametrize("kind", VALID)
def test_a_valid_matrix_scores_as_if_dense_and_is_not_changed(make, fitted, kind):
    def parts(matrix):
        return pickle.dumps(
            {name: part for name, part in vars(matrix).items() if not name.startswith("_has")}
        )

    before = parts(matrix := VALID[kind]())
    assert_array_equal(make({0: 3}).fit(matrix, Y).predict_proba(matrix), fitted[1].predict_proba(X))
    assert parts(matrix) == before
