"""MEKA's methods that wrap another, and Mulan's stacking and BRkNN."""

from collections.abc import Callable, Iterator
from typing import Any

from mekatwin_native.errors import NoTwin
from mekatwin_native.expressions.options import Option, integer, number
from mekatwin_native.expressions.registry.java_class import J48, MEKA, MULAN, WRAPPER, JavaClass, constant_of

Parameters = dict[str, Any]

_SEEDED = {"-S": Option("seed", integer), **WRAPPER}
_ENSEMBLE = {"-I": Option("n_members", integer), "-P": Option("percent", integer), **_SEEDED}
_OF_FULL_BAGS = _ENSEMBLE | {"-P": Option(None, integer)}  # MEKA reads the bag's size, and never uses it.
_CALIBRATIONS = {"PCut1": "pcut1", "c": "pcut1", "PCutL": "pcutl", "C": "pcutl"}


def _node_threshold(word: str) -> Any:
    if word in _CALIBRATIONS:
        return _CALIBRATIONS[word]
    try:
        is_list = word.startswith("[") and word.endswith("]")
        return tuple(map(number, word[1:-1].split(","))) if is_list else number(word)
    except ValueError:
        raise ValueError("a number, PCut1, PCutL or a list such as [0.2,0.5,0.5]") from None


def _splitter(word: str) -> str:
    """Java takes any other word for "random" too."""
    return "cluster" if word == "cluster" else "random"


def _below(parameters: Parameters) -> Iterator[Any]:
    inner = parameters["estimator"]
    while inner is not None:
        yield inner
        inner = getattr(inner, "estimator", None)


def _class_names(parameters: Parameters) -> list[str]:
    return [type(inner).__name__ for inner in _below(parameters)]


def _sharing_the_test_row(name: str) -> Callable[[Parameters], Parameters]:
    """For a method whose models get one row in turn."""

    def finish(parameters: Parameters) -> Parameters:
        if "MBR" in _class_names(parameters):
            raise NoTwin(
                f"{name} over MBR has no native twin: MBR inserts columns into the test row, so that in Java "
                "the next model reads the wrong features."
            )
        return parameters

    return finish


def _of_a_hierarchy(name: str) -> Callable[[Parameters], Parameters]:
    def finish(parameters: Parameters) -> Parameters:
        if any(str(getattr(inner, "preset", "")).startswith("HOMER") for inner in _below(parameters)):
            raise NoTwin(f"{name} over MULAN's HOMER has no native twin, as it renames the labels.")
        if name == "ERFH" and _class_names(parameters)[1:2] == ["ClassifierChain"]:
            raise NoTwin("ERFH has no native twin over a method that wraps CC, which it would reseed.")
        return _sharing_the_test_row(name)(parameters)

    return finish


def _ensemble(name: str, options: dict[str, Option]) -> JavaClass:
    finish = _sharing_the_test_row(name)
    return JavaClass(
        f"{MEKA}meta.{name}", name, options=options, base=MEKA + "CC", reseeds=True, finish=finish
    )


CLASSES = (
    _ensemble("BaggingML", _OF_FULL_BAGS),
    _ensemble("BaggingMLdup", _ENSEMBLE),
    _ensemble("EnsembleML", _ENSEMBLE),
    _ensemble("RandomSubspaceML", {"-A": Option("feature_percent", integer), **_ENSEMBLE}),
    JavaClass(MEKA + "meta.MBR", "MBR", options=WRAPPER, base=MEKA + "BR"),
    JavaClass(MEKA + "meta.SubsetMapper", "SubsetMapper", options=WRAPPER, base=MEKA + "BR"),
    JavaClass(
        MEKA + "meta.HOMER",
        "MekaHOMER",
        options={
            "-k": Option("n_parts", integer),
            "-ls": Option("splitter", _splitter),
            "-t": Option("node_threshold", _node_threshold),
            **_SEEDED,
        },
        base=MEKA + "BR",
        finish=_of_a_hierarchy("HOMER"),
    ),
    JavaClass(
        MEKA + "meta.ERFH",
        "ERFH",
        options={"-T": Option("vote_threshold", number), **_OF_FULL_BAGS},
        base=MEKA + "BR",
        finish=_of_a_hierarchy("ERFH"),
    ),
    JavaClass(
        MEKA + "MULAN",
        "MulanWrapper",
        # MEKA lists -no-rename as a flag, but reads the next word as its value.
        options={"-S": Option("preset", str), "-no-rename": Option(None, str), **WRAPPER},
        base=J48,
    ),
    JavaClass(
        MULAN + "lazy.BRkNN",
        "BRkNN",
        lacking={"dfunc": "another distance", "distanceWeighting": "weighted neighbours"},
        constructors=((), ("k",), ("k", "extension")),
        setters={"kSelectionViaCV": "choose_k", "cvMaxK": "max_k"},
        readers={
            "extension": constant_of(
                MULAN + "lazy.BRkNN.ExtensionType", {"NONE": "none", "EXTA": "a", "EXTB": "b"}
            )
        },
    ),
    JavaClass(
        MULAN + "transformation.MultiLabelStacking",
        "MultiLabelStacking",
        lacking={"eval": "choosing the scores by an evaluator", "partialBuild": "training level by level"},
        constructors=((), ("estimator", "meta_estimator")),
        setters={
            "includeAttrs": "with_features",
            "metaAlgorithm": "meta_estimator",
            "metaPercentage": "label_share",
            "normalize": "normalize",
        },
        base=J48,
        also_wraps={"meta_estimator": J48},
    ),
)
