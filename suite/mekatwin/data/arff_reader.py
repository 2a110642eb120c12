"""Reading ARFF as Weka does, through liac-arff."""

import csv
import re
from array import array
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import arff
import numpy as np
from scipy import sparse

from mekatwin.data import arff_syntax
from mekatwin.data.arff_syntax import Attribute
from mekatwin.data.dataset import Matrix
from mekatwin.data.files import open_text
from mekatwin.data.label_sources import from_relation
from mekatwin.data.table import Table, cell_error, listed, shown, warn
from mekatwin.errors import InputError

# Rows that liac-arff reads as Weka does, or refuses. Most files have no others.
_VALUE = r"[-+.?0-9A-Za-z]++"
_PLAIN_DENSE = re.compile(rf"{_VALUE}(?:,{_VALUE})*+")
_PLAIN_SPARSE = re.compile(rf"\{{ ?[0-9]++ {_VALUE}(?:, ?[0-9]++ {_VALUE})*+ ?\}}")

Lines = Iterator[tuple[int, str]]


def read_arff(path: Path, rows: Container[int] | None = None) -> Table:
    """All rows of the file, or only those with the given positions."""
    stripped = ((number, line.strip(" \t\n\f\x1a")) for number, line in enumerate(open_text(path), 1))
    lines = ((number, line) for number, line in stripped if line and line[0] != "%")
    relation, attributes = _read_header(path, lines)
    if rows is not None:
        lines = (line for position, line in enumerate(lines) if position in rows)
    values, places = _read_rows(path, lines, attributes)
    names = [attribute.name for attribute in attributes]
    if weighted := [attribute.name for attribute in attributes if attribute.weight != 1]:
        warn(str(path), f"attribute weights are not used, and {listed(weighted)} has one.")
    table = Table(
        origin=str(path),
        names=names,
        values=values,
        categories={column: tuple(each.codes) for column, each in enumerate(attributes) if each.codes},
        places=places,
        unfit={each.name: "is free text" for each in attributes if each.kind == "string"},
    )
    return replace(table, declared_labels=from_relation(relation, names))


def _read_header(path: Path, lines: Lines) -> tuple[str, list[Attribute]]:
    relation = None
    attributes: dict[str, Attribute] = {}
    for number, line in lines:
        try:
            keyword, *words = arff_syntax.tokens(line) or [line]
            if relation is None:
                if keyword.lower() != "@relation":
                    raise ValueError(f"an ARFF file starts with @relation, not {shown(line)}.")
                relation = " ".join(map(arff_syntax.unquote, words))
            elif keyword.lower() == "@attribute":
                attribute = arff_syntax.parse_attribute(words)
                if attributes.setdefault(attribute.name, attribute) is not attribute:
                    raise ValueError(f"{shown(attribute.name)} is declared twice. Rename one of the two.")
            elif keyword.lower() == "@data" and attributes:
                if words:
                    raise ValueError("@data is followed by more text. Start the rows on the next line.")
                return relation, list(attributes.values())
            else:
                raise ValueError(f"expected @attribute lines and then @data, not {shown(line)}.")
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    raise InputError(f"{path}: it has no @data line. Is the file empty, or cut short?")


def _read_rows(path: Path, lines: Lines, attributes: list[Attribute]) -> tuple[Matrix, array]:
    """The values, sparse if any row is, and each row's line."""
    decoder = _RowDecoder(path, attributes)
    width = len(attributes)
    places, ends, columns, values = array("q"), array("q", [0]), array("i"), array("d")
    is_sparse = False
    for number, line in lines:
        row = decoder.decode(number, line)
        if isinstance(row, dict):
            if not is_sparse:
                is_sparse = True
                columns.frombytes(np.tile(np.arange(width, dtype=np.intc), len(places)).tobytes())
            columns.extend(row)
            row = list(row.values())
        elif is_sparse:
            columns.extend(range(width))
        values.fromlist([np.nan if value is None else value for value in row] if None in row else row)
        ends.append(len(values))
        places.append(number)
    if is_sparse:
        return sparse.csr_array((values, columns, ends), shape=(len(places), width)), places
    return np.array(values).reshape(-1, width), places


class _RowDecoder:
    """Hands liac-arff one row at a time: as it stands if it is plain, else rewritten."""

    def __init__(self, path: Path, attributes: list[Attribute]) -> None:
        self.path = path
        self.attributes = attributes
        self.trusts_plain_rows = all(each.kind in ("numeric", "nominal") for each in attributes)
        self.pending: list[str] = []
        self.decoders: dict[bool, Iterator[list | dict]] = {}

    def decode(self, number: int, line: str) -> list | dict:
        is_sparse = line[0] == "{"
        if self.trusts_plain_rows and (_PLAIN_SPARSE if is_sparse else _PLAIN_DENSE).fullmatch(line):
            try:
                row = self._ask_liac(line, is_sparse)
                if not is_sparse or (len(row) == line.count(",") + 1 and list(row) == sorted(row)):
                    return row
            except (arff.ArffException, ValueError, csv.Error):
                # The rewriting either explains the fault or mends it, as with 1.0 for a label. In that
                # case more such rows follow, and a decoder does not outlive its error.
                self.decoders.clear()
                self.trusts_plain_rows = False
        return self._ask_liac(self._rewrite(number, line, is_sparse), is_sparse)

    def _rewrite(self, number: int, line: str, is_sparse: bool) -> str:
        try:
            cells = arff_syntax.split_row(line, len(self.attributes))
        except ValueError as error:
            raise InputError(f"{self.path}, line {number}: {error}") from None
        written = []
        for column, token in cells:
            try:
                value = self.attributes[column].value(token)
            except ValueError as error:
                name = self.attributes[column].name
                raise cell_error(str(self.path), f"line {number}", name, str(error)) from None
            written.append(f"{column} {value}" if is_sparse else value)
        return "{" + ",".join(written) + "}" if is_sparse else ",".join(written)

    def _ask_liac(self, line: str, is_sparse: bool) -> list | dict:
        if is_sparse not in self.decoders:
            endless_rows = iter(self.pending.pop, None)
            self.decoders[is_sparse] = arff.load(
                chain(self._header(), endless_rows),
                encode_nominal=True,
                return_type=arff.LOD_GEN if is_sparse else arff.DENSE_GEN,
            )["data"]
        self.pending.append(line)
        return next(self.decoders[is_sparse])

    def _header(self) -> Iterator[str]:
        yield "@relation r"
        for column, attribute in enumerate(self.attributes):
            values = ",".join(f"'{arff_syntax.escape(value)}'" for value in attribute.codes)
            yield f"@attribute a{column} " + (f"{{{values}}}" if attribute.kind == "nominal" else "numeric")
        yield "@data"
