"""The one path by which every command and every caller gets a dataset."""

import os
import re
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from mekatwin.data import corpora
from mekatwin.data.arff_reader import read_arff
from mekatwin.data.assembly import assemble
from mekatwin.data.dataset import Dataset
from mekatwin.data.files import open_text, uncompressed
from mekatwin.data.label_sources import from_xml, xml_beside
from mekatwin.data.options import Columns, Labels, Options, as_words
from mekatwin.data.table import Table, warn
from mekatwin.errors import InputError, unknown_name

if TYPE_CHECKING:
    from pandas import DataFrame

Source: TypeAlias = "str | os.PathLike[str] | DataFrame"

# With any other suffix, such as .txt, the first lines tell.
_FORMATS = {
    ".arff": "arff",
    **dict.fromkeys((".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".parquet", ".pq"), "table"),
    **dict.fromkeys((".svm", ".libsvm", ".svmlight"), "libsvm"),
}
_NOT_READ = (
    ".xls",
    ".ods",
    ".numbers",
    ".json",
    ".jsonl",
    ".xml",
    ".zip",
    ".xz",
    ".rar",
    ".7z",
    ".tar",
    ".mat",
    ".npz",
)
_LIBSVM_ROW = re.compile(r"[0-9, ]*+$|(?:[-+0-9,]++\s++)?[0-9]++:")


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
    options = _options(
        decimal, sheet, labels=labels, ignore=ignore, text=text, categorical=categorical, numeric=numeric
    )
    return _load([source], options)[0]


def load_pair(train: Source, test: Source, labels: Labels = None, **options: Any) -> tuple[Dataset, Dataset]:
    """Load a training and a test file so that their columns, category codes, tags and vocabulary agree.

    It takes the options of `load_dataset`. The vocabulary is the training file's.
    """
    first, second = _load([train, test], _options(labels=labels, **options))
    return first, second


def _options(decimal: str | None = None, sheet: str | None = None, **columns: Labels) -> Options:
    return Options(decimal=decimal, sheet=sheet, **{key: as_words(value) for key, value in columns.items()})


def _load(sources: list[Source], options: Options) -> list[Dataset]:
    found = [_existing(source) if isinstance(source, str | os.PathLike) else source for source in sources]
    formats = {_format(source) if isinstance(source, Path) else "table" for source in found}
    if len(formats) > 1:
        raise InputError("The training and the test data must both be ARFF, both tables, or both LIBSVM.")
    if formats == {"arff"}:
        tables = [_read_with_xml(path, options) for path in found]
    elif formats == {"table"}:
        tables = _read_tables(found, options)
    else:
        from mekatwin.data.libsvm import read_libsvm

        if options.labels and options.label_count() is None:
            raise InputError(
                f"{found[0]}: a LIBSVM file numbers its labels, so --labels can only be their count."
            )
        tables, options = read_libsvm(found, options.label_count()), replace(options, labels=())
    names = [uncompressed(source).stem if isinstance(source, Path) else "frame" for source in found]
    return assemble(names, tables, options)


def _existing(source: str | os.PathLike[str]) -> Path:
    path = Path(os.path.expanduser(source))  # noqa: PTH111 - Path.expanduser raises on ~$book.xlsx.
    if os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long.
        return path
    if isinstance(source, str) and source.lower() in corpora.NAMES:
        raise InputError(f"{source!r} is a corpus, which has no separate training and test file.")
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"{path}: there is no such file.")
    raise InputError(
        f"There is no file {str(source)!r}. {unknown_name('corpus', str(source), corpora.NAMES)}"
    )


def _format(path: Path) -> str:
    suffix = uncompressed(path).suffix.lower()
    if suffix in _FORMATS:
        return _FORMATS[suffix]
    if suffix in _NOT_READ:
        raise InputError(
            f"{path}: {suffix} files are not read. Give ARFF, CSV, TSV, .xlsx, Parquet or LIBSVM."
        )
    lines = (line.strip() for line in open_text(path))
    head = list(islice((line for line in lines if line and line[0] not in "%#"), 10))
    if head and head[0].lower().startswith("@relation"):
        return "arff"
    return "libsvm" if head and all(map(_LIBSVM_ROW.match, head)) and ":" in "".join(head) else "table"


def _read_with_xml(path: Path, options: Options) -> Table:
    table = read_arff(path)
    if not (xml := xml_beside(path)):
        return table
    try:
        return replace(
            table, declared_labels=[from_xml(xml, table.origin, table.names), *table.declared_labels]
        )
    except InputError:
        if not options.labels:
            raise
        warn(table.origin, f"{xml.name} does not give its labels; using --labels.")
        return table


def _read_tables(sources: list[Any], options: Options) -> list[Table]:
    # pandas and pyarrow take long to import, and a corpus needs neither.
    import pandas as pd

    from mekatwin.data import cells, grids
    from mekatwin.data.column_types import type_columns

    def read(source: Any) -> cells.Cells:
        if isinstance(source, pd.DataFrame):
            return cells.from_frame(source, "The data frame")
        if not isinstance(source, Path):
            raise InputError(
                f"Data is a corpus's name, a path or a pandas data frame, not {type(source).__name__}."
            )
        suffix = uncompressed(source).suffix.lower()
        if suffix in (".xlsx", ".xlsm"):
            return grids.read_workbook(source, options)
        return (
            cells.read_parquet(source)
            if suffix in (".parquet", ".pq")
            else grids.read_delimited(source, options)
        )

    untyped = [read(source) for source in sources]
    roles = options.roles(untyped[0].origin, [name for each in untyped for name in each.columns])
    first = type_columns(untyped[0], options, roles)
    return [first, *(type_columns(other, options, roles, first) for other in untyped[1:])]
