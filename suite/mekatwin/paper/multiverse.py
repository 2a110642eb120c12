"""The claims judged under every reading of the paper: a multiverse analysis (Steegen and others, 2016)."""

from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from mekatwin.paper.claims import CLAIMS, FAILS, HOLDS, Claim
from mekatwin.paper.evidence import Evidence, Untestable
from mekatwin.paper.readings import TIES, all_readings, options_taken, variants
from mekatwin.report.cells import Cells

ALL, SOME, NONE = "all", "some", "none"


@dataclass(frozen=True)
class Decider:
    """The choice between whose options the share of a verdict differs most."""

    choice: str
    word: str
    shares: pd.Series
    """Of the readings with each option, those that give that verdict."""


@dataclass(frozen=True, eq=False)
class ClaimReadings:
    claim: Claim
    readings: pd.DataFrame
    """With only the choices that can move this claim. Each row stands for equally many whole readings."""
    outcomes: pd.DataFrame
    """From `Claim.judge_each`, in the same order."""

    @property
    def partial(self) -> bool:
        return bool(self.outcomes["partial"].any())

    def share(self, word: str) -> float:
        return float((self.outcomes["word"] == word).mean())

    @property
    def holds_under(self) -> str:
        return {1.0: ALL, 0.0: NONE}.get(self.share(HOLDS), SOME)

    @cached_property
    def options(self) -> pd.DataFrame:
        return options_taken(self.readings)

    def share_by_option(self, word: str) -> pd.Series:
        return self.options[self.outcomes["word"] == word].sum() / self.options.sum()

    @property
    def decider(self) -> Decider | None:
        """Of whether it holds or, if it never does, of whether it fails. None if no choice matters."""
        word = HOLDS if self.share(HOLDS) else FAILS
        shares = self.share_by_option(word)
        by_choice = shares.groupby(level=0, sort=False)
        spread = by_choice.max() - by_choice.min()
        return Decider(spread.idxmax(), word, shares[spread.idxmax()]) if spread.max() else None


@dataclass(frozen=True, eq=False)
class Multiverse:
    claims: dict[int, ClaimReadings]
    """By number, those that the run can test."""

    def numbers(self, holds_under: str) -> list[int]:
        return [number for number, it in self.claims.items() if it.holds_under == holds_under]

    @cached_property
    def words(self) -> pd.DataFrame:
        """Whole readings × claims."""
        readings = all_readings()
        words = {
            number: readings.merge(it.readings.assign(word=it.outcomes["word"]), how="left")["word"]
            for number, it in self.claims.items()
        }
        return pd.DataFrame(words).set_axis(pd.MultiIndex.from_frame(readings))


def judge_readings(cells: Cells) -> Multiverse | None:
    """None unless the run has the methods of every reading: a share of some would pass for one of all."""
    if not cells.quality_engine.keys() >= set(variants()):
        return None
    readings, usual, judged = all_readings(), Evidence(cells), {}
    for number, claim in enumerate(CLAIMS, 1):
        own = readings[[name for name in readings if name in claim.depends_on]].drop_duplicates()
        own = own.reset_index(drop=True)
        by_rule = own.groupby(TIES, sort=False) if TIES in own else [(usual.ties, own)]
        try:
            outcomes = [
                claim.judge_each(replace(usual, ties=ties, readings=part.to_dict("records"))).set_axis(
                    part.index
                )
                for ties, part in by_rule
            ]
        except Untestable:
            continue
        judged[number] = ClaimReadings(claim, own, pd.concat(outcomes).sort_index())
    return Multiverse(judged) if judged else None


def percent(share: float) -> str:
    """0% and 100% are kept for none and all."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"
