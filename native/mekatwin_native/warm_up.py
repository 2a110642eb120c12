"""Compiling ahead of use, by running estimators on a few made-up rows."""

import os
import subprocess
import sys
import warnings
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from itertools import product
from typing import Any

import numpy as np
from numba.core import event
from scipy import sparse
from sklearn.base import clone

import mekatwin_native as native
from mekatwin_native.core.estimator import Classifier
from mekatwin_native.core.learner import Learner
from mekatwin_native.core.sparse_input import checked_csr

_N_ROWS = 16
# Label 0 follows the first column, and the others each other, so that trees grow and chains read links.
_X = np.column_stack([np.arange(_N_ROWS) / _N_ROWS, np.arange(_N_ROWS) % 2])
_Y = (np.arange(_N_ROWS)[:, np.newaxis] >= [8, 8, 4, 12, 6, 10]).astype(np.int8)
_Y[1] ^= 1  # Boosting would stop after one faultless stump.
# Parameters that may not suit these rows, or would only take longer on them.
_SMALL = {"n_clusters": 2, "n_members": 2, "n_models": 2, "n_trees": 2, "nominal": None}
_SMALL |= {"label_names": None, "header": None}


def compile_for(estimator: Classifier, X: Any, nominal: Mapping[int, int] | None) -> None:
    is_sparse = sparse.issparse(X)
    has_missing = bool(np.isnan(checked_csr(X, "X").data if is_sparse else np.asarray(X, np.float64)).any())
    has_nominal = bool(nominal or getattr(getattr(estimator, "header", None), "categories", None))
    _try_out(estimator, is_sparse=is_sparse, has_nominal=has_nominal, has_missing=has_missing)


def _try_out(estimator: Classifier, *, is_sparse: bool, has_nominal: bool, has_missing: bool) -> None:
    trial, parameters = clone(estimator), estimator.get_params()
    for name in parameters:
        owner, _, own = name.rpartition("__")
        if own in _SMALL and isinstance(parameters.get(owner, trial), Classifier):
            trial.set_params(**{name: _SMALL[own]})
        if own == "order" and isinstance(chain := parameters.get(owner, trial), Classifier):
            trial.set_params(**{name: getattr(type(chain), own)})  # A given one is of other labels.
    trial.set_params(nominal={1: 2} if has_nominal else None)
    holed = np.where(np.arange(_N_ROWS)[:, np.newaxis] == 1, np.nan, _X)
    # A few rows of data with missing values may have none.
    for values in (_X, holed) if has_missing else (_X,):
        rows = sparse.csr_array(values) if is_sparse else values
        # A classifier of scikit-learn may refuse such rows, and the real ones will say what is wrong.
        with warnings.catch_warnings(action="ignore"), suppress(ValueError, TypeError):
            trial.fit(rows, _Y[:, 0] if isinstance(trial, Learner) else _Y).predict_proba(rows)


def compile_kernels(*, missing_values: bool = False) -> None:
    """Compile the kernels of every estimator, or load them, so that later calls and other processes need not.

    Without this, each kernel compiles when it is first used. From an empty cache it uses two cores.

    Parameters
    ----------
    missing_values : bool, default False
        Whether to add the kernels for missing values and fractional weights.
    """
    with ExitStack() as helpers, event.install_listener("numba:compile", _ColdCache(helpers, missing_values)):
        _try_all(_every_estimator(), missing_values)


def compile_backwards(missing_values: bool) -> None:
    _try_all(_every_estimator()[::-1], missing_values)


def _every_estimator() -> list[Classifier]:
    names = (getattr(native, name) for name in dir(native))
    defaults = [cls() for cls in names if isinstance(cls, type) and issubclass(cls, Classifier)]
    defaults.append(native.NaiveBayes(kernel_density=True))
    return [
        *defaults,
        native.HOMER(clustering="balanced"),
        native.BaggingML(native.MLkNN()),
        native.BinaryRelevance(native.Bagging(native.AdaBoostM1(weight_percent=90))),
        native.SMO(kernel="rbf", calibrate=True, n_folds=2),
    ]


def _try_all(estimators: list[Classifier], missing_values: bool) -> None:
    for estimator, has_nominal in product(estimators, (False, True)):
        _try_out(estimator, is_sparse=False, has_nominal=has_nominal, has_missing=missing_values)


class _ColdCache(event.Listener):
    """Once the cache proves cold, another process starts from the other end, as Numba uses one core."""

    def __init__(self, helpers: ExitStack, missing_values: bool) -> None:
        self._helpers, self._missing_values, self._found = helpers, bool(missing_values), False

    def on_start(self, compilation: Any) -> None:
        if not self._found and (os.cpu_count() or 1) > 1:
            program = f"import {__name__} as m; m.compile_backwards({self._missing_values})"
            # Whatever it fails to compile, this process compiles next, with any error in view.
            helper = subprocess.Popen([sys.executable, "-P", "-c", program], stderr=subprocess.DEVNULL)
            self._helpers.enter_context(helper)
            # By then this process has every kernel, so there is nothing to wait for.
            self._helpers.callback(helper.kill)
        self._found = True

    def on_end(self, compilation: Any) -> None:
        pass
