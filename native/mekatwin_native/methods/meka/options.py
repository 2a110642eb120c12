"""The options, and the limits of the command line, that several of MEKA's declarations share."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mekatwin_native.core.declaration import WEKA, Configured
from mekatwin_native.core.options import Option, Parameters, integer, none_if_negative, zero_if_negative
from mekatwin_native.errors import NoTwin
from mekatwin_native.java.random import generator, next_below

SEED_OPTION = {"-S": Option("seed", integer, 0)}

TRELLIS_OPTIONS = {"-H": Option("width", none_if_negative, -1), "-L": Option("density", zero_if_negative, 1)}
DEPENDENCE_MEASURES = {
    "Ibf": "binary_information",
    "Ib": "binary_information",
    "I": "information",
    "C": "cooccurrence",
    "H": "conditional_entropy",
    "X": "chi_squared",
    "F": "frequency_ratio",
    "None": "none",
}


def count_or_range(word: str) -> int:
    """`PS` draws from a range such as 1-5 before it has read its seed, so always with the seed 0."""
    if word.find("-") <= 0:
        return integer(word)
    low, high = map(integer, word.split("-", 1))
    if high < low:
        raise ValueError("a whole number, or a range such as 1-5")
    return low + next_below(generator(0).tolist(), high - low + 1)


def _at_least_0(word: str) -> int:
    return max(count_or_range(word), 0)


PRUNING_OPTIONS = {"-P": Option("rare_count", _at_least_0, 0), "-N": Option("n_stand_ins", _at_least_0, 0)}
PRUNING_EXAMPLES = ("-P 1", "-P 1 -N 1", "-P 2 -N 3", "-P 1-3 -N 1-4", "-P 1 -N -2", "-P 99", "-S 4")


def lacks_labelsets(method: Configured, X: Any, Y: np.ndarray) -> bool:
    """With one label, or one labelset, Java may be left with a single class, which Weka refuses."""
    return Y.shape[1] == 1 or not np.ptp(Y, axis=0).any()


def trains_a_random_tree(method: Configured) -> bool:
    """For a method that trains the learner itself and no copy: `RandomTree` then fills in its own -K."""
    return method.base is not None and method.base.java.name == WEKA + "trees.RandomTree"


ENSEMBLE_OPTIONS = {
    "-S": Option("seed", integer, 1),
    "-I": Option("n_members", integer, 10),
    "-P": Option("percent", integer, 67),
}
# MEKA reads the bag's size, and never uses it.
FULL_BAG_OPTIONS = ENSEMBLE_OPTIONS | {"-P": Option(None, integer, 67)}


def estimators_within(parameters: Parameters) -> Iterator[Any]:
    """The estimator among the parameters, its own estimator, and so on."""
    inner = parameters["estimator"]
    while inner is not None:
        yield inner
        inner = getattr(inner, "estimator", None)


def refuse_mbr_within(name: str, parameters: Parameters) -> Parameters:
    """For a method that hands one test row to several models in turn."""
    if any(type(inner).__name__ == "MBR" for inner in estimators_within(parameters)):
        raise NoTwin(
            f"{name} over MBR has no native twin: MBR inserts columns into the test row, so that in Java "
            "the next model reads the wrong features."
        )
    return parameters
