"""A `mekatwin.Header`, checked against its arrays, and put as `java/Header.java` takes it."""

import json
from collections.abc import Mapping
from typing import Any

_last_described: tuple[Any, str] = (None, "")


def described(header: Any) -> str:
    """The arguments of a Header, as JSON. A run asks for the same one thousands of times in a row."""
    global _last_described
    last, text = _last_described
    if last is not header:
        _last_described = _, text = header, json.dumps(_arguments(header))
    return text


def _arguments(header: Any) -> list[Any]:
    weight = header.attribute_weights.get
    features = [
        (name, header.categories.get(column, ()), header.dates.get(column), weight(name, 1.0), False)
        for column, name in enumerate(header.feature_names)
    ]
    labels = [
        (
            name,
            header.label_values.get(label, ("0", "1")),
            None,
            weight(name, 1.0),
            label in header.relevant_first,
        )
        for label, name in enumerate(header.label_names)
    ]
    hierarchy = header.hierarchy or dict.fromkeys(header.label_names)
    return [features, labels, header.label_positions, list(hierarchy.items())]


def _check_type(header: Any) -> None:
    if not hasattr(header, "feature_names"):
        raise ValueError(f"header must be a Dataset's header, not {type(header).__name__}.")


def nominal_in(header: Any, nominal: Mapping[Any, int] | None, width: int) -> dict[int, int]:
    """Each nominal column's number of values."""
    _check_type(header)
    if width != len(header.feature_names):
        raise ValueError(f"X has {width} features, but the header has {len(header.feature_names)}.")
    declared = {column: len(values) for column, values in header.categories.items()}
    if nominal is not None and nominal != declared:
        raise ValueError("nominal and the header disagree on the nominal columns. Give only the header.")
    return declared


def check_categories(header: Any, categories: Mapping[int, Any]) -> None:
    """A data frame's categoricals become codes by their own order, which must then be the header's."""
    for column, values in categories.items():
        if tuple(map(str, values)) != header.categories.get(column):
            raise ValueError(
                f"Column {column} of X has other categories than the header. Pass the Dataset's X."
            )


def check_rows(header: Any, n_labels: int, lacks_weights: bool, lacks_storage: bool) -> None:
    """What belongs to single rows is not in the header, and must not be lost in silence."""
    _check_type(header)
    if n_labels != len(header.label_names):
        raise ValueError(f"Y has {n_labels} labels, but the header has {len(header.label_names)}.")
    if header.has_weights and lacks_weights:
        raise ValueError("The data's rows have weights. Pass those of these rows to fit, as sample_weight.")
    if header.storage == "mixed" and lacks_storage:
        raise ValueError(
            "The data's file has both dense and sparse rows, which Weka tells apart, and X does not say "
            "which is which. Use a run, or write all rows alike with `mekatwin convert`."
        )
