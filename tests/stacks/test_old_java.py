"""Each older stack runs, and the twin and the losses follow it."""

import pickle
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mekatwin
from mekatwin import bridge, make_classifier
from mekatwin.methods import PAPER_METHODS
from mekatwin_bridge.classpath import fetch
from mekatwin_bridge.losses import losses_beside
from mekatwin_jars import MULAN
from mekatwin_jars.stacks import STACKS, TODAY
from mekatwin_native.java import stacks
from support.java import elsewhere
from support.near_values import near_values_case
from support.sweep import generated_case

OLD = [name for name in STACKS if name != TODAY]
READINGS = ("cc-columns", "ebr-bagging", "lp-mulan", "homer-lp", "ecc-subsets", "ecc-mulan", "iblr")
# For each legacy behaviour, a method and a case on which it decides the scores.
TELLING = {
    "near_values_go_left": ("br", near_values_case(2, 16)),
    "variance_from_sums": ("homer", near_values_case(2, 16)),
    "em_keeps_last_step": ("homer", near_values_case(2, 4)),
    "links_classify": ("cc", generated_case(0, 16)),
    "shuffles_for_seed_zero": ("ecc-subsets", near_values_case(2, 16)),
    "labelsets_are_bit_strings": ("lp", near_values_case(0, 4)),
}


@pytest.fixture(scope="module", autouse=True)
def _no_old_jvm_stays():
    yield
    bridge.close()


def scores(method, engine, stack, case):
    X, Y, X_test, nominal = case.task[:4]
    model = make_classifier(method, engine, nominal, stack=stack)
    if engine == "meka":
        return model.fit_and_score(X, Y, X_test, warm_up=False).scores
    return model.fit(X, Y).predict_proba(X_test)


def test_both_engines_know_the_same_stacks():
    assert list(stacks._BY_STACK) == list(STACKS)
    assert all(len(jar.sha256) == 64 for stack in STACKS.values() for jar in stack.jars)


@pytest.mark.parametrize("stack", OLD)
def test_the_twin_gives_an_old_stacks_scores(stack):
    case = near_values_case(3, 24)
    for method in (*PAPER_METHODS, *(READINGS if stack == "2013" else ())):
        twin, java = (scores(method, engine, stack, case) for engine in ("native", "meka"))
        assert_allclose(
            twin, java, rtol=0, atol=elsewhere(1e-6 if "iblr" in method else 1e-9), err_msg=method
        )


@pytest.mark.parametrize("behaviour", TELLING)
@pytest.mark.parametrize("stack", OLD)
def test_a_stack_has_just_its_legacy_behaviour(stack, behaviour, monkeypatch):
    method, case = TELLING[behaviour]
    java, own = scores(method, "meka", stack, case), stacks.legacy_behaviour(stack)
    assert_array_equal(scores(method, "native", stack, case), java)
    if stack == "2013":
        monkeypatch.setitem(stacks._BY_STACK, stack, own._replace(**{behaviour: False}))
        assert (scores(method, "native", stack, case) != java).any()


@pytest.mark.parametrize("case", [near_values_case(0, 32), near_values_case(1, 32), near_values_case(5, 16)])
@pytest.mark.parametrize("method", ["br(unpruned=True)", "cc(laplace=True)"])
def test_values_exactly_1e_6_apart(method, case):
    assert_allclose(*(scores(method, it, "2013", case) for it in ("native", "meka")), rtol=0, atol=1e-9)


def test_where_the_old_j48_splits_for_ever_the_twin_answers():
    # The second column takes the rows of 0 away, but their value still becomes the first one's threshold.
    X, Y = np.array([[0, 0]] * 3 + [[1e-6, 1]] * 2 + [[1, 1]] * 2), [[0, 0]] * 3 + [[0, 1]] * 2 + [[1, 1]] * 2
    with pytest.raises(bridge.JavaError, match="StackOverflowError"):
        bridge.LabelCombination(stack="2013").fit(X, Y)
    assert make_classifier("lp", stack="2013").fit(X, Y).predict(X).tolist() == Y


def test_an_old_tree_prints_as_javas_and_pickles():
    X, Y, X_test, _ = near_values_case(3, 32).task[:4]
    twin, java = (make_classifier("lp", engine, stack=2013).fit(X, Y) for engine in ("native", "meka"))
    assert twin.format_trees() == java.format_trees()
    for model in twin, java:
        assert_array_equal(
            pickle.loads(pickle.dumps(model)).predict_proba(X_test), java.predict_proba(X_test)
        )


@pytest.mark.parametrize("stack", STACKS)
def test_the_losses_are_a_stacks_own(stack):
    random = np.random.RandomState(0)
    Y = random.randint(2, size=(300, 14))
    given = random.randint(3, size=Y.shape) / 4 + random.randint(4, size=Y.shape) * 0.6e-6
    java = losses_beside(bridge.MajorityLabelset(stack=stack), Y, given)
    ours = {
        "log_loss": mekatwin.log_loss(Y, given),
        "ranking_loss": mekatwin.ranking_loss(Y, given, stack=stack),
        "ranking_loss_mulan": mekatwin.ranking_loss(Y, given, "mulan", stack=stack),
    }
    assert ours == pytest.approx(java, abs=1e-12)
    assert (abs(java["ranking_loss_mulan"] - mekatwin.ranking_loss(Y, given, "mulan")) > 1e-4) == (
        stack in OLD
    )


def test_iblr_is_listed_where_it_runs():
    name = "mulan.classifier.lazy.IBLR_ML"
    assert name in bridge.list_classifiers(stack="2013")
    assert name not in bridge.list_classifiers()


def test_a_release_that_cannot_run_gets_one_line(tmp_path, monkeypatch):
    shutil.copy(fetch(MULAN), tmp_path / "meka-0.1.jar")
    monkeypatch.setenv("MEKATWIN_JARS", str(tmp_path))
    with pytest.raises(
        bridge.JavaUnavailable, match=r"^MEKA 0.1 cannot run with Weka 3.9.7 [^\n]{,200}2013, "
    ):
        bridge.BinaryRelevance(meka_version="0.1").check()
