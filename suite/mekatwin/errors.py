"""The error for a mistake that the user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The command line prints the message alone and exits with 2."""


def unknown_name(kind: str, name: str, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among the valid ones, with the nearest that is."""
    choices = list(valid)
    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1)
    hint = (
        f"Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else f"Choose from: {', '.join(choices)}."
    )
    return InputError(f"Unknown {kind} {name!r}. {hint}")
