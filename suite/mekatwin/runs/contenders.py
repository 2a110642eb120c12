"""From the methods that a user names to estimators, each with a name and a definition to remember."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

import numpy as np

from mekatwin.errors import InputError
from mekatwin.methods import METHODS, find_method, make_classifier
from mekatwin.runs import foreign
from mekatwin.runs.experiment import Experiment, check_keys, listed
from mekatwin.runs.notation import read_call, write_call

CONTROL = "prior"
_JAVA_PACKAGE = re.compile(r"\b(?:meka|mulan|weka)\.(?:[a-z_]\w*\.)*(?=[A-Z])")
_JVM_OPTIONS = ("time_limit", "heap", "jars", "meka_version")
SET_BY_THE_RUN = ("nominal", "threshold", *_JVM_OPTIONS)


@dataclass(frozen=True, eq=False)
class Contender:
    """A method with its parameters, under the name that it has in the results."""

    name: str
    kind: Literal["named", "java", "foreign"]
    definition: dict[str, Any]
    """JSON. A folder refuses another definition under the same name."""
    engines: tuple[str, ...]
    """Those on which this experiment runs it."""
    estimators: dict[str, Any]
    """Unfitted, by engine. Java's has its native twin beside it, to measure a difference in scores."""


def make_contenders(experiment: Experiment) -> list[Contender]:
    contenders: dict[str, Contender] = {}
    for entry in experiment.methods:
        for name, method, parameters in _expand(entry):
            contender = _contender(name, method, parameters, experiment)
            if contenders.setdefault(contender.name, contender).definition != contender.definition:
                raise InputError(f"Two methods are called {contender.name!r}. Give one of them another name.")
    if experiment.control:
        estimators = {"native": make_classifier(CONTROL)}
        definition = {"method": CONTROL, "parameters": {}}
        contenders[CONTROL] = Contender(CONTROL, "named", definition, ("native",), estimators)
    return list(contenders.values())


def _expand(entry: Any) -> Iterator[tuple[str | None, Any, dict[str, Any]]]:
    """The name, if the user gives one, the method and the parameters at each point of an entry's grid."""
    table = entry if isinstance(entry, Mapping) else {"method": entry}
    check_keys(table, ("method", "name", "parameters", "grid"), "key of a method")
    if "method" not in table:
        raise InputError(f"A method's table needs the key 'method', but is {dict(table)!r}.")
    method, name = table["method"], table.get("name")
    parameters: dict[str, Any] = {}
    if isinstance(method, str) and not _is_java(method):
        method, parameters = read_call(method)
    if name is not None and not (isinstance(name, str) and name.strip()):
        raise InputError(f"A method's name must be text, not {name!r}.")
    for key in "parameters", "grid":
        if not isinstance(table.get(key, {}), Mapping):
            raise InputError(f"A method's {key} must be a table of names and values, not {table[key]!r}.")
    parameters |= table.get("parameters", {})
    grid = {key: listed(values) for key, values in table.get("grid", {}).items()}
    if not all(grid.values()):
        raise InputError(f"The grid of {name or method} has a parameter with no values.")
    for values in product(*grid.values()):
        point = dict(zip(grid, values, strict=True))
        yield name and write_call(name, point), method, parameters | point


def _contender(
    name: str | None, method: Any, parameters: dict[str, Any], experiment: Experiment
) -> Contender:
    kind: Literal["named", "java", "foreign"]
    if _is_java(method):
        method = _java_estimator(method)
    if type(method).__module__.startswith("mekatwin_bridge"):
        kind, estimators = "java", {"meka": foreign.configured(method, parameters)}
        stem, definition = _java_definition(estimators["meka"])
        parameters = {}
        engines = _engines(("meka",), experiment)
    elif isinstance(method, str) and not re.search("[.:]", method):
        named = find_method(method)
        _refuse_run_settings(named.name, parameters)
        kind, stem, engines = "named", named.name, _engines(named.engines, experiment)
        estimators = {
            engine: make_classifier(named.name, engine, **parameters) for engine in ("native", *engines)
        }
        definition = {"method": named.name, "parameters": to_json(parameters)}
    else:
        estimator = foreign.make_estimator(method, parameters, experiment.seed)
        kind, engines = "foreign", _engines(("native",), experiment)
        estimators = {"native": foreign.as_multi_label(estimator)}
        stem = re.split("[.:]", method)[-1] if isinstance(method, str) else type(method).__name__
        definition = to_json(estimator)
    if "meka" in estimators:
        estimators["meka"].set_params(**{key: getattr(experiment, key) for key in _JVM_OPTIONS})
    name = name or write_call(stem, parameters)
    if name in METHODS and definition != {"method": name, "parameters": {}}:
        raise InputError(f"The name {name!r} belongs to a built-in method. Give this one another name.")
    return Contender(name, kind, definition, engines, estimators)


def _engines(able: tuple[str, ...], experiment: Experiment) -> tuple[str, ...]:
    return able[:1] if experiment.engines is None else tuple(e for e in able if e in experiment.engines)


def _refuse_run_settings(name: str, parameters: Iterable[str]) -> None:
    for key in parameters:
        if key in SET_BY_THE_RUN:
            owner = "its data" if key == "nominal" else "the experiment"
            raise InputError(f"{key} is set by {owner}, and is not a parameter of {name} in a run.")


def _is_java(method: Any) -> bool:
    """Whether it names a class of MEKA or Mulan, or is any other class with a MEKA command line."""
    return isinstance(method, str) and bool(re.match(r"\s*(meka\.|mulan\.|[\w.$]+\s+-)", method))


def _java_estimator(text: str) -> Any:
    from mekatwin_bridge import Meka, Mulan

    short = re.sub(r"^(meka|mulan)\.(?=[A-Z])", "", text.strip())
    return Mulan(learner=short) if text.strip().startswith("mulan.") else Meka(command=short)


def _java_definition(estimator: Any) -> tuple[str, dict[str, Any]]:
    """A short name and the definition of one of the bridge's estimators."""
    defaults = type(estimator)().get_params()
    _refuse_run_settings("a Java method", changed := _changed(estimator.get_params(), defaults))
    method = f"bridge.{type(estimator).__name__}"
    for key, library in ("command", "meka."), ("learner", "mulan."):
        if key in defaults:
            changed.pop(key, None)
            method = library + " ".join(getattr(estimator, key).split()).removeprefix(library)
    # The library stays in the name, since MEKA and Mulan both have a RAkEL.
    name = (
        method if method.startswith("bridge.") else f"{method.split('.')[0]}.{_JAVA_PACKAGE.sub('', method)}"
    )
    return write_call(name, changed), {"method": method, "parameters": changed}


def _changed(parameters: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    return {key: to_json(it) for key, it in parameters.items() if to_json(it) != to_json(defaults[key])}


def to_json(value: Any) -> Any:
    """A parameter or an estimator as JSON that is the same in every process."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float) and not np.isfinite(value):
        return str(value)
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, Mapping):
        return {str(key): to_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [to_json(item) for item in value]
    if hasattr(value, "__qualname__"):
        return f"{value.__module__}.{value.__qualname__}"
    if hasattr(value, "fit"):
        parameters = value.get_params(deep=False) if hasattr(value, "get_params") else vars(value)
        return {"method": foreign.public_path(type(value)), "parameters": to_json(parameters)}
    return re.sub(r" at 0x\w+", "", repr(value))
