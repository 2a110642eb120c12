"""What to compare, as the user states it in Python, in flags or in a TOML file."""

import tomllib
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any, Self

from mekatwin.data import corpora
from mekatwin.errors import InputError, unknown_name
from mekatwin.measures import MEASURES, PAPER_MEASURES
from mekatwin.measures.predictions import Threshold, check_threshold
from mekatwin.methods import ENGINES, PAPER_METHODS

PROTOCOLS = ("nested", "cv", "holdout")
LONGEST_TIME_LIMIT = 1e6


@dataclass(frozen=True, kw_only=True, eq=False)
class Experiment:
    """Datasets, methods and a protocol. docs/experiments.md describes each field."""

    data: Sequence[Any] = ()
    methods: Sequence[Any] = PAPER_METHODS
    engines: Sequence[str] | None = None
    """None runs each method natively where it can, and otherwise in Java."""
    protocol: str | None = None
    """None is "holdout" if the datasets have test files, and otherwise "nested"."""
    sizes: Sequence[int] | None = None
    """None is 2, 4, … 64 under the nested protocol, and otherwise the whole pool."""
    folds: int = 5
    max_folds: int | None = None
    """Run only the first so many of the folds."""
    repeats: int | None = None
    """None is 20 under the nested protocol, and otherwise 1."""
    seed: int = 0
    measures: Sequence[str] = ()
    """Beside the paper's, which every run has."""
    threshold: Threshold = 0.5
    keep_scores: bool = False
    control: bool = True
    time_limit: float = 600.0
    heap: str | None = None
    jars: Sequence[str | Path] = ()
    meka_version: str | None = None

    def __post_init__(self) -> None:
        for name, least in ("folds", 2), ("seed", 0):
            self._set(name, whole_number(name, getattr(self, name), least))
        for name in "max_folds", "repeats":
            if getattr(self, name) is not None:
                self._set(name, whole_number(name, getattr(self, name), 1))
        for name in "data", "methods", "jars":
            self._set(name, listed(getattr(self, name)))
        if self.sizes is not None:
            self._set("sizes", tuple(sorted({whole_number("A size", n, 1) for n in listed(self.sizes)})))
        if self.engines is not None:
            engines = {one_of("engine", engine, ENGINES) for engine in listed(self.engines)}
            self._set("engines", tuple(engine for engine in ENGINES if engine in engines))
        if self.protocol is not None:
            self._set("protocol", one_of("protocol", self.protocol, PROTOCOLS))
        self._set("measures", measure_names(self.measures))
        self._set("threshold", read_threshold(self.threshold))
        for name in "methods", "sizes", "engines":
            if getattr(self, name) == ():
                raise InputError(f"{name} must not be empty.")
        for name in "keep_scores", "control":
            if not isinstance(getattr(self, name), bool):
                raise InputError(f"{name} must be true or false, not {getattr(self, name)!r}.")
        for name, example in ("heap", "2g"), ("meka_version", "1.9.8"):
            if not isinstance(getattr(self, name), str | None):
                raise InputError(f'{name} must be text such as "{example}", not {getattr(self, name)!r}.')
        if not all(isinstance(jar, str | Path) for jar in self.jars):
            raise InputError(f"jars must be paths, not {list(self.jars)!r}.")
        is_number = isinstance(self.time_limit, Real) and not isinstance(self.time_limit, bool)
        if not (is_number and 0 < self.time_limit <= LONGEST_TIME_LIMIT):
            raise InputError(f"time_limit must be seconds, above 0 and up to 1e6, not {self.time_limit!r}.")

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)

    @classmethod
    def from_toml(cls, path: str | PathLike[str]) -> Self:
        """The experiment in a file, whose keys are the fields. Paths start from the file's folder."""
        path = Path(path)
        try:
            table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            check_keys(table, [field.name for field in fields(cls)])
            for key in table.keys() & {"data", "jars"}:
                table[key] = [_beside(path, item) for item in listed(table[key])]
            return cls(**table)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from None
        except (tomllib.TOMLDecodeError, InputError) as error:
            raise InputError(f"{path}: {error}") from None


def _beside(file: Path, item: Any) -> Any:
    """`item` with its paths taken from the folder of `file`. A corpus's name stays as it is."""
    if isinstance(item, Mapping):
        paths = {
            key for key, it in item.items() if key in ("source", "test") or str(it).lower().endswith(".xml")
        }
        return {key: _beside(file, it) if key in paths else it for key, it in item.items()}
    if isinstance(item, str) and not is_corpus(item):
        return file.parent / Path(item).expanduser()
    return item


def is_corpus(source: Any) -> bool:
    return isinstance(source, str) and source.lower() in corpora.NAMES


def listed(value: Any) -> tuple[Any, ...]:
    """A list as a tuple, where one item may stand for a list of one."""
    is_array = getattr(value, "ndim", None) == 1
    return tuple(value) if is_array or isinstance(value, list | tuple | range) else (value,)


def whole_number(what: str, value: Any, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or value < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def one_of(kind: str, name: Any, valid: Collection[str]) -> str:
    if str(name).strip().lower() not in valid:
        raise unknown_name(kind, str(name), valid)
    return str(name).strip().lower()


def check_keys(given: Iterable[str], valid: Collection[str], kind: str = "key") -> None:
    for key in given:
        if key not in valid:
            raise unknown_name(kind, str(key), valid)


def measure_names(names: Any) -> tuple[str, ...]:
    """The paper's measures and the named ones, in the table's order. "all" names them all."""
    asked = {one_of("measure", str(name).replace("-", "_"), [*MEASURES, "all"]) for name in listed(names)}
    return tuple(name for name in MEASURES if name in PAPER_MEASURES or asked & {name, "all"})


def read_threshold(value: Any) -> Threshold:
    value = str(value)  # Or true would pass for 1.
    if value.lower() == "pcut1":
        return "pcut1"
    with suppress(ValueError):
        value = float(value)
    check_threshold(value, None)
    return float(value)
