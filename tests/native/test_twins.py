"""Each twinned class against its frozen Java answers, and a live sample of the benchmark sweep-methods."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mekatwin.engines import Answer
from support import frozen, sweep, twins
from support.problems import COLUMN_KINDS, Problem

FROZEN = json.loads(frozen.TWINS_FILE.read_text(encoding="utf-8"))
# On fewer rows Java itself often throws or never ends.
_X, _Y, _X_TEST, _NOMINAL = Problem(0, 48, 6, COLUMN_KINDS[:4], n_test=4).build()
LIVE_CASE = sweep.as_case(_X, _Y, _X_TEST, _Y[:4], _NOMINAL)


@pytest.mark.parametrize("name", twins.TEXTS)
def test_every_text_gives_javas_frozen_answer(name):
    specs = frozen.specs_of(name)
    assert "scores" in FROZEN[specs[0].text]
    for spec in specs:
        twin, expected = frozen.answer(spec, "native"), FROZEN[spec.text]
        assert isinstance(twin, Answer), f"{spec.text}: {twin}"  # Also where Java fails.
        if "scores" in expected:
            assert_allclose(twin.scores, expected["scores"], rtol=0, atol=1e-12, err_msg=spec.text)
        if "decisions" in expected:
            is_coin = ("MLkNN" in spec.text) & (twin.scores == 0.5)
            assert np.all((twin.decisions == expected["decisions"]) | is_coin), spec.text


@pytest.mark.parametrize("name", twins.TEXTS)
def test_the_defaults_equal_live_java_over_another_learner(name):
    swept = sweep.sweep_cell(twins.spec_of(twins.TEXTS[name][0], "bayes.NaiveBayes"), LIVE_CASE)
    assert swept.outcome == "identical", swept.cause
