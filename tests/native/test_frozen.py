"""Java's frozen scores, which check the native engine on a machine without Java."""

import json

import pytest
from numpy.testing import assert_allclose

from support.frozen import FILE, PROBLEMS, score
from support.java import elsewhere
from support.problems import TWINS

FROZEN = json.loads(FILE.read_text(encoding="utf-8"))
every_cell = pytest.mark.parametrize("cell", [f"{problem} {name}" for problem in PROBLEMS for name in TWINS])


@every_cell
def test_native_scores_equal_the_frozen_ones(cell):
    assert_allclose(
        score(cell, "native"), FROZEN[cell], rtol=0, atol=elsewhere(1e-15) if "adaboost" in cell else 0
    )


@every_cell
def test_live_java_still_gives_the_frozen_scores(cell):
    # Java's exp and log may differ in the last bit between processors.
    assert_allclose(score(cell, "meka"), FROZEN[cell], rtol=0, atol=elsewhere(1e-14))
