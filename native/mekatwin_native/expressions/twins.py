"""From a Java classifier's text to its native twin."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import mekatwin_native as native
from mekatwin_native.core.method import Method
from mekatwin_native.errors import NoTwin
from mekatwin_native.expressions.options import take_options
from mekatwin_native.expressions.registry import LEARNERS, MEKA_METHODS, MULAN_METHODS
from mekatwin_native.expressions.registry.java_class import J48, WEKA, JavaClass
from mekatwin_native.expressions.registry.mulan import CLUSTERINGS
from mekatwin_native.expressions.syntax import Expression, read_command_line, read_constructor


class Twin(NamedTuple):
    """A Java class that has a native twin.

    Attributes
    ----------
    java : str
        The class's full name.
    native : str
        The name of its twin in `mekatwin.native`.
    options : tuple of str
        The options, or for Mulan the constructors and setters, that the twin has.
    lacking : tuple of str
        Those that it refuses.

    Examples
    --------
    >>> from mekatwin.native import list_twins
    >>> next(twin.options for twin in list_twins() if twin.java.endswith(".CC"))
    ('-S', '-W')
    """

    java: str
    native: str
    options: tuple[str, ...]
    lacking: tuple[str, ...]


def list_twins() -> list[Twin]:
    """List the Java classes that `from_java` can build.

    Returns
    -------
    list of Twin
        MEKA's methods, Mulan's, and then Weka's learners.
    """
    twins = []
    for java in (*MEKA_METHODS, *MULAN_METHODS, *LEARNERS):
        options = [name for name in java.options if len(name) == 2]
        if java in MULAN_METHODS:
            options = [*_signatures(java), *(f"{setter}=" for setter in java.setters)]
        lacking = tuple(name if name.startswith("-") else f"{name}=" for name in java.lacking)
        twins.append(Twin(java.name, java.native, tuple(options), lacking))
    return twins


def from_java(text: str, *, nominal: Mapping[int, int] | None = None) -> Method:
    """Build the native twin of a MEKA command line or a Mulan constructor, with Java's defaults.

    Parameters
    ----------
    text : str
        Such as "meka.CC -S 2 -W weka.classifiers.bayes.NaiveBayes" or "mulan.MLkNN(5, 1.0)".
    nominal : dict of int to int, optional
        For each column that holds codes of categories, its number of categories.

    Returns
    -------
    estimator
        Unfitted.

    Raises
    ------
    NoTwin
        If a class or an option has no twin. The message names it.
    ValueError
        If the text is malformed, or a value is out of range.

    Examples
    --------
    >>> from mekatwin.native import from_java
    >>> from_java("meka.BR -W weka.classifiers.trees.J48 -- -C 0.1")
    BinaryRelevance(estimator=J48(confidence=0.1))
    """
    if re.match(r"\s*(mulan\.|[\w.]+\s*\()", text):
        method = _build(read_constructor(text), MULAN_METHODS)
    else:
        method = _build(read_command_line(text), MEKA_METHODS)
        if isinstance(method, native.ClassifierChain) and method.seed == 0:
            method.order = "columns"  # Not for an ensemble's member, which gets another seed.
    method.nominal = nominal
    method.check()
    return method


def _is_called(full_name: str, name: str) -> bool:
    """A class goes by any ending of its name, with or without its project's in front, as in `meka.CC`."""
    project, _, rest = name.partition(".")
    return f".{full_name}".endswith(f".{name}") or (
        full_name.startswith(f"{project}.") and bool(rest) and full_name.endswith(f".{rest}")
    )


def _short(name: str) -> str:
    return name.rpartition(".")[2]


def _find(name: str, family: Iterable[JavaClass]) -> JavaClass:
    for java in family:
        if _is_called(java.name, name):
            return java
    kind = "learners" if family is LEARNERS else "MEKA methods" if family is MEKA_METHODS else "Mulan methods"
    known = ", ".join(_short(java.name) for java in family)
    raise NoTwin(f"{name} has no native twin. The {kind} that have one are {known}.")


def _build(expression: Expression, family: Iterable[JavaClass]) -> Any:
    java = _find(expression.name, family)
    name = _short(java.name)
    # Mulan's methods are given what they wrap. SMO has a -W too, but it is a seed.
    names_its_base = java.base is not None and "-W" in java.options
    options, inner_words = take_options(name, expression.words, java.options, java.lacking)
    arguments = _arguments(java, expression)
    parameters = {**java.defaults, **arguments, **options, **_setters(java, expression)}
    if inner_words and not names_its_base:
        raise ValueError(f"{name} wraps no classifier, so nothing can follow its --.")
    if java.base:
        given = parameters.get("estimator", java.base)
        is_named = "estimator" not in parameters or (names_its_base and isinstance(given, str))
        parameters["estimator"] = _wrapped(java, Expression(given, words=inner_words) if is_named else given)
    if "clustering" in arguments:
        parameters["clustering"] = _clustering(parameters["clustering"])
    if parameters.get("n_models") == 0:  # Mulan's word for its default.
        parameters["n_models"] = None
    return getattr(native, java.native)(**parameters)


def _wrapped(java: JavaClass, inner: Any) -> Any:
    """What the twin takes as its `estimator`."""
    name = _short(java.name)
    if not isinstance(inner, Expression):
        raise ValueError(f"The first argument of {name} must be a classifier, not {inner!r}.")
    if java.over is None:
        return _build(inner, LEARNERS if str(java.base).startswith(WEKA) else MEKA_METHODS)
    # The twin has this method built in, and takes its learner.
    if not _is_called(java.over, inner.name):
        raise NoTwin(f"{name} over {_short(inner.name)} has no native twin; over {_short(java.over)} it has.")
    if settings := [*inner.setters, *inner.words]:
        raise NoTwin(f"{_short(java.over)}'s {settings[0]} has no native twin.")
    if len(inner.arguments) > 1:
        raise ValueError(f"{_short(java.over)} takes one argument, its classifier.")
    (learner,) = inner.arguments or [Expression(J48)]
    return _wrapped(JavaClass(java.over, "", base=J48), learner)


def _arguments(java: JavaClass, expression: Expression) -> dict[str, Any]:
    for parameters in java.constructors:
        if len(parameters) == len(expression.arguments):
            return dict(zip(parameters, expression.arguments, strict=True))
    raise NoTwin(
        f"{_short(java.name)} with {len(expression.arguments)} arguments has no native twin. "
        f"It takes {' or '.join(_signatures(java))}."
    )


def _signatures(java: JavaClass) -> list[str]:
    inner = f"{_short(java.over)}(learner)" if java.over else "learner"
    # Without arguments, a method may wrap one that has no twin there.
    usable = [each for each in java.constructors if each or java.over in (None, java.base)]
    return [f"({', '.join(each)})".replace("estimator", inner) for each in usable]


def _setters(java: JavaClass, expression: Expression) -> dict[str, Any]:
    parameters = {}
    for given, value in expression.setters.items():
        setter = given[0].lower() + given[1:]
        if setter not in java.setters:
            meaning = f" ({java.lacking[setter]})" if setter in java.lacking else ""
            raise NoTwin(f"{_short(java.name)}'s {given}{meaning} has no native twin.")
        parameters[java.setters[setter]] = value
    return parameters


def _clustering(constant: Any) -> str:
    owner, _, name = constant.name.rpartition(".") if isinstance(constant, Expression) else ("", "", "")
    if not _is_called("mulan.classifier.meta.HierarchyBuilder.Method", owner):
        raise ValueError("HOMER's third argument is a constant such as HierarchyBuilder.Method.Clustering.")
    if name not in CLUSTERINGS:
        raise NoTwin(f"HOMER's method {name} has no native twin; {' and '.join(CLUSTERINGS)} have.")
    return CLUSTERINGS[name]
