"""Weka's Bayesian learners."""

from mekatwin_native.expressions.options import Option
from mekatwin_native.expressions.registry.java_class import COMMON, WEKA, JavaClass

CLASSES = (
    JavaClass(
        WEKA + "bayes.NaiveBayes",
        "NaiveBayes",
        options={
            "-K": Option("kernel_density"),
            "-O": Option(None),  # Prints the model in an older layout.
            **COMMON,
        },
        lacking={"-D": "supervised discretisation"},
        setters={"useKernelEstimator": "kernel_density"},
    ),
    JavaClass(WEKA + "bayes.NaiveBayesMultinomial", "NaiveBayesMultinomial", options=COMMON),
)
