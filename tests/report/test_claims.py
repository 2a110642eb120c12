"""Verdicts on made-up runs in which each claim is known to be true or false."""

import pytest

from mekatwin.data.corpora.registry import CORPORA
from mekatwin.paper.claim_words import NO_VERDICT, claim_findings
from mekatwin.paper.claims import CLAIMS, FAILS, HOLDS, UNDECIDED, UNTESTED
from mekatwin.paper.evidence import Evidence
from mekatwin.paper.verdicts import ANSWERED, TRIED, judge
from mekatwin.report.cells import Cells
from report.made_up import AS_THE_PAPER_SAYS, changed, fail, leave_undone, made_up_run


def words(run):
    evidence = Evidence(Cells(run))
    return {number: claim.judge(evidence).word for number, claim in enumerate(CLAIMS, 1)}


def all_hold_but(word=FAILS, *numbers):
    return {number: word if number in numbers else HOLDS for number in range(1, 12)}


def test_all_hold_where_the_paper_is_right():
    verdicts = judge(Cells(made_up_run()))
    assert verdicts.numbers(HOLDS) == list(range(1, 12))
    assert verdicts.main[0].figures.startswith("1. ML-kNN 0.40")
    assert verdicts.main[5].figures.startswith("Its place is 2 in log loss (0.4")
    assert "2 of the paper's five corpora (Yeast and Scene)" in verdicts.shortfall
    assert "5 series a corpus in place of 100" in verdicts.shortfall


@pytest.mark.parametrize(
    ("truth", "false"),
    [
        (changed(mlknn={"log_loss": 0.47}), [1, 6, 11]),
        (changed(homer={"log_loss": 1.1}), [2]),
        (changed(br={"log_slope": -0.02}), [3]),
        (changed(clr={"log_slope": 0.02}), [3]),
        (changed(lp={"log_slope": 0.02}), [3]),
        (changed(baseline={"ranking_loss": 0.33}, rakel2={"ranking_loss": 0.47}), [4]),
        (changed(clr={"ranking_loss": 0.33}, rakel2={"ranking_loss": 0.25}), [5, 11]),
        (changed(adaboost_mh={"ranking_loss": 0.38}), [6]),
        (changed(ecc={"ranking_slope": -0.033}), [7]),
        (changed(ebr={"fit_seconds": 0.1}), [8]),
        (changed(mlknn={"fit_seconds": 0.06}), [9]),
        (changed(mlknn={"predict_seconds": 0.6}), [9]),
        (changed(ecc={"fit_seconds": 0.05, "predict_seconds": 0.05}), [9]),
        (changed(ebr={"predict_seconds": 9}), [10]),
        (changed(ebr={"log_loss": 0.62}), [11]),
    ],
)
def test_a_false_claim_fails_and_no_other(truth, false):
    found = words(made_up_run(truth=truth, noise=0.0005))
    assert [number for number, word in found.items() if word == FAILS] == false


@pytest.mark.parametrize("seed", range(5))
def test_pure_noise_decides_nothing(seed):
    alike = AS_THE_PAPER_SAYS * 0 + [0.5, 0, 0.3, 0, 0.01, 0.01]
    found = words(made_up_run(truth=alike, noise=0.05, seed=seed))
    assert found == all_hold_but(UNDECIDED, *range(1, 10), 11)


def test_a_near_tie_leaves_only_its_claims_undecided():
    found = words(made_up_run(truth=changed(ebr={"fit_seconds": 0.5001})))
    assert found == all_hold_but(UNDECIDED, 8)


def test_one_fold_decides_nothing_however_many_series():
    assert set(words(leave_undone(made_up_run(repeats=3), "fold > 0")).values()) == {UNDECIDED}


def test_own_methods_and_other_datasets_take_no_part():
    run = made_up_run(truth=changed(prior={"log_loss": 0.1, "ranking_loss": 0.1}), datasets=("yeast", "mine"))
    run.results.loc[run.results.eval("dataset == 'mine' and method == 'mlknn'"), "log_loss"] = 9
    assert words(run) == all_hold_but()


def test_claims_are_tested_only_where_the_run_can_speak():
    assert words(made_up_run(java_repeats=0)) == all_hold_but(UNTESTED, 8, 9, 10)
    assert words(made_up_run(sizes=(8,))).items() >= {3: UNTESTED, 7: UNTESTED, 1: HOLDS}.items()
    assert words(made_up_run(truth=AS_THE_PAPER_SAYS.drop("homer"))) == all_hold_but(
        UNTESTED, *range(1, 8), 11
    )
    for other in {"protocol": "cv"}, {"datasets": ["mine"]}, {"sizes": (100, 200)}:
        assert judge(Cells(made_up_run(**other))) is None
    run = made_up_run(datasets=["yeast"])
    run.manifest["datasets"]["yeast"]["source"] = "./yeast"
    assert judge(Cells(run)) is None


def test_verdicts_move_with_the_tie_rule_and_the_readings():
    like_ebr = AS_THE_PAPER_SAYS.loc["ebr"].to_dict()
    run = made_up_run(
        truth=changed(ebr_bagging=like_ebr | {"fit_seconds": 0.1}, homer_balanced={"log_loss": 2})
    )
    run.results.loc[run.results["method"] == "clr", "ranking_loss_mulan"] += 0.03
    verdicts = judge(Cells(run))
    assert {name: verdicts.changed_by(name) for name in verdicts.others} == {
        "Ties: mulan": [5],
        "Ties: strict": [],
        "Ties: half": [],
        "Ties: worst": [],
        "EBR (bagging)": [8],
        "HOMER (balanced)": [2],
        ANSWERED: [],
    }


def test_verdicts_move_without_the_splits_on_which_java_has_no_answer():
    run = made_up_run(repeats=3, java_repeats=2)
    run.results.loc[run.results.eval("method == 'mlknn' and repeat == 0 and size == 2"), "log_loss"] += 0.95
    verdicts = judge(Cells(fail(run, "engine == 'meka' and method == 'lp' and repeat == 0 and size == 2")))
    assert (verdicts.others[TRIED][0].word, verdicts.others[ANSWERED][0].word) == (FAILS, HOLDS)
    assert 1 in verdicts.changed_by(ANSWERED)


HOMER_WORSE = changed(homer={"log_loss": 1.1})


@pytest.mark.parametrize(
    ("part", "number", "lack"),
    [
        ({"datasets": ["yeast"]}, 2, "1 of the paper's five corpora (Yeast)"),
        ({"sizes": (2, 4, 8, 16, 32)}, 2, "5 of its six sizes"),
        ({"folds": 3}, 2, "3 folds in place of five"),
        ({"truth": changed(ebr={"fit_seconds": 0.1}).loc[["ecc", "ebr"]]}, 8, "2 of its twelve methods"),
    ],
)
def test_a_part_of_the_protocol_gives_no_verdict_on_the_paper(part, number, lack):
    verdicts = judge(Cells(made_up_run(**{"truth": HOMER_WORSE, "datasets": CORPORA} | part)))
    assert verdicts.main[number - 1].text == "fails on this part"
    (text,) = claim_findings(verdicts)
    assert text.startswith(f"{NO_VERDICT} On this part, ") and lack in text


def test_the_whole_protocol_can_contradict_the_paper_though_javas_times_are_of_a_part():
    run = leave_undone(
        made_up_run(truth=HOMER_WORSE, datasets=CORPORA), "engine == 'meka' and dataset == 'imdb'"
    )
    tally, contradiction = claim_findings(judge(Cells(run)))
    assert tally.startswith(
        "Of the paper's eleven claims, 7 hold (nos. 1, 3, 4, 5, 6, 7 and 11), "
        "3 hold on this part (nos. 8, 9 and 10) and 1 fails (no. 2)."
    )
    assert "contradicts “LP, BR, CC and the baseline have the worst log loss” (no. 2)" in contradiction
