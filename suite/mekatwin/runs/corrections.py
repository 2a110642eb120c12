"""A folder's cells that would come out otherwise today, and must not be mixed with today's."""

import warnings
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from mekatwin.data.preparation import Preparation
from mekatwin.methods import MethodSpec
from mekatwin.methods.nesting import parts, reach
from mekatwin.methods.spec import PythonSpec
from mekatwin.runs.cells import Cell
from mekatwin.runs.header_facts import classes_in, facts_of, facts_read_by
from mekatwin.runs.plan import Plan
from mekatwin.runs.problems import Problem
from mekatwin.runs.store import Store


class Fault(NamedTuple):
    suffix: str
    """Of the name under which its cells are kept."""
    text: str


WITHOUT_NOMINAL = Fault("without nominal", "took the codes of nominal columns for quantities")
OTHER_HEADER = Fault("other header", "did not see the names, values or sparse rows that the file declares")
WITH_TEST_ROWS = Fault("with test rows", "knew the words or categories of their test rows")
INEXACT_TWIN = Fault("inexact twin", "came from a twin that could differ from Java")

Outdated = dict[tuple[str, str, Fault], list[Cell]]
"""By dataset, method and fault."""

_FEWEST_COLUMNS_TO_OVERFLOW = 100
_IGNORE_FEATURES = {"LabelPrior", "MajorityLabelset"}
# A column that is 0 in all training rows changes nothing in these, nor in a method over them.
_IGNORE_CONSTANTS = {"J48", "REPTree", "MLkNN", "BRkNN", "ZeroR"}


def outdated(plan: Plan, store: Store) -> Outdated:
    """Among all finished cells of the plan's methods on its datasets, whether or not the plan has them."""
    if (manifest := store.manifest()) is None:
        return {}
    # Each command first corrects what it goes on with, so the last one says how the cells were made.
    commands = {
        (dataset, method): command
        for command in manifest["history"]
        for dataset in command["experiment"]["data"]
        for method in command["experiment"]["methods"]
    }

    @cache
    def judge(dataset: str, method: str) -> Callable[[Cell], Fault | None]:
        command = commands[dataset, method]
        return _Judge(plan.methods[method], plan.problems[dataset], command, plan.experiment.stack).fault_of

    found: Outdated = {}
    for cell in store.statuses():
        is_planned = cell.dataset in plan.problems and cell.method in plan.methods
        if is_planned and (fault := judge(cell.dataset, cell.method)(cell)):
            found.setdefault((cell.dataset, cell.method, fault), []).append(cell)
    return found


class _Judge:
    """Of one method's cells on one dataset."""

    def __init__(
        self, spec: MethodSpec, problem: Problem, command: dict[str, Any], stack: str | None
    ) -> None:
        self._spec, self._problem, self._classes = spec, problem, classes_in(spec)
        revision = command.get("revision", 1)
        before, now = command.get("headers", {}).get(problem.data.name, {}), facts_of(problem.data)
        changed = {fact for fact in {*before, *now} if before.get(fact) != now.get(fact)}
        self._of_all = None
        if revision == 1 and problem.data.nominal and _is_wrapped(spec):
            self._of_all = WITHOUT_NOMINAL
        elif changed & facts_read_by(self._classes, {*before, *now}, stack) or (
            revision < 3 and self._classes & {"EM", "CM"}
        ):
            self._of_all = OTHER_HEADER
        self._twin_was_inexact = revision < 3 and _had_an_inexact_twin(
            spec, problem, stack, command["experiment"]
        )
        reads_features = not self._classes & _IGNORE_FEATURES or len(self._classes) > 1
        self._preparation = (
            Preparation(problem.data) if "gathered columns" in changed and reads_features else None
        )

    def fault_of(self, cell: Cell) -> Fault | None:
        if self._of_all:
            return self._of_all
        if self._preparation and not self._has_the_same_columns(self._preparation, cell):
            return WITH_TEST_ROWS
        return INEXACT_TWIN if self._twin_was_inexact and cell.engine == "native" else None

    def _has_the_same_columns(self, preparation: Preparation, cell: Cell) -> bool:
        """Whether its own training rows give it the columns that it had. Tuning's inner folds have fewer."""
        train, _ = self._problem.splitter.rows(cell.fold, cell.repeat, cell.size)
        if "tuning" in self._spec.definition:
            has_categories = not self._problem.data.undeclared
            has_words = not self._problem.data.texts
        else:
            has_categories, has_words = preparation.keeps_categories(train), preparation.keeps_words(train)
        return has_categories and (has_words or _ignores_constant_columns(self._spec))


def _is_wrapped(spec: MethodSpec) -> bool:
    return isinstance(spec, PythonSpec) and any(
        it is not spec.estimator for it in reach(spec.estimator).reached
    )


def _twins(spec: MethodSpec) -> Iterator[Any]:
    """The estimators that it consists of in the native engine."""
    return (part for variant in spec.variants for part in parts(variant.make("native")))


@cache
def _ignores_constant_columns(spec: MethodSpec) -> bool:
    if spec.refusal("native") or "value names" in facts_read_by(classes_in(spec)):
        return False
    for part in _twins(spec):
        name, is_ours = type(part).__name__, type(part).__module__.startswith("mekatwin_native.methods.")
        # A method with no estimator of its own stands over J48.
        is_wrapper = (
            is_ours and hasattr(part, "estimator") and name not in ("RandomSubspaceML", "MultiLabelStacking")
        )
        if not (is_wrapper or name in _IGNORE_CONSTANTS):
            return False
    return True


def _had_an_inexact_twin(
    spec: MethodSpec, problem: Problem, stack: str | None, settings: dict[str, Any]
) -> bool:
    """Before revision 3, `exp` and `pow` were not Java's, and some twins ran that are now refused."""
    header = problem.whole_task.header
    if spec.refusal("native") or (header and spec.refusal_on(header, stack)):
        return True
    twins = _without_calibrators(spec)
    names = {type(part).__name__ for part in twins}
    # A bag's weights became copies of its rows.
    had_copies = "BaggingML" in names and names & {"MLkNN", "IBLR", "BRkNN", "MultiLabelStacking"}
    had_mulans_decisions = "MulanWrapper" in names and settings["threshold"] == "own"
    may_overflow = "NaiveBayes" in names and problem.data.X.shape[1] >= _FEWEST_COLUMNS_TO_OVERFLOW
    may_abstain = may_overflow or any(getattr(part, "allow_unclassified", False) for part in twins)
    hid_nan = "QuickBinaryRelevance" in names and may_abstain
    return bool(had_copies or had_mulans_decisions or hid_nan) or any(map(_magnifies_a_last_bit, twins))


def _without_calibrators(spec: MethodSpec) -> list[Any]:
    """On its one column, SMO's Logistic magnifies nothing."""
    twins = list(_twins(spec))
    return [it for it in twins if not any(it is getattr(other, "calibrator", None) for other in twins)]


def _magnifies_a_last_bit(part: Any) -> bool:
    match type(part).__name__:
        case "SMO":
            return bool(part.kernel == "rbf" or part.exponent not in (0.5, 1, 2))
        case name:
            return name in ("Logistic", "IBLR")


def set_aside(faulty: Outdated, store: Store, manifest: dict[str, Any]) -> None:
    """Keep those cells under another name, so that nothing is lost and they are computed afresh."""
    for (dataset, method, fault), cells in faulty.items():
        store.rename(cells, aside := f"{method} ({fault.suffix})")
        manifest["methods"][aside] = manifest["methods"][method]
        manifest["set_aside"] = [*dict.fromkeys([*manifest.get("set_aside", ()), aside])]
        warnings.warn(
            f"The folder's {len(cells):,} cells of {method} on {dataset} {fault.text}. They are kept as "
            f"{aside!r}, which no report shows, and {method} is computed again.",
            stacklevel=2,
        )
