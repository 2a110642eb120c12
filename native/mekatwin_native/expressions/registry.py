"""The Java classes that have a twin: their options, their constructors and Java's defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mekatwin_native.expressions.options import Option, integer, number

WEKA, MEKA, MULAN = "weka.classifiers.", "meka.classifiers.multilabel.", "mulan.classifier."
J48 = WEKA + "trees.J48"


@dataclass(frozen=True)
class JavaClass:
    """`native` names the twin's class. `defaults` has Java's, where the twin's class has others."""

    name: str
    native: str
    defaults: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Option] = field(default_factory=dict)
    lacking: Mapping[str, str] = field(default_factory=dict)
    """The options and setters without a twin, each with its meaning."""
    constructors: tuple[tuple[str, ...], ...] = ((),)
    """For each, the parameters that its arguments set."""
    setters: Mapping[str, str] = field(default_factory=dict)
    base: str | None = None
    """The class of what it wraps, unless that is given."""
    over: str | None = None
    """For a Mulan method that wraps another: the one with which it has a twin."""


# Every classifier of Weka and MEKA takes these, which change what is printed or checked, and no score.
_COMMON = {
    "-output-debug-info": Option(None),
    "-do-not-check-capabilities": Option(None),
    "-num-decimal-places": Option(None, integer),
    "-batch-size": Option(None, str),
}
_WRAPPER = {"-W": Option("estimator", str), **_COMMON}
_ENSEMBLE = {"-S": Option("seed", integer), "-I": Option("n_members", integer), **_WRAPPER}

LEARNERS = (
    JavaClass(
        J48,
        "J48",
        options={
            "-C": Option("confidence", number),
            "-M": Option("min_leaf", integer),
            "-U": Option("unpruned"),
            "-O": Option("collapse", value=False),
            "-S": Option("subtree_raising", value=False),
            "-A": Option("laplace"),
            "-J": Option("mdl_correction", value=False),
            "-L": Option(None),  # Keeps the training rows in the tree.
            **_COMMON,
        },
        lacking={
            "-B": "binary splits",
            "-R": "reduced-error pruning, which also throws in Weka 3.9.7",
            "-N": "the folds of reduced-error pruning",
            "-Q": "the seed of reduced-error pruning",
            "-doNotMakeSplitPointActualValue": "thresholds halfway between values",
        },
        setters={
            "confidenceFactor": "confidence",
            "minNumObj": "min_leaf",
            "unpruned": "unpruned",
            "collapseTree": "collapse",
            "subtreeRaising": "subtree_raising",
            "useLaplace": "laplace",
            "useMDLcorrection": "mdl_correction",
        },
    ),
    JavaClass(
        WEKA + "bayes.NaiveBayes",
        "NaiveBayes",
        options={"-O": Option(None), **_COMMON},  # -O prints the model in an older layout.
        lacking={"-K": "kernel density estimates", "-D": "supervised discretisation"},
    ),
    JavaClass(
        WEKA + "functions.Logistic",
        "Logistic",
        options={
            "-R": Option("ridge", number),
            "-M": Option("max_iterations", integer),
            "-S": Option("standardize", value=False),
            **_COMMON,
        },
        lacking={"-C": "conjugate gradients"},
        setters={"ridge": "ridge", "maxIts": "max_iterations"},
    ),
)

MEKA_METHODS = (
    JavaClass(MEKA + "MajorityLabelset", "MajorityLabelset", options=_COMMON),
    JavaClass(MEKA + "BR", "BinaryRelevance", options=_WRAPPER, base=J48),
    JavaClass(MEKA + "CC", "ClassifierChain", options={"-S": Option("seed", integer), **_WRAPPER}, base=J48),
    JavaClass(MEKA + "LC", "LabelCombination", options=_WRAPPER, base=J48),
    JavaClass(
        MEKA + "meta.BaggingML",
        "BaggingML",
        options={"-P": Option(None, integer), **_ENSEMBLE},  # MEKA reads the bag's size, and never uses it.
        base=MEKA + "CC",
    ),
    JavaClass(
        MEKA + "meta.EnsembleML",
        "EnsembleML",
        options={"-P": Option("percent", integer), **_ENSEMBLE},
        base=MEKA + "CC",
    ),
)

_BINARY_RELEVANCE = MULAN + "transformation.BinaryRelevance"
_LABEL_POWERSET = MULAN + "transformation.LabelPowerset"
_ON_A_LEARNER = ((), ("estimator",))

MULAN_METHODS = (
    JavaClass(_BINARY_RELEVANCE, "BinaryRelevance", constructors=_ON_A_LEARNER, base=J48),
    JavaClass(
        MULAN + "transformation.CalibratedLabelRanking",
        "CalibratedLabelRanking",
        lacking={"standardVoting": "QWeighted voting"},
        constructors=_ON_A_LEARNER,
        base=J48,
    ),
    JavaClass(MULAN + "transformation.AdaBoostMH", "AdaBoostMH"),
    JavaClass(
        MULAN + "lazy.MLkNN",
        "MLkNN",
        defaults={"k": 10},
        lacking={"dfunc": "another distance", "distanceWeighting": "weighted neighbours"},
        constructors=((), ("k", "smoothing")),
    ),
    JavaClass(
        MULAN + "meta.RAkEL",
        "RAkEL",
        defaults={"n_models": None, "subset_size": 3},
        lacking={"threshold": "Mulan's own decisions"},
        constructors=(*_ON_A_LEARNER, ("estimator", "n_models", "subset_size")),
        setters={"seed": "seed", "numModels": "n_models", "sizeOfSubset": "subset_size"},
        base=_BINARY_RELEVANCE,
        over=_LABEL_POWERSET,
    ),
    JavaClass(
        MULAN + "meta.HOMER",
        "HOMER",
        defaults={"clustering": "balanced"},
        constructors=((), ("estimator", "n_clusters", "clustering")),
        base=_BINARY_RELEVANCE,
        over=_BINARY_RELEVANCE,
    ),
)

CLUSTERINGS = {"Clustering": "em", "BalancedClustering": "balanced"}
