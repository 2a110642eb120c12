"""Testing a port: it and Java answer the same cells, and a difference is shrunk, shown and saved."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from math import inf
from numbers import Real
from os import PathLike
from pathlib import Path
from tempfile import mkdtemp
from time import monotonic
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import track

from mekatwin.data import load_pair
from mekatwin.errors import InputError
from mekatwin.parity.cases import PORT_SIZES, Answer, Case, Original, Trial, cases, plan_splits
from mekatwin.parity.findings import (
    SCRIPT_NAME,
    TEST_NAME,
    TRAIN_NAME,
    Finding,
    save_case,
    shape_text,
    show_trial,
)
from mekatwin.parity.outcome import Parity
from mekatwin.parity.pairs import Key
from mekatwin.parity.ports import Port
from mekatwin.parity.shrink import Shrinker
from mekatwin.parity.text import describe
from mekatwin.parity.trees import compare_trees
from mekatwin.runs import Experiment
from mekatwin.runs.cells import load_kernels
from mekatwin.runs.contenders import make_contenders
from mekatwin.runs.experiment import listed
from mekatwin.runs.plan import PAPER_SIZES, Plan

MARGIN_REPEATS = 10
# A smaller case on which Java takes this much longer than on the first has made it hang.
_HANG_FACTOR, _HANG_SECONDS = 3, 10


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
) -> None:
    """Raise AssertionError, with a shrunk case and both answers, unless a port gives Java's scores.

    port: a function or class that makes an unfitted estimator, such an estimator, or "module:factory".
    method: a named method such as "mlknn(k=3)", a MEKA command line or a Mulan learner; or a list of them.
    data: a corpus, a file or a `Dataset`; or a list of them.
    sizes, repeats, seed: of the paper's splits; by default 2 to 256 rows, and one chain of each fold.
    tolerance: judge the scores alone, and by this in place of 1e-9.
    margin: test that log loss and ranking loss are this close to Java's on average. The defaults are
        then 2 to 64 rows, and ten chains of each fold.
    out: where to save a case; by default a new temporary folder, which the message names.
    time_limit, heap, jars, meka_version: for Java.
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
    )
    parity = compare_port(Port.of(port), experiment, criterion, None if out is None else Path(out))
    if not parity.passed:
        raise AssertionError(describe(parity))


def replay(
    folder: Path,
    port: Any,
    method: str,
    *,
    tolerance: float | None = None,
    seed: int | None = None,
    **java: Any,
) -> int:
    """What a saved case's script calls: print both answers, and return the exit code."""
    try:
        if port is None:
            raise InputError(f"Name the port, as in: python {SCRIPT_NAME} mypackage:make_model")
        tested, case = Port.of(port), Case(*load_pair(folder / TRAIN_NAME, folder / TEST_NAME), seed)
        tested.check(method, case)
        with _needing_java():
            (original,) = originals(
                Experiment(methods=[method], **java), [case.shape["labels"]], seed is not None
            ).values()
            trial = Trial(case, original.ask(case), tested.ask(method, case), tolerance)
            print(*show_trial(trial), *_trees(trial, original, tested), sep="\n\n")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    verdict = trial.pair().verdict
    print(f"\nVerdict: {verdict}")
    return 0 if verdict == "identical" else 1


def compare_port(
    port: Port, experiment: Experiment, criterion: Criterion, out: Path | None, progress: bool = False
) -> Parity:
    """The port runs in this process and nothing is kept of it, as it will have changed by the next call."""
    plan = plan_splits(experiment, PAPER_SIZES if criterion.margin else PORT_SIZES)
    methods = originals(experiment, label_counts(plan), criterion.seeded)
    _, first = next(cases(plan, seeded=criterion.seeded))
    for original in methods.values():
        port.check(original.text, first)
        port.ask(original.text, first)  # An untimed warm-up.

    def ask(key: Key, case: Case) -> Answer:
        return port.ask(methods[key.method].text, case)

    options = {
        "tolerance": criterion.tolerance,
        "heap": experiment.heap,
        "jars": [str(Path(jar).absolute()) for jar in experiment.jars],
        "meka_version": experiment.meka_version,
    }

    def explain(key: Key, trial: Trial) -> Finding:
        given = {name: value for name, value in (options | {"seed": trial.case.seed}).items() if value}
        return _shrunk(key, trial, methods[key.method], port, out, given)

    return compare(port.name, ask, explain, plan, methods, criterion, progress)


def compare(
    name: str,
    ask: Callable[[Key, Case], Answer],
    explain: Callable[[Key, Trial], Finding],
    plan: Plan,
    methods: dict[str, Original],
    criterion: Criterion,
    progress: bool,
) -> Parity:
    """Put every cell to Java and to `ask`, and `explain` each method's smallest cell that fails."""
    if criterion.margin and plan.protocol != "nested":
        raise InputError("A margin is tested on the spread between folds, so it cannot go with a test file.")
    load_kernels(of_methods=False)
    pairs, smallest = {}, dict[str, tuple[Key, Trial]]()
    console = Console(stderr=True)
    silent = not (progress and console.is_terminal)
    with _needing_java():
        for (dataset, *split), case in track(
            cases(plan, seeded=criterion.seeded),
            "Splits",
            total=len(plan.cells),
            console=console,
            transient=True,
            disable=silent,
        ):
            for method, original in methods.items():
                key = Key(dataset, method, *split)
                trial = Trial(case, original.ask(case), ask(key, case), criterion.tolerance)
                pairs[key] = trial.pair()
                fails = pairs[key].symptom == "no-answer" if criterion.margin else pairs[key].symptom
                if fails and (method not in smallest or key.size < smallest[method][0].size):
                    smallest[method] = key, trial
        findings = [explain(key, trial) for key, trial in smallest.values()]
    return Parity(name, plan.experiment.seed, pairs, criterion.tolerance, criterion.margin, findings)


def label_counts(plan: Plan) -> list[int]:
    return sorted({problem.data.Y.shape[1] for problem in plan.problems.values()})


def originals(experiment: Experiment, label_counts: Sequence[int], seeded: bool) -> dict[str, Original]:
    """The experiment's methods in Java, by name, each checked before any work."""
    from mekatwin_bridge import JavaError, JavaTimeout

    found = {}
    for text in experiment.methods:
        if not isinstance(text, str):
            raise InputError(f"A method is a name or a MEKA command line, not {text!r}.")
        (contender,) = make_contenders(replace(experiment, methods=[text], engines=["meka"], control=False))
        if not contender.engines:
            raise InputError(f"{text} is not a Java method, so there is nothing to compare a port with.")
        found[contender.name] = original = Original(text, contender.estimators["meka"])
        for n_labels in label_counts:
            with _needing_java():
                try:
                    original.seeded(1 if seeded else None).check(n_labels)
                except (JavaError, JavaTimeout, ValueError) as error:
                    raise InputError(f"{text} cannot run in Java on {n_labels} labels: {error}") from None
    return found


@contextmanager
def _needing_java() -> Iterator[None]:
    from mekatwin_bridge import JavaUnavailable

    try:
        yield
    except JavaUnavailable as error:
        raise InputError(str(error)) from None


def _shrunk(
    key: Key, found: Trial, original: Original, port: Port, out: Path | None, options: dict[str, Any]
) -> Finding:
    start = monotonic()
    again = Trial(found.case, original.ask(found.case), port.ask(original.text, found.case), found.tolerance)
    patience = _HANG_SECONDS + _HANG_FACTOR * (monotonic() - start)

    def judge(case: Case) -> Trial:
        return Trial(case, original.ask(case, patience), port.ask(original.text, case), found.tolerance)

    shrinker = Shrinker(found, judge)
    trial = shrinker.run()
    ending = ", until time ran out," if shrinker.out_of_time else ""
    paragraphs = [
        f"{key}\n  has {shape_text(found.case)}.\n"
        f"Asking Java {shrinker.steps:,} more times{ending} shrank it\n  to {shape_text(trial.case)}:",
        *show_trial(trial),
        *_trees(trial, original, port),
        *_unsteady("Java", found.java, again.java),
        *_unsteady("The port", found.tested, again.tested),
    ]
    try:
        folder = save_case(trial.case, out or Path(mkdtemp(prefix="parity-")), port, original.text, options)
    except (OSError, InputError) as error:
        return Finding(key, trial, [*paragraphs, f"The case could not be saved: {error}"])
    saved = f"The case is saved as ARFF in {folder}; {SCRIPT_NAME} there replays it."
    return Finding(key, trial, [*paragraphs, saved], folder)


def _unsteady(who: str, first: Answer, second: Answer) -> Iterator[str]:
    if first.scores is None or second.scores is None:
        return
    if not np.array_equal(first.scores, second.scores, equal_nan=True):
        yield f"{who} gave other scores when asked again. If it cannot be seeded, test with a margin."


def _trees(trial: Trial, original: Original, port: Port) -> Iterator[str]:
    theirs = port.trees(original.text, trial.case) if trial.pair().symptom else None
    if theirs is not None and (javas := original.trees(trial.case)) is not None:
        yield from compare_trees(javas, theirs)
