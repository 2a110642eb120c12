"""What older stacks of MEKA and Weka compute otherwise than today's, and which twins can follow them."""

from dataclasses import dataclass
from typing import NamedTuple

STACK_DOC = """\
stack : {"2013", "1.7.7", "1.9.0", "1.9.2", "1.9.9"}, optional
        The releases of MEKA and Weka whose scores to give; by default today's. Only the paper's methods
        and their readings, over J48, can follow an older stack."""


class LegacyBehaviour(NamedTuple):
    """Flags for what older releases of MEKA or Weka did differently. All are off for today's."""

    near_values_go_left: bool = False
    """`C45Split` compared a value with a threshold to within 1e-6."""
    near_scores_tie: bool = False
    """`Utils.stableSort`, by which Mulan ranks labels, took values within 1e-6 for equal."""
    ranges_see_all_zeros: bool = False
    """`NormalizableDistance` took a sparse row's ranges as it takes a dense one's."""
    variance_from_sums: bool = False
    """`Instances.variance` used the sum of squares, and gave 0 for a single row."""
    shuffles_for_seed_zero: bool = False
    """`CC` shuffled its chain under every seed."""
    em_keeps_last_step: bool = False
    """`EM` kept a last step that lowered the likelihood."""
    links_classify: bool = False
    """`CC` asked each link for its class, which J48 chooses to within 1e-6 and without smoothing."""
    labelsets_are_bit_strings: bool = False
    """`LC` named its classes as Mulan does, and so had them in another hash order."""


TODAY = LegacyBehaviour()
_MEKA_1_9_2 = TODAY._replace(near_values_go_left=True, near_scores_tie=True, ranges_see_all_zeros=True)
_MEKA_1_9_0 = _MEKA_1_9_2._replace(variance_from_sums=True)
_MEKA_1_7_7 = _MEKA_1_9_0._replace(shuffles_for_seed_zero=True)
_OF_2013 = _MEKA_1_7_7._replace(em_keeps_last_step=True, links_classify=True, labelsets_are_bit_strings=True)
_BY_STACK = {
    "2013": _OF_2013,
    "1.7.7": _MEKA_1_7_7,
    "1.9.0": _MEKA_1_9_0,
    "1.9.2": _MEKA_1_9_2,
    "1.9.9": TODAY,
}

# Only these have been compared with the older stacks. Any other twin, a subclass too, refuses them.
FOLLOWERS = {
    *("J48", "MajorityLabelset", "BinaryRelevance", "ClassifierChain", "LabelCombination", "BaggingML"),
    *("EnsembleML", "CalibratedLabelRanking", "AdaBoostMH", "MLkNN", "RAkEL", "HOMER", "LabelPowerset"),
    *("EnsembleOfClassifierChains", "IBLR"),
}


def legacy_behaviour(stack: object) -> LegacyBehaviour:
    name = "today" if stack is None else str(stack).strip().lower()
    if name != "today" and name not in _BY_STACK:
        raise ValueError(f"stack must be {', '.join(_BY_STACK)} or today, not {stack!r}.")
    return _BY_STACK.get(name, TODAY)


def _native_class(estimator: object) -> type | None:
    """Its class, or the nearest ancestor that is the engine's."""
    return next((it for it in type(estimator).__mro__ if it.__module__.startswith("mekatwin_native.")), None)


def refusal(estimator: object, stack: object) -> str | None:
    """Why a native estimator cannot follow a stack. One that has no Java original need not."""
    if legacy_behaviour(stack) == TODAY:
        return None
    twin = _native_class(estimator)
    if twin is None or twin.__module__.split(".")[1] in ("own", "core"):
        return None
    if twin.__name__ not in FOLLOWERS:
        return f"The twin {twin.__name__} follows only today's Java, and not the stack {stack}."
    if (learner := getattr(estimator, "estimator", None)) is None:
        return None
    if getattr(_native_class(learner), "__name__", None) != "J48":
        return f"{twin.__name__} follows the stack {stack} only over J48, not over {type(learner).__name__}."
    if learner.stack is not None and legacy_behaviour(learner.stack) != legacy_behaviour(stack):
        return f"{twin.__name__} has the stack {stack}, and its J48 has {learner.stack}. Give it once."
    return None


@dataclass(kw_only=True, eq=False, repr=False)
class StackMixin:
    """Adds the parameter `stack`: the releases of MEKA and Weka whose scores the estimator gives."""

    stack: str | None = None

    @property
    def _legacy(self) -> LegacyBehaviour:
        return legacy_behaviour(self.stack)

    def _check_stack(self) -> None:
        if reason := refusal(self, self.stack):
            raise ValueError(reason)
