"""`mekatwin methods`."""

import sys
import textwrap

ORIGINS = {
    "paper": "The paper's methods",
    "reading": "Other readings of the paper",
    "mekatwin": "Not from the paper, and with no Java twin",
}


def methods() -> None:
    """List the named methods with their parameters, and every classifier of MEKA and Mulan."""
    import mekatwin_bridge as bridge
    from mekatwin.methods import METHODS, make_classifier
    from mekatwin.runs.lineup import SET_BY_THE_RUN

    for origin, heading in ORIGINS.items():
        print(f"{heading}:")
        for method in (method for method in METHODS.values() if method.origin == origin):
            parameters = make_classifier(method.name).get_params()
            settings = ", ".join(f"{key}={it}" for key, it in parameters.items() if key not in SET_BY_THE_RUN)
            print(f"  {method.name:<16}{method.java or method.title}")
            if settings:
                print(textwrap.fill(settings, 100, initial_indent=" " * 20, subsequent_indent=" " * 20))
        print()
    try:
        classifiers = bridge.list_classifiers()
    except bridge.BridgeError as error:
        print(f"MEKA's and Mulan's classifiers cannot be listed. {error}", file=sys.stderr)
        return
    print("In Java only; MEKA's take their usual options, and Mulan's their constructor's arguments:")
    print(*(f"  {name}" for name in classifiers), sep="\n")
    print("\nAny scikit-learn estimator runs by its import path, such as sklearn.svm.SVC.")
