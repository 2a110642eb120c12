"""The options of a Java class: how each is read from a command line, and how Java prints it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from mekatwin_native.errors import NoTwin
from mekatwin_native.java.syntax import Expression, is_called

Parameters = dict[str, Any]
"""The arguments of a twin's constructor."""

_JAVA_NUMBER = re.compile(r"([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)[dDfF]?")


class Option(NamedTuple):
    """An option of a command line, such as `Option("seed", integer, 1)` or the flag `Option("unpruned")`."""

    parameter: str | None
    """The twin's parameter. None if the option changes no score, or sets several `parameters`."""
    read: Callable[[str], Any] | None = None
    """Converts the next word, or raises ValueError with what it wants. None for a flag."""
    default: Any = False
    """Java's, as `getOptions` prints it. Its type says how a value is printed. Special cases are below."""
    value: Any = True
    """What a flag sets its parameter to."""
    parameters: Callable[[Any], Parameters] | None = None
    """Makes several parameters of the value."""
    hidden_by: str | None = None
    """A flag beside which Java does not print this option."""


IF_POSITIVE = object()
"""The default of a whole number that is printed only if it is above 0."""

UNPRINTED = object()
"""The default of an option that `mekatwin meka` cannot print. A command with it runs in Java."""


class Only(str):
    """The default of an option for which `mekatwin meka` can print no other value."""


@dataclass(frozen=True)
class Part:
    """The default of an option whose value is a class with its own options: the first of these."""

    declarations: Sequence[Any]


def integer(word: str) -> int:
    if not re.fullmatch(r"[-+]?[0-9]{1,10}", word) or not -(2**31) <= int(word) < 2**31:
        raise ValueError("a whole number")
    return int(word)


def number(word: str) -> float:
    if not (found := _JAVA_NUMBER.fullmatch(word.strip())):
        raise ValueError("a number")
    return float(found[1])


def is_positive(word: str) -> bool:
    return integer(word) > 0


def positive_or_none(word: str) -> int | None:
    return integer(word) if integer(word) > 0 else None


def none_if_negative(word: str) -> int | None:
    return integer(word) if integer(word) >= 0 else None


def zero_if_negative(word: str) -> int:
    return max(integer(word), 0)


def word_of(meanings: Mapping[str, Any]) -> Callable[[str], Any]:
    """A reader of one of these words."""

    def read(word: str) -> Any:
        if word not in meanings:
            raise ValueError(f"one of {', '.join(meanings)}")
        return meanings[word]

    return read


def numbered(*choices: str) -> Callable[[str], str]:
    """A reader of a choice that Java knows by its number, from 0."""

    def read(word: str) -> str:
        if not 0 <= integer(word) < len(choices):
            raise ValueError(" or ".join(f"{position} ({choice})" for position, choice in enumerate(choices)))
        return choices[int(word)]

    return read


def constant_of(enum: str, values: Mapping[str, Any]) -> Callable[[Any], Any]:
    """A reader of a constructor's argument that is a constant of a Java enum."""
    short = ".".join(enum.split(".")[-2:])

    def read(given: Any) -> Any:
        owner, _, name = given.name.rpartition(".") if isinstance(given, Expression) else ("", "", "")
        if not is_called(enum, owner):
            raise ValueError(f"Expected a constant such as {short}.{next(iter(values))}.")
        if name not in values:
            raise NoTwin(f"{short}.{name} has no native twin; {' and '.join(values)} have.")
        return values[name]

    return read


# Every classifier of Weka and MEKA takes these, which change what is printed or checked, and no score.
COMMON_OPTIONS = {
    "-output-debug-info": Option(None, default=UNPRINTED),
    "-do-not-check-capabilities": Option(None, default=UNPRINTED),
    "-num-decimal-places": Option(None, integer, UNPRINTED),
    "-batch-size": Option(None, str, UNPRINTED),
}


def take_options(
    owner: str, words: Sequence[str], options: Mapping[str, Option], lacking: Mapping[str, str]
) -> tuple[Parameters, tuple[str, ...]]:
    """The parameters that the words before `--` set, and the words after it. An unknown word is an error."""
    parameters: Parameters = {}
    seen: set[str] = set()
    remaining = iter(words)
    for word in remaining:
        if word == "--":
            break
        if word in lacking:
            raise NoTwin(f"{owner}'s option {word} ({lacking[word]}) has no native twin.")
        if word not in options:
            own = ", ".join(name for name in options if len(name) <= 3) or "none"
            wraps = any(option.parameter == "estimator" for option in options.values())
            hint = " Its learner's options come after --." if wraps else ""
            raise ValueError(f"{owner} has no option {word}; it has {own}.{hint}")
        if word in seen:
            raise ValueError(f"{owner}'s option {word} is given twice.")
        seen.add(word)
        parameter, read, _, value, several, _ = options[word]
        if read:
            value = _value_of(owner, word, next(remaining, "--"), read)
        if parameter in parameters:
            raise ValueError(f"{owner}'s option {word} cannot go with another that sets its {parameter}.")
        if parameter:
            parameters[parameter] = value
        if several:
            parameters.update(several(value))
    return parameters, tuple(remaining)


def _value_of(owner: str, option: str, word: str, read: Callable[[str], Any]) -> Any:
    if word == "--":
        raise ValueError(f"{owner}'s option {option} needs a value.")
    try:
        return read(word)
    except ValueError as wanted:
        raise ValueError(f"{owner}'s option {option} takes {wanted}, not {word!r}.") from None
