"""Testing a port: it and Java answer the same cells, and a difference is shrunk, shown and saved."""

import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

from mekatwin.engines import Reply
from mekatwin.engines.java import needing_java
from mekatwin.errors import InputError
from mekatwin.methods import MethodSpec
from mekatwin.paper.protocol import PAPER_SIZES
from mekatwin.parity.core.cases import PORT_SIZES, AnsweredCase, Case, cases, plan_splits
from mekatwin.parity.core.findings import (
    SCRIPT_NAME,
    Finding,
    load_case,
    show_trial,
)
from mekatwin.parity.core.pairs import NO_SEED, PairKey, own_tolerance
from mekatwin.parity.core.result import Parity, java_of
from mekatwin.parity.core.stability import SecondOpinions
from mekatwin.parity.core.text import describe
from mekatwin.parity.ports.contest import Contest, explained
from mekatwin.parity.ports.estimator import Port
from mekatwin.parity.ports.originals import each_case, originals, replay_options, whole_tasks
from mekatwin.parity.ports.reference import Reference, TwinReference, choose_reference, name_of
from mekatwin.parity.ports.ties import tell_of_ties
from mekatwin.parity.stacks import StackContest
from mekatwin.runs import Experiment
from mekatwin.runs.execution.computer import compile_measures
from mekatwin.runs.execution.progress import announce
from mekatwin.runs.planning.plan import Plan
from mekatwin.runs.planning.settings import listed
from mekatwin.stacks import read_stack
from mekatwin.streams import escape_unencodable

MARGIN_REPEATS = 10


@dataclass(frozen=True)
class Criterion:
    """Identical cells, unless a tolerance for the scores or a margin for the measures is given."""

    tolerance: float | None = None
    margin: float | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None and not (isinstance(value, Real) and 0 < float(value) < inf):
                raise InputError(f"The {name} must be a number above 0, not {value!r}.")
        if self.tolerance and self.margin:
            raise InputError("Give a tolerance for the scores or a margin for the measures, but not both.")

    @property
    def seeded(self) -> bool:
        return self.margin is not None

    @property
    def repeats(self) -> int:
        return MARGIN_REPEATS if self.margin else 1


def assert_parity(
    port: Any,
    method: str | Sequence[str],
    *,
    data: Any = "yeast",
    sizes: Sequence[int] | None = None,
    repeats: int | None = None,
    seed: int = 0,
    tolerance: float | None = None,
    margin: float | None = None,
    out: str | PathLike[str] | None = None,
    time_limit: float = 600.0,
    heap: str | None = None,
    jars: Sequence[str | Path] = (),
    meka_version: str | None = None,
    stack: str | None = None,
    reference: str | None = None,
) -> None:
    """Fail a test unless your own implementation of a method, a *port*, gives Java's scores.

    Parameters
    ----------
    port : callable, estimator or str
        A function or class that makes an unfitted estimator, such an estimator, or "module:factory".
    method : str or sequence of str
        The Java original: a named method such as "mlknn(k=3)", a MEKA command line or a Mulan constructor.
    data : str, path, Dataset or a sequence of them, default="yeast"
        The corpora, files or datasets to compare on.
    sizes : sequence of int, optional
        Numbers of training rows. By default 2, 4, … 256, or up to 64 with a `margin`.
    repeats : int, optional
        How many series of nested training sets each of the five folds gives. By default 1, or 10 with a
        `margin`.
    seed : int, default=0
        Of the splits.
    tolerance : float, optional
        Judge the scores alone, and by this. By default scores and measures must agree to 1e-9.
    margin : float, optional
        For a port with its own random numbers: test that its log loss and ranking loss are this close to
        Java's on average.
    out : str or path, optional
        Where to save a case that differs. By default a new temporary folder, which the message names.
    time_limit, heap, jars, meka_version, stack
        For Java, as in `Experiment`.
    reference : {"java", "twin"}, optional
        What the port must match. By default Java, or, with a warning, the native twin if there is no Java.

    Raises
    ------
    AssertionError
        If the port differs. The message has the smallest case that was found, with both answers.
    InputError
        If the port, the method or the data cannot be used.

    Examples
    --------
    >>> import mekatwin
    >>> mekatwin.assert_parity(mekatwin.make_classifier("baseline"), "baseline", sizes=[8])
    """
    __tracebackhide__ = True
    criterion = Criterion(tolerance, margin)
    experiment = Experiment(
        data=data,
        methods=listed(method),
        sizes=sizes,
        repeats=criterion.repeats if repeats is None else repeats,
        seed=seed,
        time_limit=time_limit,
        heap=heap,
        jars=jars,
        meka_version=meka_version,
        stack=stack,
    )
    folder = None if out is None else Path(out)
    parity = compare_port(Port.of(port), experiment, criterion, folder, reference=reference)
    if parity.why_twin and reference is None:
        warnings.warn(parity.why_twin, stacklevel=2)
    if not parity.passed:
        raise AssertionError(describe(parity))


def replay(
    folder: Path,
    port: Any,
    method: str,
    *,
    tolerance: float | None = None,
    seed: int | None = None,
    other_stack: str | None = None,
    reference: str | None = None,
    **java: Any,
) -> int:
    """What a saved case's script calls: print both answers, and return the exit code."""
    escape_unencodable()
    try:
        if port is None and other_stack is None:
            raise InputError(f"Name the port, as in: python {SCRIPT_NAME} mypackage:make_model")
        case = load_case(folder, seed)
        experiment = Experiment(methods=[method], **java)
        java_or_twin = choose_reference(experiment.java, "java" if port is None else reference)
        (spec,) = originals(experiment, [case.task], java_or_twin).values()
        if isinstance(java_or_twin, TwinReference):
            print(java_or_twin.why, end="\n\n")
        contest: Contest
        if port is None:
            contest = StackContest.of(spec, experiment.java, read_stack(other_stack))
        else:
            (tested := Port.of(port)).check(spec, case.task)
            contest = Contest(spec, java_or_twin, tested, tolerance or own_tolerance(spec))
        with needing_java():
            trial = contest.trial(case)
            print(*show_trial(trial), *contest.trees(trial), *tell_of_ties(trial, spec), sep="\n\n")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    verdict = trial.pair().verdict
    print(f"\nVerdict: {verdict}")
    return 0 if verdict in ("identical", "java-unstable") else 1


def compare_port(
    port: Port,
    experiment: Experiment,
    criterion: Criterion,
    out: Path | None,
    progress: bool = False,
    reference: str | None = None,
) -> Parity:
    """The port runs in this process and nothing is kept of it, as it will have changed by the next call."""
    plan = plan_splits(experiment, PAPER_SIZES if criterion.margin else PORT_SIZES)
    java = choose_reference(experiment.java, reference)
    methods = originals(experiment, whole_tasks(plan, criterion.seeded), java)
    _, first = next(cases(plan, seeded=criterion.seeded))
    for spec in methods.values():
        for task in whole_tasks(plan, criterion.seeded):
            port.check(spec, task._replace(seed=first.seed))
        port.answer(spec, first.task)  # An untimed warm-up.

    def ask(key: PairKey, case: Case) -> Reply:
        return port.answer(methods[key.method], case.task)

    options = {"tolerance": criterion.tolerance, "reference": reference} | replay_options(experiment)

    def explain(key: PairKey, trial: AnsweredCase) -> Finding:
        given = {name: value for name, value in (options | {"seed": trial.case.seed}).items() if value}
        return explained(key, trial, Contest(methods[key.method], java, port, trial.tolerance), out, given)

    return compare(port.name, ask, explain, plan, methods, criterion, progress, java)


def compare(
    name: str,
    ask: Callable[[PairKey, Case], Reply],
    explain: Callable[[PairKey, AnsweredCase], Finding],
    plan: Plan,
    methods: dict[str, MethodSpec],
    criterion: Criterion,
    progress: bool,
    java: Reference,
) -> Parity:
    """Put every cell to the reference and to `ask`, and `explain` each method's smallest cell that fails."""
    if criterion.margin and plan.protocol != "nested":
        raise InputError("A margin is tested on the spread between folds, so it cannot go with a test file.")
    for method, spec in methods.items():
        if not (criterion.margin or spec.repeats_in_java):
            raise InputError(f"{method} {NO_SEED}")
    if progress:
        announce(plan)
    compile_measures()
    opinions = SecondOpinions(plan.experiment.java)
    pairs, smallest = {}, dict[str, tuple[PairKey, AnsweredCase]]()
    with needing_java():
        for (dataset, *split), case in each_case(plan, seeded=criterion.seeded, progress=progress):
            for method, spec in methods.items():
                key = PairKey(dataset, method, *split)
                tolerance = criterion.tolerance or own_tolerance(spec)
                trial = AnsweredCase.of(case, java.answer(spec, case.task), ask(key, case), tolerance)
                trial = replace(trial, reference=name_of(java))
                if criterion.margin:
                    pairs[key] = trial.pair()
                    fails = pairs[key].symptom == "no-answer"
                else:
                    pairs[key] = opinions.on(trial.pair(), spec, partial(replace, trial))
                    fails = pairs[key].verdict == "different"
                if fails and (method not in smallest or key.size < smallest[method][0].size):
                    smallest[method] = key, trial
        findings = [explain(key, trial) for key, trial in smallest.values()]
    experiment = plan.experiment
    return Parity(
        name,
        experiment.seed,
        pairs,
        criterion.tolerance,
        criterion.margin,
        findings,
        "the twin" if isinstance(java, TwinReference) else java_of(experiment.stack),
        java.why if isinstance(java, TwinReference) else None,
    )
