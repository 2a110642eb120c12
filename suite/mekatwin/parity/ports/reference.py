"""What a port is held to: Java, or where there is none, the native twin."""

from mekatwin.engines import JavaEngine, JavaOptions, NativeEngine
from mekatwin.errors import InputError, one_of

REFERENCES = ("java", "twin")


class TwinReference(NativeEngine):
    """The twin in Java's place. `why` tells the user, in a sentence."""

    def __init__(self, options: JavaOptions, why: str) -> None:
        super().__init__(options)
        self.options, self.why = options, why


Reference = JavaEngine | TwinReference


def name_of(reference: Reference) -> str:
    return "the twin" if isinstance(reference, TwinReference) else "Java"


def choose_reference(options: JavaOptions, asked: str | None = None) -> Reference:
    """By default Java, unless that cannot be had."""
    has_other_jars = bool(options.jars or options.meka_version)
    if asked is not None and one_of("reference", asked, REFERENCES) == "twin":
        if has_other_jars:
            raise InputError("The twin follows neither your own jars nor another version of MEKA.")
        return TwinReference(options, "As asked, the reference is the native twin and not Java.")
    if asked is None and not has_other_jars and (reason := _why_no_java(options)):
        return TwinReference(options, f"There is no Java, so the reference is the native twin. {reason}")
    return JavaEngine(options)


def _why_no_java(options: JavaOptions) -> str | None:
    import mekatwin_bridge as bridge

    try:
        bridge.environment(stack=options.stack)
    except bridge.JavaUnavailable as error:
        return str(error)
    return None
