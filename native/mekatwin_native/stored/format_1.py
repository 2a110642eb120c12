"""Upgrading estimators that were pickled in format 1, which kept its trees in another form.

Every import of the engine loads this module, so it imports the methods only when a pickle needs them.
"""

from typing import Any

_RULE_OF_BINARY_RELEVANCE = 0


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
