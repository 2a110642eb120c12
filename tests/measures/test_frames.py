import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import mekatwin
from mekatwin import InputError, native

RANDOM = np.random.default_rng(1)
NAMES, ROWS = ["red", "green", "blue"], [f"item{row}" for row in range(30)]
X = pd.DataFrame(RANDOM.normal(size=(30, 3)), ROWS, ["a", "b", "c"])
Y = pd.DataFrame((X.to_numpy() + RANDOM.normal(size=(30, 3)) > [-0.5, 0, 1]).astype(int), ROWS, NAMES)
SCORES = pd.DataFrame(1 / (1 + np.exp(-X.to_numpy())), ROWS, NAMES)


def rotated(frame):
    return frame.iloc[np.roll(np.arange(30), 1), [1, 2, 0]]


@pytest.mark.parametrize(
    "function",
    [
        mekatwin.log_loss,
        mekatwin.ranking_loss,
        lambda *both: mekatwin.measure("hamming_loss", *both),
        lambda *both: mekatwin.measure_by_label(*both)["auc"].tolist(),
    ],
)
def test_columns_and_rows_are_matched_by_name(function):
    expected = function(Y.to_numpy(), SCORES.to_numpy())
    assert function(Y, rotated(SCORES)) == expected != function(Y, rotated(SCORES).to_numpy())


def test_decisions_weights_and_training_shares_are_matched_too():
    decisions, weights, shares = SCORES > 0.3, X["a"].abs(), Y.mean()

    def accuracy(truth=Y, **options):
        return mekatwin.measure("accuracy", truth, SCORES, **options)

    assert accuracy(decisions=rotated(decisions)) == accuracy(threshold=0.3)
    assert accuracy(Y.to_numpy(), decisions=rotated(decisions)) == accuracy(threshold=0.3)
    assert accuracy(sample_weight=weights[::-1]) == accuracy(sample_weight=weights.to_numpy())
    by_label = [accuracy(threshold="pcutl", train_cardinality=it) for it in (shares[::-1], shares.to_numpy())]
    assert by_label[0] == by_label[1]


def test_a_frame_without_names_is_taken_by_position():
    assert mekatwin.log_loss(Y, pd.DataFrame(SCORES.to_numpy())) == mekatwin.log_loss(Y, SCORES)


@pytest.mark.parametrize(
    ("truth", "scores", "message"),
    [
        (
            Y,
            SCORES.rename(columns={"red": "rose"}),
            "columns of Y and the scores differ: only one side has 'red'",
        ),
        (Y, SCORES.rename(index={"item3": "other"}), "indexes of Y and the scores differ"),
        (Y.reset_index(drop=True)[::-1], SCORES.reset_index(drop=True), "merely numbered from 0"),
        (Y.set_axis([*"aab"], axis=1), SCORES.set_axis([*"aba"], axis=1), "occur twice"),
    ],
)
def test_names_that_cannot_be_matched_are_refused(truth, scores, message):
    with pytest.raises(InputError, match=message):
        mekatwin.log_loss(truth, scores)


def test_scores_do_not_pass_for_decisions():
    with pytest.raises(InputError, match="decisions must be 0 or 1"):
        mekatwin.measure("accuracy", Y, SCORES, decisions=SCORES)


@pytest.mark.parametrize("engine", ["native", "meka"])
def test_a_scorer_goes_by_the_labels_that_the_model_was_fitted_on(engine):
    model = make_pipeline(mekatwin.make_classifier("mlknn", engine, k=3)).fit(X, Y)
    for scorer in map(mekatwin.get_scorer, ["macro_f1", "log_loss"]):
        assert scorer(model, X, rotated(Y)) == pytest.approx(scorer(model, X, Y.to_numpy()))
        with pytest.raises(InputError, match="fitted on differ"):
            scorer(model, X, Y.rename(columns=str.upper))
    with pytest.raises(ValueError, match="label_names_in_"):
        model.score(X, Y[NAMES[::-1]])
    assert not hasattr(model.fit(X, Y.to_numpy())[-1], "label_names_in_")


def test_a_scorer_heeds_the_models_threshold_unless_it_has_one():
    def searched(scoring):
        model, grid = native.BinaryRelevance(LogisticRegression()), {"threshold": [0.1, 0.5, 0.9]}
        return GridSearchCV(model, grid, scoring=scoring, cv=2).fit(X, Y).cv_results_["mean_test_score"]

    theirs = searched("f1_micro")
    assert searched(mekatwin.get_scorer("micro_f1")) == pytest.approx(theirs)
    assert searched(mekatwin.get_scorer("micro_f1", threshold=0.1)) == pytest.approx([theirs[0]] * 3)


def test_a_scorer_does_not_cut_ranks():
    model = native.MultiClassLearner(LogisticRegression()).fit(X, Y)
    assert mekatwin.get_scorer("ranking_loss")(model, X, Y) == -mekatwin.ranking_loss(
        Y, model.predict_proba(X)
    )
    with pytest.raises(InputError, match="ranks labels without scoring them"):
        mekatwin.get_scorer("hamming_loss")(model, X, Y)
