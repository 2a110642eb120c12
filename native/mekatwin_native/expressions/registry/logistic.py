"""Logistic's options."""

from mekatwin_native.expressions.options import Option, integer, number
from mekatwin_native.expressions.registry.java_class import COMMON, WEKA, JavaClass

CLASSES = (
    JavaClass(
        WEKA + "functions.Logistic",
        "Logistic",
        options={
            "-R": Option("ridge", number),
            "-M": Option("max_iterations", integer),
            "-S": Option("standardize", value=False),
            **COMMON,
        },
        lacking={"-C": "conjugate gradients"},
        setters={"ridge": "ridge", "maxIts": "max_iterations"},
    ),
)
