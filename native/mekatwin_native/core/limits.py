"""The files on which a twin would not give Java's scores, and how each method reads a missing label.

Classes are known by name, so that asking imports none of them.
"""

from collections.abc import Iterator
from typing import Any

from mekatwin_native.core.header import read_header
from mekatwin_native.java.stacks import TODAY, legacy_behaviour

Parts = dict[str, list[Any]]
"""The estimators within a method by the names of their twins, outermost first."""

_FOREIGN = ""
_MULAN_CHAINS = {"MulanClassifierChain", "EnsembleOfClassifierChains"}
_STACKING = "MultiLabelStacking"
_FILTERED = {*_MULAN_CHAINS, _STACKING}
_RANDOM_TREES = {"RandomTree", "RandomForest"}
_RANDOMIZABLE = {*_RANDOM_TREES, "REPTree", "SGD", "Bagging", "AdaBoostM1"}
_BY_DISTANCE = {"IBk", "MLkNN", "BRkNN", "IBLR"}
_REPLACING_MISSING_VALUES = {"SMO", "SGD", "Logistic"}
_ON_LABEL_SUBSETS = {"RAkEL", "MulanRAkELd"}
_SCORING_IN_TRAINING = {"OneThreshold", "SCut", "RCut"}
_THRESHOLDERS = {*_SCORING_IN_TRAINING, "MLPTO", "ExampleBasedFMeasureOptimizer"}
# These show a learner only some of the rows that they score, or more, or with another class.
_REARRANGING_SCORED_ROWS = {"CalibratedLabelRanking", "HOMER", _STACKING, *_THRESHOLDERS}
_WITHOUT_JAVA = {"LabelPrior", "FewShot", "PCTForest", _FOREIGN}

# What becomes of a missing label. These tell it from both 0 and 1.
_SEEING_MISSING_LABELS = {
    *("BinaryRelevance", "QuickBinaryRelevance", "MBR", "CalibratedLabelRanking", "LabelPrior"),
    *("ClassifierChain", "QuickClassifierChain", "ProbabilisticClassifierChain", "MonteCarloClassifierChain"),
    *("ClassifierTrellis", "ConditionalDependencyNetwork", "ConditionalDependencyTrellis", *_MULAN_CHAINS),
    *("MLkNN", "BRkNN", "IBLR"),
}
# Java casts or rounds NaN to 0 in these.
_TAKING_MISSING_FOR_IRRELEVANT = {
    *("LabelCombination", "MekaPrunedSets", "ThresholdedPrunedSets", "MekaRAkEL", "MekaRAkELd", "HASEL"),
    *("FourClassPairwise", "RankingThreshold", "MajorityLabelset", "MekaHOMER"),
    *("LabelPowerset", "PPT", "MulanPrunedSets", "EnsembleOfPrunedSets"),
    *("IncludeLabelsClassifier", "AdaBoostMH", "MultiClassLearner"),
}
# And these leave it to the method that they wrap.
_PASSING_MISSING_LABELS_ON = {
    *("BaggingML", "BaggingMLdup", "EnsembleML", "RandomSubspaceML", "SubsetMapper", "MulanWrapper"),
    *(*_ON_LABEL_SUBSETS, "RCut", "MLPTO", "ExampleBasedFMeasureOptimizer"),
}


def _twin_name(estimator: object) -> str:
    """That of the nearest class of ours, or `_FOREIGN` for any other estimator."""
    for kind in type(estimator).__mro__:
        if kind.__module__.startswith("mekatwin_native."):
            return kind.__name__
    return _FOREIGN


def _parts(estimator: Any) -> Iterator[Any]:
    """It and all that it wraps, outermost first, but for default learners and bases, which have no limits."""
    yield estimator
    if _twin_name(estimator) == "MulanWrapper":
        yield from _parts(estimator._wrapped())
    elif _twin_name(estimator) != _FOREIGN:
        for inner in getattr(estimator, "estimator", None), getattr(estimator, "meta_estimator", None):
            yield from () if inner is None else _parts(inner)


def _by_name(method: Any) -> Parts:
    parts: Parts = {}
    for part in _parts(method):
        parts.setdefault(_twin_name(part), []).append(part)
    return parts


def _names_in(estimator: Any) -> set[str]:
    return {_twin_name(part) for part in _parts(estimator)}


def has_java(method: Any) -> bool:
    """Whether each of its parts has a Java original."""
    return _WITHOUT_JAVA.isdisjoint(_names_in(method))


def _label_reader(method: Any) -> Any:
    """The first method that does not just pass the labels on."""
    while (name := _twin_name(method)) in _PASSING_MISSING_LABELS_ON:
        method = method._wrapped() if name == "MulanWrapper" else method._base()
    return method


def sees_missing_labels(method: Any) -> bool:
    """Otherwise it is to be given 0 for them."""
    return _twin_name(_label_reader(method)) in _SEEING_MISSING_LABELS


def refusal(method: Any, header: Any) -> str | None:
    """The reason for `Method.inexact_on`."""
    read_header(header)
    try:
        parts = _by_name(method)
        reader = _label_reader(method) if header.has_missing_labels else None
    except (KeyError, TypeError, ValueError):  # A parameter is bad, and `check` says which.
        return None
    reasons = [_of_weights(method, header), _of_missing_labels(method, reader, header)]
    if _WITHOUT_JAVA.isdisjoint(parts):
        reasons += [_of_storage(parts, header), _of_columns(parts, header), _of_labels(parts, header)]
    return next((reason for each in reasons for reason in each), None)


def _of_weights(method: Any, header: Any) -> Iterator[str]:
    for part in _parts(method) if header.has_weights else ():
        if not getattr(part, "_accepts_weights", True):
            yield f"The rows have weights, and {type(part).__name__} takes none."


def _of_missing_labels(method: Any, reader: Any, header: Any) -> Iterator[str]:
    if reader is None:
        return
    name = _twin_name(reader)
    compares_labels = (
        (name == "ClassifierTrellis" and reader.reorder)
        or (name == "ConditionalDependencyTrellis" and reader.dependence is not None)
        or (name == "MekaHOMER" and (reader.splitter == "cluster" or isinstance(reader.node_threshold, str)))
        or (name == "MekaHOMER" and bool(header.label_values))
    )
    if compares_labels or name not in _SEEING_MISSING_LABELS | _TAKING_MISSING_FOR_IRRELEVANT:
        yield f"Some training labels are missing, and the twin {type(reader).__name__} takes no such rows."
    if legacy_behaviour(getattr(method, "stack", None)) != TODAY:
        yield "Some training labels are missing, and with such rows the twins follow only today's Java."


def _one_of(parts: Parts, names: set[str]) -> str | None:
    return min(names.intersection(parts), default=None)


def _seeded_by_text(parts: Parts) -> str | None:
    """A part whose seed comes from a printed row."""
    return _one_of(parts, _RANDOMIZABLE if _one_of(parts, _FILTERED) else _RANDOM_TREES)


def _of_storage(parts: Parts, header: Any) -> Iterator[str]:
    if header.storage == "mixed":
        name = _seeded_by_text(parts) or _one_of(parts, _BY_DISTANCE)
        if any(it.clustering == "em" for it in parts.get("HOMER", ())):
            name = "HOMER's clustering"
        if header.categories and (header.has_weights or "AdaBoostM1" in parts):  # Modes are then rounded.
            name = name or _one_of(parts, _REPLACING_MISSING_VALUES)
        if name:
            yield f"Some rows are sparse and some dense, which changes Java's {name}, and not the twin."
    if header.storage == "sparse" and "IBk" in parts and (name := _hiding_what_ibk_scores(parts)):
        yield f"On sparse rows, Java's {name} changes IBk's ranges in training, and the twin does not."


def _hiding_what_ibk_scores(parts: Parts) -> str | None:
    """A part that has `IBk` score training rows, in which the twin cannot tell if the class is stored."""
    if _of_mulan(parts) and any("IBk" in _names_in(it) for it in parts.get("AdaBoostM1", ())):
        return "AdaBoostM1"
    for first in (stacking.estimator for stacking in parts.get(_STACKING, ())):
        if _twin_name(first) != "IBk" and "IBk" in _names_in(first):
            return _STACKING
    for name in sorted(_SCORING_IN_TRAINING.intersection(parts)):
        if _names_in(parts[name][0].estimator) & _REARRANGING_SCORED_ROWS:
            return name
    return None


def _of_mulan(parts: Parts) -> set[str]:
    """The names of those that are Mulan's."""
    return {
        name
        for name, (part, *_) in parts.items()
        if name == "MultiClassLearner"
        or getattr(part, "label_place", "") == "last"
        or any(kind.__module__.startswith("mekatwin_native.methods.mulan.") for kind in type(part).__mro__)
    }


def _of_columns(parts: Parts, header: Any) -> Iterator[str]:
    if header.dates and (name := _seeded_by_text(parts) or _one_of(parts, {*_BY_DISTANCE, "MulanWrapper"})):
        yield f"A feature is a date, which Java's {name} does not treat as a number, as the twin would."
    if header.attribute_weights and (name := _one_of(parts, {"NaiveBayes", *_FILTERED})):
        yield f"Some columns have weights, which Java's {name} heeds, and the twin does not."


def _of_labels(parts: Parts, header: Any) -> Iterator[str]:
    if "MulanWrapper" in parts:  # It puts the labels last, and knows no hierarchy.
        if ("1", "0") in header.label_values.values():
            yield "A label is declared as {1,0}, which changes MEKA's MULAN, and not the twin."
        return
    if name := _misreading_turned_labels(parts, header):
        yield f"A label is declared as {{1,0}}, which changes Mulan's {name}, and not the twin."
    if name := _minding_label_places(parts, header):
        yield f"The twin of {name} cannot follow Mulan with the labels in these places among the columns."
    outermost = next((name for name in parts if name in {*_ON_LABEL_SUBSETS, "HOMER"}), None)
    if outermost in _ON_LABEL_SUBSETS and any(header.hierarchy.values()):  # The nodes of HOMER have none.
        yield f"The labels have a hierarchy, which changes Mulan's {outermost}, and not the twin."


def _misreading_turned_labels(parts: Parts, header: Any) -> str | None:
    """A part that goes by a label's codes, or by whether a sparse row stores it, and not by its values."""
    if not any(header.label_values.get(label, "01")[1] == "1" for label in header.relevant_first):
        return None
    if header.has_missing_labels:  # Where Mulan casts NaN to a code, it is then relevant.
        return min(_of_mulan(parts) - {"BinaryRelevance"}, default=None)
    by_codes = {*_FILTERED, "CalibratedLabelRanking", "HOMER"}
    return _one_of(parts, by_codes | {"MLkNN", "BRkNN"} if header.storage == "sparse" else by_codes)


def _minding_label_places(parts: Parts, header: Any) -> str | None:
    if not (places := read_header(header).relation.label_places):
        return None
    if any(it.with_features for it in parts.get(_STACKING, ())):  # It then declares the wrong columns.
        return _STACKING
    if not (name := _one_of(parts, _FILTERED)) or set(places) <= {0, len(header.feature_names)}:
        return None
    return name if name != _STACKING or _seeded_by_text(parts) else None
