"""The twin against the live JVM, beyond the paper's data and parameters."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.utils.validation import has_fit_parameter

import mekatwin
import mekatwin_bridge as bridge
import mekatwin_native as native
from mekatwin.measures import TIE_RULES
from mekatwin_native.compiling import kernel
from mekatwin_native.java.random import generator, next_below, next_double, next_gaussian
from support.java import elsewhere, in_java
from support.problems import COLUMN_KINDS, TWINS, Problem, problems, seeded, tree_options

REAL_FILES = Path(__file__).parents[3] / "shared" / "files" / "real"
# Balanced HOMER never returns on many small sets; it has a test of its own.
RETURNING = [name for name in TWINS if name != "homer-balanced"]

seeds = st.integers(-(2**31), 2**31 - 1) | st.integers(0, 5)
ensemble = {"member": st.sampled_from(("cc", "br")), "n_members": st.integers(1, 4), "seed": seeds}
OWN_PARAMETERS = {
    "cc": {"seed": seeds},
    "adaboost-mh": {"n_rounds": st.integers(1, 25)},
    "mlknn": {"k": st.integers(1, 10), "smoothing": st.sampled_from((0.1, 2.5))},
    "rakel1": {"n_models": st.integers(1, 10), "subset_size": st.integers(2, 3), "seed": seeds},
    "homer": {"n_clusters": st.integers(2, 4)},
    "ecc": ensemble,
    "ebr": ensemble | {"percent": st.integers(1, 100)},
}


def assert_twins_agree(name, X, Y, X_test, nominal, weights=(), **parameters):
    java, twin = (
        mekatwin.make_classifier(name, engine, nominal, **parameters)
        .fit(X, Y, *weights)
        .predict_proba(X_test)
        for engine in ("meka", "native")
    )
    assert_allclose(twin, java, rtol=0, atol=elsewhere(1e-9) if name == "adaboost-mh" else 0)
    # Scores that agree so far can still tie differently.
    truth = np.random.RandomState(0).randint(2, size=java.shape)
    for rule in TIE_RULES:
        losses = [mekatwin.ranking_loss(truth, scores, ties=rule) for scores in (java, twin)]
        assert losses[0] == pytest.approx(losses[1], rel=0, abs=1e-9)


def java_has_one_answer(name, Y, parameters):
    if name == "homer":  # Identical labels at the root are dealt out without a seed.
        return len(np.unique(Y, axis=1).T) > 1
    if name == "lp":
        return len(np.unique(Y, axis=0)) > 1
    return name != "mlknn" or parameters.get("k", 1) < len(Y)


@pytest.mark.parametrize("name", RETURNING)
@seeded(20)
@given(problem=problems(), data=st.data())
def test_methods_agree_on_any_data_and_parameters(name, problem, data):
    parameters = data.draw(st.fixed_dictionaries({}, optional=OWN_PARAMETERS.get(name, {})))
    if "min_leaf" in mekatwin.make_classifier(name).get_params():
        parameters |= data.draw(tree_options)
    X, Y, X_test, nominal = problem.build()
    assume(java_has_one_answer(name, Y, parameters))
    assert_twins_agree(name, X, Y, X_test, nominal, **parameters)


@pytest.mark.parametrize("name", RETURNING)
@seeded(8)
@given(problem=problems(), weights=st.sampled_from(((1, 2, 5), (0.3, 1.0, 2.7), (0, 1, 2))))
def test_methods_heed_weights_as_in_java(name, problem, weights):
    java, twin = (mekatwin.make_classifier(name, engine) for engine in ("meka", "native"))
    is_weighted = has_fit_parameter(java, "sample_weight")
    assert has_fit_parameter(twin, "sample_weight") == is_weighted
    X, Y, X_test, nominal = problem.build()
    drawn = np.random.RandomState(problem.seed).choice(weights, len(Y))
    assume(java_has_one_answer(name, Y, {}) and drawn.any())
    if is_weighted:
        assert_twins_agree(name, X, Y, X_test, nominal, [drawn])


@seeded(120)
@given(
    problem=problems(rows=(4, 300), labels=(1, 3)),
    options=tree_options,
    weights=st.sampled_from((None, (1, 2, 5), (0.3, 1.0, 2.7), (0, 1, 2), (1, 90, 5000))),
)
def test_j48_grows_the_same_tree(problem, options, weights):
    X, Y, X_test, nominal = problem.build()
    y = Y @ 2 ** np.arange(Y.shape[1])
    assume(len(set(y)) > 1)
    weights = weights and np.random.RandomState(problem.seed).choice(weights, len(y))
    java, twin = (engine.J48(nominal=nominal, **options).fit(X, y, weights) for engine in (bridge, native))
    # A printed count of 1.525 may round either way; the scores hold the counts to the last bit.
    twin_tests, java_tests = (re.sub(r" \(.*\)", "", model.format_trees()[0]) for model in (twin, java))
    assert twin_tests == java_tests
    assert np.array_equal(twin.predict_proba(X_test), java.predict_proba(X_test))


@pytest.mark.parametrize("name", ["br", "lp", "rakel2", "clr", "ecc"])
@seeded(3)
@given(seed=st.integers(0, 2**31), every=st.sampled_from((1, 3, 1000)), options=tree_options)
def test_long_chains_of_words(name, seed, every, options):
    columns = ("word",) * 40 + ("signed",) + ("word",) * 40
    X, Y, X_test, _ = Problem(seed, 300, 5, columns, is_sparse=True).build()
    nominal = {column: 2 for column in range(0, len(columns), every) if columns[column] == "word"}
    assert_twins_agree(name, X, Y, X_test, nominal, **options, **({"n_members": 2} if name == "ecc" else {}))


@seeded(20)
@given(problem=problems(), data=st.data())
def test_any_chain_order(problem, data):
    assert_twins_agree("cc", *problem.build(), order=data.draw(st.permutations(range(problem.n_labels))))


@pytest.mark.parametrize("seed", range(8))
def test_balanced_homer(seed):
    problem = Problem(seed, 40 + seed, 6 + 3 * seed, COLUMN_KINDS, is_sparse=seed % 2 == 0)
    assert_twins_agree("homer-balanced", *problem.build())


@pytest.mark.parametrize("name", ["baseline", "br", "cc", "lp", "ecc", "ebr"])
def test_one_label(name):
    assert_twins_agree(name, *Problem(1, 40, 1, COLUMN_KINDS).build())


@pytest.mark.parametrize("name", RETURNING)
def test_400_labels(name):
    # 400 labels are 79,800 pairs, each with its own copy of the data in Java.
    n_labels = 60 if name == "clr" else 400
    fewer_members = {"n_members": 1} if name.startswith("e") else {}
    assert_twins_agree(name, *Problem(2, 12, n_labels, COLUMN_KINDS[:3], n_test=4).build(), **fewer_members)


@pytest.mark.parametrize("name", ["br", "cc", "lp", "rakel1"])
def test_trees_print_as_in_weka(name):
    X, Y, _, nominal = Problem(3, 80, 6, COLUMN_KINDS, missing=0.05).build()
    java, twin = (
        mekatwin.make_classifier(name, e, nominal).fit(X, Y).format_trees() for e in ("meka", "native")
    )
    assert twin == java
    assert any("|   " in tree for tree in twin)


@pytest.mark.parametrize("name", ["lp", "mlknn", "adaboost-mh"])
def test_a_thousand_rows_of_yeast(name):
    yeast = mekatwin.load_dataset("yeast")
    assert_twins_agree(name, yeast.X[:1000, :20], yeast.Y[:1000], yeast.X[-200:, :20], None)


@pytest.mark.skipif(not REAL_FILES.exists(), reason="the public files are not at hand")
@pytest.mark.parametrize("file", ["flags.arff", "Water-quality.arff", "VirusGO.arff"])
@pytest.mark.parametrize("name", RETURNING)
def test_public_files(file, name):
    data = mekatwin.load_dataset(REAL_FILES / file)
    rows = np.random.RandomState(0).permutation(len(data.Y))
    assert_twins_agree(name, data.X[rows[:64]], data.Y[rows[:64]], data.X[rows[64:104]], data.nominal)


def draw_in_java(seed, kinds):
    from jpype import JClass

    random = JClass("java.util.Random")(seed)
    draws = {"i": lambda: random.nextInt(10), "d": random.nextDouble, "g": random.nextGaussian}
    return [float(draws[kind]()) for kind in kinds]


@kernel
def draw_natively(seed, kinds):
    state, drawn = generator(seed), np.empty(len(kinds))
    for index in range(len(kinds)):
        if kinds[index] == ord("g"):
            drawn[index] = next_gaussian(state)
        else:
            drawn[index] = next_double(state) if kinds[index] == ord("d") else next_below(state, 10)
    return drawn


@pytest.mark.parametrize("seed", [0, 1, -7])
def test_one_random_stream_gives_integers_doubles_and_gaussians(seed):
    kinds = np.random.RandomState(0).choice(list("idg"), 300)
    java, twin = (
        np.array(in_java(draw_in_java, seed, "".join(kinds))),
        draw_natively(seed, kinds.view(np.int32)),
    )
    assert np.array_equal(twin[kinds != "g"], java[kinds != "g"])
    assert_allclose(twin, java, rtol=1e-15, atol=0)  # A Gaussian takes a logarithm.
