"""What release ac07d0d offered still works, and what users stored with it opens whole."""

import hashlib
import json
import pickle
import shutil
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from threadpoolctl import threadpool_limits

import mekatwin
from released import recipes
from released.recipes import HERE
from released.removals import removed_from

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")

SCORES = dict(np.load(HERE / "scores.npz"))
with ZipFile(HERE / "models.zip") as archive:
    STORED = {name: archive.read(name) for name in archive.namelist()}
TREES = json.loads(STORED["trees.json"])
MODELS = dict(recipes.models())
SAME_ARITHMETIC = hashlib.sha256(recipes.arithmetic()).hexdigest() == STORED["arithmetic"].decode()
USE_SYSTEM_ARITHMETIC = ("fewshot", "FewShot", "adaboost-mh", "AdaBoostMH")
KEY = ["dataset", "method", "engine", "fold", "repeat", "size"]


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """As when the fixtures were made: BLAS adds in another order on several."""
    with threadpool_limits(1):
        yield


def assert_as_released(scores, key):
    """To the bit. Only a processor with another exp or LAPACK excuses the methods whose scores use them."""
    if key.endswith(USE_SYSTEM_ARITHMETIC) and not SAME_ARITHMETIC:
        assert_allclose(scores, SCORES[key], rtol=0, atol=1e-11)
    else:
        assert_array_equal(scores, SCORES[key], strict=True)


@pytest.mark.parametrize("method", recipes.NAMED)
def test_a_named_method_scores_as_it_did(method):
    for name in (*recipes.PROBLEMS, "yeast"):
        assert_as_released(recipes.named_scores(name, method), f"{name} {method}")


@pytest.mark.parametrize("key", MODELS)
def test_a_pickled_model_scores_as_it_did(key):
    _, name, cls, parameters = MODELS[key]
    X, Y, X_test, _ = recipes.model_input(name)
    model = pickle.loads(STORED[key])
    assert model.get_params().items() >= parameters.items()
    for same in model, pickle.loads(pickle.dumps(model)):
        assert_as_released(same.predict_proba(X_test), key)
        if key in TREES:
            assert same.format_trees() == TREES[key]
    for unfitted in clone(model), pickle.loads(STORED[f"{key} unfitted"]):
        unfitted.fit(X, Y[:, :2].sum(axis=1) if cls == "J48" else Y)
        assert_as_released(unfitted.predict_proba(X_test), key)
        if key in TREES:
            assert unfitted.format_trees() == TREES[key]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(HERE / "run", tmp_path / "run")


def test_the_run_folder_opens_whole(folder):
    run = mekatwin.open_run(folder)
    stored = pd.read_csv(HERE / "run" / "results.csv", float_precision="round_trip")
    pd.testing.assert_frame_equal(run.results[stored.columns], stored, rtol=1e-14, atol=0)
    assert run.manifest.items() >= json.loads((HERE / "run" / "manifest.json").read_text()).items()
    assert run.scores("toy", "br", "native", 0, 0, 16).shape == (24, 5)


def test_the_run_goes_on_without_computing_a_cell_again(folder):
    before = mekatwin.open_run(folder).results
    after = mekatwin.run_experiment(recipes.experiment(folder, repeats=2), folder, jobs=1)
    # A cell that was computed again would have other times.
    old, new = (after[after["repeat"] == repeat].reset_index(drop=True) for repeat in (0, 1))
    pd.testing.assert_frame_equal(old, before, check_exact=True)
    pd.testing.assert_frame_equal(new[KEY[:3]], before[KEY[:3]])
    assert new["ranking_loss"].notna().all()


def test_every_name_parameter_and_flag_is_still_offered():
    today = recipes.interface()
    for name, parts in json.loads((HERE / "interface.json").read_text()).items():
        assert set(parts) - removed_from(name) <= set(today[name]), name
