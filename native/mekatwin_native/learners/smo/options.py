"""SMO's two options whose value is a class with options of its own: the kernel and the calibrator."""

from collections.abc import Sequence
from typing import Any

from mekatwin_native.core.declaration import WEKA, Declaration, declaration_of
from mekatwin_native.core.options import UNPRINTED, Option, Parameters, Part, integer, number, take_options
from mekatwin_native.errors import NoTwin
from mekatwin_native.java.power import EXPONENT_LIMIT, LEAST_EXPONENT, is_javas
from mekatwin_native.java.syntax import split_words
from mekatwin_native.learners.logistic.learner import Logistic


def _exponent(exponent: Any) -> Parameters:
    if not is_javas(exponent):
        raise NoTwin(
            f"A kernel's -E {exponent:g} has no native twin, which has Java's last bits only for 0 and "
            f"for sizes from {LEAST_EXPONENT:.1e} to below {EXPONENT_LIMIT:.0f}."
        )
    return {"exponent": exponent}


_CACHE = {"-C": Option("cache_size", integer, 250007)}
_POLYNOMIAL = {"-E": Option(None, number, 1.0, parameters=_exponent), "-L": Option("lower_order"), **_CACHE}
_KERNELS = [
    Declaration(
        f"{WEKA}functions.supportVector.{name}",
        options=options,
        common_options=dict.fromkeys(("-output-debug-info", "-no-checks"), Option(None, default=UNPRINTED)),
        defaults={"kernel": kernel},
    )
    for name, kernel, options in [
        ("PolyKernel", "polynomial", _POLYNOMIAL),
        ("NormalizedPolyKernel", "normalized_polynomial", _POLYNOMIAL),
        ("RBFKernel", "rbf", {**_CACHE, "-G": Option("gamma", number, 0.01)}),
    ]
]
_CALIBRATORS = [declaration_of(Logistic)]


def _read_part(role: str, text: str, classes: Sequence[Declaration]) -> Parameters:
    """The parameters of one of these classes, from its name and options in one word."""
    name, *words = split_words(text) or ("",)
    for java in classes:
        if f".{java.name}".endswith(f".{name}"):
            options, rest = take_options(java.short_name, words, java.all_options, java.lacking)
            if rest:
                raise ValueError(f"SMO's {role} wraps no classifier, so nothing can follow its --.")
            return {**java.defaults, **options}
    known = ", ".join(java.short_name for java in classes)
    raise NoTwin(f"SMO's {role} {name} has no native twin. It can be {known}.")


def _read_calibrator(text: str) -> Parameters:
    return {"calibrator": Logistic(**_read_part("calibrator", text, _CALIBRATORS))}


KERNEL_OPTION = Option(
    None, str, Part(_KERNELS), parameters=lambda text: _read_part("kernel", text, _KERNELS)
)
CALIBRATOR_OPTION = Option(None, str, Part(_CALIBRATORS), parameters=_read_calibrator)
