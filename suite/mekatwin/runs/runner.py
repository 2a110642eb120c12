"""From a plan to a run folder, computing only the cells that it lacks."""

import sys
import zlib
from collections.abc import Generator
from contextlib import ExitStack, closing, nullcontext, suppress
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from joblib import cpu_count

from mekatwin.errors import InputError
from mekatwin.runs import manifest
from mekatwin.runs.cells import Cell, Measuring, Outcome, load_kernels
from mekatwin.runs.experiment import Experiment, whole_number
from mekatwin.runs.folder import Run, claim, export
from mekatwin.runs.local import compute_locally
from mekatwin.runs.plan import Plan, in_batches, make_plan
from mekatwin.runs.progress import Tally, show_progress
from mekatwin.runs.store import STORE_NAME, RunStopped, Store, open_store
from mekatwin.runs.worker import Job

LOG_NAME = "workers.log"


def run_experiment(
    experiment: Experiment | str | PathLike[str],
    out: str | PathLike[str] | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    retry_failed: bool = False,
    progress: bool = False,
) -> pd.DataFrame:
    """Run an experiment, or the one in a TOML file, and return a row for each of its cells.

    out: a run folder to fill or to go on with; `open_run` gives all that it holds. None keeps nothing.
    jobs: worker processes on this machine; None is one a core.
    scheduler: the address of a Dask scheduler, whose workers then do the cells.
    retry_failed: compute again the folder's cells whose status is not "ok".
    """
    plan = make_plan(experiment if isinstance(experiment, Experiment) else Experiment.from_toml(experiment))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()) if out is None else out).expanduser()
        run = execute(
            plan, folder, jobs=jobs, scheduler=scheduler, retry_failed=retry_failed, progress=progress
        )
    return run.results.merge(pd.DataFrame(plan.cells))


def execute(
    plan: Plan,
    folder: Path,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    retry_failed: bool = False,
    progress: bool = False,
    command: str | None = None,
) -> Run:
    """Fill the folder. However this ends, the cells that were finished by then stay in its store."""
    if jobs is not None and scheduler is not None:
        raise InputError("jobs counts this machine's workers, so it cannot go with a scheduler.")
    jobs = cpu_count() if jobs is None else whole_number("jobs", jobs, 1)
    if progress and plan.left_out:
        print(f"Left out, having no such engine: {', '.join(plan.left_out)}.", file=sys.stderr)
    with ExitStack() as stack:
        client = stack.enter_context(_cluster().connect(scheduler)) if scheduler is not None else None
        stack.enter_context(claim(folder))
        store = stack.enter_context(open_store(folder, create=True))
        machines = client and _cluster().workers_hardware(client)
        if progress and machines == []:
            print("The scheduler has no workers yet; waiting for one.", file=sys.stderr)
        merged = manifest.merge(store.manifest(), manifest.manifest_of(plan, command, machines), folder)
        waiting = _waiting(plan, store, retry_failed)
        with store.transaction():
            store.write_manifest(merged)
            store.plan(plan.cells)
            for name, problem in plan.problems.items():
                store.save_labels(name, zlib.compress(problem.data.Y.tobytes()))
        settings = merged["experiment"]
        measuring = Measuring(settings["measures"], settings["threshold"], plan.experiment.keep_scores)
        job = Job(plan.problems, plan.contenders, measuring, plan.experiment.time_limit)
        try:
            export(folder)
            if waiting:
                arrivals = (
                    _cluster().compute_on_cluster(job, in_batches(waiting), client, folder)
                    if client
                    else _compute_here(job, waiting, jobs, folder)
                )
                _collect(arrivals, store, Tally(plan, waiting) if progress else None)
        except BaseException:
            with suppress(RunStopped):  # The first cause is the one to tell.
                export(folder)
            raise
        return export(folder)


def waiting_cells(plan: Plan, folder: Path | None, *, retry_failed: bool = False) -> list[Cell]:
    """The cells that `execute` would compute. It refuses the same folders, and writes nothing."""
    if folder is None or not (folder / STORE_NAME).exists():
        return plan.cells
    with open_store(folder, create=True) as store:
        manifest.merge(store.manifest(), manifest.manifest_of(plan, None), folder)
        return _waiting(plan, store, retry_failed)


def _waiting(plan: Plan, store: Store, retry_failed: bool) -> list[Cell]:
    settled = store.settled(retry_failed=retry_failed, need_scores=plan.experiment.keep_scores)
    return [cell for cell in plan.cells if cell not in settled]


def _compute_here(
    job: Job, cells: list[Cell], jobs: int, folder: Path
) -> Generator[list[Outcome], None, None]:
    # Compiled once here, so that the workers only load them.
    load_kernels(any(job.contenders[name].kind == "named" for name in {cell.method for cell in cells}))
    path = folder / LOG_NAME
    try:
        with path.open("ab") as log:
            yield from compute_locally(job, in_batches(cells), jobs, log)
    except OSError as error:
        raise RunStopped(f"Cannot start the workers: {error}.") from None
    finally:
        if path.is_file() and not path.stat().st_size:
            path.unlink()


def _collect(arrivals: Generator[list[Outcome], None, None], store: Store, tally: Tally | None) -> None:
    with closing(arrivals), show_progress(tally) if tally else nullcontext(len) as advance:
        for outcomes in arrivals:
            with store.transaction():
                store.save(outcomes)
            advance(outcomes)


def _cluster() -> Any:
    try:
        from mekatwin.runs import cluster
    except ImportError:
        raise InputError("A scheduler needs Dask: pip install 'mekatwin[dask]'.") from None
    return cluster
