"""MEKA's and Mulan's multi-label classifiers in Python, on compiled kernels."""

from importlib import import_module
from typing import Any

# A method's module loads on first use, and with it only the kernels that it needs.
_HOMES = {
    "AdaBoostMH": "adaboost",
    "BaggingML": "ensembles",
    "BinaryRelevance": "binary_relevance",
    "CalibratedLabelRanking": "pairwise",
    "ClassifierChain": "chain",
    "EnsembleML": "ensembles",
    "FewShot": "few_shot.learner",
    "HOMER": "homer",
    "J48": "j48",
    "LabelCombination": "powerset",
    "LabelPrior": "prior",
    "MLkNN": "mlknn",
    "MajorityLabelset": "baseline",
    "PCTForest": "pct.learner",
    "RAkEL": "powerset",
    "compile_kernels": "warm_up",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
