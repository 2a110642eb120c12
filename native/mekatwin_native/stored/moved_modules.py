"""The modules that stored pickles name and that have since moved."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_PACKAGE = "mekatwin_native"
# Each old module, and the modules that hold its names today. An empty list stands for a package.
_MOVED = {
    "adaboost": ["methods.mulan.adaboost.method"],
    "baseline": ["methods.meka.majority_labelset"],
    "binary_relevance": ["methods.meka.binary_relevance"],
    "chain": ["methods.meka.chain"],
    "ensembles": ["methods.meka.ensembles"],
    "few_shot": [],
    "few_shot.calibration": ["own.few_shot.calibration"],
    "few_shot.features": ["own.few_shot.features"],
    "few_shot.kernels": [],
    "few_shot.kernels.encode": ["own.few_shot.encode"],
    "few_shot.learner": ["own.few_shot.method"],
    "homer": ["methods.mulan.homer.method"],
    "inputs": ["core.inputs"],
    "j48": ["learners.j48.learner"],
    "kernels": [],
    "kernels.boosting": ["methods.mulan.adaboost.boosted_stumps"],
    "kernels.distance": ["methods.mulan.mlknn.distance"],
    "kernels.forest": ["learners.j48.forest"],
    "kernels.rows": ["core.rows"],
    "kernels.votes": ["methods.labelsets"],
    "learners.naive_bayes.counts": ["learners.naive_bayes.nominal"],
    "learners.smo.similarity": ["learners.smo.svm_kernel"],
    "learners.trees.forest": ["learners.trees.compact"],
    "learners.trees.models": ["learners.trees.groups"],
    "methods.mulan.adaboost.boosting": ["methods.mulan.adaboost.boosted_stumps"],
    "mlknn": ["methods.mulan.mlknn.method"],
    "own.pct.forest": ["own.pct.trees"],
    "pairwise": ["methods.mulan.pairwise"],
    "pct": [],
    "pct.kernels": [],
    "pct.kernels.forest": ["own.pct.trees"],
    "pct.learner": ["own.pct.method"],
    "powerset": ["methods.meka.label_combination", "methods.mulan.rakel"],
    "prior": ["own.prior"],
}
# A class of an old module, and its name in the first of the modules that replaced that one.
_RENAMED = {
    ("few_shot.features", "View"): "Aspect",
    ("kernels.boosting", "Stumps"): "BoostedStumps",
    ("kernels.forest", "Answers"): "Distributions",
    ("learners.naive_bayes.counts", "Counts"): "NominalCounts",
    ("learners.smo.similarity", "Similarity"): "SVMKernel",
    ("learners.trees.forest", "Forest"): "CompactForest",
    ("learners.trees.models", "Trees"): "TreeGroups",
    ("methods.mulan.adaboost.boosting", "Stumps"): "BoostedStumps",
    ("own.pct.forest", "Forest"): "ClusteringTrees",
    ("pct.kernels.forest", "Forest"): "ClusteringTrees",
}


def current_name(module: str, name: str) -> tuple[str, str]:
    """Today's module and name of a class that a pickle names. They differ only if it was renamed."""
    package, _, old = module.partition(".")
    if package == _PACKAGE and (old, name) in _RENAMED:
        return f"{_PACKAGE}.{_MOVED[old][0]}", _RENAMED[old, name]
    return module, name


class _OldModules:
    """An importer of last resort, since pickle imports whatever module a file names."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, rest = name.partition(".")
        if package != _PACKAGE or rest not in _MOVED:
            return None
        loader: Any = self
        return ModuleSpec(name, loader, is_package=not _MOVED[rest])

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__.partition(".")[2]
        for home in _MOVED[old]:
            names = vars(import_module(f"{_PACKAGE}.{home}"))
            vars(module).update({name: value for name, value in names.items() if not name.startswith("_")})
        vars(module).update({was: vars(module)[now] for (at, was), now in _RENAMED.items() if at == old})


def find_old_modules() -> None:
    sys.meta_path.append(_OldModules())
