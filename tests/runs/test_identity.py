"""A folder knows a method again after an upgrade, and still tells it from another."""

from dataclasses import replace

import pytest
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from mekatwin import Experiment, InputError, bridge, native, run_experiment
from mekatwin.methods import parse_method
from mekatwin.methods.identity import normalised
from runs.specimens import Nearest, edited_manifest, toy_dataset

LOGISTIC = "sklearn.linear_model.LogisticRegression"


def stored(method, **parameters):
    return {"method": method, "parameters": parameters}


def test_a_definition_has_public_names_and_no_defaults_at_any_depth():
    grid = {"mlknn": [bridge.MLkNN(k=2)]}
    assert parse_method(GridSearchCV(make_pipeline(native.MLkNN(k=3)), grid)).definition == stored(
        "sklearn.model_selection.GridSearchCV",
        estimator=stored(
            "sklearn.pipeline.Pipeline", steps=[["mlknn", stored("mekatwin.native.MLkNN", k=3)]]
        ),
        param_grid={"mlknn": [stored("mekatwin.bridge.MLkNN", k=2)]},
    )


@pytest.mark.parametrize(
    ("before", "now", "same"),
    [
        (stored("mekatwin_native.mlknn.MLkNN", k=3, smoothing=1.0, nominal=None), native.MLkNN(k=3), True),
        (stored("mekatwin_native.mlknn.MLkNN", k=3, smoothing=1.0), native.MLkNN(), False),
        (stored("mekatwin_native.mlknn.MLkNN", lost=1), native.MLkNN(), False),
        # As scikit-learn 1.6 spelt its defaults.
        (stored(LOGISTIC, penalty="l2", l1_ratio=None, multi_class="deprecated"), LogisticRegression(), True),
        (stored(LOGISTIC, penalty="l1"), LogisticRegression(), False),
        (stored(LOGISTIC, C=1.0, random_state=7), LogisticRegression(), True),
        (stored(LOGISTIC, random_state=8), LogisticRegression(), False),
        (stored("sklearn.ensemble.BaggingClassifier", max_features=1), BaggingClassifier(), False),
    ],
)
def test_an_old_definition_is_the_same_method_or_is_not(before, now, same):
    assert (normalised(before, seed=7) == parse_method(now, seed=7).definition) is same


def test_a_changed_default_of_the_users_own_class_is_another_method(tmp_path, computed):
    class Own(Nearest):
        def __init__(self, k=1):
            self.k = k

    experiment = Experiment(data=[toy_dataset()], methods=[Own()], sizes=[4], repeats=1, max_folds=1)
    run_experiment(experiment, tmp_path)
    Own.__init__.__defaults__ = (2,)
    with pytest.raises(InputError, match="Own's k is 1 there and 2 here"):
        run_experiment(replace(experiment, methods=[Own()]), tmp_path, add=True)


def test_going_on_under_another_scikit_learn_computes_nothing_again_and_warns(tmp_path, computed):
    experiment = Experiment(data=[toy_dataset()], methods=[LOGISTIC], sizes=[4], repeats=1, max_folds=1)
    run_experiment(experiment, tmp_path)
    with edited_manifest(tmp_path) as manifest:
        manifest["history"][0]["versions"]["scikit-learn"] = "1.5.2"
    with pytest.warns(UserWarning, match="LogisticRegression are from scikit-learn 1.5.2"):
        run_experiment(experiment, tmp_path)
    assert len(computed) == 2


def test_threads_make_no_other_method_and_a_cell_has_one(tmp_path, computed, monkeypatch):
    seen, fit = [], native.BinaryRelevance.fit
    monkeypatch.setattr(
        native.BinaryRelevance, "fit", lambda it, *rows: seen.append(it.n_jobs) or fit(it, *rows)
    )

    def run(**threads):
        piped = {"name": "piped", "method": make_pipeline(native.BinaryRelevance(**threads))}
        texts = [{"method": text, "parameters": threads} for text in ("br", "meka.BR")]
        methods = [*texts, native.BinaryRelevance(**threads), piped]
        cells = {"sizes": [4], "repeats": 1, "max_folds": 1, "engines": ["native", "meka"], "control": False}
        return run_experiment(Experiment(data=[toy_dataset()], methods=methods, **cells), tmp_path)

    assert set(run(n_jobs=2).method) == {"br", "meka.BR", "BinaryRelevance", "piped"}
    assert set(seen) == {None} and len(computed) == 6
    run(), run(n_jobs=-1)
    assert len(computed) == 6
