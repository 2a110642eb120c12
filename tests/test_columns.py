"""Rows to score are held to the training columns, in both engines: the same scores, or a true message."""

import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import mekatwin

RANDOM = np.random.default_rng(0)
X = RANDOM.random((40, 3))
CODES = RANDOM.integers(4, size=40)
Y = np.column_stack([X[:, 0] > 0.5, CODES < 1]).astype(int)


@pytest.fixture(params=["native", "meka"])
def br(request):
    return mekatwin.make_classifier("br", request.param)


def named(names):
    return pd.DataFrame(X, columns=names)


def categorical(categories):
    return named(list("abc")).assign(kind=pd.Categorical.from_codes(CODES % len(categories), categories))


@pytest.mark.parametrize(
    "names",
    [
        None,
        ["a", 2020, 2021],
        [2020, 2021, 2022],
        [2, 1, 0],
        [0.5, np.nan, 1.5],
        [1, "b", "1"],
        pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)]),
        pd.date_range("2020", periods=3),
    ],
)
def test_columns_in_another_order_are_refused_whatever_their_names(br, names):
    frame = named(names)
    model = pickle.loads(pickle.dumps(br.fit(frame, Y)))
    assert_array_equal(model.predict_proba(frame), model.predict_proba(X))
    with pytest.raises(ValueError, match="same order"):
        model.predict_proba(frame.iloc[:, ::-1])
    assert not hasattr(model, "feature_names_in_")


@pytest.mark.parametrize(
    ("fitted", "given", "fits"),
    [
        (["a", "b", "c"], None, True),
        (None, ["a", "b", "c"], True),
        ([2020, 2021, 2022], None, True),
        (["a", 2020, 2021], ["a", "2020", "2021"], True),
        (None, ["2", "1", "0"], False),
        (None, [1, 2, 3], False),
        ([2020, 2021, 2022], [2021, 2022, 2023], False),
        (["a", "b", "c"], ["a", "b", 3], False),
    ],
)
def test_a_frame_without_names_is_as_an_array(br, fitted, given, fits):
    br.fit(named(fitted), Y)
    if fits:
        assert_array_equal(br.predict_proba(named(given)), br.predict_proba(X))
    else:
        with pytest.raises(ValueError, match="same order"):
            br.predict_proba(named(given))


def test_the_order_of_an_arrow_table_is_checked_too(br):
    table = pa.table(named(list("abc")))
    assert_array_equal(br.fit(table, Y).predict_proba(table), br.predict_proba(X))
    with pytest.raises(ValueError, match="same order"):
        br.predict_proba(table.select([2, 1, 0]))


@pytest.mark.parametrize(
    "categories", [[3, 2, 1, 0], [1, 2, 3, 4], [1.0, 0.0], ["3", "2", "1", "0"], [True, False], [7, 0]]
)
def test_values_are_never_taken_for_codes(br, categories):
    frame = categorical(categories)
    br.fit(frame, Y)
    array = frame.to_numpy()
    for rows in array, array.tolist(), array.astype(float), sparse.csr_array(array.astype(float)):
        with pytest.raises(ValueError, match=r"Column 3 was categorical.*Pass a data frame"):
            br.predict_proba(rows)


@pytest.mark.parametrize("categories", [[0, 1, 2, 3], list("wxyz"), [10, 20, 30, 40]])
def test_codes_that_cannot_be_values_score_as_the_frame_does(br, categories):
    frame, codes = categorical(categories), np.column_stack([X, CODES])
    assert_array_equal(br.fit(frame, Y).predict(frame), Y)
    for rows in codes, sparse.csr_array(codes):
        assert_array_equal(br.predict_proba(rows), br.predict_proba(frame))


@pytest.mark.parametrize(
    ("categories", "given"),
    [(list("wxyz"), CODES), (list("0123"), CODES), ([0, 1, 2, 3], CODES.astype(str))],
)
def test_values_of_another_type_do_not_pass_for_new_categories(br, categories, given):
    frame = categorical(categories)
    with pytest.raises(ValueError, match=r"Column 'kind' holds .* in fit its categories were"):
        br.fit(frame, Y).predict_proba(frame.assign(kind=given))


@pytest.mark.parametrize(("categories", "new"), [(list("wxyz"), "new"), ([4, 5, 6, 7], 8.5)])
def test_a_new_category_is_missing(br, categories, new):
    frame = categorical(categories)
    br.fit(frame, Y)
    assert_array_equal(br.predict_proba(frame.assign(kind=new)), br.predict_proba(frame.assign(kind=None)))


@pytest.mark.parametrize("categories", [list("zyxw"), [3, 2, 1, 0]])
def test_a_model_fitted_on_codes_says_that_it_knows_no_categories(br, categories):
    frame = categorical(categories)
    data = mekatwin.load_dataset(frame.assign(y0=Y[:, 0], y1=Y[:, 1]), labels=["y0", "y1"])
    br.set_params(nominal=data.nominal).fit(data.X, data.Y)
    with pytest.raises(ValueError, match="'kind' holds categories, but the model knows that column only by"):
        br.predict_proba(frame)
    with pytest.raises(ValueError, match="X has 5 features"):
        br.predict_proba(frame.assign(title="Up"))
