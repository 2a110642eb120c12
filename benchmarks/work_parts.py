"""Parts of a benchmark's work, for where Java would take hours over all of it.

Java trains each model and scores each row on its own, so its time grows in step with their numbers.
"""

from typing import NamedTuple

import numpy as np

FEWEST_LABELS, FEWEST_TEST_ROWS = 2, 50


class Seconds(NamedTuple):
    fit: float
    score: float


class Work(NamedTuple):
    """How much is done with a training set, whose rows and columns are never cut."""

    labels: int
    members: int
    test_rows: int

    def smallest_part(self) -> "Work":
        return Work(min(self.labels, FEWEST_LABELS), 1, min(self.test_rows, FEWEST_TEST_ROWS))

    def parts(self) -> list["Work"]:
        """From the whole down: fewer test rows, then fewer members, and only then fewer labels."""
        least = self.smallest_part()
        halved = [self.test_rows >> times for times in range(self.test_rows.bit_length())]
        return [
            *(self._replace(test_rows=count) for count in halved if count > least.test_rows),
            *(least._replace(labels=self.labels, members=count) for count in range(self.members, 0, -1)),
            *(least._replace(labels=count) for count in range(self.labels - 1, least.labels - 1, -1)),
        ]

    def scaled(self, seconds: Seconds, part: "Work") -> Seconds:
        """The time of this work, at the pace at which `part` was done."""
        models = self.labels * self.members / (part.labels * part.members)
        return Seconds(seconds.fit * models, seconds.score * models * self.test_rows / part.test_rows)

    def largest_part_within(self, allowance: float, seconds: Seconds, probe: "Work") -> "Work":
        return next((part for part in self.parts() if sum(part.scaled(seconds, probe)) <= allowance), probe)

    def told_as_part_of(self, whole: "Work") -> str:
        names = ("labels", "members", "test rows")
        cuts = [f"{a}/{b} {name}" for name, a, b in zip(names, self, whole, strict=True) if a < b]
        return ", ".join(cuts) or "all"


def typical_labels(Y: np.ndarray, count: int) -> np.ndarray:
    """Columns of Y that are spread evenly from the rarest label to the most frequent."""
    places = (np.arange(count) + 0.5) * Y.shape[1] / count
    return np.sort(np.argsort(Y.sum(axis=0), kind="stable")[places.astype(int)])
