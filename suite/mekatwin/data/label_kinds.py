"""The rules that say what a label column is: a flag, a vector or tags. They see only the cells' texts."""

import re
from collections import Counter
from collections.abc import Sequence

from mekatwin.data.options import LabelKind
from mekatwin.data.table import folded

TRUTHS = {"1": 1, "yes": 1, "y": 1, "true": 1, "0": 0, "no": 0, "n": 0, "false": 0}
# What programs write for a value that is not there.
MISSING = r"(?i)^(|\?|na|#?n/a|<na>|nan|null)$"
# These separate tags wherever they occur. The last is for <a><b>.
SEPARATORS = ("|", ";", ",", "｜", "；", "，", "、", "\n", "\t", "><")

# A quoted text, or what NumPy, PyTorch and R write around a list's brackets and items.
_WRAPPER = re.compile(
    r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
    r"|\b(?:np\.\w+|array|tensor|list|frozenset|c)(?=\()|,\s*dtype=[^)]*"
)
_ITEM = re.compile(r"(?:(?<![\w.])[-+−])?[\w.?]+(?:(?<=\de)[-+]\d+)?")


def unwrapped(text: str) -> str:
    """array([np.int64(1)], dtype=int) becomes ([(1)])."""
    return _WRAPPER.sub(r"\1", text) if "(" in text else text


def flag_key(text: str) -> str:
    """The same for all ways to write one value, such as 1, +1 and 1.0."""
    return re.sub(r"^\+?(-?\d+)(?:[.,]0*(?:e\+00)?)?$", r"\1", folded(text).replace("−", "-"))


def is_flag(text: str) -> bool:
    return (key := flag_key(text)) in TRUTHS or key == "-1"


def kind_of(texts: Sequence[str]) -> LabelKind:
    """What a lone label column is, by its distinct cells."""
    cells = [text for text in texts if not re.match(MISSING, text)]
    words = [text for text in cells if not is_flag(text)]
    if not words:
        return "flag"
    if _are_vectors([vector_items(text) for text in cells]):
        return "vector"
    if any(re.search(r"[|;,\[{]|\d[\s/+&]+\d", word) for word in words):
        return "tags"
    # Words among flags are slips, and numbers are a target with more than two values.
    is_numeric = all(re.fullmatch(r"-?\d*\.?\d+", word) for word in words)
    return "flag" if is_numeric or len(words) < len(cells) else "tags"


def vector_items(text: str) -> list[str]:
    """The cell's values, whatever stands around and between them. 0010 has four."""
    items = _ITEM.findall(unwrapped(text))
    return list(items[0]) if len(items) == 1 and re.fullmatch("[01]+", items[0]) else items


def _are_vectors(cells: list[list[str]]) -> bool:
    """Two of three signs. Lists of the tags 0 and 1 show only the first, as they never repeat a tag."""
    items = set().union(*cells)
    flags = set(filter(is_flag, items))
    numbers = {item for item in items if re.fullmatch(r"[-+.\d]+", item)}
    values = items if len(items) == 2 else flags | numbers
    fractions = {number for number in numbers if re.fullmatch(r"0\.\d*[1-9]\d*", number)}
    are_mostly_flags = 2 * sum(len(own) > 1 and flags.issuperset(own) for own in cells) > len(cells)
    have_one_length = len(set(map(len, cells))) == 1
    odd = [own for own in cells if values.issuperset(own) and len(set(own) - fractions) < len(own)]
    are_unlike_tags = 5 * len(odd) >= len(cells)
    return are_mostly_flags + have_one_length + are_unlike_tags >= 2


def flag_meanings(uses: Counter[str], relevant: str | None) -> dict[str, int]:
    """Which `flag_key` means 1 and which 0, given how often the labels have each."""
    if relevant is not None:
        others = (key for key, _ in uses.most_common() if key != flag_key(relevant))
        return {next((key for key in others if not re.match(MISSING, key)), ""): 0, flag_key(relevant): 1}
    # Beside 0, -1 is a third value, such as "uncertain".
    is_signed = "-1" in uses and all(TRUTHS.get(key) != 0 for key in uses)
    return TRUTHS | {"-1": 0} if is_signed else TRUTHS


def separator_of(cells: Sequence[str]) -> tuple[str | None, bool]:
    """What separates the tags in these distinct cells, if anything does, and whether that is beyond doubt."""
    for mark in SEPARATORS:
        if any(mark in cell for cell in cells):
            return mark, True
    if all(cell.startswith("#") for cell in cells) and any("#" in cell[1:] for cell in cells):
        return "#", True
    for mark in marks_in(cells):
        rows = {tuple(own) for cell in cells if (own := pieces(folded(cell), mark))}
        tags, several = {tag for row in rows for tag in row}, {row for row in rows if len(row) > 1}
        # Parts of a name keep to their side: "New" never ends a cell, and "York" never starts one.
        if several and {row[0] for row in rows} == {row[-1] for row in rows} == tags:
            return mark, True
        grown = [(row, part) for row in several for part in (row[1:], row[:-1]) if part in several]
        accumulate = len(several) > 2 and 2 * len({row for pair in grown for row in pair}) > len(several)
        # Not for a space: "York" beside "New York" is common.
        recurs = mark != " " and any((tag,) in rows for row in several for tag in row)
        if mark not in "-_.'" and (len(tags) < len(rows) or accumulate or recurs):
            return mark, False
    return None, True


def marks_in(cells: Sequence[str]) -> list[str]:
    """The commonest marks between two words. A space comes last, as it may stand within a tag."""
    gaps = [gap for cell in cells for gap in re.findall(r"(?<=\w)[\W_]+(?=\w)", cell)]
    # A mark with a space on one side only belongs to its word, as in "c++ java".
    found = Counter(gap.strip() if gap[0].isspace() == gap[-1].isspace() else "" for gap in gaps)
    return sorted((mark or " " for mark, _ in found.most_common(5)), key=str.isspace)


def pieces(text: str, separator: str | None) -> list[str]:
    parts = [text] if separator is None else text.split(None if separator == " " else separator)
    stripped = (part.strip("<>" if separator == "><" else None) for part in parts)
    return [part for part in stripped if part]
