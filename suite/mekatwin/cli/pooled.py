"""The end of a cross-validation: which figures are means over folds, and which are pooled as MEKA's are."""

from math import isnan

from mekatwin.measures import MEASURES, PAPER_MEASURES
from mekatwin.runs import Run
from mekatwin.runs.folder import POOLED_NAME
from mekatwin.terminal import table

_KEY = ["dataset", "method", "engine", "size"]


def print_pooled(run: Run) -> None:
    settings = run.manifest["experiment"]
    if settings["protocol"] != "cv":
        return
    print("\nThe figures above are means over the folds. MEKA pools the folds' predictions and")
    print("measures once, which gives another log loss, F1 and AUC.", end=" ")
    if run.pooled.empty:
        print("For those, run with\n--aggregate pooled.")
        return
    print("Pooled in that way:")
    # Ranking loss is shown under MEKA's rule for ties alone.
    names = [name for name in settings["measures"] if name not in PAPER_MEASURES[2:]]
    means = run.pooled.groupby(_KEY, sort=False)[names].agg(lambda values: values.mean(skipna=False))
    for dataset, rows in means.groupby("dataset", sort=False):
        headings = [dataset, "Engine", "Rows", *(MEASURES[name].title.replace(" ", "\n") for name in names)]
        lines = (
            [*key[1:], *("-" if isnan(value) else f"{value:.4f}" for value in values)]
            for key, *values in rows.itertuples()
        )
        print(f"\n{table(headings, lines, left=2)}")
    print(f"\nPooled:  {run.folder / POOLED_NAME}")
