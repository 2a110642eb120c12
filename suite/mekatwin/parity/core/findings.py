"""A difference, as it is shown and saved."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter
from scipy import sparse

from mekatwin.data import Dataset, load_pair, write_arff
from mekatwin.data.declarations import Declarations
from mekatwin.parity.core.cases import AnsweredCase, Case
from mekatwin.parity.core.pairs import TOLERANCE, PairKey
from mekatwin.parity.core.wording import counted
from mekatwin.parity.ports.estimator import Port
from mekatwin.terminal import table

SHOWN_ROWS, SHOWN_COLUMNS, SHOWN_SCORES = 40, 12, 16
TRAIN_NAME, TEST_NAME, FACTS_NAME, SCRIPT_NAME = "train.arff", "test.arff", "origin.json", "replay.py"

_SCRIPT = '''\
"""Ask both sides about train.arff and test.arff again. Exits with 1 while they differ.

    python replay.py [module:factory]
"""

import sys
from pathlib import Path

from mekatwin.parity import replay

PORT = {address!r}
METHOD = {method!r}
OPTIONS = {options!r}

if __name__ == "__main__":
    sys.path.extend({homes!r})
    port = sys.argv[1] if len(sys.argv) > 1 else PORT
    sys.exit(replay(Path(__file__).parent, port, METHOD, **OPTIONS))
'''


@dataclass(frozen=True)
class _Facts:
    """What Java saw of a case's own file, and would see otherwise in one that `write_arff` wrote."""

    declared: Declarations
    undeclared: frozenset[str]
    sparse_rows: list[bool]


@dataclass(frozen=True)
class Finding:
    key: PairKey
    """The cell in which the difference was found."""
    trial: AnsweredCase
    paragraphs: list[str]
    folder: Path | None = None

    def to_json(self) -> dict[str, Any]:
        shape = {part.replace(" ", "_"): size for part, size in self.trial.case.shape.items()}
        return {"cell": self.key._asdict(), "shape": shape, "folder": self.folder and str(self.folder)}


def shape_text(case: Case) -> str:
    return ", ".join(counted(size, part) for part, size in case.shape.items())


def show_trial(trial: AnsweredCase) -> Iterator[str]:
    """The rows, if they are few, and both answers."""
    case, shape = trial.case, trial.case.shape
    n_rows, n_columns = shape["training rows"] + shape["test rows"], shape["features"] + shape["labels"]
    if n_rows <= SHOWN_ROWS and n_columns <= SHOWN_COLUMNS:
        numbers = [*(f"x{i}" for i in range(shape["features"])), *(f"y{i}" for i in range(shape["labels"]))]
        names = [*case.train.feature_names, *case.train.label_names]
        below = [["", *names]] if names != numbers else []
        yield table(
            ["", *numbers], [*below, *_rows("train", case.train), *_rows("test", case.test)], rule=False
        )
    yield _decisions(trial) if trial.pair().other_decisions else _answers(trial)
    if cause := trial.pair().cause:
        yield f"{cause[0].upper()}{cause[1:]}."


def _rows(title: str, data: Dataset) -> Iterator[list[str]]:
    X = sparse.csr_array(data.X).toarray()
    for row, (features, labels) in enumerate(zip(X, data.Y, strict=True)):
        yield [f"{title} {row}", *("?" if np.isnan(it) else _number(it) for it in (*features, *labels))]


def _answers(trial: AnsweredCase) -> str:
    """Every digit of each score; of many scores, those that are furthest apart."""
    shape = trial.case.test.Y.shape
    java, port = (_padded(answer.scores, shape) for answer in (trial.java, trial.tested))
    with np.errstate(invalid="ignore"):
        gaps = np.nan_to_num(np.abs(java - port), nan=np.inf)
    shown = np.sort(np.argsort(-gaps, axis=None, kind="stable")[:SHOWN_SCORES])
    least = 0 if trial.pair().symptom == "measures" else trial.tolerance or TOLERANCE
    rows = []
    for row, label in zip(*np.unravel_index(shown, shape), strict=True):
        texts = ["-" if np.isnan(it[row, label]) else _number(it[row, label]) for it in (java, port)]
        rows.append([f"test {row}, y{label}", *texts, "!" if gaps[row, label] > least else ""])
    return table(["Scores", *trial.sides, ""], rows, rule=False)


def _decisions(trial: AnsweredCase) -> str:
    """The predicted labels that differ, beside the score on which both sides agree."""
    shape = trial.case.test.Y.shape
    columns = [_padded(it, shape) for it in (trial.java.scores, trial.java.decisions, trial.tested.decisions)]
    rows = [
        [f"test {row}, y{label}", *(_number(it[row, label]).replace("nan", "-") for it in columns), "!"]
        for row, label in np.argwhere(trial.disputed_decisions(trial.tested))[:SHOWN_SCORES]
    ]
    return table(["Predicted", "score", *trial.sides, ""], rows, rule=False)


def _padded(scores: np.ndarray | None, shape: tuple[int, ...]) -> np.ndarray:
    """Whatever was answered, in the shape that was due, with NaN where it falls short."""
    padded = np.full(shape, np.nan)
    if scores is not None and scores.ndim == 2:
        fitting = scores[: shape[0], : shape[1]]
        padded[: len(fitting), : fitting.shape[1]] = fitting
    return padded


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def save_case(case: Case, parent: Path, port: Port, method: str, options: dict[str, Any]) -> Path:
    """Write the case and its script into a new folder, since an earlier case may not be mended yet."""
    parent.mkdir(parents=True, exist_ok=True)
    stem = "-".join(re.findall(r"\w+", re.sub(r"\b[a-z]+\.", "", method)))[:40]
    for number in count(1):
        try:
            (folder := parent / f"{stem}-{number}").mkdir()
            break
        except FileExistsError:
            continue
    write_arff(case.train, folder / TRAIN_NAME)
    write_arff(case.test, folder / TEST_NAME)
    facts = [_Facts(it.declared, it.undeclared, it.is_sparse_row.tolist()) for it in (case.train, case.test)]
    (folder / FACTS_NAME).write_bytes(TypeAdapter(list[_Facts]).dump_json(facts))
    homes = [str(port.home)] if port.home else []
    script = _SCRIPT.format(address=port.address, method=method, options=options, homes=homes)
    (folder / SCRIPT_NAME).write_text(script, encoding="utf-8")
    return folder


def load_case(folder: Path, seed: int | None) -> Case:
    parts = load_pair(folder / TRAIN_NAME, folder / TEST_NAME)
    if not (path := folder / FACTS_NAME).exists():
        return Case(*parts, seed)
    train, test = (
        replace(part, declared=it.declared, undeclared=it.undeclared, sparse_rows=np.array(it.sparse_rows))
        for part, it in zip(parts, TypeAdapter(list[_Facts]).validate_json(path.read_bytes()), strict=True)
    )
    return Case(train, test, seed)
