"""What counts as agreement, on made-up cells."""

import json
from math import inf, nan

import numpy as np
import pytest

from mekatwin.engines import OK, Kind, Status
from mekatwin.measures import PAPER_MEASURES
from mekatwin.parity.core.pairs import Pair, PairKey, Side
from mekatwin.parity.core.result import Parity
from mekatwin.parity.core.text import describe
from mekatwin.parity.ports.trees import compare_trees

SILENT = Side(Status(Kind.TIMEOUT, "no answer"))
WITH_NAN = Side(Status(Kind.INVALID_SCORES, "2 of 8 scores are not finite"))


def side(seconds=1.0, **shifts):
    return Side(OK, {name: 0.25 + shifts.get(name, 0) for name in PAPER_MEASURES}, seconds)


def parity_of(**by_method):
    pairs = {
        PairKey("toy", name, fold, 0, 2): it for name, its in by_method.items() for fold, it in enumerate(its)
    }
    return Parity("native", 0, pairs)


@pytest.mark.parametrize(
    ("pair", "verdict"),
    [
        (Pair(side(), side(), 1e-9), "identical"),
        (Pair(side(), side(), 2e-9), "different"),
        (Pair(side(), side(), nan), "different"),
        *((Pair(side(), side(**{name: 2e-9}), 0), "different") for name in PAPER_MEASURES),
        (Pair(side(), Side(Status(Kind.INVALID_SCORES, "above 1"), {"ranking_loss": 0.25}), 0), "different"),
        (Pair(side(), SILENT, nan), "different"),
        (Pair(SILENT, side(), nan), "no-java-answer"),
        (Pair(SILENT, SILENT, 0), "no-java-answer"),
        (Pair(WITH_NAN, WITH_NAN, 0), "identical"),
        (Pair(WITH_NAN, WITH_NAN, 0.1), "different"),
        (Pair(WITH_NAN, side(), inf), "no-java-answer"),
        (Pair(side(), WITH_NAN, inf), "different"),
        (Pair(side(), side(ranking_loss=0.1), 1e-7, tolerance=1e-6), "identical"),
        (Pair(side(), side(), 1e-5, tolerance=1e-6), "different"),
    ],
)
def test_a_cells_verdict(pair, verdict):
    assert pair.verdict == verdict
    assert (pair.cause is None) == (verdict == "identical")


def test_cells_without_a_java_answer_are_counted_apart():
    parity = parity_of(br=[Pair(side(6), side(1), 0), Pair(side(4), side(1), 0), Pair(SILENT, side(50), nan)])
    counts = parity.methods["br"]
    assert (counts.compared, counts.identical, counts.no_java_answer, counts.speed_ratio) == (2, 2, 1, 5)
    assert parity.passed and "Java did not answer 1 more" in describe(parity)


def test_a_method_with_nothing_compared_fails_the_run():
    parity = parity_of(br=[Pair(side(), side(), 0)], homer=[Pair(SILENT, side(), nan)])
    assert not parity.passed and "nothing could be compared for homer" in describe(parity)
    assert "NaN" not in json.dumps(parity.to_json())


def under_margin(differences, margin):
    """`differences` is sizes × folds × repeats, in log loss."""
    pairs = {
        PairKey("toy", "ecc", fold, repeat, 2 + size): Pair(side(), side(log_loss=difference), 1)
        for (size, fold, repeat), difference in np.ndenumerate(differences)
    }
    return Parity("port", 0, pairs, margin=margin)


def test_an_interval_is_students_over_the_folds_means():
    (interval, _) = under_margin(
        [[[0, 0.02], [0.02, 0.02], [0.03, 0.03], [0.04, 0.04], [0, 0.1]]], 0.05
    ).intervals
    reach = 2.131847 * 0.0158114 / 5**0.5
    assert (interval.mean, interval.low, interval.high) == pytest.approx((0.03, 0.03 - reach, 0.03 + reach))


@pytest.mark.parametrize(
    ("by_fold", "words"),
    [
        ([[0.001, -0.001, 0.002, 0, 0.001]], "PASSED: equivalent"),
        ([[0.1, -0.1, 0.05, -0.05, 0]], "not shown in 1 of 2"),
        ([[0.1, 0.11, 0.1, 0.09, 0.1]], "beyond the margin of ±0.01 in 1 of 2"),
        ([[0.1] * 5, [-0.1] * 5], "beyond the margin of ±0.01 in 2 of 4"),
        ([[0.0]], "not shown in 2 of 2"),
    ],
    ids=["close", "noisy", "biased", "cancelling", "one fold"],
)
def test_only_evidence_of_equivalence_passes(by_fold, words):
    parity = under_margin(np.array(by_fold)[..., None], 0.01)
    assert words in describe(parity) and parity.passed == ("PASSED" in words)


def test_a_port_at_the_margin_passes_one_time_in_twenty_though_series_of_a_fold_go_together():
    random = np.random.default_rng(0)
    draws = 0.05 + random.normal(0, 0.02, (1000, 5, 1)) + random.normal(0, 0.005, (1000, 5, 10))
    # Taken for 50 independent series, they would pass about one time in three.
    verdicts = [it.verdict for it in under_margin(draws, 0.05).intervals if it.measure == "log_loss"]
    assert 30 < verdicts.count("equivalent") < 70


def test_trees_are_matched_whatever_their_order():
    leaf, split, other = ": 0 (3.0)", "x0 <= 1: 0 (2.0)\nx0 > 1: 1 (2.0)", "x5 = 0: 1 (9.0)\nx5 = 1: 0 (7.0)"
    assert "print the same" in next(compare_trees([leaf, split], [split + "\n", leaf]))
    summary, first, _ = compare_trees(
        [split, leaf, other], [leaf, other + "\nx5 = 2: 0 (0.0)", split[:-4] + "3.0)"]
    )
    assert "1 in common" in summary
    assert first.splitlines() == [
        "Java's tree 0        the port's tree 2",
        "x0 <= 1: 0 (2.0)     x0 <= 1: 0 (2.0)",
        "x0 > 1: 1 (2.0)   !  x0 > 1: 1 (3.0)",
    ]
    assert "(no such tree)" in list(compare_trees([leaf, leaf], [leaf]))[1]
