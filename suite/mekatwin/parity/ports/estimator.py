"""A user's estimator: finding it, making it, and asking it for scores."""

import pkgutil
import re
import sys
import traceback
import warnings
from copy import deepcopy
from dataclasses import dataclass
from inspect import Parameter, signature
from pathlib import Path
from typing import Any

import numpy as np

from mekatwin.engines import Kind, PythonEngine, Status, Task
from mekatwin.errors import InputError
from mekatwin.methods import MethodSpec, make_classifier
from mekatwin.methods.nesting import give_columns, reach, replace_seeds


def native_twin(method: str) -> Any:
    """The native engine as a port: a factory for any method that has a twin, such as "mlknn(k=3)"."""
    return make_classifier(method, "native")


@dataclass(frozen=True)
class Port(PythonEngine):
    """The engine that answers for any method with the user's estimator."""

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

    def make(self, spec: MethodSpec, task: Task) -> Any:
        is_made = hasattr(self.source, "fit") and not isinstance(self.source, type)
        arguments = {} if is_made else self._arguments(spec, task)
        estimator = deepcopy(self.source) if is_made else self.source(**arguments)
        give_columns(estimator, task.nominal, task.header)
        if task.seed is not None and "seed" not in arguments:
            replace_seeds(estimator, task.seed)
        return estimator

    def _arguments(self, spec: MethodSpec, task: Task) -> dict[str, Any]:
        declared = signature(self.source).parameters
        # With a default, `method` is more likely one of the estimator's own settings.
        wants_method = "method" in declared and declared["method"].default is Parameter.empty
        offered = {"method": spec.given if wants_method else None, "nominal": task.nominal, "seed": task.seed}
        offered["header"] = task.header
        return {name: value for name, value in offered.items() if name in declared and value is not None}

    def check(self, spec: MethodSpec, task: Task) -> None:
        try:
            estimator = self.make(spec, task)
        except Exception as error:
            raise InputError(
                f"{self.name} cannot make an estimator for {spec.text}: {_told(error)}"
            ) from None
        needed = ("fit", "predict_proba", "predict") if spec.decides else ("fit", "predict_proba")
        if lacking := [name for name in needed if not hasattr(estimator, name)]:
            kind = type(estimator).__name__
            raise InputError(f"{self.name} gives a {kind}, which has no {' and no '.join(lacking)}.")
        if task.nominal and (found := reach(estimator)).cut_off:
            warnings.warn(found.warning(self.name), stacklevel=2)

    def rows(self, estimator: Any, task: Task) -> tuple[Any, Any, Any]:
        """With labels wide enough to be counted."""
        return task.X.copy(), task.Y.astype(np.result_type(task.Y, int)), task.X_test.copy()

    def status_of(self, error: BaseException, spec: MethodSpec) -> Status:
        return Status.of(Kind.ERROR, _told(error))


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
    theirs = [it for it in frames if Path(__file__).parents[2] not in Path(it.filename).parents]
    last = next((it for it in reversed(theirs) if it.filename == theirs[0].filename), None)
    where = f" at {Path(last.filename).name}, line {last.lineno}" if last else ""
    return f"{type(error).__name__}{where}: {error}"
