"""Single features that give a label away, such as keywords, which a distance over all features drowns."""

import numpy as np
from scipy.special import expit

from mekatwin_native.own.few_shot.features import Encoded
from mekatwin_native.own.few_shot.hierarchy import USUAL_SIGNAL

# How many clues a label is expected to have, among the features seen and a few that are still to be.
_EXPECTED_MEASUREMENTS = 0.3
_EXPECTED_TOKENS = 0.1
_UNSEEN_FEATURES = 50
# The prior variance of a clue's slope, in units of the noise; a measurement's times the label's own.
_MEASUREMENT_VARIANCE = 0.5
_TOKEN_VARIANCE = 1.5
# How many imaginary rows hold a label to its frequency where a token is absent.
_SMOOTHING = 8.0
_LEAST_BELIEF = 0.01
_MOST_CLUES = 64


class Clues:
    """Features are numbered with the measurements first, then the tokens."""

    def __init__(self, training: Encoded, signal: float) -> None:
        """Tokens are trusted as far as the kernel has found `signal` in the labels."""
        self._measurements = training.measurements - training.measurements.mean(axis=0)
        self._squares = (self._measurements**2).sum(axis=0).clip(np.finfo(np.float64).tiny)
        self._has_token = training.tokens.T.tocsr().astype(bool).astype(np.int64)
        self._n_having = np.diff(self._has_token.indptr)
        n_features = len(self._squares) + len(self._n_having) + _UNSEEN_FEATURES
        self._measurement_odds = np.log(_EXPECTED_MEASUREMENTS / n_features)
        self._token_odds = np.log(_EXPECTED_TOKENS * signal / USUAL_SIGNAL / n_features)

    def find(self, y: np.ndarray, frequency: float) -> tuple[np.ndarray, np.ndarray]:
        """A label's likely clues, and their slopes' prior variances, which grow with the belief in them."""
        variance, n_measurements = frequency * (1 - frequency), len(self._squares)
        odds = np.concatenate([self._weigh_measurements(y, variance), self._weigh_tokens(y, frequency)])
        beliefs = expit(odds)
        found = np.flatnonzero(beliefs > _LEAST_BELIEF)
        found = np.sort(found[np.argsort(-odds[found], kind="stable")[:_MOST_CLUES]])
        sizes = np.where(found < n_measurements, _MEASUREMENT_VARIANCE * variance, _TOKEN_VARIANCE)
        return found, beliefs[found] * sizes

    def _weigh_measurements(self, y: np.ndarray, variance: float) -> np.ndarray:
        """Log odds, from the Bayes factor of the score test for a slope."""
        centred, information = y - y.mean(), 2 * len(y) * variance
        explained = (centred @ self._measurements) ** 2 / (self._squares * (centred @ centred))
        evidence = (len(y) - 1) * explained * information / (1 + information) - np.log1p(information)
        return self._measurement_odds + evidence / 2

    def _weigh_tokens(self, y: np.ndarray, frequency: float) -> np.ndarray:
        """Log odds, from the exact Bayes factor for rows with the token having a frequency of their own."""
        n_rows, n_relevant = len(y), y.sum()
        both = self._has_token @ y
        jeffreys = _BetaBernoulli(0.5, 0.5, n_rows)
        usual = _BetaBernoulli(_SMOOTHING * frequency, _SMOOTHING * (1 - frequency), n_rows)
        apart = jeffreys(both, self._n_having) + usual(n_relevant - both, n_rows - self._n_having)
        return self._token_odds + apart - usual(n_relevant, n_rows)


class _BetaBernoulli:
    """The log probability of a sequence of trials, by look-up, as there are many tokens and few counts."""

    def __init__(self, successes: float, failures: float, most_trials: int) -> None:
        self._rising = np.zeros((3, most_trials + 1))
        factors = np.add.outer([successes, failures, successes + failures], np.arange(most_trials))
        np.cumsum(np.log(factors), axis=1, out=self._rising[:, 1:])

    def __call__(self, successes: np.ndarray, trials: np.ndarray | int) -> np.ndarray:
        return self._rising[0][successes] + self._rising[1][trials - successes] - self._rising[2][trials]
