"""MEKA's and Mulan's multi-label classifiers in Python, on compiled kernels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mekatwin_native.migration import find_old_modules

# The registry. A name's module loads on first use, and with it only the kernels that it needs.
_HOMES = {
    "AdaBoostMH": "methods.mulan.adaboost.method",
    "BaggingML": "methods.meka.ensembles",
    "BinaryRelevance": "methods.meka.binary_relevance",
    "CalibratedLabelRanking": "methods.mulan.pairwise",
    "ClassifierChain": "methods.meka.chain",
    "EnsembleML": "methods.meka.ensembles",
    "FewShot": "own.few_shot.method",
    "HOMER": "methods.mulan.homer.method",
    "J48": "learners.j48.learner",
    "LabelCombination": "methods.meka.label_combination",
    "LabelPrior": "own.prior",
    "MLkNN": "methods.mulan.mlknn.method",
    "MajorityLabelset": "methods.meka.majority_labelset",
    "NoTwin": "errors",
    "PCTForest": "own.pct.method",
    "RAkEL": "methods.mulan.rakel",
    "TooLarge": "errors",
    "compile_kernels": "warm_up",
}

__all__ = sorted(_HOMES)

find_old_modules()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
