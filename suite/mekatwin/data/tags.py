"""A column of tags: one label for each tag that occurs."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from mekatwin.data.label_kinds import marks_in, pieces, separator_of, unwrapped
from mekatwin.data.table import TextColumn, check_size, folded, listed, shown, warn, warn_of_full_stops
from mekatwin.errors import InputError

# As JSON writes a list, or pandas a list, an array, a set or a tuple.
_LIST = re.compile(r"""\(?[\[{](.*)[\]}]\)?|(?:set)?\((|(?:\(?['"]|\d+,).*)\)""", re.DOTALL)
_ITEM_AND_GAP = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|\d++)(\s++(?=['"\d]))?""")
_PAIR = re.compile(r"""['"].*['"] ?:""")
_NO_TAGS = re.compile(
    r"[(\[<]?(\?+|[-–—.]+|n[./]?a\.?|#n/a|n\.d\.|nan|null|nil|none|\\n|character\(0\)|un(tagged|labell?ed)"
    r"|not (available|applicable)|no[ _-]?(genre|tag|label|categor|topic|keyword|data)\w*( \w+)?)[)\]>]?"
)
_MAY_MEAN_NO_TAGS = re.compile(
    r"[(\[<]?(unknown|missing|empty|blank|un(specified|defined|categori[sz]ed|classified|assigned)|tbd|0|false"
    r"|nothing|aucune?|keine?|ningun[ao]|not? .*)[)\]>]?|\([^\d()]+\)"
)


def read_tags(
    columns: Sequence[TextColumn], separator: str | None, as_written: bool
) -> tuple[list[str], list[np.ndarray], str]:
    """The tags in alphabetical order, each table's matrix, and how the cells were cut."""
    is_guessed = separator is None
    lists = {text: _as_list(text) for column in columns for text in column.texts}
    for column in columns:
        if separator is None:
            separator = _separator(column, [text for text in column.texts if lists[text] is None])
    cells = {text: _split(text, separator) if tags is None else tags for text, tags in lists.items()}
    dropped, doubtful = (set(), set()) if as_written else _placeholders(cells.values())
    written, cells = cells, {text: [tag for tag in own if tag not in dropped] for text, own in cells.items()}
    known: dict[str, str] = {}
    usual: dict[str, str] = {}
    for column in columns:
        if is_guessed and separator:
            cut = [tag for text in column.texts if lists[text] is None for tag in cells[text]]
            _check_cuts(column, separator, {folded(tag): tag for tag in cut}, known)
        own = {folded(tag): tag for text in column.texts for tag in cells[text]}
        _check_labelled(column, cells, is_test=bool(known))
        _report_placeholders(column, {t for text in column.texts for t in written[text]}, dropped, doubtful)
        if known and known.keys().isdisjoint(own):
            warn(
                column.table.origin, f"none of its tags, {listed([*own.values()])}, is in the training data."
            )
        if not as_written:
            warn_of_full_stops(column.table.origin, column.name, own.values())
        known |= own
        for code in np.argsort(-column.counts, kind="stable"):
            usual.setdefault(folded(column.texts[code]), column.texts[code])
    # A tag that is typed in several ways is named as in the commoner spelling of its cells.
    names = known | {folded(tag): tag for tag in sorted(t for text in usual.values() for t in cells[text])}
    position = {key: index for index, key in enumerate(sorted(known))}
    matrices = []
    for column in columns:
        check_size(column.table.origin, max(len(column.texts), len(column.codes)), len(position), "tags")
        by_code = np.zeros((len(column.texts), len(position)), dtype=np.int8)
        for code, text in enumerate(column.texts):
            by_code[code, [position[folded(tag)] for tag in cells[text]]] = 1
        matrices.append(by_code[column.codes])
    whole = "written as lists" if any(lists.values()) else "one in each cell"
    return [names[key] for key in position], matrices, f"separated by {separator!r}" if separator else whole


def _as_list(text: str) -> list[str] | None:
    if not (written := _LIST.fullmatch(unwrapped(text))):
        return None
    # An array has no commas, and Python would join ['a' 'b'] into 'ab'.
    items = _ITEM_AND_GAP.sub(lambda item: item[1] + "," * bool(item[2]), written[1] or written[2] or "")
    try:
        tags = [str(tag).strip() for tag in ast.literal_eval(f"[{items}]")]
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    return [tag for tag in tags if tag not in ("", "-")]


def _split(text: str, separator: str | None) -> list[str]:
    """A list whose items have no quotes, such as [a, b], loses its brackets."""
    around = " []{}" if text[:1] + text[-1:] in ("[]", "{}") else " "
    # N/A is not two tags, nor is (no genres listed) three.
    parts = pieces(text, None if _NO_TAGS.fullmatch(folded(text)) else separator)
    return [tag for part in parts if (tag := part.strip(around)) not in ("", "-")]


def _separator(column: TextColumn, texts: list[str]) -> str | None:
    cells = [cell for text in texts for cell in _split(text, None) if not _NO_TAGS.fullmatch(folded(cell))]
    separator, is_certain = separator_of(cells)
    if not is_certain:
        example = next(cell for cell in cells if pieces(cell, separator)[1:])
        warn(
            column.table.origin,
            f"in column {shown(column.name)}, {shown(example)} is read as the tags "
            f"{listed(pieces(example, separator))}. Confirm that with --tag-separator {separator!r}, or keep "
            "the cells whole with --tag-separator '|'.",
        )
    return separator


def _placeholders(cells: Collection[list[str]]) -> tuple[set[str], set[str]]:
    """The tags that mean no tags, and those that may. One that stands beside others, as NA beside EU, may."""
    tags = {tag: folded(tag) for tag in {tag for own in cells for tag in own}}
    accompanied = {tags[tag] for own in cells if own[1:] for tag in own}
    lone = {tag for tag, key in tags.items() if key not in accompanied}
    usual = {tag for tag, key in tags.items() if _NO_TAGS.fullmatch(key)}
    possible = {tag for tag in lone if _MAY_MEAN_NO_TAGS.fullmatch(tags[tag])}
    if any(tag.isdigit() for tag in tags.keys() - {"0"}):
        possible.discard("0")
    return usual & lone, (usual | possible) - (usual & lone)


def _report_placeholders(column: TextColumn, tags: set[str], dropped: set[str], doubtful: set[str]) -> None:
    for found, message in (
        (tags & dropped, "is read as a row without tags. --categorical keeps it as a tag."),
        (tags & doubtful, "is read as a tag. Blank it if it is none, or confirm it with --categorical."),
    ):
        if found:
            warn(column.table.origin, f"in column {shown(column.name)}, {listed(sorted(found))} {message}")


def _check_labelled(column: TextColumn, cells: dict[str, list[str]], is_test: bool) -> None:
    used = [text for text, count in zip(column.texts, column.counts, strict=True) if count]
    refusal = "Rows without their true labels cannot be evaluated"
    if not any(cells[text] for text in (used if is_test else column.texts)):
        raise InputError(f"{column.table.origin}: column {shown(column.name)} holds no tags. {refusal}.")
    if is_test and "?" in used and not cells["?"]:
        raise column.error(column.texts.index("?"), f"the tags are unknown. {refusal}: remove those rows.")


def _check_cuts(column: TextColumn, separator: str, tags: dict[str, str], trained: dict[str, str]) -> None:
    """A tag may hold a comma or a space, but one that is made wholly of other tags may be a list."""
    origin, about = column.table.origin, f"column {shown(column.name)}"
    if torn := [tag for tag in tags.values() if tag.count("(") != tag.count(")") or _PAIR.match(tag)]:
        warn(origin, f"in {about}, the tag {shown(torn[0])} looks wrongly cut. Check --tag-separator.")
    every = tags.keys() | trained.keys()
    parts = {key: {part.strip() for part in re.split("[|;,]", key)} - {""} for key in every}
    uses = Counter(part for own in parts.values() for part in own)
    marks = [mark for mark in marks_in(list(tags)) if mark not in "-_.'"]
    for key in (key for key in tags if key not in trained):
        is_list = len(parts[key]) > 1 and all(uses[part] > 1 for part in parts[key])
        if is_list or any((own := pieces(key, mark))[1:] and every.issuperset(own) for mark in marks):
            problem = (
                f"{'in the training data, ' if trained else ''}{about} separates tags with {separator!r}, "
                f"but {shown(tags[key])}{' here' if trained else ''} looks like several tags too. Use one "
                "separator throughout, or confirm it with --tag-separator."
            )
            if is_list or trained:
                raise InputError(f"{origin}: {problem}")
            return warn(origin, problem)
