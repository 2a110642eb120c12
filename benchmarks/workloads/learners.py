"""BR, CC and ECC over four of Weka's learners: the twins against Java and scikit-learn.

Times are CPU seconds of training plus scoring, after a warm-up. It fails if scores differ or a
target is missed. A target is for one method and learner, summed over the corpora that were run.

All the work would take Java days, so where a cell needs more than --seconds, Java does a part, which each
line names: fewer test rows, then fewer members, then fewer labels. scikit-learn does the same part. The
twin does it too, which gives "same part", a ratio of two measured times, and the check of the scores. The
other figures are for the whole cell. In them a part's time is scaled up by the numbers of models and test
rows, and marked ~. The twin runs all members and test rows itself: on the paper's cells always, and on a
full set if it has the time. It never has more labels than Java, since labels differ in cost; with fewer it
has less to share. With `--seconds inf` nothing is cut or scaled. A full set has 8 times --seconds.
"""

import warnings
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numba.core.event import install_recorder
from scipy.sparse import issparse

import mekatwin
from benchmarks.data import CORPORA, SIZES, Names, Sizes, load, paper_split, shuffled
from benchmarks.peers import OverLearner
from benchmarks.report import Report, Row, figure
from benchmarks.timing import on_cpu, one_thread
from benchmarks.work_parts import Seconds, Work, typical_labels
from mekatwin.engines import Answer, JavaOptions
from mekatwin.methods import parse_method
from mekatwin.parity.core.cases import AnsweredCase, Case
from mekatwin.parity.core.pairs import Pair
from mekatwin.parity.core.stability import with_second_java
from mekatwin.splits import holdout_split

LEARNERS = {
    "SMO": "weka.classifiers.functions.SMO",
    "Logistic": "weka.classifiers.functions.Logistic",
    "NaiveBayes": "weka.classifiers.bayes.NaiveBayes",
    "RandomForest": "weka.classifiers.trees.RandomForest",
}
METHODS = {
    "BR": "meka.BR -W {learner}",
    "CC": "meka.CC -S 1 -W {learner}",
    "ECC": "meka.BaggingML -I {members} -W meka.CC -- -W {learner}",
}
ECC_MEMBERS = 10
SETS = {"paper": CORPORA, "full": ("emotions", "yeast", "scene", "slashdot")}
TARGETS, LOGISTIC_TARGETS = {"paper": 50, "full": 10}, {"paper": 15, "full": 5}
FULL_SET_ALLOWANCES = 8
WARM_UP_SECONDS = 0.7
STAND_IN_ROWS = 256
COLUMNS = (
    *("learner", "method", "data", "rows", "Java ran", "same part", "Java, s", "native, s"),
    *("times Java", "times scikit-learn", "scores differ by"),
)


class Cell(NamedTuple):
    learner: str
    method: str
    corpus: str
    size: int | None
    """None for two thirds of the corpus."""

    def rows(self) -> tuple[np.ndarray, np.ndarray]:
        data = load(self.corpus)
        if self.size:
            split = paper_split(self.corpus)
        else:
            split = holdout_split(len(data.Y), data.fingerprint, len(data.Y) * 2 // 3, 0)
        # Shuffled, so that the first test rows are typical.
        return split.pool[: self.size], split.test[shuffled(len(split.test))]

    def whole(self) -> Work:
        members = ECC_MEMBERS if self.method == "ECC" else 1
        return Work(load(self.corpus).Y.shape[1], members, len(self.rows()[1]))

    def case(self, work: Work) -> Case:
        data, (train, test) = load(self.corpus), self.rows()
        case = Case(data, data).keeping("training rows", train).keeping("test rows", test[: work.test_rows])
        return case.keeping("labels", typical_labels(case.train.Y, work.labels))

    def arrays(self, work: Work) -> tuple[Any, np.ndarray, Any]:
        return self.case(work).task[:3]

    def text(self, work: Work) -> str:
        return METHODS[self.method].format(learner=LEARNERS[self.learner], members=work.members)

    def estimator(self, engine: str, work: Work) -> Any:
        return mekatwin.make_classifier(self.text(work), engine, nominal=load(self.corpus).nominal)


def run_java(cell: Cell, work: Work, sparse_rows: bool) -> tuple[np.ndarray, Seconds]:
    estimator = cell.estimator("meka", work).set_params(sparse_rows=sparse_rows, time_limit=None)
    if cell.size is None:
        # The bridge warms a new command up on the first rows that it gets, so those should be few.
        estimator.fit_and_score(*cell._replace(size=16).arrays(work.smallest_part()))
    timed = estimator.fit_and_score(*cell.arrays(work))
    return timed.scores, Seconds(timed.fit_seconds, timed.predict_seconds)


def run_python(estimator: Any, X: Any, Y: np.ndarray, X_test: Any) -> tuple[np.ndarray, Seconds]:
    """A run in which a function is compiled or loaded is the warm-up for another."""
    for _ in range(2):
        with install_recorder("numba:compiler_lock") as compiled:
            _, fit_seconds = on_cpu(estimator.fit, X, Y)
            scores, score_seconds = on_cpu(estimator.predict_proba, X_test)
        if not compiled.buffer:
            break
    return scores, Seconds(fit_seconds, score_seconds)


def warm_up(cell: Cell, sparse_rows: bool) -> tuple[np.ndarray, float]:
    """Run Java on a small part until its code is compiled. The scores, and the best time."""
    # The paper's cells are mostly scoring, and full sets mostly training.
    work, times = Work(2, 1, 400 if cell.size in SIZES else STAND_IN_ROWS // 2), list[float]()
    while len(times) < 2 or sum(times) < WARM_UP_SECONDS:
        scores, seconds = run_java(cell, work, sparse_rows)
        times.append(sum(seconds))
    return scores, min(times)


@cache
def prefers_sparse_rows(cell: Cell) -> bool:
    """Warm Java up. It gets sparse rows if they score as dense ones do, and are faster on this cell."""
    dense_scores, dense_seconds = warm_up(cell, False)
    # A random tree is seeded by a row's printed text, though a small trial need not show it.
    if not issparse(load(cell.corpus).X) or cell.learner == "RandomForest":
        return False
    scores, seconds = warm_up(cell, True)
    return seconds < dense_seconds and np.array_equal(scores, dense_scores, equal_nan=True)


def judged(cell: Cell, work: Work, java: np.ndarray, native: np.ndarray) -> Pair:
    """By the scores alone, and otherwise as in `mekatwin parity`."""
    spec = parse_method(cell.text(work))
    trial = AnsweredCase.of(cell.case(work), Answer(java), Answer(native), spec.tolerance)
    return with_second_java(trial, spec, JavaOptions(time_limit=np.inf)).pair()


class Timed(NamedTuple):
    """Seconds for a whole cell, or for several."""

    java: float
    native: float
    peer: float
    n_different: int


def measure(cell: Cell, allowance: float) -> tuple[Timed, Row]:
    stand_in = cell._replace(size=max(SIZES) if cell.size else STAND_IN_ROWS)
    whole, sparse_rows = cell.whole(), prefers_sparse_rows(stand_in)
    probe = whole.smallest_part()
    java_scores, java = run_java(cell, probe, sparse_rows)
    part = whole.largest_part_within(allowance, java, probe)
    if part != probe:
        java_scores, java = run_java(cell, part, sparse_rows)

    scores, native = run_python(cell.estimator("native", part), *cell.arrays(part))
    pair, same_part = judged(cell, part, java_scores, scores), sum(java) / sum(native)
    twins_part = whole._replace(labels=part.labels)
    if twins_part != part and (cell.size or twins_part.scaled(native, part).fit <= allowance):
        _, native = run_python(cell.estimator("native", twins_part), *cell.arrays(twins_part))
    else:
        twins_part = part

    peer = np.nan
    if cell.size is None:
        estimator = OverLearner(cell.learner, cell.method, part.members)
        peer = sum(whole.scaled(run_python(estimator, *cell.arrays(part))[1], part))
    is_different = pair.verdict not in ("identical", "java-unstable")
    timed = Timed(sum(whole.scaled(java, part)), sum(whole.scaled(native, twins_part)), peer, is_different)
    about, twin_about = ("" if work == whole else "~" for work in (part, twins_part))
    return timed, [
        *(*cell[:3], len(cell.rows()[0]), part.told_as_part_of(whole) + "; sparse" * sparse_rows),
        *(figure(same_part), about + figure(timed.java), twin_about + figure(timed.native)),
        about + figure(timed.java / timed.native),
        "" if cell.size else about + figure(timed.peer / timed.native),
        f"{pair.score_difference:.1g}" if pair.verdict == "identical" else f"{pair.verdict}: {pair.cause}",
    ]


@one_thread()
def compare(
    report: Report,
    learners: Names = tuple(LEARNERS),
    methods: Names = tuple(METHODS),
    data: Names = CORPORA,
    parts: Names = tuple(SETS),
    sizes: Sizes = SIZES,
    seconds: float = 1.0,
) -> None:
    warnings.filterwarnings("ignore", module="sklearn")
    timed: dict[tuple[str, str, str], list[Timed]] = {}

    def rows() -> Iterator[Row]:
        for part, learner, method in product(parts, learners, methods):
            corpora = [corpus for corpus in SETS[part] if corpus in data]
            for corpus, size in product(corpora, sizes if part == "paper" else [None]):
                allowance = seconds if size else seconds * FULL_SET_ALLOWANCES
                times, row = measure(Cell(learner, method, corpus, size), allowance)
                timed.setdefault((part, learner, method), []).append(times)
                yield row

    report.table(f"Each cell, with --seconds {seconds:g}", COLUMNS, rows())
    totals = {key: Timed(*np.sum(cells, axis=0)) for key, cells in timed.items()}
    for (part, learner, method), total in totals.items():
        what = f"{method} over {learner} ({part})"
        target = (LOGISTIC_TARGETS if learner == "Logistic" else TARGETS)[part]
        report.check(total.java >= target * total.native, f"{what} is not {target} times as fast as Java")
        is_behind = learner != "Logistic" and total.peer <= total.native
        report.check(not is_behind, f"{what} is behind scikit-learn")
        report.check(not total.n_different, f"{what} differs on {total.n_different:g} cells")

    def entry(learner: str, part: str, side: str) -> str:
        own = (total for key, total in totals.items() if key[:2] == (part, learner))
        return " / ".join(figure(getattr(total, side) / total.native, 2) for total in own)

    sides = ("paper", "java"), ("full", "java"), ("full", "peer")
    report.table(
        f"The other side's CPU time over the twin's on whole cells, for {' / '.join(methods)}",
        ["learner", "paper's cells: Java", "full sets: Java", "full sets: scikit-learn"],
        ([f"`{learner}`", *(entry(learner, *side) for side in sides)] for learner in learners),
        "speed-learners",
    )


PARTS = (compare,)
