"""Calling MEKA, Mulan and Weka directly, to check the Python side against them."""

import pickle
import sys

import cloudpickle
import numpy as np
import pytest

from mekatwin.parity.core.stability import IS_REFERENCE_JVM
from mekatwin_bridge.jvm import Setup, running_jvm

on_the_reference_jvm = pytest.mark.skipif(not IS_REFERENCE_JVM, reason="needs HotSpot's last bits on x86-64")


def elsewhere(tolerance):
    """A tolerance for JVMs with another exp, log and pow than the twins'. On x86-64 there is none."""
    return 0 if IS_REFERENCE_JVM else tolerance


class _ByValue:
    """A function that the child can load without importing its module."""

    def __init__(self, function):
        self.function = function

    def __reduce__(self):
        module = sys.modules[self.function.__module__]
        cloudpickle.register_pickle_by_value(module)
        try:
            return pickle.loads, (cloudpickle.dumps(self.function),)
        finally:
            cloudpickle.unregister_pickle_by_value(module)


def in_java(function, *arguments, heap=None):
    """Run `function(*arguments)` in the bridge's child process, where `jpype.JClass` finds every class.

    The function must return plain Python or NumPy values. An exception comes back as JavaError.
    """
    with running_jvm(Setup.checked(heap)) as jvm:
        return jvm.request(_ByValue(function), *arguments, time_limit=120)


def call_static(class_name, method, *arguments):
    """A static method's number or array, such as ("meka.core.Metrics", "L_RankLoss", Y, scores).

    Arrays of integers become int[] or int[][], of floats double[] or double[][], of booleans boolean[].
    """
    return in_java(_call_static, class_name, method, arguments)


def _to_java(value):
    import jpype

    if not isinstance(value, np.ndarray):
        return value
    dtype = {"b": np.bool_, "i": np.int32, "u": np.int32, "f": np.float64}[value.dtype.kind]
    return jpype.JArray.of(np.array(value, dtype=dtype, order="C"))


def _call_static(class_name, method, arguments):
    from jpype import JArray, JClass

    result = getattr(JClass(class_name), method)(*map(_to_java, arguments))
    return np.array(result) if isinstance(result, JArray) else float(result)


def pcut1(scores, cardinality):
    """MEKA's threshold for these test scores, given the training rows' mean number of labels."""
    return in_java(_pcut1, np.asarray(scores, dtype=float), float(cardinality))


def _pcut1(scores, cardinality):
    from jpype import JClass

    rows = JClass("java.util.ArrayList")([_to_java(row) for row in scores])
    return float(JClass("meka.core.ThresholdUtils").calibrateThreshold(rows, cardinality))


def mulan_measure(name, Y, scores, *constructor_arguments, threshold=0.5):
    """A measure of mulan.evaluation.measure, such as "RankingLoss", or "MicroFMeasure" with its L."""
    truth, scores = np.asarray(Y, dtype=bool), np.asarray(scores, dtype=float)
    return in_java(_mulan_measure, name, truth, scores, constructor_arguments, threshold)


def _mulan_measure(name, truth, scores, constructor_arguments, threshold):
    from jpype import JClass

    measure = JClass(f"mulan.evaluation.measure.{name}")(*constructor_arguments)
    output = JClass("mulan.classifier.MultiLabelOutput")
    for relevant, row in zip(truth, scores, strict=True):
        measure.update(output(_to_java(row >= threshold), _to_java(row)), _to_java(relevant))
    return float(measure.getValue())


def load_arff(path, through="weka", xml=None):
    """What Java reads from an ARFF file, through "weka", "meka" (labels by -C) or "mulan" (by `xml`).

    A dict of `relation`, `names`, `declared` (each attribute's nominal values, or None), `values` (rows ×
    attributes; codes for nominal ones, NaN if missing), `weights` and `labels` (their column indices).
    MEKA moves the labels to the front.
    """
    return in_java(_load_arff, str(path.absolute()), through, xml and str(xml.absolute()))


def _load_arff(path, through, xml):
    from jpype import JClass

    text = JClass("java.io.FileReader")(path, JClass("java.nio.charset.StandardCharsets").UTF_8)
    try:
        data, labels = JClass("weka.core.Instances")(text), []
    finally:
        text.close()
    if through == "meka":
        JClass("meka.core.MLUtils").prepareData(data)
        labels = range(data.classIndex())
    elif through == "mulan":
        labels = JClass("mulan.data.MultiLabelInstances")(data, xml).getLabelIndices()
    attributes = [data.attribute(index) for index in range(data.numAttributes())]
    return {
        "relation": data.relationName(),
        "names": [attribute.name() for attribute in attributes],
        "declared": [
            [attribute.value(code) for code in range(attribute.numValues())]
            if attribute.isNominal()
            else None
            for attribute in attributes
        ],
        "values": np.array([np.array(row.toDoubleArray()) for row in data]).reshape(-1, len(attributes)),
        "weights": np.array([float(row.weight()) for row in data]),
        "labels": [int(index) for index in labels],
    }
