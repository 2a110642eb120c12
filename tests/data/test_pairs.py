"""A training and a test file must agree in columns, codes, tags and words."""

from math import nan

import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from mekatwin import Experiment, InputError, load_pair
from mekatwin.runs.planning.problems import load_problems

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def arff(relation, declarations, rows):
    return (
        f"@relation '{relation}'\n" + "".join(f"@attribute {d}\n" for d in declarations) + f"@data\n{rows}\n"
    )


def test_tables_share_codes_tags_and_the_training_words(write):
    train, test = load_pair(
        write("train.csv", "grade,plot,tags\nB,red fox,b|c\nC,fox,c\n1,,c\n"),
        write("test.csv", "key;tags;plot;grade\n7;a|C;blue fox fox;1\n8;;red;0\n9;b;;c\n"),
        "tags",
        text="plot",
        ignore="key",
    )
    assert train.feature_names == test.feature_names == ["grade", "plot:fox", "plot:red"]
    assert train.categories == test.categories == {0: ("1", "B", "C")}
    assert train.label_names == test.label_names == ["a", "b", "c"]
    assert train.X.toarray().tolist() == [[1, 1, 1], [2, 1, 0], [0, 0, 0]]
    assert_array_equal(test.X.toarray(), [[0, 2, 0], [nan, 0, 1], [2, 0, 0]])
    assert test.Y.tolist() == [[1, 0, 1], [0, 0, 0], [0, 1, 0]]


def test_a_category_of_the_test_file_alone_still_counts_for_the_splits(write):
    files = write("a.csv", "town,y\nCaen,1\nDax,0\n"), write("b.csv", "town,y\nAlbi,1\nDax,0\n")
    train, test = load_pair(*files, "y")
    for entry in {"source": train, "test": test}, {"source": files[0], "test": files[1], "labels": "y"}:
        (problem,) = load_problems(Experiment(data=[entry])).values()
        assert [it.fingerprint[:12] for it in (train, test, problem.data)] == [
            "9fc16f8e29e2",
            "a6f35cb4f526",
            "6d2b5beecfea",
        ]


def test_the_training_table_decides_what_a_column_is():
    train = pd.DataFrame({"name": list("abcdefghij"), "kind": list("pqrstpqrst"), "y": [0, 1] * 5})
    test = pd.DataFrame({"name": list("aaaaa"), "kind": list("tsrqp"), "y": ["yes"] * 5})
    with pytest.warns(UserWarning, match="'name' looks like an identifier"):
        _, test = load_pair(train, test, "y")
    assert (test.X.ravel().tolist(), test.Y.ravel().tolist()) == ([4, 3, 2, 1, 0], [1] * 5)


def test_a_test_file_does_not_guess_against_the_training_files_decimal_mark(write):
    files = write("a.csv", "x;y\n0.5;1\n1,234;0\n"), write("b.csv", "x;y\n1,234;1\n")
    with pytest.raises(InputError, match=r"b\.csv, line 2, column 'x': '1,234' may have a decimal mark"):
        load_pair(*files, "y")
    assert [data.X[-1, 0] for data in load_pair(*files, "y", decimal=".")] == [1234, 1234]


def test_sparse_arff_is_recoded_with_its_omitted_values(write):
    with pytest.warns(UserWarning, match="b.arff: .*MEKA goes by position"):
        train, test = load_pair(
            write("a.arff", arff("r: -C 1", ["y {0,1}", "c {red,green}"], "{0 1}\n{1 green}")),
            write("b.arff", arff("r: -C -1", ["c {green,blue,red}", "y {1,0}"], "{}\n{0 red,1 0}\n{0 blue}")),
        )
    assert train.nominal == test.nominal == {0: 3}
    assert sparse.issparse(test.X)
    assert (test.X.toarray().ravel().tolist(), test.Y.ravel().tolist()) == ([1, 0, 2], [1, 0, 1])


def test_libsvm_files_share_their_width_and_first_index(write):
    train, test = load_pair(write("a.svm", "0 1:5\n"), write("b.svm", "3 0:1 2:7\n"))
    assert (train.X.toarray().tolist(), train.Y.tolist()) == ([[0, 5, 0]], [[1, 0]])
    assert (test.X.toarray().tolist(), test.Y.tolist()) == ([[1, 0, 7]], [[0, 1]])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.arff", arff("r", ["y {0,1}", "z real"], "1,1"), "only one of them has 'x', 'z'"),
        ("b.arff", arff("r", ["y {0,1}", "x {1,2}"], "1,1"), "'x' holds numbers in .*a.arff and categories"),
        ("b.arff", arff("r: -C -1", ["y {0,1}", "x real"], "1,1"), "its labels differ"),
        ("b.csv", "y,x\n1,1\n", "must both be ARFF"),
    ],
)
def test_files_that_do_not_belong_together_are_refused(name, content, message, write):
    with pytest.raises(InputError, match=message):
        load_pair(write("a.arff", arff("r: -C 1", ["y {0,1}", "x real"], "1,1")), write(name, content))


def labelled(write, name, cells):
    return write(name, pd.DataFrame({"x": 0.5, "y": cells}).to_csv(index=False))


@pytest.mark.parametrize(
    ("train", "test", "message"),
    [
        (["a|b", "a"], ["a, b"], "'a, b' here looks like several tags"),
        (["a, b", "a"], ["a|b"], "'a.b' here looks like several tags"),
        (["a|b", "a"], ["a b", "a"], "'a b' here looks like several tags"),
        (["0", "1"], ["1", "maybe"], "line 3, column 'y': a label is 0/1"),
        (["0", "1"], ["-1", "-1"], "line 2, column 'y': a label is 0/1"),
        (["[0, 1, 1]"], ["[0, 1]"], "a vector of 2 values, but others have 3"),
        (["[0, 1, 1]"], [""], "the label is missing"),
        *((["a|b", "a"], [cell] * 2, "cannot be evaluated") for cell in ("", "?", "NA", "None", "[]", "-")),
        (["a|b", "a"], ["a", "?"], "line 3, column 'y': the tags are unknown"),
    ],
)
def test_a_fault_of_the_test_file_is_blamed_on_it(train, test, message, write):
    train, test = labelled(write, "train.csv", train), labelled(write, "test.csv", test)
    with pytest.raises(InputError, match=message) as refusal:
        load_pair(train, test, "y")
    assert str(refusal.value).startswith(str(test))


def test_a_libsvm_label_past_the_count_is_blamed_on_its_file(write):
    with pytest.raises(InputError, match=r"b\.svm: label 7 occurs"):
        load_pair(write("a.svm", "0 1:5\n"), write("b.svm", "7 1:1\n"), 2)


def test_a_test_file_with_other_tags_altogether_is_refused(write):
    files = labelled(write, "train.csv", ["a|b"]), labelled(write, "test.csv", ["[0, 1]"])
    with pytest.raises(InputError, match=r"test\.csv: none of its tags, '0', '1', is in the training data"):
        load_pair(*files, "y")
    assert load_pair(*files, "y", categorical="y")[1].Y.tolist() == [[1, 1, 0, 0]]


@pytest.mark.parametrize(
    ("ours", "theirs"), [("$5", "5 €"), ("5%", "5"), ("5", "5%"), ("5 kg", "5 g"), ("5", "5 g")]
)
def test_both_files_have_one_unit(ours, theirs, write):
    train, test = (write(f"{name}.csv", f"x,y\n{cell},1\n") for name, cell in (("a", ours), ("b", theirs)))
    with pytest.raises(InputError, match=r"b\.csv, line 2, column 'x': .* but the training data has"):
        load_pair(train, test, "y", numeric="x")
    first, second = load_pair(train, train, "y", numeric="x")
    assert first.X == second.X == (0.05 if "%" in ours else 5)


def test_lists_of_numbers_have_one_length_in_both():
    train, test, short = (pd.DataFrame({"v": [v], "y": [1]}) for v in ([1, 2], "[3.5 4]", [1]))
    assert load_pair(train, test, "y")[1].X.tolist() == [[3.5, 4]]
    with pytest.raises(InputError, match=r"only one of them has 'v\[1\]'"):
        load_pair(train, short, "y")


def test_a_test_set_whose_flags_are_all_zero_is_not_evaluated(write):
    files = {"source": labelled(write, "a.csv", [0, 1]), "test": labelled(write, "b.csv", [0, 0])}
    with pytest.raises(InputError, match="No row of the test set b has a label"):
        load_problems(Experiment(data=[files | {"labels": "y"}], methods=["br"]))
