import re

import pytest

from mekatwin import InputError, load_dataset


@pytest.mark.parametrize(
    ("name", "content", "labels", "label_names"),
    [
        ("a.svm", "0,2 1:0.5 2:1\n 2:3 # note\n2\n", None, ["0", "2"]),
        ("a.txt", "\ufeff# note\r\n7,9 0:0.5 1:1\r\n\r\n1:3\r\n9\r\n", None, ["7", "9"]),
        ("a.txt", "3 2 2\n0,1 0:0.5 1:1\n 1:3\n1\n", None, ["0", "1"]),
        ("a.libsvm", "1,2 1:0.5 2:1\n 2:3\n2\n", 2, ["1", "2"]),
    ],
)
def test_the_forms_of_a_file(name, content, labels, label_names, write):
    dataset = load_dataset(write(name, content), labels)
    assert dataset.X.toarray().tolist() == [[0.5, 1], [0, 3], [0, 0]]
    assert (dataset.label_names, dataset.Y.tolist()) == (label_names, [[1, 1], [0, 0], [0, 1]])


def test_a_count_keeps_labels_that_never_occur(write):
    assert load_dataset(write("a.svm", "0,2 1:1\n"), 4).Y.tolist() == [[1, 0, 1, 0]]


def test_a_row_that_scikit_learn_skips_is_not_lost(write):
    with pytest.raises(InputError, match="line 2: a lone space may be a row"):
        load_dataset(write("a.svm", "0 1:1\n \n1 1:2\n"))
    for content in "0 1:1\n 1:0\n1 1:2\n", "3 2 2\n0 1:1\n \n1 1:2\n":
        assert load_dataset(write("a.svm", content)).Y.tolist() == [[1, 0], [0, 0], [0, 1]]


@pytest.mark.parametrize(
    ("last", "message"),
    [
        *[
            (row, f", line 5: {row!r} is not like")
            for row in ("a 1:1", "1 2:1 1:1", "-1 1:1", "0.5 1:1", "1 2")
        ],
        ("1 99999999999:1", ", line 5"),
        ("1 2000000000:1", ": 2,000,000,001 features are more than the limit"),
    ],
)
def test_a_fault_is_named_with_its_line(last, message, write):
    with pytest.raises(InputError, match=re.escape("a.svm" + message)):
        load_dataset(write("a.svm", f"0 1:1\n\n1 1:1\n0 2:1\n{last}\n0 1:1\n"))


def test_a_file_with_fewer_rows_than_it_declares_is_refused(write):
    with pytest.raises(InputError, match="declares 3 rows and 2 features, but it has 1 and 2"):
        load_dataset(write("a.svm", "3 2 2\n0 1:1\n"))
