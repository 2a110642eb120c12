"""IBk's options."""

from mekatwin_native.errors import NoTwin
from mekatwin_native.expressions.options import Option, integer
from mekatwin_native.expressions.registry.java_class import COMMON, WEKA, JavaClass
from mekatwin_native.expressions.syntax import split_words

_SEARCH, _DISTANCE = "weka.core.neighboursearch.LinearNNSearch", "weka.core.EuclideanDistance"


def _default_search(text: str) -> dict[str, object]:
    """Weka prints its default search in every command line, so that one is taken."""
    name, *words = split_words(text) or ("",)
    distance = split_words(words[1]) if len(words) == 2 and words[0] == "-A" else None
    if name != _SEARCH or (words and distance not in [(_DISTANCE,), (_DISTANCE, "-R", "first-last")]):
        raise NoTwin(f"IBk's search {text} has no native twin. Only Weka's default has.")
    return {}


CLASSES = (
    JavaClass(
        WEKA + "lazy.IBk",
        "IBk",
        options={
            "-K": Option("k", integer),
            "-I": Option("weighting", value="inverse"),
            "-F": Option("weighting", value="similarity"),
            "-W": Option("window", integer),
            "-A": Option(None, str, parameters=_default_search),
            "-E": Option(None),  # Only for a numeric class.
            **COMMON,
        },
        lacking={"-X": "choosing k by cross-validation"},
        constructors=((), ("k",)),
        setters={"kNN": "k", "windowSize": "window"},
    ),
)
