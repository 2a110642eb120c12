"""Weka's trees other than J48, its ensembles of one target, and ZeroR."""

from mekatwin_native.expressions.options import Option, integer, number
from mekatwin_native.expressions.registry.java_class import COMMON, WEKA, WRAPPER, JavaClass


def positive_or_none(word: str) -> int | None:
    """RandomTree takes 0 or less for "not set"."""
    return integer(word) if integer(word) > 0 else None


def depth_or_none(word: str) -> int | None:
    return integer(word) if integer(word) >= 0 else None


_SEED = {"-S": Option("seed", integer)}
_VARIANCE = {"-V": Option(None, number)}  # It concerns a numeric target.
_RANDOM_TREE = {
    "-K": Option("n_features", positive_or_none),
    "-M": Option("min_leaf", number),
    "-depth": Option("max_depth", positive_or_none),
    "-N": Option("n_folds", positive_or_none),
    "-U": Option("allow_unclassified"),
    "-B": Option("break_ties_randomly"),
    **_VARIANCE,
    **_SEED,
    **COMMON,
}
_BAGS = {
    "-P": Option("percent", integer),
    # These change what Weka prints or keeps, or its number of threads.
    "-print": Option(None),
    "-store-out-of-bag-predictions": Option(None),
    "-output-out-of-bag-complexity-statistics": Option(None),
    "-num-slots": Option(None, integer),
}
_ITERATED = {"-I": Option("n_members", integer), **_SEED, **WRAPPER}
_ITERATED_SETTERS = {"numIterations": "n_members", "seed": "seed", "classifier": "estimator"}

CLASSES = (
    JavaClass(
        WEKA + "trees.RandomTree",
        "RandomTree",
        options=_RANDOM_TREE,
        setters={"seed": "seed", "minNum": "min_leaf"},
    ),
    JavaClass(
        WEKA + "trees.RandomForest",
        "RandomForest",
        options={
            "-I": Option("n_trees", integer),
            "-O": Option(None),  # Prints the error out of the bags.
            "-attribute-importance": Option(None),
            **_BAGS,
            **_RANDOM_TREE,
        },
        setters={"numIterations": "n_trees", "bagSizePercent": "percent", "seed": "seed"},
    ),
    JavaClass(
        WEKA + "trees.REPTree",
        "REPTree",
        options={
            "-M": Option("min_leaf", integer),
            "-L": Option("max_depth", depth_or_none),
            "-N": Option("n_folds", integer),
            "-P": Option("unpruned"),
            "-I": Option("initial_count", number),
            "-R": Option("spread_initial_count"),
            **_VARIANCE,
            **_SEED,
            **COMMON,
        },
        setters={"numFolds": "n_folds", "noPruning": "unpruned", "seed": "seed"},
    ),
    JavaClass(WEKA + "trees.DecisionStump", "DecisionStump", options=COMMON),
    JavaClass(WEKA + "rules.ZeroR", "ZeroR", options=COMMON),
    JavaClass(
        WEKA + "meta.AdaBoostM1",
        "AdaBoostM1",
        options={
            "-P": Option("weight_percent", integer),
            "-Q": Option("resample"),
            "-resume": Option(None),  # Keeps the rows, for more rounds later.
            **_ITERATED,
        },
        setters={"weightThreshold": "weight_percent", "useResampling": "resample", **_ITERATED_SETTERS},
        base=WEKA + "trees.DecisionStump",
    ),
    JavaClass(
        WEKA + "meta.Bagging",
        "Bagging",
        options={"-represent-copies-using-weights": Option("copies_as_weights"), **_BAGS, **_ITERATED},
        lacking={"-O": "scoring the rows out of the bags, which changes a member such as IBk"},
        setters={"bagSizePercent": "percent", **_ITERATED_SETTERS},
        base=WEKA + "trees.REPTree",
    ),
)
