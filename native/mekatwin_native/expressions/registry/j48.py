"""J48's options."""

from mekatwin_native.expressions.options import Option, integer, number
from mekatwin_native.expressions.registry.java_class import COMMON, J48, JavaClass

CLASSES = (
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
            "-B": Option("binary_splits"),
            "-doNotMakeSplitPointActualValue": Option("midpoints"),
            "-L": Option(None),  # Keeps the training rows in the tree.
            **COMMON,
        },
        lacking={
            "-R": "reduced-error pruning, which also throws in Weka 3.9.7",
            "-N": "the folds of reduced-error pruning",
            "-Q": "the seed of reduced-error pruning",
        },
        setters={
            "confidenceFactor": "confidence",
            "minNumObj": "min_leaf",
            "unpruned": "unpruned",
            "collapseTree": "collapse",
            "subtreeRaising": "subtree_raising",
            "useLaplace": "laplace",
            "binarySplits": "binary_splits",
            "doNotMakeSplitPointActualValue": "midpoints",
            "useMDLcorrection": "mdl_correction",
        },
    ),
)
