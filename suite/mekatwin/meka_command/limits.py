"""Where MEKA's command line would not print the twin's numbers. Each check raises `NeedsJava`.

A twin equals a new Java object that is trained once, prints nothing, and scores rows without labels.
The command line departs from each of these.
"""

from collections.abc import Iterable

import numpy as np

from mekatwin.data import Dataset
from mekatwin.meka_command import NeedsJava
from mekatwin.meka_command.arguments import Arguments
from mekatwin.meka_command.classifier import Classifier

_READS_LABELS = {"CDN": "starts from the labels in a test row", "MBR": "alters the rows that it scores"}
_WITHOUT_SEED = ("J48", "DecisionStump", "NaiveBayes", "NaiveBayesMultinomial", "Logistic", "IBk", "SMO")
_HIERARCHIES = ("HOMER", "ERFH")
_ON_LABELSETS = ("LC", "PS", "PSt", "RAkEL", "RAkELd", "HASEL", "FW", "RT")
_MULAN_METHODS = ("BR", "CLR", "RAkEL1", "RAkEL2", "MLkNN")


def check_arguments(arguments: Arguments) -> None:
    for is_given, reason in [
        (arguments.wants_help, "-h asks for MEKA's own help"),
        (arguments.threaded, "-Thr is not twinned"),
        (arguments.cross_validate and arguments.fold_folder, "-x-out-dir is not twinned"),
        (
            not arguments.cross_validate
            and arguments.predictions
            and not arguments.predictions.endswith(".arff"),
            "the twin writes predictions only to a file that ends in .arff",
        ),
    ]:
        if is_given:
            raise NeedsJava(reason)


def check_classifier(classifier: Classifier, arguments: Arguments) -> None:
    if classifier.short_name == "MajorityLabelset":
        raise NeedsJava("MajorityLabelset gets the multi-target measures, which the twin does not print")
    # A saved model may be asked for -predictions later.
    wants_predictions = arguments.dump or (arguments.predictions and not arguments.cross_validate)
    for part in classifier.nested():
        name, settings = part.short_name, part.settings
        if wants_predictions and name in _READS_LABELS:
            raise NeedsJava(f"{name} {_READS_LABELS[name]}, which shows in -predictions")
        if name == "J48" and settings["-U"] and (settings["-S"] or settings["-C"] != 0.25):
            raise NeedsJava("Weka refuses J48's -U beside -C or -S")
        if name == "MULAN" and not (part is classifier and _is_quiet(part)):
            raise NeedsJava("this use of MULAN prints its learner")
        if name == "PMCC" and settings["-O"] > 0:
            raise NeedsJava("PMCC prints its search under -O")
        if (name == "CT" and settings["-Is"] > 0) or (name == "CDT" and settings["-X"] != "None"):
            raise NeedsJava(f"Java's {name} may throw as it reorders its trellis")
        if _changes_its_options(part):
            raise NeedsJava(f"{name} changes these options before it prints them")


def _changes_its_options(part: Classifier) -> bool:
    below = [it.short_name for it in part.nested()][1:]
    match part.short_name:
        case "PS" | "PSt" if part.settings["-N"] < 0:
            return True
        case "LC" | "PS" | "PSt" | "RT":  # They train the learner itself and no copy, and it fills in its -K.
            return below[0] == "RandomTree"
        case "HOMER":
            return part.settings["-ls"] not in ("random", "cluster")
        case "ERFH":  # It reseeds its base's base.
            return below[1] not in _WITHOUT_SEED
    return False


def check_training_again(classifier: Classifier) -> None:
    """Each fold trains the same Java object, as -l with -t does. An ensemble's members are always new."""
    if _remembers_training(classifier):
        raise NeedsJava(
            f"MEKA's {classifier.short_name} carries something over from one training to the next"
        )


def _remembers_training(classifier: Classifier) -> bool:
    name, settings = classifier.short_name, classifier.settings
    if name in ("MCC", "CT"):  # The last chain, which also spares the next fold a shuffle's random numbers.
        return bool(settings["-Is"] or settings["-S"])
    return name in ("BRq", "CCq", "HOMER", "SubsetMapper")  # A random stream, or the labelsets seen.


def _is_quiet(mulan: Classifier) -> bool:
    """Whether the learner that it prints before each training is a J48 that is never itself trained."""
    return (
        mulan.settings["-S"] in _MULAN_METHODS and mulan.base is not None and mulan.base.short_name == "J48"
    )


def check_training_rows(classifier: Classifier, train: Dataset) -> None:
    if not len(train.Y):
        raise NeedsJava("there are no training rows")
    for part in classifier.nested():
        if _may_throw(part, train):
            raise NeedsJava(f"Java's {part.short_name} may refuse so few rows or labels")


def check_subsets(subsets: Iterable[list[int]], train: Dataset) -> None:
    """Those of the labels that RAkEL and its kin have drawn."""
    if not all(np.ptp(train.Y[:, subset], axis=0).any() for subset in subsets):
        raise NeedsJava("Java may refuse a subset of the labels in which all rows are alike")


def _may_throw(part: Classifier, train: Dataset) -> bool:
    """Where Java has no answer the twin gives a natural one, which MEKA would not print."""
    name, settings = part.short_name, part.settings
    if name in ("REPTree", "RandomTree", "RandomForest"):
        return len(train.Y) < (settings["-N"] or 0)
    if name == "RandomSubspaceML":
        return len(train.Y) * settings["-P"] < 200
    if name == "MULAN":
        return len(train.Y) <= 10 or len(train.label_names) < 6
    if name in _HIERARCHIES:  # A node has few of both.
        return any(it.short_name in _ON_LABELSETS for it in part.nested())
    return name in _ON_LABELSETS and (len(train.label_names) == 1 or not np.ptp(train.Y, axis=0).any())
