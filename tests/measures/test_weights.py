import numpy as np
import pytest
import sklearn
from sklearn import metrics
from sklearn.datasets import make_multilabel_classification
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.tree import DecisionTreeClassifier

import mekatwin
from mekatwin.measures import MEASURES

RANDOM = np.random.default_rng(3)
TRUTH, SCORES = RANDOM.random((40, 5)) < 0.3, RANDOM.integers(0, 6, (40, 5)) / 5
WITH_GAPS = np.where((RANDOM.random(TRUTH.shape) < 0.1) | (np.arange(40) == 7)[:, None], np.nan, TRUTH)
COPIES = RANDOM.integers(0, 5, 40)
UNWEIGHTED = [name for name in MEASURES if "mean_average" in name]


@pytest.mark.parametrize("truth", [TRUTH, WITH_GAPS], ids=["whole", "missing"])
@pytest.mark.parametrize("name", [name for name in MEASURES if name not in UNWEIGHTED])
def test_whole_weights_are_copies_of_rows(name, truth):
    weighted = mekatwin.measure(name, truth, SCORES, sample_weight=COPIES)
    copied = mekatwin.measure(name, truth.repeat(COPIES, axis=0), SCORES.repeat(COPIES, axis=0))
    assert weighted == pytest.approx(copied, abs=1e-12)
    tiny = mekatwin.measure(name, truth, SCORES, sample_weight=np.full(40, 1e-3))
    assert tiny == pytest.approx(mekatwin.measure(name, truth, SCORES), abs=1e-12)


@pytest.mark.parametrize(
    ("name", "options", "remedy"),
    [
        *((name, {}, "macro_auprc") for name in UNWEIGHTED),
        ("hamming_score", {"threshold": "pcut1", "train_cardinality": 1}, "Give a number"),
    ],
)
def test_what_has_no_weighted_meaning_is_refused(name, options, remedy):
    with pytest.raises(mekatwin.InputError, match=remedy):
        mekatwin.measure(name, TRUTH, SCORES, sample_weight=COPIES, **options)


@pytest.mark.parametrize("weights", [COPIES[1:], COPIES - 1, COPIES * 0, COPIES + np.nan, ["a"] * 40])
def test_bad_weights_are_refused(weights):
    with pytest.raises(mekatwin.InputError, match="sample_weight must be"):
        mekatwin.measure("accuracy", TRUTH, SCORES, sample_weight=weights)


X, Y = make_multilabel_classification(n_samples=60, n_classes=4, random_state=0)
WEIGHTS = RANDOM.exponential(size=60)


def tree():
    return DecisionTreeClassifier(max_depth=2, random_state=0)


def searched(scoring, model):
    search = GridSearchCV(model, {"max_depth": [1, 3]}, scoring=scoring, cv=2, refit=False)
    return search.fit(X, Y, sample_weight=WEIGHTS).cv_results_


def test_a_search_weighs_as_with_scikit_learns_own_scorer():
    ours = mekatwin.get_scorer("macro_f1")
    both = searched({"ours": ours, "theirs": "f1_macro"}, tree())
    assert both["mean_test_ours"] == pytest.approx(both["mean_test_theirs"])
    assert searched(ours, tree())["mean_test_score"] == pytest.approx(both["mean_test_theirs"])


def test_a_search_is_refused_before_it_trains():
    scorer = mekatwin.get_scorer("mean_average_precision")
    for scoring in scorer, {"one": "f1_macro", "other": scorer}:
        with pytest.raises(mekatwin.InputError, match="takes no sample_weight"):
            searched(scoring, tree())
    with sklearn.config_context(enable_metadata_routing=True), pytest.raises(UnsetMetadataPassedError):
        searched(scorer, tree().set_fit_request(sample_weight=True))


@pytest.mark.parametrize("request_", [True, False, "importance"])
def test_weights_are_routed(request_):
    with sklearn.config_context(enable_metadata_routing=True):
        ours = mekatwin.get_scorer("exact_match")
        ours = ours if request_ is True else ours.set_score_request(sample_weight=request_)
        theirs = metrics.make_scorer(metrics.accuracy_score).set_score_request(sample_weight=request_)
        model = tree().set_fit_request(sample_weight=True)
        params = {"sample_weight": WEIGHTS} | (
            {"importance": 1 / WEIGHTS} if request_ == "importance" else {}
        )
        both = cross_validate(model, X, Y, cv=2, scoring={"ours": ours, "theirs": theirs}, params=params)
        alone = cross_validate(model, X, Y, cv=2, scoring=ours, params=params)
    assert both["test_ours"] == pytest.approx(both["test_theirs"])
    assert alone["test_score"] == pytest.approx(both["test_theirs"])
