"""What MEKA's command line shows of each class that has a twin, beyond its scores.

`options` has the defaults in the order of the class's `getOptions`, which MEKA prints. The type of a default
says how a value is read and printed, and False is a flag.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

MEKA, WEKA = "meka.classifiers.multilabel.", "weka.classifiers."
J48, LOGISTIC = WEKA + "trees.J48", WEKA + "functions.Logistic"
_KERNELS = WEKA + "functions.supportVector."

IF_POSITIVE = None
"""The default of a whole number that is printed only if it is above 0."""


class Part(str):
    """The default of an option whose one word is a class with its own options."""


class Only(str):
    """The default of an option for which the twin's printing knows no other value."""


@dataclass(frozen=True)
class JavaClass:
    options: Mapping[str, Any] = field(default_factory=dict)
    base: str | None = None
    """The default of -W."""
    remembers_rows: bool = False
    """Whether scoring a row changes the model, and so the scores of later rows."""


def _flags(names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), False)


_SEED = {"-S": 0}
_MCC = {"-Is": 0, "-Iy": 10, "-P": "Exact match", **_SEED}
_CDN = {"-I": 1000, "-Ic": 100, **_SEED}
_PS = {"-P": 0, "-N": 0, **_SEED}
_ENSEMBLE = {"-S": 1, "-I": 10, "-P": 67}

_METHODS = {
    "MajorityLabelset": JavaClass(),
    "BR": JavaClass(base=J48),
    "BRq": JavaClass({"-P": 0.75, **_SEED}, J48),
    "CC": JavaClass(_SEED, J48),
    "CCq": JavaClass({"-P": 0.75, **_SEED}, J48),
    "PCC": JavaClass(_SEED, J48),
    "BCC": JavaClass({"-X": "Ibf", **_SEED}, J48),
    "MCC": JavaClass(_MCC, J48, remembers_rows=True),
    "PMCC": JavaClass({"-M": 10, "-O": 0, "-B": 0.03, **_MCC}, J48, remembers_rows=True),
    "CT": JavaClass({"-H": -1, "-L": 1, "-X": "Ibf", **_MCC}, J48, remembers_rows=True),
    "CDN": JavaClass(_CDN, J48, remembers_rows=True),
    "CDT": JavaClass({"-H": -1, "-L": 1, "-X": "None", **_CDN}, J48, remembers_rows=True),
    "LC": JavaClass(base=J48),
    "PS": JavaClass(_PS, J48),
    "PSt": JavaClass(_PS, J48),
    "RAkELd": JavaClass({"-k": 3, **_PS}, J48),
    "RAkEL": JavaClass({"-M": 10, "-k": 3, **_PS}, J48),
    "HASEL": JavaClass({"-k": 3, **_PS}, J48),
    "FW": JavaClass(base=J48),
    "RT": JavaClass(base=J48),
    "MULAN": JavaClass({"-S": "RAkEL1"}, J48, remembers_rows=True),
    "meta.BaggingML": JavaClass(_ENSEMBLE, MEKA + "CC"),
    "meta.BaggingMLdup": JavaClass(_ENSEMBLE, MEKA + "CC"),
    "meta.EnsembleML": JavaClass(_ENSEMBLE, MEKA + "CC"),
    "meta.RandomSubspaceML": JavaClass({"-A": 50, **_ENSEMBLE}, MEKA + "CC"),
    "meta.ERFH": JavaClass({"-T": 0.4, **_ENSEMBLE}, MEKA + "BR"),
    "meta.HOMER": JavaClass({"-k": 3, "-S": 0, "-t": "0.3", "-ls": "random"}, MEKA + "BR"),
    "meta.MBR": JavaClass(base=MEKA + "BR"),
    "meta.SubsetMapper": JavaClass(base=MEKA + "BR"),
}

_RANDOM_TREE = {"-K": 0, "-M": 1.0, "-V": 0.001, "-S": 1, "-depth": IF_POSITIVE, "-N": IF_POSITIVE} | _flags(
    "-U -B"
)
_POLYNOMIAL = {"-E": 1.0, "-L": False, "-C": 250007}
_SEARCH = 'weka.core.neighboursearch.LinearNNSearch -A "weka.core.EuclideanDistance -R first-last"'

_LEARNERS = {
    "trees.J48": JavaClass(
        _flags("-L -O -U -S -B -A -J -doNotMakeSplitPointActualValue") | {"-C": np.float32(0.25), "-M": 2}
    ),
    "trees.RandomTree": JavaClass(_RANDOM_TREE),
    "trees.RandomForest": JavaClass(
        {"-P": 100, **_flags("-O -print -attribute-importance"), "-I": 100, "-num-slots": 1, **_RANDOM_TREE},
    ),
    "trees.REPTree": JavaClass(
        {"-M": 2, "-V": 0.001, "-N": 3, "-S": 1, "-L": -1, "-P": False, "-I": 0.0, "-R": False}
    ),
    "trees.DecisionStump": JavaClass(),
    "rules.ZeroR": JavaClass(),
    "bayes.NaiveBayes": JavaClass(_flags("-K -O")),
    "bayes.NaiveBayesMultinomial": JavaClass(),
    "lazy.IBk": JavaClass({"-K": 1, "-W": 0, **_flags("-E -I -F"), "-A": Only(_SEARCH)}, remembers_rows=True),
    "functions.Logistic": JavaClass({"-S": False, "-R": 1e-8, "-M": -1, "-num-decimal-places": Only("4")}),
    "functions.SGD": JavaClass(
        {"-F": 0, "-L": 0.01, "-R": 1e-4, "-E": 500, "-C": 0.001, **_flags("-N -M"), "-S": 1}
    ),
    "functions.SMO": JavaClass(
        {"-C": 1.0, "-L": 0.001, "-P": 1e-12, "-N": 0, "-M": False, "-V": -1, "-W": 1}
        | {"-K": Part(_KERNELS + "PolyKernel"), "-calibrator": Part(LOGISTIC)}
    ),
    "functions.supportVector.PolyKernel": JavaClass(_POLYNOMIAL),
    "functions.supportVector.NormalizedPolyKernel": JavaClass(_POLYNOMIAL),
    "functions.supportVector.RBFKernel": JavaClass({"-C": 250007, "-G": 0.01}),
    "meta.AdaBoostM1": JavaClass({"-Q": False, "-P": 100, "-S": 1, "-I": 10}, WEKA + "trees.DecisionStump"),
    "meta.Bagging": JavaClass(
        {"-P": 100, **_flags("-represent-copies-using-weights -print"), "-S": 1, "-num-slots": 1, "-I": 10},
        WEKA + "trees.REPTree",
    ),
}

CLASSES = {MEKA + name: java for name, java in _METHODS.items()}
CLASSES |= {WEKA + name: java for name, java in _LEARNERS.items()}


def full_name(name: str, known: Iterable[str]) -> str | None:
    """The known multi-label class that a name such as `CC`, `meka.CC` or `meta.BaggingML` means."""
    ending = "." + name.removeprefix("meka.")
    return min((it for it in known if it.startswith(MEKA) and it.endswith(ending)), key=len, default=None)
