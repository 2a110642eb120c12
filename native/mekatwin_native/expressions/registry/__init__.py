"""The Java classes that have a twin, a module for each family."""

from mekatwin_native.expressions.registry import bayes, ibk, j48, logistic, meka, mulan, svm, trees

LEARNERS = (
    *j48.CLASSES,
    *bayes.CLASSES,
    *ibk.CLASSES,
    *logistic.CLASSES,
    *svm.CLASSES,
    *trees.CLASSES,
)
MEKA_METHODS = meka.CLASSES
MULAN_METHODS = mulan.CLASSES
