"""The seed that Weka makes from a row's printed text (`Instances.getRandomNumberGenerator`).

This is the only module that knows how a row is printed. No text is ever built. A piece of one is known by
its hash and by 31 to the power of its length, which is all that it takes to append it to another.
"""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import bulky_kernel, inner_step, kernel, lean_step, signed
from mekatwin_native.core.gather import gathered
from mekatwin_native.core.inputs import MISSING
from mekatwin_native.core.learner import Tasks
from mekatwin_native.core.relation import Relation
from mekatwin_native.core.rows import Rows, column_of
from mekatwin_native.core.store import Store
from mekatwin_native.core.views import Views
from mekatwin_native.java.random import next_below, reseed
from mekatwin_native.weka.class_columns import AfterAName, class_places
from mekatwin_native.weka.number_text import ROUNDS_EXACTLY_BELOW, ROUNDS_UP_WRONGLY, number_text
from mekatwin_native.weka.ranges import is_stored

Text = tuple[int, int]

_EMPTY = (0, 1)
_MASK = (1 << 32) - 1
_INVERSE_OF_31 = pow(31, -1, 1 << 32)
_COMMA, _MINUS, _POINT, _ZERO, _QUESTION_MARK, _SPACE, _OPENING, _CLOSING = b",-.0? {}"
_UNNAMED = -1
_MILLION = 1_000_000
_ESCAPES = str.maketrans(
    {"\t": r"\t", "\n": r"\n", "\r": r"\r", "\x1e": r"\u001E"} | {mark: "\\" + mark for mark in "\\'\"%"}
)


class _Spelling(NamedTuple):
    """How cells are printed. Column `width + e` is extra column `e`."""

    is_sparse: bool
    n_values: np.ndarray
    first_name: np.ndarray
    """For each column, where the texts of its values begin in `names`, or `_UNNAMED`."""
    names: np.ndarray
    large_numbers: np.ndarray
    """Ascending. Python has printed them."""
    large_texts: np.ndarray


def row_seeds(store: Store, tasks: Tasks, seeds: np.ndarray) -> np.ndarray:
    """For each task, its seed plus the hash of a row that the seed picks."""
    if not store.n_rows:
        return seeds
    rows = _picked_rows(tasks.views, seeds)
    kinds, spelling = tasks.targets[tasks.target, rows], _spelling(store, tasks, np.unique(rows))
    classes = _class_texts(tasks, kinds, store.relation)
    return seeds + _row_hashes(store.rows, tasks.views, rows, kinds, classes, class_places(tasks), spelling)


def _spelling(store: Store, tasks: Tasks, rows: np.ndarray) -> _Spelling:
    extras, relation, width = tasks.views.extras, store.relation, store.rows.width
    values = np.append(gathered(store.rows, rows, None).values, [line[rows] for line in extras.values])
    large = np.unique(values[np.abs(values) >= ROUNDS_EXACTLY_BELOW])
    named = dict(relation.categories)
    if isinstance(tasks.class_column, AfterAName):
        named[width] = tasks.class_column.value_names
    elif tasks.class_column.leads and len(extras.n_values):  # MEKA's first extra columns are the labels.
        named |= {width + label: names for label, names in relation.label_values.items()}
    n_values, texts = np.append(store.n_values, extras.n_values), [_named(tuple(it)) for it in named.values()]
    first_name = np.full(len(n_values), _UNNAMED, np.int64)
    first_name[list(named)] = np.cumsum([0, *map(len, texts)])[:-1]
    names, large_texts = np.concatenate([*texts, _texts(())]), _texts(map(number_text, large.tolist()))
    return _Spelling(relation.is_sparse, n_values, first_name, names, large, large_texts)


def _class_texts(tasks: Tasks, kinds: np.ndarray, relation: Relation) -> np.ndarray:
    column, most = tasks.class_column, tasks.n_classes.max()
    known = np.maximum(kinds, 0)
    if column.names is None and not (column.leads and relation.label_values):
        return _texts(map(str, range(most)))[known]
    names = column.names or (lambda label: relation.label_values.get(label, ("0", "1")))
    pairs, pair = np.unique(tasks.target * most + known, return_inverse=True)
    of_line = {line: names(line) for line in np.unique(tasks.target).tolist()}
    return _texts(_quoted(of_line[line][kind]) for line, kind in zip(*divmod(pairs, most), strict=True))[pair]


@lru_cache(maxsize=4096)
def _named(values: tuple[str, ...]) -> np.ndarray:
    return _texts(map(_quoted, values))


def _quoted(name: str) -> str:
    """As `Utils.quote` treats a name."""
    escaped = name.translate(_ESCAPES)
    return f"'{escaped}'" if name in ("", "?") or any(mark in escaped for mark in "{}, \\") else name


def _texts(strings: Iterable[str]) -> np.ndarray:
    texts = []
    for string in strings:
        text: Text = _EMPTY
        for unit in memoryview(string.encode("utf-16", "surrogatepass")).cast("H")[1:]:  # Java's characters.
            text = _with_character(text, unit)
        texts.append(text)
    return np.array(texts, np.int64).reshape(-1, 2)


@kernel
def _picked_rows(views: Views, seeds: np.ndarray) -> np.ndarray:
    rows, state = np.zeros(len(seeds), np.int64), np.empty(2, np.int64)
    for task in range(len(seeds)):
        first, end = views.samples.start[views.sample[task]], views.samples.start[views.sample[task] + 1]
        if end > first:
            reseed(state, seeds[task])
            rows[task] = views.samples.rows[first + next_below(state, end - first)]
    return rows


@bulky_kernel
def _row_hashes(
    features: Rows,
    views: Views,
    rows: np.ndarray,
    kinds: np.ndarray,
    classes: np.ndarray,
    positions: np.ndarray,
    spelling: _Spelling,
) -> np.ndarray:
    hashes, extras = np.empty(len(rows), np.int64), views.extras
    # For each row, its features' text, and the indices at which that begins and ends.
    known = np.zeros((len(features.start), 4), np.int64)
    for task in range(len(rows)):
        row, text, index = rows[task], _EMPTY, signed(0)
        for position in range(len(extras.n_values) + 2):
            extra, own = position - (position > extras.n_leading), known[row]
            if position == positions[task]:
                text = _with_class(text, index, kinds[task], (classes[task, 0], classes[task, 1]), spelling)
                index += 1
            if position == extras.n_leading:
                if len(views.features) or not own[1] or (spelling.is_sparse and own[2] != index):
                    cells, end = _feature_cells(features, views, task, row, index, spelling)
                    own[0], own[1], own[2], own[3] = cells[0], cells[1], index, end
                text, index = _joined(text, (own[0], own[1])), index + own[3] - own[2]
            elif extra < len(extras.n_values) and views.shown[task, extra]:
                text = _with_cell(text, index, features.width + extra, extras.values[extra, row], spelling)
                index += 1
        unsigned = _as_a_row(text, spelling.is_sparse)[0]
        hashes[task] = unsigned - (unsigned >> 31 << 32)
    return hashes


@inner_step
def _as_a_row(cells: Text, is_sparse: bool) -> Text:
    """The last cell has no comma, and a sparse row stands in braces."""
    if cells[1] != _EMPTY[1]:
        cells = (cells[0] - _COMMA) * _INVERSE_OF_31 & _MASK, cells[1] * _INVERSE_OF_31 & _MASK
    return _with_character(_joined((_OPENING, 31), cells), _CLOSING) if is_sparse else cells


@lean_step
def _feature_cells(
    features: Rows, views: Views, task: int, row: int, index: int, spelling: _Spelling
) -> tuple[Text, int]:
    """The text of the features' cells, numbered from `index` on, and the index after them."""
    text, entry = _EMPTY, features.start[row]
    for column in range(features.width):
        value = 0.0
        if entry < features.start[row + 1] and column_of(features, row, entry) == column:
            value, entry = features.values[entry], entry + 1
        if not len(views.features) or views.features[views.sample[task], column]:
            text, index = _with_cell(text, index, column, value, spelling), index + 1
    return text, index


@inner_step
def _with_class(text: Text, index: int, kind: int, name: Text, spelling: _Spelling) -> Text:
    if spelling.is_sparse and kind == 0:
        return text
    text = _with_index(text, index, spelling)
    return _with_character(_joined(text, (_QUESTION_MARK, 31) if kind == MISSING else name), _COMMA)


@lean_step
def _with_cell(text: Text, index: int, column: int, value: float, spelling: _Spelling) -> Text:
    if spelling.is_sparse and not is_stored(value):
        return text
    text = _with_index(text, index, spelling)
    if np.isnan(value):
        text = _with_character(text, _QUESTION_MARK)
    elif spelling.first_name[column] != _UNNAMED:
        name = spelling.first_name[column] + int(value)
        text = _joined(text, (spelling.names[name, 0], spelling.names[name, 1]))
    elif abs(value) >= ROUNDS_EXACTLY_BELOW:
        first, last = 0, len(spelling.large_numbers) - 1
        while first < last:
            middle = (first + last) // 2
            first, last = (middle + 1, last) if spelling.large_numbers[middle] < value else (first, middle)
        text = _joined(text, (spelling.large_texts[first, 0], spelling.large_texts[first, 1]))
    else:
        text = _with_number(text, abs(value) if spelling.n_values[column] else value)
    return _with_character(text, _COMMA)


@inner_step
def _with_index(text: Text, index: int, spelling: _Spelling) -> Text:
    return _with_character(_with_number(text, float(index)), _SPACE) if spelling.is_sparse else text


@inner_step
def _with_number(text: Text, value: float) -> Text:
    """`number_text`, for a number that is not large."""
    if math.copysign(1.0, value) < 0:
        text = _with_character(text, _MINUS)
    rest, unit = _millionths(abs(value)), _MILLION
    while unit * 10 <= rest:
        unit *= 10
    while rest or unit >= _MILLION:
        if unit * 10 == _MILLION:
            text = _with_character(text, _POINT)
        text = _with_character(text, _ZERO + rest // unit)
        rest, unit = rest % unit, unit // 10
    return text


@inner_step
def _millionths(size: float) -> int:
    """Rounded from the exact product, whose last bits come from halving `size` (Dekker, 1971)."""
    product, spread = size * _MILLION, size * (2**27 + 1)
    high = spread - (spread - size)
    lost = (high * _MILLION - product) + (size - high) * _MILLION
    return int(product) + (product - int(product) - 0.5 + lost >= 0 or size == ROUNDS_UP_WRONGLY)


@inner_step
def _with_character(text: Text, character: int) -> Text:
    return _joined(text, (character, 31))


@inner_step
def _joined(text: Text, other: Text) -> Text:
    return (text[0] * other[1] + other[0]) & _MASK, text[1] * other[1] & _MASK
