"""The stack of an experiment: the releases of MEKA and Weka whose results both engines give."""

from typing import Any

from mekatwin.errors import InputError
from mekatwin.methods.nesting import engine_of, parts
from mekatwin_jars.stacks import TODAY, find_stack

TEXTS_ARE_TODAYS = "The twin reads a Java text only as today's Java does, and older defaults differ."


def read_stack(value: Any) -> str | None:
    """An older stack's name, or None for today's."""
    try:
        name = find_stack(value).name
    except ValueError as error:
        raise InputError(str(error).replace("stack", "The stack", 1)) from None
    return None if name == TODAY else name


def stack_title(stack: str | None) -> str:
    found = find_stack(stack)
    return f"{found.name} ({found.releases})"


def give_stack(estimator: Any, stack: str | None) -> None:
    """Make each twin in it, at any depth, follow the stack, unless it has been given its own."""
    for part in parts(estimator) if stack else ():
        if engine_of(part) == "native" and getattr(part, "stack", False) is None:
            part.stack = stack


def cannot_follow(estimator: Any, stack: str) -> str | None:
    """Why a twin in it cannot follow an older stack. Estimators without a Java original are free to run."""
    from mekatwin_native.services import refusal

    reasons = (refusal(part, stack) for part in parts(estimator) if engine_of(part) == "native")
    return next(filter(None, reasons), None)
