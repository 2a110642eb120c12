"""MEKA's multi-label classifiers twice: the Java originals, and a native twin with the same scores."""

from importlib import import_module
from typing import Any

# Everything loads on first use, so that the command line starts at once.
_ENGINES = ("native", "bridge")
_HOMES = {
    "Dataset": "mekatwin.data",
    "load_dataset": "mekatwin.data",
    "load_pair": "mekatwin.data",
    "write_arff": "mekatwin.data",
    "InputError": "mekatwin.errors",
    "get_scorer": "mekatwin.measures",
    "log_loss": "mekatwin.measures",
    "measure": "mekatwin.measures",
    "ranking_loss": "mekatwin.measures",
    "make_classifier": "mekatwin.methods",
    "assert_parity": "mekatwin.parity",
    "Experiment": "mekatwin.runs",
    "RunStopped": "mekatwin.runs",
    "measure_run": "mekatwin.runs",
    "open_run": "mekatwin.runs",
    "run_experiment": "mekatwin.runs",
}

__all__ = sorted([*_ENGINES, *_HOMES])


def __getattr__(name: str) -> Any:
    if name in _ENGINES:
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'mekatwin' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
