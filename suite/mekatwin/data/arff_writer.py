"""Writing ARFF that MEKA and Mulan both load, through liac-arff."""

import math
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import arff
import numpy as np

from mekatwin.data.dataset import Dataset
from mekatwin.data.files import COMPRESSIONS, uncompressed
from mekatwin.data.table import shown, side_by_side, warn
from mekatwin.errors import InputError

# liac-arff quotes a text only if it has a space or the like, and so leaves ?, {a} and it's bare. This
# prefix makes it quote them, and is taken out of its lines again.
_FORCE_QUOTES = "\x1f "
_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", '"': r"\"", "\n": r"\n", "\r": r"\r", "\t": r"\t"})
_BARE = re.compile(r"[-+.0-9A-Za-z_]+")
# XML 1.0 has no way to write these.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MULAN_NAMESPACE = "http://mulan.sourceforge.net/labels"


def write_arff(dataset: Dataset, path: str | os.PathLike[str]) -> None:
    """Write the dataset with its labels first and MEKA's `-C`, and Mulan's XML file beside it.

    Sparse data gives sparse rows. MEKA loads any number of labels, but Mulan needs two or more.

    Parameters
    ----------
    dataset : Dataset
        What to write. Its numbers are not rounded.
    path : str or path
        The ARFF file, which is compressed if the name ends in .gz or .bz2. Older files are replaced.

    Raises
    ------
    InputError
        If the file cannot be written, or a name holds a control character.
    """
    path = Path(path)
    try:
        # A failure must leave neither half a file nor a damaged older one.
        with TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            opener = COMPRESSIONS.get(path.suffix.lower(), open)
            with opener(draft, "wt", encoding="utf-8", newline="\n") as stream:
                stream.writelines(f"{line}\n" for line in _lines(dataset, str(path)))
            _label_xml(dataset.label_names).write(xml_path(draft), encoding="utf-8", xml_declaration=True)
            draft.replace(path)
            xml_path(draft).replace(xml_path(path))
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from None


def xml_path(path: Path) -> Path:
    return uncompressed(path).with_suffix(".xml")


def _label_xml(names: Sequence[str]) -> ElementTree.ElementTree:
    root = ElementTree.Element("labels", xmlns=_MULAN_NAMESPACE)
    root.extend([ElementTree.Element("label", name=name) for name in names])
    ElementTree.indent(root)
    return ElementTree.ElementTree(root)


def _lines(dataset: Dataset, origin: str) -> Iterator[str]:
    def quoted(text: str) -> str:
        if _UNWRITABLE.search(text):
            raise InputError(f"{origin}: {shown(text)} holds a control character. Remove it from the data.")
        return text if _BARE.fullmatch(text) else _FORCE_QUOTES + text

    labels = len(dataset.label_names)
    declared = {column: ["0", "1"] for column in range(labels)}
    declared |= {labels + column: list(map(quoted, values)) for column, values in dataset.categories.items()}
    names = _distinct([*dataset.label_names, *dataset.feature_names], origin)
    # MEKA takes all after the first colon for options.
    relation = re.sub(r"[^\w-]+", "_", dataset.name) or "data"
    document = {
        "relation": f"{relation}: -C {labels}",
        "attributes": [
            (quoted(name).translate(_ESCAPES), declared.get(c, "NUMERIC")) for c, name in enumerate(names)
        ],
        "data": _Rows(dataset, declared),
    }
    return (line.replace(_FORCE_QUOTES, "") for line in arff.ArffEncoder().iter_encode(document))


def _distinct(names: list[str], origin: str) -> list[str]:
    """ARFF needs distinct names, and a tag may be called as a feature is."""
    taken, seen = set(names), set()
    for index, name in enumerate(names):
        if name in seen:
            while names[index] in taken:
                names[index] += "_"
            taken.add(names[index])
            warn(
                origin,
                f"the name {shown(name)} occurs twice; the second is written as {shown(names[index])}.",
            )
        seen.add(name)
    return names


class _Rows(Sequence):
    """The rows as liac-arff takes them, made one at a time: lists, or dictionaries for sparse data."""

    def __init__(self, dataset: Dataset, declared: dict[int, list[str]]) -> None:
        self.values = side_by_side([dataset.Y, dataset.X])
        self.declared = declared

    def __len__(self) -> int:
        return self.values.shape[0]

    def __getitem__(self, row):  # type: ignore[no-untyped-def]
        values = self.values
        if isinstance(values, np.ndarray):
            return [self._cell(*cell) for cell in enumerate(values[row].tolist())]
        stored = slice(values.indptr[row], values.indptr[row + 1])
        cells = zip(values.indices[stored].tolist(), values.data[stored].tolist(), strict=True)
        return {column: self._cell(column, value) for column, value in cells}

    def _cell(self, column: int, value: float) -> str | None:
        if math.isnan(value):
            return None
        if column in self.declared:
            return self.declared[column][int(value)]
        return repr(value).removesuffix(".0").replace("inf", "Infinity")
