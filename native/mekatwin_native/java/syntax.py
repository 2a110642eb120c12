"""The two ways to write a Java classifier, read into one tree. Nothing here knows any class."""

import ast
import re
from dataclasses import dataclass, field
from typing import Any

_WORD = re.compile(r'\s*(?:"((?:[^"\\]|\\.)*)"|([^\s"]\S*))', re.DOTALL)
_JAVA_CONSTANTS = {"true": True, "false": False, "null": None}
DEEPEST = 20


@dataclass(frozen=True)
class Expression:
    """A class, with its constructor's arguments, values for its setters, and the words of its options.

    An argument is a value or another expression. A constant such as `Method.Random` is one without brackets.
    """

    name: str
    arguments: tuple[Any, ...] = ()
    setters: dict[str, Any] = field(default_factory=dict)
    words: tuple[str, ...] = ()


def is_called(full_name: str, name: str) -> bool:
    """A class goes by any ending of its name, with or without its project's in front, as in `meka.CC`."""
    project, _, rest = name.partition(".")
    return f".{full_name}".endswith(f".{name}") or (
        full_name.startswith(f"{project}.") and bool(rest) and full_name.endswith(f".{rest}")
    )


def read_command_line(text: str) -> Expression:
    words = split_words(text.replace("\\\n", " "))
    if not words:
        raise ValueError("The method's text is empty.")
    if words.count("--") > DEEPEST:
        raise ValueError(f"Classifiers can be nested {DEEPEST} deep.")
    return Expression(words[0], words=words[1:])


def split_words(line: str) -> tuple[str, ...]:
    """At spaces, but for those in double quotes (`weka.core.Utils.splitOptions`)."""
    words, position = [], 0
    while word := _WORD.match(line, position):
        words.append(word[2] or re.sub(r"""\\([\\'"])""", r"\1", word[1]))
        position = word.end()
    if line[position:].strip():
        raise ValueError(f"A quote is not closed in {line.strip()!r}.")
    return tuple(filter(None, words))


def read_constructor(text: str) -> Expression:
    """Such as `RAkEL(LabelPowerset(J48(options="-M 1")), 10, 3, seed=1)`. Nothing is run as Python."""
    try:
        expression = _read(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, TypeError, ValueError, RecursionError, MemoryError):
        expression = None
    if not isinstance(expression, Expression):
        raise ValueError(f"Cannot read {text!r}. A Mulan constructor is like 'mulan.MLkNN(5, 1.0)'.")
    return expression


def _read(node: ast.expr) -> Any:
    match node:
        case ast.Name(id=name) if name in _JAVA_CONSTANTS:
            return _JAVA_CONSTANTS[name]
        case ast.Name() | ast.Attribute():
            return Expression(ast.unparse(node))
        case ast.Call():
            setters = {str(keyword.arg): _read(keyword.value) for keyword in node.keywords}
            words = split_words(setters.pop("options", ""))
            return Expression(ast.unparse(node.func), tuple(map(_read, node.args)), setters, words)
    return ast.literal_eval(node)
