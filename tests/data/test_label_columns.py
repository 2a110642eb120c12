"""Labels in any spelling are read right, or get a message."""

import json
import re
import warnings
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

from mekatwin import InputError, load_dataset

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

PAIRS = [("0", "1"), ("0.0", "1.0"), ("-1", "+1"), ("no", "Yes"), ("FALSE", "TRUE"), (False, True), (0, 1)]
OTHER_PAIRS = [("FAUX", "VRAI"), ("", "x"), ("-", "✓"), ("1", "2"), ("0", "-1"), ("absent", "present")]
VECTORS = [
    lambda row: row,
    lambda row: row.tolist(),
    lambda row: row.astype(bool),
    lambda row: row.astype(float),
    lambda row: (2 * row - 1).tolist(),
    lambda row: tuple(row.tolist()),
    lambda row: str(list(row)),
    lambda row: repr(row.astype(np.float32)),
    lambda row: json.dumps(row.astype(bool).tolist()),
    lambda row: " ".join(f"{value:e}" for value in row),
    lambda row: f"tensor({row.astype(float).tolist()})",
    lambda row: f"c{tuple(row.tolist())}",
    *(lambda row, mark=mark: mark.join(map(str, row)) for mark in ("", " ", ",", ", ", "|", ";", "-", "/")),
]
LISTS = [list, json.dumps, lambda tags: np.array(tags, dtype=str), lambda tags: str(list(map(np.str_, tags)))]
SURE_MARKS = ["|", " | ", ";", ", ", "\n", "\t", "、", "，"]
OTHER_MARKS = [" ", "/", " / ", "+", "&", " & ", "-", "_", "::", "·", "\\"]
PLAIN_TAGS = ["farm", "mist", "river", "été"]
ANY_TAGS = [*PLAIN_TAGS, "dark grey", "R&B", "AC/DC", "sci-fi", "New York", "list(a)"]
CONTAINERS = ["frame", "a.csv", "a.tsv", "a.parquet", "a.xlsx"]

seeded = settings(max_examples=80, derandomize=True, deadline=None, database=None)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("labels")


def read(columns, container="frame", folder=None, **options):
    source = frame = pd.DataFrame(columns).assign(x=0.5)
    if container == "a.parquet":
        frame.to_parquet(source := folder / container)
    elif container == "a.xlsx":
        frame.to_excel(source := folder / container, index=False)
    elif container != "frame":
        frame.to_csv(source := folder / container, sep="\t" if "tsv" in container else ",", index=False)
    return load_dataset(source, list(columns), **options)


def tag_sets(dataset):
    return [{dataset.label_names[label] for label in np.flatnonzero(row)} for row in dataset.Y]


def tagged(Y, tags):
    return [[tag for tag, is_relevant in zip(tags, row, strict=False) if is_relevant] for row in Y]


matrices = arrays(np.int64, st.tuples(st.integers(1, 6), st.integers(2, 4)), elements=st.integers(0, 1))
# Each label alone, and all together: nothing about these is in doubt.
telling = matrices.map(lambda Y: np.vstack([Y, np.eye(Y.shape[1], dtype=int), np.ones_like(Y[:1])]))


@seeded
@given(Y=telling, pair=st.sampled_from(PAIRS + OTHER_PAIRS), container=st.sampled_from(CONTAINERS))
def test_flags_are_read_silently_and_right(Y, pair, container, folder):
    columns = {f"y{label}": [pair[value] for value in column] for label, column in enumerate(Y.T)}
    if pair in OTHER_PAIRS:
        with pytest.raises(InputError, match="--relevant"):
            read(columns, container, folder)
    options = {"relevant": pair[1]} if pair in OTHER_PAIRS else {}
    assert_array_equal(read(columns, container, folder, **options).Y, Y)


@pytest.mark.parametrize("spelling", VECTORS)
@settings(seeded, max_examples=8)
@given(Y=telling, container=st.sampled_from(CONTAINERS))
def test_vectors_are_read_silently_and_right(spelling, Y, container, folder):
    assert_array_equal(read({"y": [spelling(row) for row in Y]}, container, folder).Y, Y)


@seeded
@given(Y=telling, data=st.data(), container=st.sampled_from(CONTAINERS))
def test_tags_are_read_silently_and_right(Y, data, container, folder):
    with_any_tags = [*LISTS, *(mark.join for mark in SURE_MARKS)]
    with_plain_tags = [mark.join for mark in OTHER_MARKS] + [
        lambda tags: " ".join(f"#{tag}" for tag in tags),
        lambda tags: "".join(f"<{tag}>" for tag in tags),
    ]
    spelling = data.draw(st.sampled_from(with_any_tags + with_plain_tags))
    rows = tagged(Y, data.draw(st.permutations(ANY_TAGS if spelling in with_any_tags else PLAIN_TAGS)))
    assert tag_sets(read({"y": [*map(spelling, rows)]}, container, folder)) == [*map(set, rows)]


@settings(seeded, max_examples=400)
@given(Y=matrices, tags=st.permutations(ANY_TAGS), mark=st.sampled_from(SURE_MARKS + OTHER_MARKS))
def test_any_tags_are_read_right_or_get_a_message(Y, tags, mark):
    rows = tagged(Y, tags)
    column = {"y": [mark.join(row) for row in rows]}
    with warnings.catch_warnings(record=True) as messages:
        warnings.simplefilter("always")
        try:
            assert tag_sets(read(column)) == [*map(set, rows)] or messages
        except InputError as error:
            assert re.search("--tag-separator|--relevant", str(error))
        if Y.any() and not any(mark in tag or mark.strip() in tag.split() for row in rows for tag in row):
            assert tag_sets(read(column, tag_separator=mark)) == [*map(set, rows)]


def test_a_vector_gives_a_label_for_each_position():
    dataset = read({"y": ["[0, 0, 1, 0]", "[1, 0, 0, 1]", "[0, 1, 0, 0]"]})
    assert dataset.label_names == ["y_0", "y_1", "y_2", "y_3"]
    assert dataset.label_reading == (
        "Read as: a vector of 4 flags in column 'y'\nFirst row: '[0, 0, 1, 0]' -> 'y_2'"
    )


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["[0, 0, 1]", "[1, 1, 0]", "[0, 0]"], "row 2, column 'y': '[0, 0]' is a vector of 2 values"),
        ([1001, 1100, 10], "row 2, column 'y': '10' is a vector of 2 values, but others have 4"),
        (["[0, 0, 1]", "[1, 1, 0]", ""], "row 2, column 'y': the label is missing"),
        (
            ["[0, 0, 1]", "[1, 2, 0]"],
            "row 1, column 'y': a label is 0/1, -1/+1, yes/no or true/false, not '2'",
        ),
        (["[0, 2, 1]", "[2, 2, 0]"], "not '2'"),
        (["[0.1, 0.9]", "[0.7, 0.3]"], "not '0.1'"),
        (["[T, F, F]", "[F, T, T]"], "not 'T'. For another pair of values, name the relevant one"),
        (["1", "0", "-1"], "row 2, column 'y': a label is 0/1"),
    ],
)
def test_faulty_flags_are_refused(cells, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read({"y": cells})


@pytest.mark.parametrize(
    ("cells", "relevant", "message"),
    [
        (["VRAI", "FAUX", "FAUX", "FAUS"], "vrai", "a label is 'faux' or 'vrai', not 'FAUS'"),
        (["VRAI", "FAUX", ""], "vrai", "the label is missing"),
        (["x", "", "?"], "x", "the label is missing"),
        (["VRAI", "FAUX"], "oui", "no label has the value 'oui'"),
    ],
)
def test_the_relevant_value_has_one_opposite(cells, relevant, message):
    with pytest.raises(InputError, match=message):
        read({"y": cells}, relevant=relevant)


@pytest.mark.parametrize(
    "cells",
    [["[0, 1]", "[1]", "[]", "[0]"], ["0|1", "1", "", "0"], [[1, 0], [1], [], [0]], ["0 1", "1", "", "0"]],
)
def test_the_numbers_of_labels_are_tags(cells):
    assert tag_sets(read({"y": cells})) == [{"0", "1"}, {"1"}, set(), {"0"}]


def test_the_option_overrules_the_kind():
    assert read({"y": ["0|1", "1|1"]}).Y.tolist() == [[0, 1], [1, 1]]
    assert read({"y": ["0|1", "1|1"]}, label_kind="tags").Y.tolist() == [[1, 1], [0, 1]]
    assert read({"y": ["a b", "b a"]}, label_kind="vector", relevant="a").Y.tolist() == [[1, 0], [0, 1]]
    with pytest.raises(InputError, match="only one may hold tags"):
        read({"y": [0], "z": [1]}, label_kind="tags")


@pytest.mark.parametrize("mark", [" ", "/", "+", "&", "-", " · ", "::"])
@pytest.mark.parametrize(
    "rows",
    [
        [["mist", "forest"], ["farm", "sunny", "forest"], ["sunny", "forest"], ["forest", "farm"], ["dry"]],
        [["jazz", "soul"], ["soul"], ["funk", "jazz"], ["rock"]],
    ],
)
def test_a_separator_that_is_only_likely_is_asked_for(rows, mark):
    column = {"y": [*map(mark.join, rows)]}
    with pytest.raises(InputError, match=re.escape(f"--tag-separator {mark.strip() or ' '!r}")):
        read(column)
    assert tag_sets(read(column, tag_separator=mark)) == [*map(set, rows)]
    with pytest.warns(UserWarning, match="no row has two labels"):
        assert len(read(column, tag_separator="|").label_names) == len(rows)


def test_tags_that_combine_freely_need_not_stand_alone():
    more = [rest for size in (0, 1, 2, 3) for rest in combinations(["farm", "road", "bare_soil"], size)]
    rows = [[sky, *rest, *end] for sky in ("clear", "haze") for rest in more for end in ([], ["water"])]
    assert tag_sets(read({"y": [*map(" ".join, rows)]})) == [*map(set, rows)]
    with pytest.raises(InputError, match="--tag-separator"):
        read({"y": [" ".join(row).replace("road", "dirt track") for row in rows]})


@pytest.mark.parametrize("prefix", ["__label__", "tag:", "@", "topic_"])
def test_a_prefix_of_every_tag_is_no_tag_and_no_separator(prefix):
    rows = [[prefix + tag for tag in row] for row in (["a", "b_c"], ["a"], ["b_c", "d"])]
    assert tag_sets(read({"y": [*map(" ".join, rows)]})) == [*map(set, rows)]


@settings(seeded, max_examples=60)
@given(
    Y=telling,
    inner=st.sampled_from("/.:>"),
    mark=st.sampled_from("@+& ;"),
    names=st.sampled_from(["123", "abc"]),
)
def test_paths_are_never_cut_within(Y, inner, mark, names):
    a, b, c = names
    rows = tagged(Y, [a + inner + a, b + inner + a, a + inner + c, b])
    column = {"y": [*map(mark.join, rows)]}
    try:
        assert tag_sets(read(column)) == [*map(set, rows)]
    except InputError as error:
        assert "--tag-separator" in str(error)
    assert tag_sets(read(column, tag_separator=mark)) == [*map(set, rows)]


@pytest.mark.parametrize(
    "cells",
    [
        ['{"picked": ["a, c", "b"]}', "a, c", "b"],
        [{"picked": np.array(["a, c", "b"])}, {"picked": ["a, c"]}, "b"],
        ['{"a, c",b}', '{"a, c"}', "{b}"],
        ['"a, c", b', '"a, c"', "b"],
    ],
)
def test_a_tag_is_the_same_within_a_list_and_alone(cells):
    assert tag_sets(read({"y": cells})) == [{"a, c", "b"}, {"a, c"}, {"b"}]


@pytest.mark.parametrize(
    ("cells", "tags"),
    [
        (["Fruit (figs, pears), Nuts", "Nuts"], ["Fruit (figs, pears)", "Nuts"]),
        (["a|b.", "b", "A\u200b", "a"], ["a", "b"]),
        (["1|2", "2.0"], ["1", "2"]),
        ([json.dumps(["😀", "a"])], ["a", "😀"]),
        (["wait...|a) b", "a) b"], ["a) b", "wait..."]),
    ],
)
def test_what_is_one_tag(cells, tags):
    assert read({"y": cells}).label_names == tags


@pytest.mark.parametrize("options", [{}, {"tag_separator": ","}, {"label_kind": "tags"}])
@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([np.array2string(np.arange(2000) % 2)] * 2, "is cut short"),
        (["1,0,…,1"], "is cut short"),
        (["['a', 'b', ...]"], "is cut short"),
        (["[a, b]", "[a, b, lon..."], "is cut short"),
        (["a, b", "['a', 'b"], "wrongly cut or cut short"),
        (["(a, b)", "(a, c)"], "wrongly cut"),
        ([{"a": 1, "b": 0}], "holds more than tags"),
        (["a", '{"a": true}'], "holds more than tags"),
        (['[[0, 4, "place"]]'], "holds more than tags"),
        (['[{"end": 4, "labels": ["place"]}]'], "holds more than tags"),
        (['[{"tag": "a", "p": 0.9}]', '[{"tag": "a", "p": 0.8}]'], "holds more than tags"),
        (["a, b", "?"], "the tags are unknown"),
    ],
)
def test_no_option_for_cutting_makes_tags_of_what_has_none(cells, message, options):
    with pytest.raises(InputError, match=message):
        read({"y": cells}, **options)


@pytest.mark.parametrize(
    ("cells", "option", "count"),
    [
        (["a|b", "a/b", "b"], {"tag_separator": "|"}, 3),
        (["1,2", "3", "1.2"], {"tag_separator": ","}, 4),
        (['["a", "b"]', "Late, or lost"], {"tag_separator": "|"}, 3),
        (["c(1, 3)", "1:3", "2"], {"tag_separator": "|"}, 4),
        (["Lima, Peru", "Lyon, France", "Oslo"] * 7, {"tag_separator": "|"}, 3),
        (["VRAI", "FAUX"] * 2, {"relevant": "VRAI"}, 1),
        (["VRAI", "FAUX"] * 2, {"label_kind": "tags"}, 2),
        (["sad :(|glad :)"], {"categorical": "y"}, 2),
    ],
)
def test_a_refusal_names_the_option_that_settles_it(cells, option, count):
    with pytest.raises(InputError, match="--" + next(iter(option)).replace("_", "-")):
        read({"y": cells})
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*no row has two labels")
        assert len(read({"y": cells}, **option).label_names) == count


@pytest.mark.parametrize(
    "cells",
    [
        ["R&B", "AC/DC", "rock"],
        ["New York", "New Delhi", "Paris", "San Diego", "San Jose", "York"],
        ["New York", "New York City", "Paris"],
        ["Bora Bora", "New York"],
        ["B-LOC", "B-ORG", "B-PER", "I-LOC", "I-ORG", "I-PER"],
    ],
)
def test_names_of_several_words_stay_whole(cells):
    with pytest.warns(UserWarning, match="no row has two labels.*--tag-separator"):
        assert read({"y": cells}).label_names == sorted(cells)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"y": ["a|b", "a b|c", "b"]}, "'a b' is one tag, though its parts are tags too"),
        ({"y": ["a|b", "unknown"]}, "'unknown' is read as a tag"),
        ({"y": ["a|b", "a|None"]}, "'None' is read as a tag"),
        ({"y": ["VRAI", "FAUX"]}, "no row has two labels.*--relevant"),
        ({"y": [1, 0, 0, 1], "z": [0, 1, 1, 0]}, "no row has two labels"),
        ({"y": [0] * 4, "z": [0] * 4}, "no row has a label"),
        ({"y": ["a|b"] * 9 + ["a"]}, "nearly every row has all the labels"),
    ],
)
def test_a_suspect_reading_is_reported(columns, message):
    with pytest.warns(UserWarning, match=message):
        read(columns)


@pytest.mark.parametrize("mark", "| /")
@pytest.mark.parametrize("cell", ["(no genres listed)", "None", "[None]", "N/A", "nan", "no tags", "--"])
def test_a_placeholder_is_a_row_without_tags(cell, mark):
    with pytest.warns(UserWarning, match="is read as a row without tags"):
        assert tag_sets(read({"y": [f"a{mark}b", "a", "b", cell]})) == [{"a", "b"}, {"a"}, {"b"}, set()]


def test_a_tag_that_looks_like_a_placeholder_can_be_kept():
    assert read({"y": ["EU|AS", "NA"]}, categorical="y").label_names == ["AS", "EU", "NA"]


def test_a_mark_at_the_end_of_a_word_is_part_of_it():
    assert read({"y": ["c++ java", "java c#", "c#", "c++"]}).label_names == ["c#", "c++", "java"]


def test_tags_that_share_a_number_are_no_vector():
    assert read({"y": ["a 1|b 1", "a 1|c 2"]}).label_names == ["a 1", "b 1", "c 2"]


@pytest.mark.parametrize("cell", ["{}:0.{}", "{} (0.{})", "{}={}0%"])
def test_tags_with_scores_are_refused_and_versions_are_not(cell):
    def column(spelling):
        rows = [("spam", 9, "news", 3), ("spam", 7, "work", 3), ("news", 8, "work", 6)]
        return [f"{spelling.format(*row[:2])},{spelling.format(*row[2:])}" for row in rows]

    with pytest.raises(InputError, match="each tag has a score"):
        load_dataset(pd.DataFrame({"x": [0.1, 0.5, 0.2], "tags": column(cell)}), labels="tags")
    versions = pd.DataFrame({"x": [0.1, 0.5, 0.2], "tags": column("{}:3.{}")})
    assert len(load_dataset(versions, labels="tags").label_names) == 6


@pytest.mark.parametrize(
    ("separator", "around"), [(";#", ""), (";#", ";#"), ("_x000D_\n", ""), ("|>", ""), (",~", "")]
)
def test_a_separator_that_is_longer_than_a_usual_one_leaves_nothing_on_the_tags(separator, around):
    rows = [own for size in (1, 2, 3) for own in combinations(["billing", "delivery", "refund"], size)]
    column = {"tags": [around + separator.join(own) + around for own in rows]}
    with pytest.raises(InputError, match=re.escape(f"{separator!r} seems to stand between")):
        read(column)
    assert tag_sets(read(column, tag_separator=separator)) == list(map(set, rows))


def test_a_word_that_joins_the_last_two_tags_is_refused_and_a_name_with_one_is_not():
    with pytest.raises(InputError, match="a word seems to join the last two tags"):
        read({"tags": ["cats", "dogs", "mice", "cats and dogs", "cats, dogs and mice", "cats, mice"]})
    named = read({"tags": ["Action", "Adventure", "Action and Adventure, Drama", "#a, #b", "Drama, Action"]})
    assert len(named.label_names) == 6
