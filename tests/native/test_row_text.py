"""The text from which RandomTree takes its seed, against the JVM's."""

import numpy as np
from numpy.testing import assert_array_equal

from mekatwin_native.core.inputs import read_training_rows
from mekatwin_native.core.learner import ClassColumn, Tasks
from mekatwin_native.core.store import Store
from mekatwin_native.core.views import Views, listed_rows
from mekatwin_native.weka.number_text import number_text
from mekatwin_native.weka.row_text import row_seeds
from support.java import in_java

_random = np.random.RandomState(0)
NUMBERS = np.concatenate(
    [
        [0.0, -0.0, 5e-7, -5e-7, 4.9e-7, 1.5e-6, -1e-9, 5e-324, 0.9999995, 99999999.9999995, 1e8, 2e23, 1e23],
        (_random.randint(10**6, size=200) * 10.0 ** _random.randint(1, 9, 200) + 5) / 1e7,  # Nearly halves.
        _random.randint(2**45, size=200) // 10 ** _random.randint(12, size=200) / 128,  # Exact halves.
        _random.normal(size=400) * 10.0 ** _random.randint(-9, 30, 400),
        2.0 ** np.arange(-25, 110),
    ]
)
NAMES = ["[]", "[0, 2]", "011"]


def printed_in_java(numbers, names):
    """Each number's text; and the hash of a row with a class, a missing value and that number."""
    from jpype import JArray, JClass, JDouble, JString

    Attribute, List = JClass("weka.core.Attribute"), JClass("java.util.ArrayList")
    data = JClass("weka.core.Instances")("", List([Attribute("y", List(names)), *map(Attribute, "ab")]), 0)
    for row, number in enumerate(numbers):
        data.add(JClass("weka.core.DenseInstance")(1.0, JArray(JDouble)([row % len(names), np.nan, number])))
    texts = [str(row.toStringNoWeight()) for row in data]
    return [text.rpartition(",")[2] for text in texts], [int(JString(text).hashCode()) for text in texts]


def test_numbers_are_printed_and_rows_are_hashed_as_in_weka():
    texts, hashes = in_java(printed_in_java, NUMBERS, NAMES)
    assert [number_text(number) for number in NUMBERS.tolist()] == texts

    each = np.arange(len(NUMBERS))
    schema, rows = read_training_rows(np.column_stack([np.full(len(each), np.nan), NUMBERS]), None, "")
    views = Views(listed_rows(each[:, None], np.ones(len(each))), each)
    targets, named = (each[None] % 3).astype(np.int32), ClassColumn(leads=True, names=lambda line: NAMES)
    tasks = Tasks(views, targets, np.zeros_like(each), np.full_like(each, 3), class_column=named)
    assert_array_equal(row_seeds(Store(rows, schema.n_values), tasks, each), hashes + each)
