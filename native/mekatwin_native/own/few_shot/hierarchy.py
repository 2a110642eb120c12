"""What the labels learn from each other: how frequent they are, and how much the features say about them."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaln, softmax

# The number of imaginary rows that draw each label's frequency to the common one, if that is a half.
# Its prior is narrow, because labels are correlated and their evidence is less than it seems.
_USUAL_SMOOTHING = 4.5
_SMOOTHING_DOUBT = 0.4
_SMOOTHINGS = 2 ** np.arange(0, 8.1, 0.25)

# The ratio of a label's signal to its noise. Like the smoothing, its prior is log-normal.
USUAL_SIGNAL = 0.6
_SIGNAL_DOUBT = 2.0
_SIGNAL_BETWEEN_LABELS = 0.7
_LOG_SIGNALS = np.log(0.2 * 2 ** np.arange(-3, 7.1, 0.5))


def shrunk_frequencies(Y: np.ndarray) -> np.ndarray:
    """Each label's posterior mean under a beta prior whose mean and weight all labels decide."""
    n_rows, counts = len(Y), Y.sum(axis=0)
    density = (counts.sum() + 1) / (Y.size + 2)
    smoothing = _SMOOTHINGS[:, np.newaxis]
    having, lacking = smoothing * density, smoothing * (1 - density)
    evidence = (betaln(counts + having, n_rows - counts + lacking) - betaln(having, lacking)).sum(axis=1)
    usual = _USUAL_SMOOTHING / np.sqrt(4 * density * (1 - density))
    posterior = softmax(evidence + _log_normal(np.log(_SMOOTHINGS / usual), _SMOOTHING_DOUBT))
    return (posterior[:, np.newaxis] * (counts + having) / (n_rows + smoothing)).sum(axis=0)


class Spectrum(NamedTuple):
    """A centred kernel matrix, on the directions that are orthogonal to a constant."""

    values: np.ndarray
    vectors: np.ndarray
    mean_row: np.ndarray
    """Of the matrix before it was centred."""


def decompose(kernel: np.ndarray) -> Spectrum:
    """Overwrites `kernel`."""
    mean_row = kernel.mean(axis=0)
    kernel -= mean_row
    # The 1 gives the constant direction the only negative eigenvalue, so that it comes first.
    kernel -= (mean_row - mean_row.mean() + 1)[:, np.newaxis]
    values, vectors = np.linalg.eigh(kernel)
    return Spectrum(values[1:].clip(0), np.ascontiguousarray(vectors[:, 1:]), mean_row)


def weigh_signals(spectrum: Spectrum, Y: np.ndarray) -> tuple[float, np.ndarray]:
    """The kernel's log evidence, and each label's signal: the posterior mean of its logarithm.

    A label is a Gaussian process, with its mean and scale integrated out. Its signal lies around one that all
    labels share. No label may be constant.
    """
    variances = 1 + np.outer(np.exp(_LOG_SIGNALS), spectrum.values)
    misfit = (1 / variances) @ (spectrum.vectors.T @ Y) ** 2
    own = -(np.log(variances).sum(axis=1, keepdims=True) + len(spectrum.values) * np.log(misfit)) / 2
    likelihood = np.exp(own - own.max(axis=0))
    around = softmax(
        _log_normal(np.subtract.outer(_LOG_SIGNALS, _LOG_SIGNALS), _SIGNAL_BETWEEN_LABELS), axis=1
    )
    given_shared = around @ likelihood
    shared = np.log(given_shared).sum(axis=1) + _log_normal(
        _LOG_SIGNALS - np.log(USUAL_SIGNAL), _SIGNAL_DOUBT
    )
    signals = np.exp(softmax(shared) @ ((around * _LOG_SIGNALS) @ likelihood / given_shared))
    return np.logaddexp.reduce(shared) + own.max(axis=0).sum(), signals


def _log_normal(deviation: np.ndarray, doubt: float) -> np.ndarray:
    return -((deviation / doubt) ** 2) / 2
