"""Cells of an earlier version that would come out otherwise today, and must not be mixed with today's."""

import warnings
from typing import Any

from mekatwin.methods.nesting import reach
from mekatwin.methods.spec import PythonSpec
from mekatwin.runs.plan import Plan
from mekatwin.runs.store import Store


def without_nominal(plan: Plan, manifest: dict[str, Any] | None) -> set[tuple[str, str]]:
    """The datasets and methods whose cells in the folder gave no `nominal` to a method inside a wrapper."""
    datasets = [name for name, problem in plan.problems.items() if problem.data.nominal]
    if manifest is None or not datasets:
        return set()
    revisions = {
        (dataset, method): command.get("revision", 1)
        for command in manifest["history"]
        for dataset in command["experiment"]["data"]
        for method in command["experiment"]["methods"]
    }
    wrapped = [
        name
        for name, spec in plan.methods.items()
        if isinstance(spec, PythonSpec)
        and any(it is not spec.estimator for it in reach(spec.estimator).reached)
    ]
    return {
        (dataset, method)
        for dataset in datasets
        for method in wrapped
        if revisions.get((dataset, method)) == 1
    }


def set_aside(pairs: set[tuple[str, str]], store: Store, manifest: dict[str, Any]) -> None:
    """Keep those cells under another name, so that nothing is lost and they are computed afresh."""
    for dataset, method in sorted(pairs):
        if count := store.rename(dataset, method, aside := f"{method} (without nominal)"):
            manifest["methods"][aside] = manifest["methods"][method]
            warnings.warn(
                f"The folder's {count:,} cells of {method} on {dataset} took the codes of nominal columns "
                f"for quantities. They are kept as {aside!r}, and {method} is computed again.",
                stacklevel=2,
            )
