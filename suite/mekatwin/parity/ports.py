"""A user's estimator: finding it, making it, and asking it for scores."""

import pkgutil
import re
import sys
import traceback
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from inspect import Parameter, signature
from pathlib import Path
from time import process_time
from typing import Any

from mekatwin.errors import InputError
from mekatwin.measures import label_scores
from mekatwin.methods import make_classifier
from mekatwin.parity.cases import Answer, Case
from mekatwin.parity.pairs import Side
from mekatwin.runs.cells import failure
from mekatwin.runs.foreign import as_matrix
from mekatwin.runs.notation import read_call


def native_twin(method: str, nominal: Mapping[int, int] | None = None) -> Any:
    """The native engine as a port: a factory for any named method, such as "mlknn(k=3)"."""
    name, parameters = read_call(method)
    return make_classifier(name, "native", nominal, **parameters)


@dataclass(frozen=True)
class Port:
    source: Any
    """A function or class that makes an unfitted estimator, or such an estimator."""
    name: str
    address: str | None
    """Its `module:name`, if another process could import it."""

    @classmethod
    def of(cls, port: Any) -> "Port":
        if isinstance(port, str):
            return cls(_imported(port), port, port)
        name, module = getattr(port, "__qualname__", None), getattr(port, "__module__", None)
        importable = name and "<" not in name and module != "__main__"
        address = f"{module}:{name}" if importable else None
        return cls(port, address or name or type(port).__name__, address)

    @property
    def home(self) -> Path | None:
        """The folder from which `address` is imported."""
        name = (self.address or "").partition(":")[0]
        if not (file := getattr(sys.modules.get(name), "__file__", None)):
            return None
        return Path(file).absolute().parents[name.count(".") + (Path(file).stem == "__init__")]

    def make(self, method: str, case: Case) -> Any:
        is_made = hasattr(self.source, "fit") and not isinstance(self.source, type)
        arguments = {} if is_made else self._arguments(method, case)
        estimator = deepcopy(self.source) if is_made else self.source(**arguments)
        if getattr(estimator, "nominal", False) is None:
            estimator.nominal = case.train.nominal
        for name in "seed", "random_state":
            if (
                case.seed is not None
                and "seed" not in arguments
                and name in getattr(estimator, "__dict__", ())
            ):
                setattr(estimator, name, case.seed)
        return estimator

    def _arguments(self, method: str, case: Case) -> dict[str, Any]:
        declared = signature(self.source).parameters
        # With a default, `method` is more likely one of the estimator's own settings.
        wants_method = "method" in declared and declared["method"].default is Parameter.empty
        offered = {
            "method": method if wants_method else None,
            "nominal": case.train.nominal,
            "seed": case.seed,
        }
        return {name: value for name, value in offered.items() if name in declared and value is not None}

    def check(self, method: str, case: Case) -> None:
        try:
            estimator = self.make(method, case)
        except Exception as error:
            raise InputError(f"{self.name} cannot make an estimator for {method}: {_told(error)}") from None
        if lacking := [name for name in ("fit", "predict_proba") if not hasattr(estimator, name)]:
            kind = type(estimator).__name__
            raise InputError(f"{self.name} gives a {kind}, which has no {' and no '.join(lacking)}.")

    def ask(self, method: str, case: Case) -> Answer:
        try:
            estimator, training, X_test = (
                self.make(method, case),
                _own(case),
                case.test.X.copy(),
            )
            start = process_time()
            estimator.fit(*training)
            scores = label_scores(estimator, X_test)
            seconds = process_time() - start
            scores = as_matrix(scores, estimator, case.shape["labels"]).copy()
        # A port that calls sys.exit(0) must not end the check as a success.
        except (Exception, SystemExit) as error:
            return Answer(Side(failure("error", _told(error))))
        return Answer.of(case, scores, seconds)

    def trees(self, method: str, case: Case) -> list[str] | None:
        # It need not have any, and its answer has already told of a failure to train.
        with suppress(Exception, SystemExit):
            estimator = self.make(method, case)
            estimator.fit(*_own(case))
            return [str(tree) for tree in estimator.format_trees()]
        return None


def _own(case: Case) -> tuple[Any, Any]:
    """Training rows that the port may write into, with labels wide enough to be counted."""
    return case.train.X.copy(), case.train.Y.astype(int)


def _imported(address: str) -> Any:
    if not re.fullmatch(r"[\w.-]+:[\w.]+", address) or ".py:" in address:
        raise InputError(f"A port is module:factory, such as mypackage.knn:make_model, not {address!r}.")
    if "" not in sys.path:
        sys.path.insert(0, "")  # As `python -m` does, so that the working copy wins over an installed one.
    try:
        return pkgutil.resolve_name(address)
    except (Exception, SystemExit) as error:
        raise InputError(f"Cannot import {address}: {type(error).__name__}: {error}") from None


def _told(error: BaseException) -> str:
    """The exception, and where it left the code that was called from here."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [it for it in frames if Path(__file__).parents[1] not in Path(it.filename).parents]
    last = next((it for it in reversed(theirs) if it.filename == theirs[0].filename), None)
    where = f" at {Path(last.filename).name}, line {last.lineno}" if last else ""
    return f"{type(error).__name__}{where}: {error}"
