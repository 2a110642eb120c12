"""`mekatwin methods`."""

import textwrap
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mekatwin_native import Twin

ORIGINS = {
    "paper": "The paper's methods",
    "reading": "Other readings of the paper",
    "mekatwin": "Not from the paper, and with no Java twin",
}
STATES = {
    "exact twin": "With an exact twin: in both engines, by a MEKA command line or a Mulan constructor",
    "Java only": "In Java only",
    "broken in Java": "Broken in Java, where they fail with their defaults",
}
_WIDTH, _INDENT = 100, " " * 20


def methods() -> None:
    """List the named methods, and every Java classifier: its native twin, or why it has none."""
    _print_named()
    _print_classifiers()
    print("Any scikit-learn estimator runs natively by its import path, such as sklearn.svm.SVC, and also as")
    print("a named method's learner: br(estimator=sklearn.linear_model.LogisticRegression()).")


def _print_named() -> None:
    from mekatwin.methods import METHODS, make_classifier
    from mekatwin.runs.planning.lineup import SET_BY_THE_RUN

    for origin, heading in ORIGINS.items():
        print(f"{heading}:")
        for method in (method for method in METHODS.values() if method.origin == origin):
            parameters = make_classifier(method.name).get_params()
            print(f"  {method.name:<16}{method.java or method.title}")
            _print_below(
                ", ".join(f"{key}={it}" for key, it in parameters.items() if key not in SET_BY_THE_RUN)
            )
        print()


def _print_classifiers() -> None:
    from mekatwin_native import list_states, list_twins

    twins, states = {twin.java: twin for twin in list_twins()}, list_states()
    for state, heading in STATES.items():
        members = [it for it in states if it.state == state]
        print(f"{heading} ({len(members)}):")
        for member in members:
            _print_class(member.java, twins.pop(member.java, None))
            _print_below(member.remark)
        print()
    print("Weka's learners with an exact twin. A method over any other runs in Java only:")
    for name, twin in twins.items():
        _print_class(name, twin)
    print()


def _print_class(name: str, twin: "Twin | None") -> None:
    if twin is None:
        return print(f"  {name}")
    print(f"  {name} (mekatwin.native.{twin.native})")
    for heading, options in ("with a twin", twin.options), ("in Java only", twin.lacking):
        _print_below(f"{heading}: {', '.join(options)}" if options else "")


def _print_below(text: str) -> None:
    if text:
        print(
            textwrap.fill(
                text, _WIDTH, initial_indent=_INDENT, subsequent_indent=_INDENT, break_on_hyphens=False
            )
        )
