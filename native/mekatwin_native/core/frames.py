"""Data frames: the names of their columns, and the codes of their categories."""

from collections.abc import Mapping
from numbers import Number
from typing import Any

import numpy as np


def is_frame(X: Any) -> bool:
    return hasattr(X, "iloc") and X.ndim == 2


def column_labels(X: Any) -> list[Any] | None:
    """A data frame's column names, or None. Arrow calls them `column_names`."""
    for attribute in ("columns",) if is_frame(X) else ("column_names", "columns"):
        if hasattr(X, attribute):
            return list(getattr(X, attribute))
    return None


def same_columns(first: list[Any], second: list[Any]) -> bool:
    """Whether two lists name the same columns. 2020 and "2020" are one name.

    The default names 0, 1, … match any list, unless it has one of those names at another position.
    """
    ones, others = [str(label) for label in first], [str(label) for label in second]
    if first == second or (ones == others and len(set(ones)) == len(ones)):
        return True
    shared = set(ones) & set(others)
    moved = any(one != other and {one, other} & shared for one, other in zip(ones, others, strict=True))
    return list(range(len(first))) in (first, second) and not moved


def encode(frame: Any, categories: Mapping[int, Any], n_values: np.ndarray) -> np.ndarray:
    """Convert a data frame to floats.

    A category gets its code from training, and an unseen one becomes NaN.
    """
    encoded = np.empty(frame.shape)
    for column, (name, values) in enumerate(frame.items()):
        if column in categories:
            codes = categories[column].get_indexer(values)
            _refuse_other_kinds(name, values[codes < 0].dropna().tolist(), categories[column])
            encoded[:, column] = np.where(codes >= 0, codes, np.nan)
        elif values.infer_objects().dtype.kind in "biuf":
            encoded[:, column] = values.to_numpy(np.float64, na_value=np.nan)
        elif n_values[column]:
            raise ValueError(
                f"Column {name!r} holds categories, but the model knows that column only by its codes. "
                "Pass codes, such as a Dataset's X, or fit on a data frame in which it is categorical."
            )
        else:
            raise ValueError(f"Column {name!r} is not numeric, and was not categorical in fit.")
    return encoded


def _refuse_other_kinds(name: Any, unseen: list[Any], categories: Any) -> None:
    """Refuse categories of another type. Codes for words, or "1" for 1, would all pass for unseen ones."""
    kinds = set(map(_kind, categories)) if unseen else set()
    for value in unseen if kinds else ():
        if _kind(value) not in kinds:
            raise ValueError(
                f"Column {name!r} holds {value!r}, but in fit its categories were of another type, "
                f"such as {categories.tolist()[0]!r}."
            )


def _kind(value: Any) -> type:
    return next((kind for kind in (bool, Number, str) if isinstance(value, kind)), object)


def refuse_ambiguous_numbers(categories: Mapping[int, Any]) -> None:
    """An array does not say whether it holds categories or their codes, so the two must not collide."""
    for column, values in categories.items():
        for code, value in enumerate(values):
            try:
                number = float(value)
            except (TypeError, ValueError):
                continue
            if number != code and number.is_integer() and 0 <= number < len(values):
                raise ValueError(
                    f"Column {column} was categorical in fit, so in an array {number:g} could be a "
                    "category or the code of another. Pass a data frame, as in fit."
                )
