"""The stack of an experiment: the releases of MEKA and Weka whose results both engines give."""

from typing import Any

from mekatwin.errors import InputError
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
