"""Loading pickles of format 1, which name modules that have moved and keep their trees in another form."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_PACKAGE = "mekatwin_native"
# Each module that such a pickle can name, and where its names are. The empty ones only hold others.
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
_RULE_OF_BINARY_RELEVANCE = 0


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


def upgrade(model: Any) -> None:
    """Rearrange an estimator that has just been given a state of format 1."""
    state = vars(model)
    if "_views" in state:
        state["_aspects"] = state.pop("_views")
    if "_posteriors" in state:
        state["_has_nominal"] = bool(model._schema.n_values.any())
    if "_tested" in state:
        _upgrade_trees(model, state)


def _upgraded_forest(forest: Any) -> Any:
    """Its nodes knew a nominal test only by a threshold of NaN."""
    import numpy as np

    from mekatwin_native.learners.j48.forest import NODE

    nodes = np.zeros(len(forest.nodes), NODE)
    for name in forest.nodes.dtype.names:
        nodes[name] = forest.nodes[name]
    nodes["nominal"] = np.isnan(nodes["threshold"])
    return forest._replace(nodes=nodes)


def _upgrade_trees(model: Any, state: dict[str, Any]) -> None:
    from mekatwin_native.learners.j48.learner import Trees
    from mekatwin_native.methods.meka.binary_relevance import BinaryRelevance, Relevances
    from mekatwin_native.methods.meka.chain import Chains, ClassifierChain
    from mekatwin_native.methods.meka.ensembles import Means
    from mekatwin_native.methods.meka.label_combination import Combinations, LabelCombination
    from mekatwin_native.methods.mulan.pairwise import Contests

    trees, target = Trees(_upgraded_forest(state.pop("_forest")), model.n_features_in_), state.pop("_target")
    del state["_tested"], state["_n_columns"]
    if isinstance(model, BinaryRelevance):
        model._scorers = Relevances(trees, 1, model._n_labels)
    elif isinstance(model, ClassifierChain):
        model._scorers = Chains(trees, target.reshape(1, -1))
    elif isinstance(model, LabelCombination):
        model._scorers = Combinations(trees, [state.pop("_powersets").labelsets])
    elif "_divisors" in state:
        n_members = int(state.pop("_divisors")[0])
        if state.pop("_rule") == _RULE_OF_BINARY_RELEVANCE:
            model._scorers = Means(Relevances(trees, n_members, model._n_labels), n_members)
        else:
            model._scorers = Means(Chains(trees, target.reshape(n_members, -1)), n_members)
    elif "_rival" in state:
        model._contests = [Contests(trees, target, state.pop("_rival"))]
    else:
        model._models = trees
