"""The Java originals behind fit and predict_proba."""

from mekatwin_bridge.errors import (
    BridgeError,
    JavaCrashed,
    JavaError,
    JavaOutOfMemory,
    JavaTimeout,
    JavaUnavailable,
)
from mekatwin_bridge.estimator import TimedScores
from mekatwin_bridge.jvm import close, environment
from mekatwin_bridge.learners import Meka, Mulan, Weka, list_classifiers
from mekatwin_bridge.methods import (
    HOMER,
    IBLR,
    AdaBoostMH,
    BaggingML,
    BinaryRelevance,
    CalibratedLabelRanking,
    ClassifierChain,
    EnsembleML,
    EnsembleOfClassifierChains,
    LabelCombination,
    LabelPowerset,
    MajorityLabelset,
    MLkNN,
    RAkEL,
)
from mekatwin_bridge.trees import J48

__all__ = [
    "HOMER",
    "IBLR",
    "J48",
    "AdaBoostMH",
    "BaggingML",
    "BinaryRelevance",
    "BridgeError",
    "CalibratedLabelRanking",
    "ClassifierChain",
    "EnsembleML",
    "EnsembleOfClassifierChains",
    "JavaCrashed",
    "JavaError",
    "JavaOutOfMemory",
    "JavaTimeout",
    "JavaUnavailable",
    "LabelCombination",
    "LabelPowerset",
    "MLkNN",
    "MajorityLabelset",
    "Meka",
    "Mulan",
    "RAkEL",
    "TimedScores",
    "Weka",
    "close",
    "environment",
    "list_classifiers",
]
