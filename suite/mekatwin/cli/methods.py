"""`mekatwin methods`."""

import sys
import textwrap

ORIGINS = {
    "paper": "The paper's methods",
    "reading": "Other readings of the paper",
    "mekatwin": "Not from the paper, and with no Java twin",
}
_WIDTH, _INDENT = 100, " " * 20


def methods() -> None:
    """List the named methods, the Java classes and options that have a native twin, and those that do not."""
    _print_named()
    _print_java_only(besides=_print_twins())
    print("Any scikit-learn estimator runs natively by its import path, such as sklearn.svm.SVC, and also as")
    print("a named method's learner: br(estimator=sklearn.linear_model.LogisticRegression()).")


def _print_named() -> None:
    from mekatwin.methods import METHODS, make_classifier
    from mekatwin.runs.lineup import SET_BY_THE_RUN

    for origin, heading in ORIGINS.items():
        print(f"{heading}:")
        for method in (method for method in METHODS.values() if method.origin == origin):
            parameters = make_classifier(method.name).get_params()
            print(f"  {method.name:<16}{method.java or method.title}")
            _print_below(
                ", ".join(f"{key}={it}" for key, it in parameters.items() if key not in SET_BY_THE_RUN)
            )
        print()


def _print_twins() -> set[str]:
    from mekatwin_native import list_twins

    twins = list_twins()
    print("In both engines, by a MEKA command line or a Mulan constructor:")
    for twin in twins:
        print(f"  {twin.java} (mekatwin.native.{twin.native})")
        for heading, options in ("with a twin", twin.options), ("in Java only", twin.lacking):
            _print_below(f"{heading}: {', '.join(options)}" if options else "")
    print()
    return {twin.java for twin in twins}


def _print_java_only(besides: set[str]) -> None:
    import mekatwin_bridge as bridge

    try:
        classifiers = bridge.list_classifiers()
    except bridge.BridgeError as error:
        print(f"MEKA's and Mulan's other classifiers cannot be listed. {error}", file=sys.stderr)
        return
    print("In Java only, like any method over another of Weka's learners:")
    print(*(f"  {name}" for name in classifiers if name not in besides), sep="\n", end="\n\n")


def _print_below(text: str) -> None:
    if text:
        print(
            textwrap.fill(
                text, _WIDTH, initial_indent=_INDENT, subsequent_indent=_INDENT, break_on_hyphens=False
            )
        )
