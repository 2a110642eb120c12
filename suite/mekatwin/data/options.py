"""What the user says about how to read a file, and which columns that names."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TypeAlias

from mekatwin.data.table import folded, listed, shown
from mekatwin.errors import InputError, unknown_name

Columns: TypeAlias = str | Iterable[str] | None
Labels: TypeAlias = Columns | int | os.PathLike[str]

ROLES = ("ignore", "text", "categorical", "numeric")


@dataclass(frozen=True, kw_only=True)
class Options:
    labels: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    decimal: str | None = None
    sheet: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal is '.' or ',', not {self.decimal!r}.")

    def label_count(self) -> int | None:
        """The labels as MEKA counts them, if that is how they were given."""
        if len(self.labels) == 1 and re.fullmatch(r"-?[0-9]{1,9}", self.labels[0]):
            return int(self.labels[0])
        return None

    def roles(self, origin: str, names: Sequence[str]) -> dict[str, str]:
        """The role of each column that an option other than the labels names."""
        roles: dict[str, str] = {}
        names = list(dict.fromkeys(names))
        for role in ROLES:
            for name in find_columns(origin, names, getattr(self, role), f"--{role}"):
                if roles.setdefault(name, role) not in (role, "ignore"):
                    raise InputError(f"{origin}: {shown(name)} is given to --{roles[name]} and --{role}.")
        return roles


def as_words(value: Labels) -> tuple[str, ...]:
    if value is None:
        return ()
    return (
        tuple(map(str, value))
        if isinstance(value, Iterable) and not isinstance(value, str)
        else (str(value),)
    )


def find_columns(origin: str, names: Sequence[str], wanted: Sequence[str], option: str) -> list[str]:
    """The columns that `wanted` names, in its order: each is a name, a pattern or a list with commas."""
    known = set(names) if wanted else set()
    found: list[str] = []
    for word in wanted:
        for part in [word] if word in known else filter(None, map(str.strip, word.split(","))):
            matches = [part] if part in known else matching(names, part)
            if not matches:
                hint = str(unknown_name("column", part, names)) if len(names) <= 50_000 else ""
                _, asks, nearest = hint.partition("Did you mean")
                advice = asks + nearest or f"The columns are {listed(names, 12)}."
                raise InputError(f"{origin}: no column matches {shown(part)}, given to {option}. {advice}")
            found += matches
    return list(dict.fromkeys(found))


def matching(names: Iterable[str], pattern: str) -> list[str]:
    """Letter case does not count, and only * and ? are special."""
    wanted = folded(pattern).replace("[", "[[]")
    return [name for name in names if fnmatchcase(folded(name), wanted)]
