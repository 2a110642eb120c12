"""The Java classes that have a twin, a module for each family."""

from mekatwin_native.expressions.registry import bayes, j48, logistic, meka, mulan

LEARNERS = (
    *j48.CLASSES,
    *bayes.CLASSES,
    *logistic.CLASSES,
)
MEKA_METHODS = meka.CLASSES
MULAN_METHODS = mulan.CLASSES
