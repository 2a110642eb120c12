"""Which of a folder's methods and datasets are an experiment's, whatever either calls them."""

import json
from collections.abc import Callable, Collection, Mapping
from typing import Any

from mekatwin.methods.identity import normalised
from mekatwin.splits import Recipe


def method_key(definition: Mapping[str, Any], seed: int) -> str:
    return json.dumps(normalised(dict(definition), seed), sort_keys=True)


def is_same_code(stored: str | None, now: str | None) -> bool:
    """A folder of an earlier release has no digest, and has to be believed."""
    return stored in (None, now)


def dataset_key(entry: Mapping[str, Any]) -> tuple[Any, ...]:
    """Its values and its splits, from its entry in a manifest."""
    recipe = Recipe.from_json(entry.get("splits"))
    return entry["fingerprint"], entry["training_rows"], recipe and recipe.identity


def new_names(
    old: Collection[str], new: Collection[str], is_same: Callable[[str, str], bool], *, keep_others: bool
) -> dict[str, str]:
    """What each old name becomes. One that is not among the keys leaves the experiment.

    `keep_others` keeps those that the new names neither replace nor duplicate.
    """
    names = {name: name for name in old if name in new and is_same(name, name)}
    for name in (it for it in old if it not in names):
        equals = [it for it in new if is_same(name, it)]
        if free := [it for it in equals if it not in names.values()]:
            names[name] = free[0]
        elif keep_others and not equals and name not in new:
            names[name] = name
    return {name: names[name] for name in old if name in names}
