"""The paper's eleven claims, each as a rule that a run can meet or refute.

A claim holds if the run meets its rule and so do nearly all resampled runs. Resamples that rarely meet
it are not enough to make it fail, since noise alone rarely puts twelve methods in given places. To fail,
the rule must also be excluded by intervals that are corrected for the comparisons it makes.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import comb

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import rankdata

from mekatwin.methods import METHODS, PAPER_METHODS
from mekatwin.report import wording
from mekatwin.report.evidence import Evidence, Quantity, Untestable
from mekatwin.report.statistics import ALPHA
from mekatwin.report.wording import listed

HOLDS, FAILS, UNDECIDED, UNTESTED = "holds", "fails", "undecided", "not tested"
ALL_PAIRS = comb(len(PAPER_METHODS), 2)
ALIKE = 0.7
LEADERS = ("mlknn", "ecc", "ebr")

Pairs = list[tuple[str, str]]


@dataclass(frozen=True)
class Trial:
    met: NDArray[np.bool_]
    """Whether the rule is met by the run, and then by each resampled run."""
    refuted: bool
    figures: str
    basis: Quantity


@dataclass(frozen=True)
class ClaimVerdict:
    word: str
    figures: str
    support: float = np.nan
    """The share of resampled runs that meet the rule."""


@dataclass(frozen=True)
class Claim:
    section: str
    text: str
    rule: str
    trial: Callable[[Evidence], Trial]

    def judge(self, evidence: Evidence) -> ClaimVerdict:
        try:
            trial = self.trial(evidence)
        except Untestable as lack:
            return ClaimVerdict(UNTESTED, f"The run has {lack}.")
        if trial.basis.draws.isna().any(axis=None):
            meets = "meets" if trial.met[0] else "does not meet"
            return ClaimVerdict(
                UNDECIDED, f"{trial.figures} This {meets} the rule, but one fold cannot settle it."
            )
        support = float(trial.met[1:].mean())
        if trial.met[0]:
            return ClaimVerdict(HOLDS if support >= 1 - ALPHA / 2 else UNDECIDED, trial.figures, support)
        return ClaimVerdict(
            FAILS if trial.refuted and support <= ALPHA / 2 else UNDECIDED, trial.figures, support
        )


def _in_order(*groups: Sequence[str], among: Sequence[str] = PAPER_METHODS) -> Pairs:
    """Pairs (better, worse) that put the groups first, in this order, and the other methods last."""
    pairs, remaining = [], list(among)
    for group in groups:
        remaining = [method for method in remaining if method not in group]
        pairs += [(better, worse) for better in group for worse in remaining]
    return pairs


def _ordered(draws: pd.DataFrame, pairs: Pairs) -> NDArray[np.bool_]:
    better, worse = (draws[list(side)].to_numpy() for side in zip(*pairs, strict=True))
    return np.all(better < worse, axis=1)


def _order_trial(quantity: Quantity, pairs: Pairs, figures: str, further: int = 0) -> Trial:
    low, _ = quantity.differences(pairs, len(pairs) + further)
    return Trial(_ordered(quantity.draws, pairs), bool((low >= 0).any()), figures, quantity)


def _places(quantity: Quantity) -> pd.DataFrame:
    return pd.DataFrame(rankdata(quantity.draws, axis=1), columns=quantity.methods)


def _standing(values: pd.Series, named: Iterable[str], show: Callable[[float], str], top: int = 0) -> str:
    """The named methods and the `top` ones, each with its place and value."""
    values, places = values.sort_values(kind="stable"), values.rank(method="min")
    wanted = {*named, *values.index[:top]}
    shown = [name for name in values.index if name in wanted]
    return (
        "; ".join(f"{places[name]:.0f}. {METHODS[name].title} {show(values[name])}" for name in shown) + "."
    )


def _titles(methods: Iterable[str]) -> str:
    return listed(METHODS[method].title for method in methods) or "none"


def _best_log_loss(evidence: Evidence) -> Trial:
    loss = evidence.of("log_loss")
    figures = _standing(loss.values, ["mlknn", "adaboost-mh"], wording.decimals, top=3)
    return _order_trial(loss, _in_order(["mlknn"], ["adaboost-mh"]), figures)


def _worst_log_loss(evidence: Evidence) -> Trial:
    loss, worst = evidence.of("log_loss"), ["lp", "br", "cc", "baseline"]
    figures = _standing(loss.values, [*worst, *loss.values.nlargest(5).index], wording.decimals)
    return _order_trial(loss, _in_order([name for name in PAPER_METHODS if name not in worst]), figures)


def _who_improves(evidence: Evidence) -> Trial:
    loss, slope = evidence.of("log_loss"), evidence.of("log_loss", slope=True)
    low, high = slope.estimate.interval(len(PAPER_METHODS))
    is_lp = np.array(PAPER_METHODS) == "lp"
    expected = (_places(loss).to_numpy() <= 7) | is_lp
    improving = slope.draws.to_numpy() + (high - slope.estimate.values) < 0
    best, worst = loss.places(ALL_PAIRS)
    surely_in, surely_out = (worst <= 7) | is_lp, (best > 7) & ~is_lp
    refuted = (surely_in & (low >= 0)).any() or (surely_out & (high < 0)).any() or (high < 0).sum() > 8
    by_loss = loss.values.sort_values(kind="stable").index
    improves = pd.Series(improving[0], PAPER_METHODS)[by_loss]
    figures = f"The seven best: {_titles(by_loss[:7])}. Slope clearly below 0: {_titles(by_loss[improves])}."
    return Trial((improving == expected).all(axis=1), bool(refuted), figures, loss)


def _orders_alike(evidence: Evidence) -> Trial:
    log, ranking = evidence.of("log_loss"), evidence.of("ranking_loss")
    count = len(PAPER_METHODS)
    a, b = (_places(loss).to_numpy() - (count + 1) / 2 for loss in (log, ranking))
    with np.errstate(invalid="ignore"):
        spearman = (a * b).sum(axis=1) / np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1))
    (log_best, log_worst), (best, worst) = log.places(2 * ALL_PAIRS), ranking.places(2 * ALL_PAIRS)
    least_moves = np.maximum(log_best - worst, best - log_worst).clip(lower=0)
    highest_possible = 1 - 6 * (least_moves**2).sum() / (count**3 - count)
    figures = f"Spearman's correlation is {wording.decimals(spearman[0])}."
    return Trial(spearman >= ALIKE, bool(highest_possible < ALIKE), figures, log)


def _best_ranking_loss(evidence: Evidence) -> Trial:
    loss = evidence.of("ranking_loss")
    return _order_trial(loss, _in_order(["clr"]), _standing(loss.values, ["clr"], wording.decimals, top=3))


def _adaboost_falls(evidence: Evidence) -> Trial:
    met, refuted, found = [], False, []
    for name, place in ("log_loss", 2), ("ranking_loss", 6):
        loss = evidence.of(name)
        best, worst = (places["adaboost-mh"] for places in loss.places(2 * (len(PAPER_METHODS) - 1)))
        places = _places(loss)["adaboost-mh"]
        met.append(places == place)
        refuted |= not best <= place <= worst
        found.append(f"{places[0]:g} in {name.replace('_', ' ')} ({loss.values['adaboost-mh']:.4f})")
    return Trial(np.all(met, axis=0), refuted, f"Its place is {listed(found)}.", loss)


def _steepest_ranking_loss(evidence: Evidence) -> Trial:
    slope = evidence.of("ranking_loss", slope=True)
    figures = "Change with each doubling: " + _standing(slope.values, ["clr", "mlknn"], wording.signed, top=3)
    return _order_trial(slope, _in_order(["clr", "mlknn"]), figures)


def _times(time: Quantity) -> str:
    return "; ".join(
        f"{METHODS[name].title} {wording.duration(value)}" for name, value in time.values.items()
    )


def _limit_trial(time: Quantity, limits: dict[str, float], comparisons: int) -> Trial:
    low = pd.Series(time.estimate.interval(comparisons)[0], time.methods)
    met = np.all([time.draws[method] < limit for method, limit in limits.items()], axis=0)
    return Trial(met, any(low[method] >= limit for method, limit in limits.items()), f"{_times(time)}.", time)


def _ebr_slower(evidence: Evidence) -> Trial:
    time = evidence.of("seconds", ("ecc", "ebr"))
    return _order_trial(time, [("ecc", "ebr")], f"{_times(time)}.")


def _mlknn_fastest(evidence: Evidence) -> Trial:
    total, fit, predict = (
        evidence.of(name, LEADERS) for name in ("seconds", "fit_seconds", "predict_seconds")
    )
    parts = [
        _order_trial(total, _in_order(["mlknn"], among=LEADERS), "", further=2),
        _limit_trial(fit, {"mlknn": 0.05}, comparisons=4),
        _limit_trial(predict, {"mlknn": 0.5}, comparisons=4),
    ]
    training, predicting = (wording.duration(time.values["mlknn"]) for time in (fit, predict))
    figures = f"{_times(total)}. ML-kNN trains in {training} and predicts in {predicting}."
    return Trial(
        np.all([part.met for part in parts], axis=0), any(part.refuted for part in parts), figures, total
    )


def _ensembles_in_seconds(evidence: Evidence) -> Trial:
    return _limit_trial(evidence.of("seconds", ("ecc", "ebr")), {"ecc": 10, "ebr": 10}, comparisons=2)


def _best_overall(evidence: Evidence) -> Trial:
    log, ranking = evidence.of("log_loss"), evidence.of("ranking_loss")
    mean_places = (_places(log) + _places(ranking)) / 2
    pairs = _in_order(["mlknn"], ["ecc", "ebr"])
    (log_best, log_worst), (best, worst) = log.places(2 * ALL_PAIRS), ranking.places(2 * ALL_PAIRS)
    refuted = any(log_best[a] + best[a] >= log_worst[b] + worst[b] for a, b in pairs)
    figures = "Mean rank: " + _standing(mean_places.iloc[0], LEADERS, "({:g})".format, top=3)
    return Trial(_ordered(mean_places, pairs), refuted, figures, log)


CLAIMS = (
    Claim(
        "5.1",
        "ML-kNN and AdaBoost.MH have the best log loss, ML-kNN slightly ahead",
        "they are first and second",
        _best_log_loss,
    ),
    Claim(
        "5.1",
        "LP, BR, CC and the baseline have the worst log loss",
        "they are the last four",
        _worst_log_loss,
    ),
    Claim(
        "5.1",
        "Only the seven best methods and LP improve in log loss as the training set doubles",
        "just those have a slope against log size whose interval lies below 0",
        _who_improves,
    ),
    Claim(
        "5.2",
        "The orders by log loss and by ranking loss are alike",
        f"Spearman's correlation is at least {ALIKE}",
        _orders_alike,
    ),
    Claim("5.2", "CLR has the best ranking loss", "it is first", _best_ranking_loss),
    Claim(
        "5.2",
        "AdaBoost.MH falls from second in log loss to sixth in ranking loss",
        "it has those places",
        _adaboost_falls,
    ),
    Claim(
        "5.2",
        "CLR and ML-kNN improve most in ranking loss as the training set grows",
        "they have the two steepest slopes",
        _steepest_ranking_loss,
    ),
    Claim("5.3", "EBR is slower than ECC", "its time is larger", _ebr_slower),
    Claim(
        "5.3",
        "ML-kNN is the fastest of ML-kNN, ECC and EBR: milliseconds to train, under half a second to predict",
        "it is the fastest, trains in under 0.05 s and predicts in under 0.5 s",
        _mlknn_fastest,
    ),
    Claim("5.3", "ECC and EBR finish within seconds", "each takes under 10 s", _ensembles_in_seconds),
    Claim(
        "6",
        "ML-kNN predicts best, followed by ECC and EBR",
        "it is first by mean rank over the two losses, and they are the next two",
        _best_overall,
    ),
)
