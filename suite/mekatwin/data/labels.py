"""From the columns that are labels to a matrix of 0 and 1."""

import ast
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from mekatwin.data.table import Table, check_size, folded, listed, look_up, shown
from mekatwin.errors import InputError

TRUTHS = {"1": 1, "yes": 1, "y": 1, "true": 1, "0": 0, "no": 0, "n": 0, "false": 0}
TAG_SEPARATORS = "|;,"
_NO_TRUTH = -1
# As JSON writes a list, or pandas a list, an array, a set or a tuple.
_LIST = re.compile(r"""[\[{](.*)[\]}]|(?:set)?\((|(?:['"]|\d+,).*)\)""", re.DOTALL)
_ITEM_AND_GAP = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|\d++)(\s++(?=['"\d]))?""")


def truth(text: str) -> int:
    """1, 0, or -1 for text that is neither."""
    return TRUTHS.get(re.sub(r"(?<=^[01])[.,]0+$", "", text.strip().lower()), _NO_TRUTH)


def binary_labels(table: Table, columns: Sequence[int]) -> np.ndarray:
    """A label is read by its value, never by its code: `{1,0}` means what `{0,1}` does."""
    rows = table.values.shape[0]
    check_size(table.origin, rows, len(columns), "labels")
    block = table.values[:, list(columns)]
    block = block if isinstance(block, np.ndarray) else block.tocsc()
    labels = np.empty((len(columns), rows), dtype=np.int8)
    for index, column in enumerate(columns):
        stored = block[:, index] if isinstance(block, np.ndarray) else block[:, [index]].toarray().ravel()
        labels[index] = _binary_label(table, column, stored)
    return labels.T


def _binary_label(table: Table, column: int, stored: np.ndarray) -> np.ndarray:
    categories = table.categories.get(column, ())
    truths = [truth(value) for value in categories]
    label = look_up(stored, truths) if categories else stored
    is_missing = np.isnan(label)
    is_odd = ~is_missing & (label != 0) & (label != 1)
    multi_target = "A column with more than two values is multi-target, not multi-label."
    if is_odd.any():
        row = int(is_odd.argmax())
        value = shown(categories[int(stored[row])]) if categories else f"{stored[row]:g}"
        raise table.error(
            row,
            column,
            f"a label is 0/1, yes/no or true/false, not {value}. {multi_target} "
            "Correct the value, or choose other columns with --labels.",
        )
    name = table.names[column]
    if _NO_TRUTH in truths and name not in table.unfit:
        raise InputError(
            f"{table.origin}: the label {shown(name)} declares the values {listed(categories)}. "
            f"{multi_target} Declare it as {{0,1}}."
        )
    if is_missing.any():
        raise table.error(
            int(is_missing.argmax()),
            column,
            f"the label is missing, in {is_missing.sum()} of {len(label)} rows. Training and evaluation need "
            "the true labels: write 0 or 1, or remove those rows.",
        )
    return label


def holds_tags(texts: Sequence[str]) -> bool:
    """Whether a lone label column lists tags. One that mixes 1 or yes with other words has a slip instead."""
    words = [text for text in texts if truth(text) == _NO_TRUTH]
    if any(mark in text for text in words for mark in TAG_SEPARATORS):
        return True
    return len(words) == len(texts) > 0 and not all(re.fullmatch(r"-?\d*\.\d+|-?\d+", word) for word in words)


def tag_labels(tables: Sequence[Table], column: int) -> tuple[list[str], list[np.ndarray]]:
    """The tags of aligned tables in alphabetical order, and each table's matrix. A blank cell has no tags."""
    texts = tables[0].categories[column]
    separator = next((mark for mark in TAG_SEPARATORS if any(mark in text for text in texts)), "|")
    tag_lists = [_split_tags(text, separator) for text in texts]
    _refuse_mixed_separators(tables[0], column, separator, tag_lists)
    spellings = {folded(tag): tag for tag in sorted({tag for tags in tag_lists for tag in tags})}
    position = {key: index for index, key in enumerate(sorted(spellings))}
    if not position:
        raise InputError(f"{tables[0].origin}: column {shown(tables[0].names[column])} holds no tags.")
    for table in tables:
        check_size(table.origin, max(len(texts), table.values.shape[0]), len(position), "tags")
    by_code = np.zeros((len(texts) + 1, len(position)), dtype=np.int8)
    for code, tags in enumerate(tag_lists):
        by_code[code, [position[folded(tag)] for tag in tags]] = 1
    return [spellings[key] for key in position], [by_code[table.codes(column)] for table in tables]


def _refuse_mixed_separators(table: Table, column: int, separator: str, tag_lists: list[list[str]]) -> None:
    """A tag may hold a comma, but one that is made wholly of other tags is a list in another spelling."""
    cells = zip(table.categories[column], tag_lists, strict=True)
    tags = {folded(tag): tag for text, tags in cells if not _LIST.fullmatch(text) for tag in tags}
    parts = {key: {part.strip() for part in re.split(f"[{TAG_SEPARATORS}]", key)} - {""} for key in tags}
    uses = Counter(part for own in parts.values() for part in own)
    for key, own in parts.items():
        if len(own) > 1 and all(uses[part] > 1 for part in own):
            raise InputError(
                f"{table.origin}: column {shown(table.names[column])} separates tags with {separator!r}, but "
                f"{shown(tags[key])} looks like several tags too. Use one separator throughout."
            )


def _split_tags(text: str, separator: str) -> list[str]:
    tags: list = text.split(separator)
    if written := _LIST.fullmatch(text):
        # An array has no commas, and Python would join ['a' 'b'] into 'ab'.
        items = _ITEM_AND_GAP.sub(lambda item: item[1] + "," * bool(item[2]), written[1] or written[2] or "")
        try:
            tags = list(ast.literal_eval(f"[{items}]"))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            tags = [tag.strip(" []{}") for tag in tags]
    return [stripped for tag in tags if (stripped := str(tag).strip()) not in ("", "-")]
