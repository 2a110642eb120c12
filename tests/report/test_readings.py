"""Every reading judged at once, on a made-up run in which it is known what each choice does."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

from mekatwin.data.corpora.registry import CORPORA
from mekatwin.methods import METHODS, PAPER_METHODS
from mekatwin.paper import claim_tables
from mekatwin.paper.claim_words import NO_VERDICT, decided_by, headline
from mekatwin.paper.claims import CLAIMS, FAILS, HOLDS
from mekatwin.paper.evidence import Evidence
from mekatwin.paper.multiverse import ALL, NONE, SOME, judge_readings, percent
from mekatwin.paper.readings import CHOICES, SECOND_HOMER, TIES, all_readings, variants
from mekatwin.paper.specification_plot import specification_picture
from mekatwin.report.cells import Cells
from report.made_up import AS_THE_PAPER_SAYS, changed, made_up_run

CHANGES = {
    "lp-mulan": {"log_loss": 0.8},  # No longer among the worst.
    "iblr": {"log_loss": 0.42},  # Second.
    "ebr-bagging": {"fit_seconds": 0.1},
}


def run_of_every_reading(**settings):
    """A stand-in does as the method that it stands for, but for CHANGES."""
    rows = {
        option: AS_THE_PAPER_SAYS.loc[choice.settles].to_dict() | CHANGES.get(option, {})
        for choice in CHOICES
        for option in choice.options
        if option in METHODS
    }
    run = made_up_run(truth=changed(**rows, adaboost_mh={"ranking_loss": 0.6}), noise=0.0005, **settings)
    run.results.loc[run.results["method"] == "clr", "ranking_loss_strict"] += 0.03
    return run


@pytest.fixture(scope="module", autouse=True)
def few_resamples():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mekatwin.paper.evidence.RESAMPLES", 200)
        yield


@pytest.fixture(scope="module")
def cells():
    return Cells(run_of_every_reading(datasets=CORPORA))


@pytest.fixture(scope="module")
def multiverse(cells):
    return judge_readings(cells)


def test_each_reading_is_another_set_of_twelve_methods_or_another_tie_rule():
    readings = all_readings().to_dict("records")
    sets = [frozenset(reading.get(method, method) for method in PAPER_METHODS) for reading in readings]
    assert {len(methods) for methods in sets} == {12}
    assert len(readings) == len({*zip(sets, (it[TIES] for it in readings), strict=True)}) == 1440
    assert sets[0] == set(PAPER_METHODS)
    assert set().union(*sets) == set(variants()) == {name for name, it in METHODS.items() if it.java}


def test_the_manual_lists_the_same_options():
    table = (Path(__file__).parents[2] / "docs" / "results" / "readings.md").read_text("utf-8")
    listed = re.findall(rf"^\|[^|]*\| (?:`([a-z\d-]+)`|({SECOND_HOMER})) \|", table, re.MULTILINE)
    assert ["".join(it) for it in listed] == [option for choice in CHOICES for option in choice.options]


def test_places_are_ranks_among_a_readings_own_methods(cells):
    loss = Evidence(cells, readings=all_readings()[::97].to_dict("records")).of("log_loss")
    expected = rankdata([loss.draws(method) for method in PAPER_METHODS], axis=0)
    assert np.array_equal([loss.places[method] for method in PAPER_METHODS], expected)


def test_a_reading_gets_the_same_verdicts_alone_as_among_all(cells, multiverse):
    readings = all_readings()
    for row in 0, 557, 1439:
        reading = readings.iloc[row].to_dict()
        alone = Evidence(cells, reading[TIES], [reading])
        assert [claim.judge(alone).word for claim in CLAIMS] == list(multiverse.words.iloc[row])


@pytest.mark.parametrize(
    ("number", "share", "choice"),
    [
        (10, 1, None),
        (2, 1 / 2, "LP"),
        (1, 3 / 4, "Twelfth method"),
        (5, 2 / 3, "Tied scores"),
        (6, 0, None),
        (8, 1 / 2, "EBR"),
    ],
)
def test_shares_and_the_choice_that_decides(multiverse, number, share, choice):
    judged = multiverse.claims[number]
    assert (judged.share(HOLDS), judged.share(FAILS)) == pytest.approx((share, 1 - share))
    assert (multiverse.words[number] == HOLDS).mean() == pytest.approx(share)
    assert (judged.decider and judged.decider.choice) == choice
    assert ((judged.outcomes["margin"] >= 0) == judged.outcomes["met"]).all()


def test_the_headline_sorts_the_claims(multiverse):
    assert [multiverse.numbers(extent) for extent in (ALL, SOME, NONE)] == [
        [7, 9, 10],
        [1, 2, 3, 5, 8, 11],
        [4, 6],
    ]
    assert headline(multiverse) == (
        "Of the 1,440 readings of the paper's text, nos. 7, 9 and 10 hold under all, nos. 1, 2, 3, 5, 8 "
        "and 11 hold under some and nos. 4 and 6 hold under none. Nos. 4 and 6 fail under all. At most 9 of "
        "the 11 hold under one and the same reading."
    )
    assert decided_by(multiverse.claims[2]) == (
        "LP: it holds under 100% of the readings with lp, and 0% of those with lp-mulan."
    )


def test_the_tables_and_the_plot_show_those_shares(multiverse):
    assert claim_tables.by_readings(multiverse).rows[4][2:7] == ["some", "67%", "0%", "33%", "67%"]
    options = claim_tables.by_options(multiverse).frame.set_index("Option")
    assert options.loc[["ebr", "ebr-bagging", "iblr"], "No. 8"].tolist() == [1, 0, 0.5]
    assert len(claim_tables.readings_csv(multiverse).splitlines()) == 1 + 1440
    assert max(len(line) for part in claim_tables.for_terminal(multiverse) for line in part.split("\n")) <= 80

    curve, matrix = specification_picture(2, multiverse.claims[2]).figure.axes
    marked = pd.DataFrame(
        (matrix.images[0].get_array() < 255).any(axis=2), [it.get_text() for it in matrix.get_yticklabels()]
    )
    holding = next(line for line in curve.lines if line.get_label() == "holds 50%").get_xdata()
    assert list(np.flatnonzero(marked.loc["lp"])) == list(holding) == list(range(240, 480))


def test_a_part_of_the_protocol_or_of_the_readings_gives_no_headline_on_the_paper():
    text = headline(judge_readings(Cells(run_of_every_reading(datasets=["yeast"], java_repeats=0))))
    assert text.startswith(f"{NO_VERDICT} On this part, of the 1,440 readings")
    assert "Nos. 8, 9 and 10 are not tested: they need Java's times of mlknn, ecc" in text
    assert judge_readings(Cells(made_up_run(truth=changed(homer_lp={})))) is None


def test_a_share_is_not_rounded_to_all_or_none():
    assert [percent(share) for share in (0, 1 / 1440, 0.5, 1439 / 1440, 1)] == [
        "0%",
        "1%",
        "50%",
        "99%",
        "100%",
    ]
