"""From a plan to a run folder, computing only the cells that it lacks."""

import sys
import warnings
import zlib
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing, nullcontext, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from joblib import cpu_count

from mekatwin.errors import InputError
from mekatwin.runs import manifest
from mekatwin.runs.cells import Cell, Measuring, Outcome, has_trees, load_kernels, needs_kernels
from mekatwin.runs.contenders import make_contenders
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

        def compute(job: Job, cells: list[Cell], save: Callable[[list[Outcome]], None]) -> None:
            arrivals = (
                _cluster().compute_on_cluster(job, in_batches(cells), client, folder)
                if client
                else _compute_here(job, cells, jobs, folder)
            )
            shown = show_progress(Tally(plan, cells, store.failed())) if progress else nullcontext(len)
            with closing(arrivals), shown as advance:
                for outcomes in arrivals:
                    with store.transaction():
                        save(outcomes)
                    advance(outcomes)

        try:
            export(folder)
            if waiting:
                compute(job, waiting, store.save)
            if (unequal := _unequal(plan, store)) and _java_is_at_hand(plan.experiment, merged["java"]):
                if progress:
                    print(
                        f"The engines' scores differ in {len(unequal):,} cells; measuring by how much.",
                        file=sys.stderr,
                    )
                compute(_against_twins(job, plan.experiment), unequal, store.save_differences)
            if unequal := _unequal(plan, store):
                warnings.warn(
                    f"The engines' scores differ in {len(unequal):,} cells, but score_difference is empty: "
                    "measuring it needs the folder's Java and jars to give the same scores again.",
                    stacklevel=2,
                )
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


def _unequal(plan: Plan, store: Store) -> list[Cell]:
    """The Java cells, of the plan or twins of its own, whose score difference is yet to be measured."""
    unequal = store.unequal()
    in_java = (cell._replace(engine="meka") for cell in plan.cells) if unequal else ()
    return list(dict.fromkeys(cell for cell in in_java if cell in unequal))


def _java_is_at_hand(experiment: Experiment, recorded: dict[str, Any]) -> bool:
    """Whether the Java that filled the folder can run again. A native experiment has not checked that."""
    import mekatwin_bridge as bridge

    with suppress(bridge.JavaUnavailable, ValueError):
        java = bridge.environment(jars=experiment.jars, meka_version=experiment.meka_version)
        return bool(java["jars"] == recorded["jars"])
    return False


def _against_twins(job: Job, experiment: Experiment) -> Job:
    in_java = make_contenders(replace(experiment, engines=["meka"]))
    measuring = Measuring((), job.measuring.threshold, against_twin=True)
    return replace(job, contenders={it.name: it for it in in_java}, measuring=measuring)


def _compute_here(
    job: Job, cells: list[Cell], jobs: int, folder: Path
) -> Generator[list[Outcome], None, None]:
    # Compiled once here, so that the workers only load them.
    native = [
        cell for cell in cells if needs_kernels(job.contenders[cell.method], cell.engine, job.measuring)
    ]
    with_trees = {cell.dataset for cell in native if has_trees(job.contenders[cell.method])}
    load_kernels(bool(native), any(job.problems[name].data.has_missing for name in with_trees))
    path = folder / LOG_NAME
    try:
        with path.open("ab") as log:
            yield from compute_locally(job, in_batches(cells), jobs, log)
    except OSError as error:
        raise RunStopped(f"Cannot start the workers: {error}.") from None
    finally:
        if path.is_file() and not path.stat().st_size:
            path.unlink()


def _cluster() -> Any:
    try:
        from mekatwin.runs import cluster
    except ImportError:
        raise InputError("A scheduler needs Dask: pip install 'mekatwin[dask]'.") from None
    return cluster
