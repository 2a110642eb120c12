"""A column of lists of numbers gives a feature for each position."""

import re
from math import nan

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from pyarrow import parquet

from mekatwin import InputError, load_dataset

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

VALUES = [[2.5, -0.125, 1], [7, 1024, 0.5], [nan, nan, nan]]


def frame(cells):
    return pd.DataFrame({"vec": cells, "z": 0.25, "y": 1})


@pytest.mark.parametrize(
    "spelling",
    [
        list,
        tuple,
        np.array,
        lambda row: np.array([row], np.float32),
        lambda row: repr(np.array(row, np.float32)),
        lambda row: str(list(np.array(row))),
        lambda row: " ".join(f"{value:e}" for value in row),
    ],
)
def test_every_kind_of_list_gives_the_same_features(spelling, tmp_path):
    table = frame([*map(spelling, VALUES[:2]), None])
    table.to_csv(tmp_path / "a.csv", index=False)
    for source, options in (table, {}), (tmp_path / "a.csv", {}), (table, {"numeric": "vec"}):
        data = load_dataset(source, -1, **options)
        assert data.feature_names == ["vec[0]", "vec[1]", "vec[2]", "z"]
        assert_array_equal(data.X[:, :3], VALUES)


@pytest.mark.parametrize(
    "kind", [pa.list_(pa.float32()), pa.list_(pa.float32(), 2), pa.large_list(pa.float64())]
)
def test_parquet_keeps_every_bit_and_its_nulls(kind, tmp_path):
    tenth = float(np.float32(0.1))
    columns = {"vec": pa.array([[tenth, None], [3, 1]], kind), "y": [[0, 1, 1], [1, 0, 0]]}
    parquet.write_table(pa.table(columns), tmp_path / "a.parquet")
    data = load_dataset(tmp_path / "a.parquet", "y")
    assert_array_equal(data.X, [[tenth, nan], [3, 1]])
    assert data.Y.tolist() == columns["y"]


@pytest.mark.parametrize(
    ("odd", "message"),
    [
        ([1, 2, 3], "the list has 3 numbers, but others have 2"),
        ("failed", "'failed' is not a list of numbers"),
        ("[1, 2", "'[1, 2' is not a list of numbers"),
        ("[0.1 ... 0.2]", "'[0.1 ... 0.2]' is cut short"),
    ],
)
@pytest.mark.parametrize("usual", [[1, 2], "[1, 2]"])
def test_an_odd_cell_is_refused(usual, odd, message):
    table = frame([usual, usual, odd])
    with pytest.raises(InputError, match=re.escape(f"row 2, column 'vec': {message}")):
        load_dataset(table, "y")
    assert load_dataset(table, "y", ignore="vec").feature_names == ["z"]
    assert load_dataset(table, "y", categorical="vec").nominal == {0: 2}
