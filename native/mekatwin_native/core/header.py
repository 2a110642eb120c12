"""Reading a `mekatwin.Header`, which is known here only by its attributes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from mekatwin_native.core.relation import Relation


class Declared(NamedTuple):
    nominal: Mapping[int, int]
    relation: Relation


_last_read: tuple[Any, Declared] | None = None


def read_header(header: Any) -> Declared:
    """Parse a header. The last result is cached, as a run asks for the same one thousands of times."""
    global _last_read
    if (last := _last_read) is None or last[0] is not header:
        _last_read = last = header, _declared_by(header)
    return last[1]


def _declared_by(header: Any) -> Declared:
    if not hasattr(header, "label_positions"):
        raise ValueError(f"header must be a Dataset's header, not {type(header).__name__}.")
    positions, width = header.label_positions, len(header.feature_names)
    places = positions and tuple(position - label for label, position in enumerate(positions))
    are_last = bool(places) and places[0] == width
    relation = Relation(
        is_sparse=header.storage == "sparse",
        categories={
            column: values
            for column, values in header.categories.items()
            if any(value != str(code) for code, value in enumerate(values))
        },
        label_names=header.label_names,
        hierarchy=tuple((header.hierarchy or dict.fromkeys(header.label_names)).items()),
        labels_were_moved=are_last,
        label_values=header.label_values,
        label_places=None if are_last else places,
    )
    return Declared({column: len(values) for column, values in header.categories.items()}, relation)


def nominal_in(header: Any, nominal: Mapping[int, int] | None) -> Mapping[int, int]:
    declared = read_header(header).nominal
    if nominal is not None and nominal != declared:
        raise ValueError("nominal and the header disagree on the nominal columns. Give only the header.")
    return declared


def check_features(header: Any, X: Any) -> None:
    """Raise ValueError unless X has the header's width, and a data frame its order of categories."""
    shape = np.shape(X)
    if len(shape) == 2 and shape[1] != len(header.feature_names):
        raise ValueError(f"X has {shape[1]} features, but the header has {len(header.feature_names)}.")
    for column, dtype in enumerate(X.dtypes if hasattr(X, "iloc") and len(shape) == 2 else ()):
        if dtype.name == "category" and tuple(map(str, dtype.categories)) != header.categories.get(column):
            raise ValueError(
                f"Column {column} of X has other categories than the header. Pass the Dataset's X."
            )


def check_label_count(header: Any, n_labels: int) -> None:
    if n_labels != len(header.label_names):
        raise ValueError(f"Y has {n_labels} labels, but the header has {len(header.label_names)}.")
