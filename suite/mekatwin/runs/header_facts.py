"""Which facts of a file's header a method's scores depend on.

A fingerprint covers only the values. These facts complete a cell's key: where one that a method reads has
changed, its cells are computed again, and the other methods' stay.
"""

import json
import re
from hashlib import sha256
from typing import Any

from mekatwin.data import Dataset
from mekatwin.methods import MethodSpec
from mekatwin.methods.nesting import parts

Facts = dict[str, str]
"""A digest of each fact in which a dataset differs from bare arrays."""

# Each of these prints a training row, and makes a seed of the text.
_ROW_TEXT = {"RandomTree", "RandomForest", "RandomCommittee", "RandomSubSpace", "FilteredClassifier", "JRip"}
_ROW_TEXT |= {"Vote", "MultiClassClassifier", "CostSensitiveClassifier"}
_MULAN_CHAINS = {"MulanClassifierChain", "EnsembleOfClassifierChains", "MultiLabelStacking"}
_MULAN_SUBSETS = {"SubsetLearner", "EnsembleOfSubsetLearners"}
_DISTANCES = {"IBk", "LWL", "MLkNN", "BRkNN", "IBLR", "IBLR_ML", "ClusteringBased", "HOMER"}
_SEEDED_LEARNERS = {"REPTree", "SGD", "Bagging", "AdaBoostM1"}
_FEWEST_NAMES_THAT_COLLIDE = 11
_KNOWN_PACKAGES = ("meka", "mulan", "weka", "mekatwin", "sklearn")


def facts_of(data: Dataset) -> Facts:
    header, n_labels = data.header, len(data.label_names)
    groups = [name.partition(".")[0] for name in header.label_names]
    are_numbered = data.label_names == [f"y{label}" for label in range(n_labels)]
    last_places = tuple(range(len(data.feature_names), len(data.feature_names) + n_labels))
    named = {at: it for at, it in header.categories.items() if it != tuple(map(str, range(len(it))))}
    facts: dict[str, Any] = {
        "label names": not (are_numbered and n_labels < _FEWEST_NAMES_THAT_COLLIDE)
        and [header.label_names, list(header.hierarchy)],
        "label groups": len(set(groups)) < n_labels and list(map(groups.index, groups)),
        "feature names": header.feature_names,
        "value names": (named or header.dates) and [named, header.dates],
        "label values": header.label_values,
        "relevant first": sorted(header.relevant_first),
        "label positions": header.label_positions != last_places and header.label_positions,
        "storage": header.storage != "dense" and data.is_sparse_row.tolist(),
        "hierarchy": {name: parent for name, parent in header.hierarchy.items() if parent},
        "attribute weights": header.attribute_weights,
        "gathered columns": sorted([*data.undeclared, *data.texts]),
    }
    return {name: sha256(json.dumps(it).encode()).hexdigest()[:12] for name, it in facts.items() if it}


def classes_in(spec: MethodSpec) -> set[str]:
    """The short names of the classes that it consists of: its twin's, or else the words of its text."""
    names = set()
    for variant in spec.variants:
        if variant.refusal("native"):
            names |= {*re.findall(r"\w+", variant.text)}
            # A class from the user's own jar may read anything.
            packages = re.findall(r"(?<![\w.])([a-z]\w*)\.[\w.]*[A-Z]", variant.text)
            names |= {"unknown"} if set(packages) - {*_KNOWN_PACKAGES, "bridge"} else set()
            continue
        for part in parts(variant.make("native")):
            names |= {type(part).__name__, *re.findall(r"\w+", str(getattr(part, "preset", "")))}
            names |= {"mulan"} if _is_mulans(part) else set()
    return names


def _is_mulans(part: Any) -> bool:
    return ".mulan." in type(part).__module__ or getattr(part, "label_place", None) == "last"


def facts_read_by(classes: set[str]) -> set[str]:
    # Mulan's chains pass the seed of a row's text on to any learner that takes one.
    reads_text = classes & _ROW_TEXT or (classes & _MULAN_CHAINS and classes & _SEEDED_LEARNERS)
    is_mulans = classes & {"mulan", "MulanWrapper", "MULAN"}
    readers = {
        "label names": classes & {"HOMER", "HMC", *_MULAN_SUBSETS}
        or (reads_text and "IncludeLabelsClassifier" in classes),
        "label groups": "HASEL" in classes,
        "feature names": any(it == "HoeffdingTree" or it.endswith("Updateable") for it in classes),
        "value names": reads_text,
        "label values": reads_text or classes & {"MekaHOMER", "ERFH"},
        "relevant first": is_mulans,
        "label positions": is_mulans and (reads_text or classes & (_MULAN_CHAINS | _MULAN_SUBSETS)),
        "storage": reads_text or classes & _DISTANCES,
        "hierarchy": is_mulans and classes & {"HMC", "HOMER", "RAkEL", "MulanRAkELd", *_MULAN_SUBSETS},
        "attribute weights": classes & {"NaiveBayes", "NaiveBayesUpdateable", "FilteredClassifier"},
    }
    return {fact for fact, is_read in readers.items() if is_read or "unknown" in classes}
