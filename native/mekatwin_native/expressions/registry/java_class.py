"""How a Java class that has a twin is described: its options, its constructors and Java's defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mekatwin_native.expressions.options import Option, integer

WEKA, MEKA, MULAN = "weka.classifiers.", "meka.classifiers.multilabel.", "mulan.classifier."
J48 = WEKA + "trees.J48"


@dataclass(frozen=True)
class JavaClass:
    """`native` names the twin's class. `defaults` has Java's, where the twin's class has others."""

    name: str
    native: str
    defaults: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Option] = field(default_factory=dict)
    lacking: Mapping[str, str] = field(default_factory=dict)
    """The options and setters without a twin, each with its meaning."""
    constructors: tuple[tuple[str, ...], ...] = ((),)
    """For each, the parameters that its arguments set."""
    setters: Mapping[str, str] = field(default_factory=dict)
    base: str | None = None
    """The class of what it wraps, unless that is given."""
    over: str | None = None
    """For a Mulan method that wraps another: the one with which it has a twin."""


# Every classifier of Weka and MEKA takes these, which change what is printed or checked, and no score.
COMMON = {
    "-output-debug-info": Option(None),
    "-do-not-check-capabilities": Option(None),
    "-num-decimal-places": Option(None, integer),
    "-batch-size": Option(None, str),
}
WRAPPER = {"-W": Option("estimator", str), **COMMON}
