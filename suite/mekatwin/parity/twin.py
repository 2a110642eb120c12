"""The native twin against Java, from the cells of a run folder."""

from collections.abc import Iterable
from math import isnan
from pathlib import Path
from typing import Any

from mekatwin.errors import InputError
from mekatwin.measures import PAPER_MEASURES
from mekatwin.parity.outcome import Parity
from mekatwin.parity.pairs import Key, Pair, Side
from mekatwin.runs import Run
from mekatwin.runs.cells import CRASHED, Cell, Outcome, failure
from mekatwin.runs.folder import claim
from mekatwin.runs.plan import Plan
from mekatwin.runs.runner import execute
from mekatwin.runs.store import open_store


def compare_twin(plan: Plan, folder: Path, *, recheck: bool = False, **execution: Any) -> Parity:
    """Fill the folder with the plan's cells in both engines, and pair them.

    `recheck` computes the native cells again, and then Java's only where the native scores have changed.
    """
    lone = [*plan.left_out, *(name for name, it in plan.contenders.items() if len(it.engines) < 2)]
    if lone:
        raise InputError(
            f"{lone[0]} runs on one engine only, so it has no twin to compare. "
            "To test your own estimator against a Java method, add --port."
        )
    parity = _paired(plan, execute(plan, folder, **execution))
    if recheck:
        _mark_for_computing(folder, "native", parity.pairs)
        pairs = _paired(plan, execute(plan, folder, **execution)).with_verdict("different")
        _mark_for_computing(folder, "meka", [key for key in pairs if isnan(pairs[key].score_difference)])
        parity = _paired(plan, execute(plan, folder, **execution))
    return parity


def _mark_for_computing(folder: Path, engine: str, keys: Iterable[Key]) -> None:
    status = failure(CRASHED, "stopped while it was being checked again")
    with claim(folder), open_store(folder) as store, store.transaction():
        store.save(Outcome(Cell(engine=engine, **key._asdict()), status) for key in keys)


def _paired(plan: Plan, run: Run) -> Parity:
    """Only the plan's cells, though the folder may hold more."""
    rows = {Cell(*row[: len(Cell._fields)]): row for row in run.results.itertuples(index=False)}
    pairs = {}
    for cell in plan.cells:
        if cell.engine == "meka":
            java, native = rows[cell], rows[cell._replace(engine="native")]
            key = Key(cell.dataset, cell.method, cell.fold, cell.repeat, cell.size)
            pairs[key] = Pair(_side(java), _side(native), java.score_difference)
    return Parity("native", plan.experiment.seed, pairs)


def _side(row: Any) -> Side:
    measures = {name: value for name in PAPER_MEASURES if not isnan(value := getattr(row, name))}
    return Side(row.status, measures, row.fit_seconds + row.predict_seconds)
