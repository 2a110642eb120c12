"""Compiling ahead of use."""

import numpy as np

import mekatwin_native as native


def compile_kernels() -> None:
    """Compile every kernel, or load it from the cache, so that later calls and other processes need not."""
    Y = np.eye(4, dtype=np.int8)
    X = Y.astype(np.float64)
    native.J48().fit(X, Y[0]).predict_proba(X)
    for model in (
        native.AdaBoostMH(),
        native.BaggingML(),
        native.FewShot(),
        native.HOMER(clustering="em"),
        native.HOMER(clustering="balanced"),
        native.MLkNN(),
        native.MLkNN(nominal={0: 2}),
        native.PCTForest(),
        native.RAkEL(),
    ):
        model.fit(X, Y).predict_proba(X)
