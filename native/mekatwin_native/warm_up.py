"""Compiling ahead of use."""

import gc
import os
import subprocess
import sys
from contextlib import ExitStack
from typing import Any

import numpy as np
from numba.core import event

import mekatwin_native as native
from mekatwin_native.methods.mulan.homer.em import em_clusters
from mekatwin_native.methods.mulan.homer.kmeans import balanced_clusters

_Y = np.eye(4, dtype=np.int8)
_X = _Y.astype(np.float64)


def compile_kernels(*, missing_values: bool = False) -> None:
    """Compile the kernels, or load them from the cache, so that later calls and other processes need not.

    `missing_values` adds the one that grows trees on missing values or fractional weights.
    """
    with ExitStack() as undo, event.install_listener("numba:compile", _ColdCache(undo)):
        _use_tree_kernels()
        if missing_values:
            native.J48().fit(_X * np.nan, _Y[0])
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


class _ColdCache(event.Listener):
    """Once the cache proves cold, another process fills in half of it, as Numba compiles on one core.

    Both pause the garbage collector, which would take a tenth of the time.
    """

    def __init__(self, undo: ExitStack) -> None:
        self._undo, self._found = undo, False

    def on_start(self, compilation: Any) -> None:
        if self._found:
            return
        self._found = True
        if gc.isenabled():
            gc.disable()
            self._undo.callback(gc.enable)
        if (os.cpu_count() or 1) > 1:
            program = f"import gc; gc.disable(); import {__name__} as m; m.use_other_kernels()"
            # Whatever it fails to compile, this process compiles next, with any error in view.
            helper = subprocess.Popen([sys.executable, "-P", "-c", program], stderr=subprocess.DEVNULL)
            self._undo.enter_context(helper)

    def on_end(self, compilation: Any) -> None:
        pass
