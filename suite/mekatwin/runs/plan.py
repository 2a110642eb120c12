"""An experiment's cells, and every mistake that can be found before they are computed."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from mekatwin.errors import InputError
from mekatwin.methods import ENGINES
from mekatwin.runs.cells import Cell
from mekatwin.runs.contenders import CONTROL, Contender, make_contenders
from mekatwin.runs.experiment import Experiment
from mekatwin.runs.problems import Problem, load_problems

PAPER_SIZES = (2, 4, 8, 16, 32, 64)
PAPER_REPEATS = 20
MOST_CELLS = 5_000_000
_TRIAL_ROWS = 4
_CHECK_SECONDS = 120


@dataclass(frozen=True, eq=False)
class Plan:
    experiment: Experiment
    protocol: str
    folds: int
    sizes: tuple[int, ...] | None
    repeats: int
    problems: dict[str, Problem]
    contenders: dict[str, Contender]
    left_out: list[str]
    """Methods that have none of the experiment's engines."""
    java: dict[str, Any] | None
    """Java's version and the jars' hashes, if any cell is Java's."""
    cells: list[Cell]


def make_plan(experiment: Experiment) -> Plan:
    named = make_contenders(experiment)
    contenders = {contender.name: contender for contender in named if contender.engines}
    left_out = [contender.name for contender in named if not contender.engines]
    if left_out and contenders.keys() <= {CONTROL}:
        raise InputError(
            f"{', '.join(left_out)} cannot run on the engine {', '.join(experiment.engines or ())}. "
            "MEKA's and Mulan's classifiers need meka; methods without a Java twin need native."
        )
    problems = load_problems(experiment)
    splitter = next(iter(problems.values())).splitter
    protocol, folds = splitter.protocol, splitter.folds
    sizes = tuple(experiment.sizes) if experiment.sizes else PAPER_SIZES if protocol == "nested" else None
    repeats = experiment.repeats or (PAPER_REPEATS if protocol == "nested" else 1)
    if protocol == "holdout" and sizes is None and repeats > 1:
        raise InputError("Repeats of a whole training file would all be the same. Give sizes, or one repeat.")

    used_folds = range(min(folds, experiment.max_folds or folds))
    runs = [(engine, name) for engine in ENGINES for name, it in contenders.items() if engine in it.engines]
    count = len(runs) * repeats * len(problems) * len(used_folds) * len(sizes or "1")
    if count > MOST_CELLS:
        raise InputError(f"The experiment has {count:,} cells; a command takes up to {MOST_CELLS:,}.")
    chains = {
        (name, fold): _sizes_in(problem, fold, sizes)
        for name, problem in problems.items()
        for fold in used_folds
    }
    java = _check_java(experiment, contenders.values(), problems.values())
    _check_native(contenders.values(), next(iter(problems.values())))
    # Repeats are outermost so that an unfinished run is balanced, and a fold's cells follow one another so
    # that its test rows are cut and sent to Java once.
    cells = [
        Cell(dataset, method, engine, fold, repeat, size)
        for engine in ENGINES
        for repeat in range(repeats)
        for (dataset, fold), chain in chains.items()
        for its_engine, method in runs
        if its_engine == engine
        for size in chain
    ]
    return Plan(experiment, protocol, folds, sizes, repeats, problems, contenders, left_out, java, cells)


def in_batches(cells: Iterable[Cell]) -> list[list[Cell]]:
    """A batch is one method on one chain of sizes."""
    return [list(chain) for _, chain in groupby(cells, key=lambda cell: cell[:-1])]


def _sizes_in(problem: Problem, fold: int, sizes: tuple[int, ...] | None) -> tuple[int, ...]:
    pool = problem.splitter.pool_size(fold)
    if sizes and max(sizes) > pool:
        raise InputError(
            f"The size {max(sizes)} is larger than the pool of {problem.data.name}, which has {pool} of its "
            f"{len(problem.data.Y)} rows. Give --sizes up to {pool}, or a protocol with a larger pool."
        )
    return sizes or (pool,)


def _check_java(
    experiment: Experiment, contenders: Iterable[Contender], problems: Iterable[Problem]
) -> dict[str, Any] | None:
    in_java = [contender for contender in contenders if "meka" in contender.engines]
    if not in_java:
        return None
    import mekatwin_bridge as bridge

    by_label_count = {problem.data.Y.shape[1]: problem.data.name for problem in problems}
    subject = "The engine meka cannot run"
    try:
        environment = bridge.environment(jars=experiment.jars, meka_version=experiment.meka_version)
        for contender in in_java:
            for n_labels, dataset in by_label_count.items():
                subject = f"{contender.name} cannot run in Java on {dataset} ({n_labels} labels)"
                deepcopy(contender.estimators["meka"]).set_params(time_limit=_CHECK_SECONDS).check(n_labels)
    except bridge.JavaUnavailable as error:
        raise InputError(str(error)) from None
    except (bridge.BridgeError, ValueError) as error:
        raise InputError(f"{subject}: {error}") from None
    finally:
        bridge.close()
    return environment


def _check_native(contenders: Iterable[Contender], problem: Problem) -> None:
    """The native estimators check their parameters in `fit`, so a few rows try the user's."""
    for contender in contenders:
        if contender.kind == "named" and contender.definition["parameters"]:
            trial = deepcopy(contender.estimators["native"]).set_params(nominal=problem.data.nominal)
            try:
                trial.fit(problem.data.X[:_TRIAL_ROWS], problem.data.Y[:_TRIAL_ROWS])
            except (TypeError, ValueError) as error:
                raise InputError(f"{contender.name}: {error}") from None
