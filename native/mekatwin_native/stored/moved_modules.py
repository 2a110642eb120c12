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
    "kernels.boosting": ["methods.mulan.adaboost.boosting"],
    "kernels.distance": ["methods.mulan.mlknn.distance"],
    "kernels.forest": ["learners.j48.forest"],
    "kernels.rows": ["core.rows"],
    "kernels.votes": ["methods.labelsets"],
    "mlknn": ["methods.mulan.mlknn.method"],
    "pairwise": ["methods.mulan.pairwise"],
    "pct": [],
    "pct.kernels": [],
    "pct.kernels.forest": ["own.pct.forest"],
    "pct.learner": ["own.pct.method"],
    "powerset": ["methods.meka.label_combination", "methods.mulan.rakel"],
    "prior": ["own.prior"],
}
_RENAMED = {("few_shot.features", "View"): "Aspect", ("kernels.forest", "Answers"): "Distributions"}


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
