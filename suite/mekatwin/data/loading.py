"""The one path by which every command and every caller gets a dataset."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from mekatwin.data import corpora
from mekatwin.data.arff_reader import read_arff
from mekatwin.data.assembly import assemble
from mekatwin.data.dataset import Dataset
from mekatwin.data.files import uncompressed
from mekatwin.data.label_sources import from_xml, xml_beside
from mekatwin.data.options import Columns, Labels, Options, as_words
from mekatwin.data.table import Table
from mekatwin.errors import InputError, unknown_name

if TYPE_CHECKING:
    from pandas import DataFrame

Source: TypeAlias = "str | os.PathLike[str] | DataFrame"


def load_dataset(
    source: Source,
    labels: Labels = None,
    *,
    ignore: Columns = None,
    text: Columns = None,
    categorical: Columns = None,
    numeric: Columns = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Dataset:
    """Load a corpus by name, a file (ARFF, CSV, TSV, .xlsx, Parquet, LIBSVM) or a pandas data frame.

    Columns are given as names or patterns (`"tag_*"`). A corpus is fixed, so it takes no notice of them.

    labels: the label columns, one column of tags, a count (6: the first six; -6: the last six) or the
        path of Mulan's XML. An ARFF file may say it itself.
    ignore: columns to leave out.
    text: columns that become a sparse bag of words.
    categorical, numeric: columns of a table that have this type, whatever they look like.
    decimal: "." or ",", where a table's numbers leave it open.
    sheet: the sheet of a workbook that has several.

    Raises `InputError`, which names the file, the place and the remedy.
    """
    if isinstance(source, str) and source.lower() in corpora.NAMES:
        return corpora.load_corpus(source.lower())
    options = _options(labels, ignore, text, categorical, numeric, decimal, sheet)
    return _load([source], options)[0]


def load_pair(train: Source, test: Source, labels: Labels = None, **options: Any) -> tuple[Dataset, Dataset]:
    """Load a training and a test file so that their columns, category codes, tags and vocabulary agree.

    It takes the options of `load_dataset`. The vocabulary is the training file's.
    """
    first, second = _load([train, test], _options(labels, **options))
    return first, second


def _options(
    labels: Labels,
    ignore: Columns = None,
    text: Columns = None,
    categorical: Columns = None,
    numeric: Columns = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Options:
    return Options(
        labels=as_words(labels),
        ignore=as_words(ignore),
        text=as_words(text),
        categorical=as_words(categorical),
        numeric=as_words(numeric),
        decimal=decimal,
        sheet=sheet,
    )


def _load(sources: list[Source], options: Options) -> list[Dataset]:
    paths = [_existing(source) for source in sources]
    return assemble(
        [uncompressed(path).stem for path in paths], [_read(path, options) for path in paths], options
    )


def _existing(source: Any) -> Path:
    path = Path(source).expanduser()
    if os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long.
        return path
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"{path}: there is no such file.")
    raise InputError(
        f"There is no file {str(source)!r}. {unknown_name('corpus', str(source), corpora.NAMES)}"
    )


def _read(path: Path, options: Options) -> Table:
    table = read_arff(path)
    if xml := xml_beside(path):
        table = replace(
            table, declared_labels=[from_xml(xml, table.origin, table.names), *table.declared_labels]
        )
    return table
