"""What the speed benchmarks share."""

import signal
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from time import process_time
from typing import Any

import numpy as np

from mekatwin.runs.storage.manifest import hardware


def fit_and_score(estimator: Any, X: Any, Y: np.ndarray, X_test: Any) -> tuple[Any, float]:
    """The scores, and the CPU seconds that `fit` and `predict_proba` took together."""
    start = process_time()
    estimator.fit(X, Y)
    scores = estimator.predict_proba(X_test)
    return scores, process_time() - start


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Raise TimeoutError in Python code that takes longer. Windows has no such timer."""

    def stop(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def add_choices(parser: ArgumentParser, **choices: Collection[str]) -> None:
    """Options that each take some of their names, with commas between them, and by default all."""
    for option, names in choices.items():
        parser.add_argument(f"--{option}", type=_some_of(names), default=list(names), help=",".join(names))


def _some_of(names: Collection[str]) -> Callable[[str], list[str]]:
    def read(text: str) -> list[str]:
        known = {name.lower(): name for name in names}
        if unknown := [word for word in text.split(",") if word.lower() not in known]:
            raise ArgumentTypeError(f"{unknown[0]} is not one of {', '.join(names)}")
        return [known[word.lower()] for word in text.split(",")]

    return read


def print_hardware() -> None:
    print(", ".join(f"{name}: {value}" for name, value in hardware().items()))


def print_header(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    print_row(columns)
    print("|---" * len(columns) + "|")


def print_row(cells: Iterable[Any]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
