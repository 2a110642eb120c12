"""The options of SMO, of its kernels, and of SGD."""

from collections.abc import Callable, Iterable
from typing import Any

import mekatwin_native as native
from mekatwin_native.errors import NoTwin
from mekatwin_native.expressions.options import Option, integer, number, take_options
from mekatwin_native.expressions.registry import logistic
from mekatwin_native.expressions.registry.java_class import COMMON, WEKA, JavaClass
from mekatwin_native.expressions.syntax import split_words
from mekatwin_native.java.power import EXPONENT_LIMIT, LEAST_EXPONENT, is_javas


def _exponent(exponent: Any) -> dict[str, Any]:
    if not is_javas(exponent):
        raise NoTwin(
            f"A kernel's -E {exponent:g} has no native twin, which has Java's last bits only for 0 and "
            f"for sizes from {LEAST_EXPONENT:.1e} to below {EXPONENT_LIMIT:.0f}."
        )
    return {"exponent": exponent}


_ANY_KERNEL = {
    "-C": Option("cache_size", integer),
    "-output-debug-info": Option(None),
    "-no-checks": Option(None),
}
_POLYNOMIAL = {"-E": Option(None, number, parameters=_exponent), "-L": Option("lower_order"), **_ANY_KERNEL}
_KERNELS = tuple(
    JavaClass(f"{WEKA}functions.supportVector.{name}", "SMO", {"kernel": kernel}, options)
    for name, kernel, options in [
        ("PolyKernel", "polynomial", _POLYNOMIAL),
        ("NormalizedPolyKernel", "normalized_polynomial", _POLYNOMIAL),
        ("RBFKernel", "rbf", {"-G": Option("gamma", number), **_ANY_KERNEL}),
    ]
)


def _part(role: str, text: str, classes: Iterable[JavaClass]) -> dict[str, Any]:
    """The parameters of one of these classes, from its name and options in one word."""
    name, *words = split_words(text) or ("",)
    for java in classes:
        if f".{java.name}".endswith(f".{name}"):
            options, rest = take_options(name.rpartition(".")[2], words, java.options, java.lacking)
            if rest:
                raise ValueError(f"SMO's {role} wraps no classifier, so nothing can follow its --.")
            return {**java.defaults, **options}
    known = ", ".join(java.name.rpartition(".")[2] for java in classes)
    raise NoTwin(f"SMO's {role} {name} has no native twin. It can be {known}.")


def _numbered(*choices: str) -> Callable[[str], str]:
    def read(word: str) -> str:
        if not 0 <= integer(word) < len(choices):
            raise ValueError(" or ".join(f"{place} ({choice})" for place, choice in enumerate(choices)))
        return choices[int(word)]

    return read


CLASSES = (
    JavaClass(
        WEKA + "functions.SMO",
        "SMO",
        options={
            "-C": Option("C", number),
            "-N": Option("scaling", _numbered("normalize", "standardize", "none")),
            "-L": Option("tol", number),
            "-P": Option("epsilon", number),
            "-M": Option("calibrate"),
            "-V": Option("n_folds", integer),
            "-W": Option("seed", integer),
            "-K": Option(None, str, parameters=lambda text: _part("kernel", text, _KERNELS)),
            "-calibrator": Option(
                None,
                str,
                parameters=lambda text: {
                    "calibrator": native.Logistic(**_part("calibrator", text, logistic.CLASSES))
                },
            ),
            **COMMON,
        },
        lacking={
            "-no-checks": "leaving missing values and nominal columns as they are",
        },
        setters={
            "c": "C",
            "toleranceParameter": "tol",
            "epsilon": "epsilon",
            "buildCalibrationModels": "calibrate",
            "numFolds": "n_folds",
            "randomSeed": "seed",
        },
    ),
    JavaClass(
        WEKA + "functions.SGD",
        "SGD",
        options={
            "-F": Option("loss", _numbered("hinge", "log")),  # Weka refuses its other losses a nominal class.
            "-L": Option("learning_rate", number),
            "-R": Option("regularization", number),
            "-E": Option("n_epochs", integer),
            "-C": Option(None, number),  # Only those other losses read it.
            "-N": Option("normalize", value=False),
            "-M": Option("replace_missing", value=False),
            "-S": Option("seed", integer),
            **COMMON,
        },
        setters={
            "learningRate": "learning_rate",
            "lambda": "regularization",
            "epochs": "n_epochs",
            "seed": "seed",
        },
    ),
)
