"""One method in Java and in a port, and the explanation of a difference between them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp
from time import monotonic
from typing import Any, Self

import numpy as np

from mekatwin.engines import JavaEngine
from mekatwin.errors import InputError
from mekatwin.methods import MethodSpec
from mekatwin.methods.fitting import weight_arguments
from mekatwin.methods.nesting import parts
from mekatwin.parity.core.cases import AnsweredCase, Case, Judged, Part
from mekatwin.parity.core.findings import SCRIPT_NAME, Finding, save_case, shape_text, show_trial
from mekatwin.parity.core.pairs import PairKey
from mekatwin.parity.core.stability import with_second_java
from mekatwin.parity.core.wording import capitalised
from mekatwin.parity.ports.estimator import Port
from mekatwin.parity.ports.reference import Reference, name_of
from mekatwin.parity.ports.shrink import FEWEST, Shrinker
from mekatwin.parity.ports.ties import tell_of_ties
from mekatwin.parity.ports.trees import compare_trees

# A smaller case on which Java takes this much longer than on the first has made it hang.
_HANG_FACTOR, _HANG_SECONDS = 3, 10


@dataclass(frozen=True)
class Contest:
    spec: MethodSpec
    java: Reference
    port: Port
    tolerance: float | None

    def trial(self, case: Case) -> AnsweredCase:
        java, port = (engine.answer(self.spec, case.task) for engine in (self.java, self.port))
        trial = replace(AnsweredCase.of(case, java, port, self.tolerance), reference=name_of(self.java))
        return with_second_java(trial, self.spec, self.java.options)

    def within(self, seconds: float) -> Self:
        options = replace(self.java.options, time_limit=min(seconds, self.java.options.time_limit))
        return replace(self, java=JavaEngine(options)) if isinstance(self.java, JavaEngine) else self

    def trees(self, trial: AnsweredCase) -> Iterator[str]:
        """Paragraphs on the trees of a trial that differs, if both sides can print theirs."""
        task = trial.case.task
        original, theirs = self.java.make(self.spec, task), None
        if not (trial.pair().symptom and trial.java.side.measures and hasattr(original, "format_trees")):
            return
        # A port need not have any, and its answer has already told of a failure to train.
        with suppress(Exception, SystemExit):
            estimator = self.port.make(self.spec, task)
            estimator.fit(
                *self.port.rows(estimator, task)[:2], **weight_arguments(estimator, task.weights[0])
            )
            theirs = [str(tree) for tree in estimator.format_trees()]
        with suppress(ValueError):  # A twin over a learner that grows none.
            if theirs is not None:
                ours = list(
                    original.fit(task.X, task.Y, **weight_arguments(original, task.weights[0])).format_trees()
                )
                yield from compare_trees(ours, theirs, _owners(trial))


def _fewest(spec: MethodSpec) -> dict[Part, int]:
    """With one label a powerset of MEKA always answers 1, which would hide the port's real fault."""
    from mekatwin_native import LabelCombination
    from mekatwin_native.services import MekaPowersets

    twins = () if spec.refusal("native") else parts(spec.make("native"))
    has_powerset = any(isinstance(it, LabelCombination | MekaPowersets) for it in twins)
    return {**FEWEST, "labels": 2} if has_powerset else FEWEST


def explained(
    key: PairKey, found: AnsweredCase, contest: Contest, out: Path | None, options: dict[str, Any]
) -> Finding:
    """Shrink a trial that differs, and save it with a script that replays it under these options."""
    start = monotonic()
    again = contest.trial(found.case)
    judge = contest.within(_HANG_SECONDS + _HANG_FACTOR * (monotonic() - start)).trial
    shrinker = Shrinker(found, judge, _fewest(contest.spec))
    trial = shrinker.run()
    ending = ", until time ran out," if shrinker.out_of_time else ""
    paragraphs = [
        f"{key}\n  has {shape_text(found.case)}.\n"
        f"Asking {trial.reference} {shrinker.steps:,} more times{ending} shrank it\n"
        f"  to {shape_text(trial.case)}:",
        *show_trial(trial),
        *contest.trees(trial),
        *tell_of_ties(trial, contest.spec),
        *_unsteady(_owners(found)[0], found.java, again.java),
        *_unsteady(_owners(found)[1], found.tested, again.tested),
    ]
    try:
        parent = out or Path(mkdtemp(prefix="parity-"))
        folder = save_case(trial.case, parent, contest.port, contest.spec.given, options)
    except (OSError, InputError) as error:
        return Finding(key, trial, [*paragraphs, f"The case could not be saved: {error}"])
    saved = f"The case is saved as ARFF in {folder}; {SCRIPT_NAME} there replays it."
    return Finding(key, trial, [*paragraphs, saved], folder)


def _owners(trial: AnsweredCase) -> tuple[str, str]:
    first, second = (f"stack {it}" for it in trial.stacks) if trial.stacks else (trial.reference, "the port")
    return first, second


def _unsteady(who: str, first: Judged, second: Judged) -> Iterator[str]:
    if first.scores is None or second.scores is None:
        return
    if not np.array_equal(first.scores, second.scores, equal_nan=True):
        advice = "If it cannot be seeded, test with a margin."
        yield f"{capitalised(who)} gave other scores when asked again. {advice}"
