"""The twin in the place of MEKA's classifier object, and the file that -d writes of it."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mekatwin.data import Dataset, Header
from mekatwin.errors import InputError
from mekatwin.meka_command import NeedsJava
from mekatwin.meka_command.classifier import Classifier
from mekatwin.meka_command.files import layout
from mekatwin.meka_command.limits import check_subsets, check_training_rows
from mekatwin.methods.fitting import refusal_on, weight_arguments

_FIRST_LINE = b"mekatwin model 1\n"


@dataclass
class Model:
    words: list[str]
    """The class and its options."""
    twin: Any
    layout: tuple[int, ...] = ()
    scored: list[Any] = field(default_factory=list)
    """The rows that it has scored since training, if they change a model of its class."""

    def __post_init__(self) -> None:
        self.classifier = Classifier.read(self.words[0], self.words[1:])

    @classmethod
    def untrained(cls, name: str, options: Sequence[str]) -> "Model":
        return cls([name, *options], _twin_of(name, *options))

    def train(self, rows: Dataset) -> None:
        check_training_rows(self.classifier, rows)
        self.twin, self.layout, self.scored = _twin_of(*self.words), layout(rows), []
        self._check_exact(rows.header)
        with _or_java():
            self.twin.set_params(header=rows.header)
            self.twin.fit(rows.X, rows.Y, **weight_arguments(self.twin, rows.weights))
        check_subsets(getattr(self.twin, "subsets_", ()), rows)

    def _check_exact(self, header: Header) -> None:
        if reason := refusal_on(self.twin, header):
            raise NeedsJava(f"the twin is not exact on this file: {reason.rstrip('.')}")

    def score(self, rows: Dataset) -> NDArray[np.float64]:
        """Java's model goes on from the rows it has scored. A twin starts afresh, so it gets them too."""
        if layout(rows) != self.layout:
            raise InputError("The test rows have other labels or attributes than the training rows had.")
        if not len(rows.Y):
            return np.empty((0, len(rows.label_names)))
        parts = [*self.scored, rows.X]
        if any(part.java.remembers_rows for part in self.classifier.nested()):
            self.scored = parts
        if self.twin.header and rows.storage != self.twin.header.storage:
            self._check_exact(replace(self.twin.header, storage="mixed"))
        is_sparse = any(map(sparse.issparse, parts))
        X = sparse.vstack(list(map(sparse.csr_array, parts)), "csr") if is_sparse else np.vstack(parts)
        with _or_java():
            scores = self.twin.predict_proba(X)[-len(rows.Y) :]
        if not np.isfinite(scores).all():
            raise NeedsJava("some scores are not finite")
        return scores

    def saved(self) -> bytes:
        return _FIRST_LINE + pickle.dumps((self.words, self.twin, self.layout, self.scored))

    @classmethod
    def load(cls, path: Path) -> "Model":
        try:
            return cls(*pickle.loads(path.read_bytes().removeprefix(_FIRST_LINE)))
        except Exception as error:  # A damaged pickle can raise anything.
            raise InputError(
                f"{path}: the model is damaged or cut short ({error}). Train it again."
            ) from None


def _twin_of(name: str, *options: str) -> Any:
    from mekatwin_native import from_java

    escaped = (word.replace("\\", r"\\").replace('"', r"\"") for word in options)
    with _or_java():
        twin = from_java(" ".join([name, *(f'"{word}"' for word in escaped)]))
    if not twin.repeats_in_java:
        raise NeedsJava("this classifier draws random numbers without a seed")
    return twin


def is_native_model(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(_FIRST_LINE)) == _FIRST_LINE
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None


@contextmanager
def _or_java() -> Iterator[None]:
    """What the twin refuses, MEKA may take, ignore, or refuse in its own words."""
    try:
        yield
    except ValueError as refusal:
        raise NeedsJava(str(refusal).split(". ")[0].rstrip(".")) from None
