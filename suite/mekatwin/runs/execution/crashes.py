"""A crashed cell has no result, so the run that has one is unfinished."""

import pandas as pd

from mekatwin.engines import Kind
from mekatwin.errors import RunStopped


def is_crashed(results: pd.DataFrame) -> pd.Series:
    return results["status"].astype(str).str.startswith(Kind.CRASHED)


def stop_if_crashed(results: pd.DataFrame) -> None:
    crashed = results[is_crashed(results)]
    if len(crashed):
        first = crashed.iloc[0]
        cause = first["status"].partition(": ")[2].rstrip(".")
        stop = RunStopped(
            f"{len(crashed):,} of the cells could not be computed. In the first, of "
            f"{first['method']} on {first['dataset']}: {cause}."
        )
        stop.results = results
        raise stop
