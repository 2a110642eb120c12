"""Estimators from outside mekatwin: scikit-learn's, and users' own."""

import pkgutil
import re
import sys
from collections.abc import Mapping
from importlib import import_module
from inspect import signature
from typing import Any

import numpy as np

from mekatwin.errors import InputError, unknown_name
from mekatwin.measures import label_scores
from mekatwin.runs.experiment import check_keys
from mekatwin.runs.notation import Call

_ANSWERS = ("predict_proba", "decision_function", "predict")


def make_estimator(method: Any, parameters: Mapping[str, Any], seed: int) -> Any:
    """An unfitted, seeded estimator from an import path or from the user's own object."""
    is_path = isinstance(method, str)
    estimator = _construct(Call(method, dict(parameters))) if is_path else configured(method, parameters)
    if not (hasattr(estimator, "fit") and any(hasattr(estimator, answer) for answer in _ANSWERS)):
        raise InputError(f"{method!r} is not a method: an estimator needs fit and predict_proba.")
    nested = _parameters(estimator)
    # Left unseeded, a resumed run would not end as an unbroken one does.
    unseeded = [key for key, it in nested.items() if key.split("__")[-1] == "random_state" and it is None]
    if unseeded:
        estimator.set_params(**dict.fromkeys(unseeded, seed % 2**32))
    for part in _parts(estimator):
        _check_values(part)
    return estimator


def as_multi_label(estimator: Any) -> Any:
    """The estimator itself, unless it is scikit-learn's and learns one label at a time."""
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.utils import get_tags

    from mekatwin.runs.per_label import PerLabel

    # Others' estimators seldom declare what they take.
    if not all(map(_is_sklearns, _parts(estimator))) or isinstance(estimator, OneVsRestClassifier):
        return estimator
    tags = get_tags(estimator)
    single = tags.classifier_tags and not (tags.classifier_tags.multi_label or tags.target_tags.multi_output)
    return PerLabel(estimator) if single else estimator


def configured(estimator: Any, parameters: Mapping[str, Any]) -> Any:
    """An unfitted copy with these parameters."""
    from sklearn.base import clone

    if isinstance(estimator, type):
        raise InputError(f"Give an estimator, {estimator.__name__}(), and not its class.")
    copy = clone(estimator, safe=False)
    check_keys(parameters, _parameters(copy), f"{type(copy).__name__} parameter")
    return copy.set_params(**{key: _built(it) for key, it in parameters.items()}) if parameters else copy


def answer(estimator: Any, X: Any) -> tuple[Any, bool]:
    """A fitted estimator's scores, and whether they are good only for ranking each row's labels."""
    ranks_only = not hasattr(estimator, "predict_proba") and hasattr(estimator, "decision_function")
    if hasattr(estimator, "predict_proba"):
        scores = label_scores(estimator, X)
    else:
        scores = estimator.decision_function(X) if ranks_only else estimator.predict(X)
    return scores, ranks_only


def as_matrix(scores: Any, estimator: Any, n_labels: int) -> Any:
    """Scores as rows × labels. Given one label, scikit-learn answers with a column for each value seen."""
    scores = np.asarray(scores.toarray() if hasattr(scores, "toarray") else scores, dtype=np.float64)
    if n_labels == 1 and scores.ndim == 1:
        return scores[:, None]
    seen = getattr(estimator, "classes_", ())
    if n_labels == 1 and np.ndim(seen) == 1 and scores.shape[1] >= len(seen) > 0:
        return scores[:, np.flatnonzero(np.equal(seen, 1))].sum(axis=1, keepdims=True)
    return scores


def public_path(cls: type) -> str:
    """A class's import path without private modules, which move between versions."""
    return re.sub(r"\._\w+", "", cls.__module__) + f".{cls.__qualname__}"


def _parameters(estimator: Any) -> dict[str, Any]:
    return dict(estimator.get_params()) if hasattr(estimator, "get_params") else {}


def _construct(call: Call) -> Any:
    cls = _import_class(call.name)
    own = {key: _built(value) for key, value in call.parameters.items() if "__" not in key}
    accepted = signature(cls).parameters
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values()):
        check_keys(own, accepted, f"{cls.__name__} parameter")
    try:
        estimator = cls(**own)
    except (TypeError, ValueError) as error:
        raise InputError(f"Cannot make {call.name}: {error}") from None
    return configured(estimator, {key: value for key, value in call.parameters.items() if key not in own})


def _built(value: Any) -> Any:
    if isinstance(value, Call):
        return _construct(value)
    return type(value)(map(_built, value)) if type(value) in (list, tuple) else value


def _import_class(path: str) -> type:
    module_name, _, name = path.replace(":", ".").rpartition(".")
    if "" not in sys.path:
        sys.path.append("")  # The user's own modules, in the working directory.
    try:
        module = import_module(module_name)
    except Exception as error:
        parent = sys.modules.get(module_name.rpartition(".")[0])
        if isinstance(error, ModuleNotFoundError) and error.name == module_name and parent:
            siblings = pkgutil.iter_modules(getattr(parent, "__path__", []), f"{parent.__name__}.")
            raise unknown_name("module", module_name, (sibling.name for sibling in siblings)) from None
        raise InputError(f"Cannot import {path}: {type(error).__name__}: {error}") from None
    # Only classes that can be fitted, so that an experiment cannot call just any function.
    classes = {key: it for key, it in vars(module).items() if isinstance(it, type) and hasattr(it, "fit")}
    if not classes:
        raise InputError(f"{path} is not an estimator: {module_name} has no class with a fit method.")
    check_keys([name], classes, f"estimator in {module_name}")
    return classes[name]


def _check_values(estimator: Any) -> None:
    """scikit-learn checks its parameters only in `fit`, which is too late."""
    if _is_sklearns(estimator) and hasattr(estimator, "_parameter_constraints"):
        try:
            estimator._validate_params()
        except ValueError as error:
            raise InputError(str(error)) from None


def _parts(estimator: Any) -> list[Any]:
    return [estimator, *(part for part in _parameters(estimator).values() if hasattr(part, "fit"))]


def _is_sklearns(estimator: Any) -> bool:
    return type(estimator).__module__.startswith("sklearn.")
