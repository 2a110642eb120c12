from itertools import product
from unittest.mock import Mock

import numpy as np
import pytest
from scipy import linalg, special, stats
from sklearn.datasets import make_blobs

import mekatwin
from mekatwin.splits import nested_split
from mekatwin_native import FewShot, LabelPrior
from mekatwin_native.own.few_shot.calibration import calibrate
from mekatwin_native.own.few_shot.clues import Clues, _BetaBernoulli
from mekatwin_native.own.few_shot.features import encoded
from mekatwin_native.own.few_shot.hierarchy import decompose, shrunk_frequencies, weigh_signals


def scores_of(X, Y, nominal=None, size=40):
    return FewShot(nominal=nominal).fit(X[:size], Y[:size]).predict_proba(X[size:])


def gain_over_prior(X, Y, nominal=None, size=64):
    prior = LabelPrior().fit(X[:size], Y[:size]).predict_proba(X[size:])
    return 1 - mekatwin.log_loss(Y[size:], scores_of(X, Y, nominal, size)) / mekatwin.log_loss(
        Y[size:], prior
    )


def test_the_solution_is_that_of_a_plain_gaussian_process(mixed, monkeypatch):
    X, Y, nominal = mixed
    spy = Mock(wraps=calibrate)
    monkeypatch.setattr("mekatwin_native.own.few_shot.method.calibrate", spy)
    model = FewShot(nominal=nominal).fit(X[:40], Y[:40])
    everything = encoded(model._schema.read(X), 0, len(X), model._layout)
    training = encoded(model._schema.read(X), 0, 40, model._layout)
    kernel, columns = (
        model._kernel(everything),
        np.hstack([everything.measurements, everything.tokens.toarray()]),
    )
    _, signals = weigh_signals(decompose(kernel[:40].copy()), Y[:40])
    clues = Clues(training, stats.gmean(signals))
    assert len(model._clues) >= 3
    _, left_out_errors, _ = spy.call_args.args
    for label, shifts, errors in zip(
        model._solved, model._shifts(everything).T, left_out_errors.T, strict=True
    ):
        y = Y[:40, label].astype(np.int64)
        found, variances = clues.find(y, model._frequencies[label])
        covariance = signals[label] * kernel + columns[:, found] * variances @ columns[:40, found].T
        # Ordinary kriging: the mean is free.
        system = np.block([[covariance[:40] + np.eye(40), np.ones((40, 1))], [np.ones(40), 0]])
        *weights, mean = linalg.solve(system, np.append(y, 0))
        np.testing.assert_allclose(y.mean() + shifts, mean + covariance @ weights, atol=1e-10)
        without_first = linalg.solve(system[1:, 1:], np.append(y[1:], 0))
        assert errors[0] == pytest.approx(y[0] - system[0, 1:] @ without_first)


def test_the_tables_of_trials_are_beta_functions():
    successes, trials = np.array([0, 0, 2, 7]), np.array([0, 5, 3, 7])
    expected = special.betaln(successes + 0.3, trials - successes + 4) - special.betaln(0.3, 4)
    np.testing.assert_allclose(_BetaBernoulli(0.3, 4, 7)(successes, trials), expected, atol=1e-12)


def test_frequencies_are_shrunk_less_where_labels_are_seen_to_differ():
    def of_first_label(counts):
        return shrunk_frequencies(np.arange(16)[:, np.newaxis] < np.array(counts))[0]

    assert 0.5 < of_first_label([12, 4] + [8] * 20) < of_first_label([12, 4] + [1, 15] * 10) < 12 / 16


def test_the_order_of_rows_columns_and_labels_does_not_matter(mixed):
    X, Y, nominal = mixed
    rows = np.r_[39:-1:-1, 40 : len(X)]
    turned = scores_of(X[rows, ::-1], Y[rows, ::-1], {11 - column: n for column, n in nominal.items()})
    np.testing.assert_allclose(turned[:, ::-1], scores_of(X, Y, nominal), atol=1e-9)


def test_units_and_codes_do_not_matter(mixed):
    X, Y, nominal = mixed
    other = X * [1e6, 1e-6, -3, 1, 7, 1e-3, 1e3, 1, 1, 1, 1, 1] + np.eye(12)[3] * 1000
    other[:, 10] = (X[:, 10] + 1) % 4
    np.testing.assert_allclose(scores_of(other, Y, nominal), scores_of(X, Y, nominal), atol=1e-9)


def test_finds_keywords_whether_or_not_words_are_declared_nominal():
    X = (np.random.default_rng(0).random((400, 600)) < np.r_[[0.15] * 5, [0.03] * 595]).astype(float)
    Y = X[:, :5]
    assert gain_over_prior(X, Y) > 0.5
    np.testing.assert_allclose(scores_of(X, Y, dict.fromkeys(range(600), 2)), scores_of(X, Y), atol=1e-12)


def test_learns_from_every_kind_of_column(mixed):
    X, Y, nominal = mixed
    X[:, 0] = np.exp(3 * X[:, 0])
    for label in range(3):
        assert gain_over_prior(X, Y[:, [label]], nominal) > 0.25


def test_loses_little_where_the_features_are_noise():
    random = np.random.default_rng(0)
    X, Y = random.normal(size=(1000, 30)), random.random((1000, 20)) < np.linspace(0.02, 0.6, 20)
    assert gain_over_prior(X, Y) > -0.02


def test_beats_the_papers_winner_over_the_sizes_and_folds_of_yeast():
    yeast, losses = mekatwin.load_dataset("yeast"), {"fewshot": [], "mlknn": []}
    for fold, size, name in product(range(5), (2, 4, 8, 16, 32, 64), losses):
        split = nested_split(len(yeast.Y), yeast.fingerprint, fold, 0)
        train, test = split.pool[:size], split.test
        scores = (
            mekatwin.make_classifier(name).fit(yeast.X[train], yeast.Y[train]).predict_proba(yeast.X[test])
        )
        losses[name].append(
            [loss(yeast.Y[test], scores) for loss in (mekatwin.log_loss, mekatwin.ranking_loss)]
        )
    assert (np.mean(losses["fewshot"], axis=0) < np.mean(losses["mlknn"], axis=0)).all()


def test_scores_are_calibrated_and_bold_with_many_rows():
    X, classes = make_blobs(2000, 40, centers=6, cluster_std=9, random_state=0)
    Y = np.eye(6)[classes]
    scores = scores_of(X, Y, size=500)
    assert scores.mean() == pytest.approx(1 / 6, abs=0.01)
    assert np.median(scores[Y[500:] == 1]) > 0.9


def test_hundreds_of_rare_labels_tie_where_their_training_rows_do():
    random = np.random.default_rng(0)
    X, Y = random.normal(size=(100, 10)), random.random((100, 400)) < 0.01
    scores = scores_of(X, Y)
    assert np.unique(scores, axis=1).shape[1] == np.unique(Y[:40], axis=1).shape[1]
    assert scores.sum(axis=1).mean() == pytest.approx(4, rel=0.25)


@pytest.mark.parametrize("X", [[[3.0]], [[3.0], [3.0]], [[0.0], [0.0]], [[np.nan], [np.nan]]])
def test_rows_that_cannot_be_told_apart_give_the_frequencies(X):
    Y = np.array([[1, 0, 1], [1, 0, 0]])[: len(X)]
    scores = FewShot().fit(X, Y).predict_proba([[3.0], [-8.0]])
    np.testing.assert_array_equal(scores, [shrunk_frequencies(Y)] * 2)


def test_refuses_more_rows_than_its_limit():
    with pytest.raises(ValueError, match="up to 6,000 training rows, not 6,001"):
        FewShot().fit(np.zeros((6001, 1)), np.zeros((6001, 1)))
