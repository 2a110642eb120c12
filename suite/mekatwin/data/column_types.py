"""Telling a table's numbers from its categories, and both from what is no feature."""

import re
from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from mekatwin.data import numerals
from mekatwin.data.cells import UNNAMED, Cells, as_text, cell_text
from mekatwin.data.label_kinds import MISSING, is_flag
from mekatwin.data.label_sources import from_option
from mekatwin.data.options import Options
from mekatwin.data.table import Table, folded, listed, look_up, shown, warn, warn_of_full_stops

# Among categories, "none" and "-" are likely to mean something.
_MISSING_NUMBER = rf"{MISSING}|^(none|n\.a\.|[-–—.])$"
_QUANTITY = r"^(\(|[<>~] ?|[A-Z]{3} )\p{Sc}?-?\d[\d.,]*\)?$|^-?\d[\d.,]*( [\pL°/]{1,5}|-)$"
# These start as quantities do, but may be categories, as 4WD and 720p are. Ordinals and ranges surely are.
_NUMBER_FIRST = r"^(\PL{1,2}|[A-Z]{3}|(?i:ca|circa|approx|about|around|env)\.? ?)?\d"
# As in "pH 7.1". A whole number after a word, as in "Zone 3", is more often a category.
_FRACTION_LAST = r"^\PN{1,12}\d+[.,]\d+\PN{0,6}$"
_ORDINAL_OR_RANGE = r"(?i)^\d+(st|nd|rd|th)\b|\d ?([-–]|to) ?\p{Sc}?\d"
_MONTH = r"\pL{3,9}\.?"
_DAYS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?[-/.]\d\d?[-/.]\d{2,4}",
    rf"\d\d?\.?[- ]{_MONTH}[- ]\d{{2,4}}",
    rf"{_MONTH} \d\d?,? \d{{4}}",
)
_DATE = rf"^(\pL{{3,9}},? )?({'|'.join(_DAYS)}|\d\d?:\d\d(:\d\d)?)([ T,].*)?$"
_IDENTIFIER_NAME = re.compile(
    rf"(?i:(^|[\W_])(id|identifier|uuid|guid)$|^id[\W_])|[a-z]I[Dd]$|^{UNNAMED}\d+$"
)
_SERIAL_NAME = re.compile(
    r"(^|[\W_])(index|idx|key|pk|row|ref|code|sku|isbn|number|num|no|nr|n°|#)\.?$", re.IGNORECASE
)
# The role of categories that the user has not declared.
_CASELESS = "caseless"
FREE_TEXT_WORDS = 5
MANY_CATEGORIES = 20


@dataclass
class _Typed:
    values: np.ndarray | sparse.csc_array
    categories: tuple[str, ...] | None = None
    unfit: str | None = None
    folds_case: bool = False
    is_declared: bool = False


class _Text:
    """A column of text, as its distinct values and each row's position among them."""

    def __init__(self, cells: Cells, name: str, column: pa.Array) -> None:
        encoded = column.dictionary_encode()
        self.cells, self.name = cells, name
        self.distinct, self.codes = encoded.dictionary, encoded.indices.to_numpy()
        self.counts = np.bincount(self.codes, minlength=len(self.distinct))

    @cached_property
    def present(self) -> np.ndarray:
        return ~numerals.matches(self.distinct, _MISSING_NUMBER)

    @cached_property
    def readings(self) -> dict[str, np.ndarray]:
        return numerals.readings(self.distinct)

    @property
    def is_number(self) -> np.ndarray:
        return self.readings["."] | self.readings[","]

    def mostly(self, chosen: np.ndarray) -> bool:
        return 2 * self.counts[chosen].sum() >= self.counts[self.present].sum()

    def shown_marks(self) -> set[str]:
        """The decimal marks without which some value would be no number."""
        point, comma = self.readings["."], self.readings[","]
        return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}

    def refuse(self, chosen: np.ndarray, problem: str) -> None:
        """Stop at the first row with one of the chosen values, if there is one."""
        if chosen.any():
            row = int(chosen[self.codes].argmax())
            raise self.cells.error(
                row, self.name, f"{shown(self.distinct[self.codes[row]].as_py())} {problem}"
            )


def type_columns(cells: Cells, options: Options, roles: dict[str, str], train: Table | None = None) -> Table:
    """A test table, which may be tiny, takes over the types found in `train`."""
    names = list(cells.columns)
    if options.labels:
        # Labels are kept as they are written, for the rules on label columns.
        roles = dict.fromkeys(from_option(cells.origin, names, options).names, "categorical") | roles
    if train:
        roles = _roles_in(train) | roles
    rows = len(cells.places)
    typed: dict[str, _Typed] = {}
    numbers: list[_Text] = []
    for name, column in cells.columns.items():
        role = roles.get(name)
        if role == "ignore" or not options.labels:
            # Without labels, the message about them comes before any about a value.
            typed[name] = _Typed(np.full(rows, np.nan))
        elif isinstance(column, pd.Categorical) and role != "numeric":
            typed[name] = _declared_categories(column)
        elif isinstance(column, np.ndarray | sparse.csc_array) and role in (None, "numeric"):
            typed[name] = _Typed(column)
        else:
            text = _Text(cells, name, as_text(column))
            if (result := _unless_numbers(text, role)) is None:
                numbers.append(text)
            else:
                typed[name] = result
    marks = set().union(*(text.shown_marks() for text in numbers))
    trained = train.decimal_marks if train else frozenset()
    typed |= {text.name: _Typed(_numbers(text, options.decimal, marks, trained)) for text in numbers}
    for name in names:
        if name not in roles:
            typed[name].unfit = typed[name].unfit or _as_identifier(cells.origin, name, typed[name])

    blocks = [typed[name].values.reshape(rows, 1) for name in names] or [np.empty((rows, 0))]
    is_sparse = any(sparse.issparse(block) for block in blocks)
    return Table(
        origin=cells.origin,
        names=names,
        values=sparse.hstack([*map(sparse.csc_array, blocks)]).tocsr() if is_sparse else np.hstack(blocks),
        categories={column: found for column, name in enumerate(names) if (found := typed[name].categories)},
        places=cells.places,
        place_unit=cells.place_unit,
        unfit={name: each.unfit for name, each in typed.items() if each.unfit},
        caseless={name for name, each in typed.items() if each.folds_case},
        undeclared={name for name, each in typed.items() if not each.is_declared},
        decimal_marks=marks,
    )


def _roles_in(table: Table) -> dict[str, str]:
    found = {name: _CASELESS if c in table.categories else "numeric" for c, name in enumerate(table.names)}
    return found | dict.fromkeys(table.unfit, "ignore")


def _declared_categories(column: pd.Categorical) -> _Typed:
    texts = [cell_text(value) for value in column.categories.tolist()]
    code = {text: index for index, text in enumerate(dict.fromkeys(texts))}
    return _Typed(look_up(column.codes, [code[text] for text in texts]), tuple(code), is_declared=True)


def _unless_numbers(text: _Text, role: str | None) -> _Typed | None:
    """The column's categories or dates, or None if it holds numbers."""
    if role in (_CASELESS, "text", "categorical"):
        return _categories(text, as_written=role != _CASELESS)
    if not (text.present & ~text.is_number).any():
        return None
    if text.mostly(numerals.matches(text.distinct, _DATE) & ~text.is_number):
        return _Typed(_milliseconds(text)) if role == "numeric" else _unfit(text, "holds dates")
    if role is None and _IDENTIFIER_NAME.search(text.name):
        return _unfit(text, "looks like an identifier")
    if role == "numeric" or text.mostly(text.is_number | numerals.matches(text.distinct, _QUANTITY)):
        text.refuse(
            text.present & ~text.is_number,
            "is not a plain number. Correct it, leave it blank if it is missing, or give the column to "
            "--categorical or --ignore.",
        )
    values, filled = int(text.present.sum()), int(text.counts[text.present].sum())
    words = pc.count_substring(text.distinct, " ").to_numpy()[text.present].mean() + 1
    rarely_repeats = values >= max(5, 0.9 * filled) or values > max(MANY_CATEGORIES, filled / 2)
    if words >= FREE_TEXT_WORDS or (words >= 3 and (rarely_repeats or values == filled)):
        return _unfit(text, "looks like free text")
    numeric = numerals.matches(text.distinct, f"{_NUMBER_FIRST}|{_FRACTION_LAST}")
    if (numeric & ~numerals.matches(text.distinct, _ORDINAL_OR_RANGE)).sum() >= max(2, values / 2):
        odd = text.distinct.filter(text.present & ~text.is_number)[0].as_py()
        warn(
            text.cells.origin,
            f"column {shown(text.name)} is not read as numbers, since {shown(odd)} is not a plain number. "
            "If it holds quantities, remove the units and blank what is missing. If not, give it to "
            "--categorical.",
        )
    return _unfit(text, "looks like an identifier") if rarely_repeats else _categories(text, as_written=False)


def _unfit(text: _Text, reason: str) -> _Typed:
    return _Typed(np.full(len(text.codes), np.nan), unfit=reason)


def _categories(text: _Text, *, as_written: bool) -> _Typed:
    """Categories in alphabetical order, so that their codes do not depend on the order of the rows."""
    values = text.distinct.to_pylist()
    is_missing = numerals.matches(text.distinct, "^$" if as_written else MISSING)
    keys = values if as_written else [folded(value) for value in values]
    spellings: dict[str, str] = {}
    for index in np.argsort(-text.counts, kind="stable"):
        if not is_missing[index]:
            spellings.setdefault(keys[index], values[index])
    code = {key: index for index, key in enumerate(sorted(spellings, key=lambda key: (folded(key), key)))}
    read_as = {
        "missing": [value for value, missing in zip(values, is_missing, strict=True) if missing and value],
        "another way to type a value that occurs more often": [
            value
            for value, key in zip(values, keys, strict=True)
            if spellings.get(key, value) != value and not is_flag(key)
        ],
    }
    for meaning, changed in read_as.items():
        if changed:
            warn(
                text.cells.origin,
                f"in column {shown(text.name)}, {listed(changed)} is read as {meaning}. --categorical keeps "
                "values as they are written.",
            )
    if not as_written:
        warn_of_full_stops(text.cells.origin, text.name, spellings.values())
    codes = look_up(text.codes, [code.get(key, np.nan) for key in keys])
    return _Typed(codes, tuple(spellings[key] for key in code), folds_case=not as_written)


def _numbers(
    text: _Text, decimal: str | None, marks_in_file: Set[str], marks_in_training: Set[str]
) -> np.ndarray:
    numbers = text.distinct.filter(text.present)
    marks = text.shown_marks()
    if len(marks) == 2:
        mark = decimal or max(numerals.MARKS, key=lambda mark: text.counts[text.readings[mark]].sum())
        text.refuse(
            text.present & ~text.readings[mark],
            f"does not have the decimal mark {mark!r}, as others in the column do. Write them all alike.",
        )
    elif marks or decimal or len(marks_in_file) == 1:
        (mark,) = marks or ({decimal} if decimal else marks_in_file)
    else:
        mark = text.cells.usual_decimal
        is_disputed = marks_in_file or marks_in_training - {mark}
        doubtful = numerals.MARKS if is_disputed else numerals.MARKS.replace(mark, "")
        text.refuse(
            numerals.matches(text.distinct, f"[{doubtful}]") & text.present,
            "may have a decimal mark or a thousands separator. Give the decimal mark with --decimal.",
        )
    if numerals.has_units(numbers):
        units = np.array(numerals.units(text.distinct))
        text.refuse(
            text.present & (units != units[text.present][0]),
            f"has another unit than {shown(numbers[0].as_py())} above it. Use one unit.",
        )
    values = np.full(len(text.distinct), np.nan)
    values[text.present] = numerals.parse(numbers, mark)
    return values[text.codes]


def _milliseconds(text: _Text) -> np.ndarray:
    """Since 1970 in UTC, as Weka holds an ARFF date."""
    moments = pd.to_datetime(text.distinct.to_pylist(), format="ISO8601", utc=True, errors="coerce")
    text.refuse(text.present & moments.isna(), "is not a date of the form 2014-01-28. Write the dates so.")
    return ((moments - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(milliseconds=1)).to_numpy()[text.codes]


def _as_identifier(origin: str, name: str, column: _Typed) -> str | None:
    """A name is evidence enough to leave a column out. Values alone could be a quantity, and are reported."""
    values = column.values
    if sparse.issparse(values) or not np.array_equal(values, np.round(values), equal_nan=True):
        return None
    is_distinct = len(np.unique(values)) == len(values) > 1
    # A word that happens to be "id" has a column of 0 and 1.
    if (_IDENTIFIER_NAME.search(name) and (is_distinct or (values > 1).any())) or (
        is_distinct and _SERIAL_NAME.search(name)
    ):
        return "looks like an identifier"
    if not is_distinct or len(values) < 10 or not np.isfinite(values).all():
        return None
    counts_rows = np.ptp(values) == len(values) - 1 or (np.diff(values) > 0).all()
    has_fixed_width = values.min() >= 10_000 and len(f"{values.min():.0f}") == len(f"{values.max():.0f}")
    if counts_rows or has_fixed_width or name.lower().endswith("id"):
        warn(
            origin,
            f"column {shown(name)} has another whole number in each row, as an identifier does, and is used "
            "as a feature. Say what it is with --ignore or --numeric.",
        )
    return None
