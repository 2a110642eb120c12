"""Compiling ahead of use."""

import os
import subprocess
import sys
from contextlib import ExitStack
from typing import Any

import numpy as np
from numba.core import event

import mekatwin_native as native
from mekatwin_native.kernels.em import em_clusters
from mekatwin_native.kernels.kmeans import balanced_clusters

_Y = np.eye(4, dtype=np.int8)
_X = _Y.astype(np.float64)


def compile_kernels() -> None:
    """Compile every kernel, or load it from the cache, so that later calls and other processes need not."""
    with ExitStack() as helpers, event.install_listener("numba:compile", _SecondCore(helpers)):
        _use_tree_kernels()
    use_other_kernels()
    for model in (native.HOMER(), native.RAkEL()):
        model.fit(_X, _Y).predict_proba(_X)


def _use_tree_kernels() -> None:
    native.J48().fit(_X, _Y[0]).predict_proba(_X)
    for model in (native.BaggingML(), native.LabelCombination()):
        model.fit(_X, _Y).predict_proba(_X)


def use_other_kernels() -> None:
    em_clusters(_X, 3)
    balanced_clusters(_X, 3)
    for model in (
        native.MLkNN(),
        native.MLkNN(nominal={0: 2}),
        native.FewShot(),
        native.PCTForest(),
        native.AdaBoostMH(),
    ):
        model.fit(_X, _Y).predict_proba(_X)


class _SecondCore(event.Listener):
    """Numba compiles on one core. Once the cache proves cold, another process fills in the other half."""

    def __init__(self, helpers: ExitStack) -> None:
        self._helpers, self._wanted = helpers, (os.cpu_count() or 1) > 1

    def on_start(self, compilation: Any) -> None:
        if self._wanted:
            self._wanted = False
            command = [sys.executable, "-P", "-c", f"import {__name__} as m; m.use_other_kernels()"]
            # Whatever it fails to compile, this process compiles next, with any error in view.
            self._helpers.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))

    def on_end(self, compilation: Any) -> None:
        pass
