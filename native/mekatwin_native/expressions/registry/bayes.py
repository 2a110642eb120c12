"""Weka's Bayesian learners."""

from mekatwin_native.expressions.options import Option
from mekatwin_native.expressions.registry.java_class import COMMON, WEKA, JavaClass

CLASSES = (
    JavaClass(
        WEKA + "bayes.NaiveBayes",
        "NaiveBayes",
        options={"-O": Option(None), **COMMON},  # -O prints the model in an older layout.
        lacking={"-K": "kernel density estimates", "-D": "supervised discretisation"},
    ),
)
