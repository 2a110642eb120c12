"""BR, CC and ECC over SMO, Logistic, NaiveBayes and RandomForest: the twins against Java and scikit-learn.

python scripts/benchmark_learners.py [--learners a,b] [--methods a,b] [--data a,b] [--parts paper,full]

Times are CPU seconds of training plus scoring, after a warm-up. The exit code is 1 if scores differ or a
target is missed. A target is for one method and learner, summed over the corpora that were run.

All the work would take Java days, so where a cell needs more than --seconds, Java does a part, which each
line names: fewer test rows, then fewer members, then fewer labels. scikit-learn does the same part. The
twin does it too, which gives "same part", a ratio of two measured times, and the check of the scores. The
other figures are for the whole cell. In them a part's time is scaled up by the numbers of models and test
rows, and marked ~. The twin runs all members and test rows itself: on the paper's cells always, and on a
full set if it has the time. It never has more labels than Java, since labels differ in cost; with fewer it
has less to share. With `--seconds inf` nothing is cut or scaled.
"""

import argparse
import sys
import warnings
from collections.abc import Iterator
from functools import cache
from time import process_time
from typing import Any, NamedTuple

import numpy as np
import peers
from numba.core.event import install_recorder
from scipy.sparse import issparse
from threadpoolctl import threadpool_limits
from timing import add_choices, print_hardware, print_header, print_row
from work_parts import Seconds, Work, typical_labels

import mekatwin
from mekatwin.data.corpora.registry import CORPORA
from mekatwin.engines import Answer, JavaOptions
from mekatwin.methods import parse_method
from mekatwin.parity.core.cases import AnsweredCase, Case
from mekatwin.parity.core.pairs import Pair
from mekatwin.parity.core.stability import with_second_java
from mekatwin.splits import holdout_split, nested_split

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
SIZES = (2, 4, 8, 16, 32, 64)
PARTS = {"paper": tuple(CORPORA), "full": ("emotions", "yeast", "scene", "slashdot")}
TARGETS, LOGISTIC_TARGETS = {"paper": 50, "full": 10}, {"paper": 15, "full": 5}
FULL_SET_ALLOWANCES = 8
WARM_UP_SECONDS = 0.7
STAND_IN_ROWS = 256
COLUMNS = (
    *("learner", "method", "data", "rows", "Java ran", "same part", "Java, s", "native, s"),
    *("times Java", "times scikit-learn", "scores differ by"),
)

load_dataset = cache(mekatwin.load_dataset)


class Cell(NamedTuple):
    learner: str
    method: str
    corpus: str
    size: int | None
    """None for two thirds of the corpus."""

    def rows(self) -> tuple[np.ndarray, np.ndarray]:
        data = load_dataset(self.corpus)
        if self.size:
            split = nested_split(len(data.Y), data.fingerprint, 0, 0)
        else:
            split = holdout_split(len(data.Y), data.fingerprint, len(data.Y) * 2 // 3, 0)
        # Shuffled, so that the first test rows are typical.
        return split.pool[: self.size], np.random.RandomState(0).permutation(split.test)

    def whole(self) -> Work:
        members = ECC_MEMBERS if self.method == "ECC" else 1
        return Work(load_dataset(self.corpus).Y.shape[1], members, len(self.rows()[1]))

    def case(self, work: Work) -> Case:
        data, (train, test) = load_dataset(self.corpus), self.rows()
        case = Case(data, data).keeping("training rows", train).keeping("test rows", test[: work.test_rows])
        return case.keeping("labels", typical_labels(case.train.Y, work.labels))

    def arrays(self, work: Work) -> tuple[Any, np.ndarray, Any]:
        return self.case(work).task[:3]

    def text(self, work: Work) -> str:
        return METHODS[self.method].format(learner=LEARNERS[self.learner], members=work.members)

    def estimator(self, engine: str, work: Work) -> Any:
        return mekatwin.make_classifier(self.text(work), engine, nominal=load_dataset(self.corpus).nominal)


def run_java(cell: Cell, work: Work, sparse_rows: bool) -> tuple[np.ndarray, Seconds]:
    estimator = cell.estimator("meka", work).set_params(sparse_rows=sparse_rows, time_limit=None)
    if cell.size is None:
        # The bridge warms a new command up on the first rows that it gets, so those should be few.
        estimator.fit_and_score(*cell._replace(size=16).arrays(work.smallest_part()))
    timed = estimator.fit_and_score(*cell.arrays(work))
    return timed.scores, Seconds(timed.fit_seconds, timed.predict_seconds)


def run_python(estimator: Any, X: Any, Y: np.ndarray, X_test: Any) -> tuple[np.ndarray, Seconds]:
    """A run in which a kernel is compiled or loaded is the warm-up for another."""
    for _ in range(2):
        with install_recorder("numba:compiler_lock") as compiled:
            start = process_time()
            estimator.fit(X, Y)
            fitted = process_time()
            scores = estimator.predict_proba(X_test)
            seconds = Seconds(fitted - start, process_time() - fitted)
        if not compiled.buffer:
            break
    return scores, seconds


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
    if not issparse(load_dataset(cell.corpus).X) or cell.learner == "RandomForest":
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


def measure(cell: Cell, allowance: float) -> Timed:
    """Time a cell, and print its line."""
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
        estimator = peers.OverLearner(cell.learner, cell.method, part.members)
        peer = sum(whole.scaled(run_python(estimator, *cell.arrays(part))[1], part))
    is_different = pair.verdict not in ("identical", "java-unstable")
    timed = Timed(sum(whole.scaled(java, part)), sum(whole.scaled(native, twins_part)), peer, is_different)
    about, twin_about = ("" if work == whole else "~" for work in (part, twins_part))
    print_row(
        [
            *(*cell[:3], len(cell.rows()[0]), part.told_as_part_of(whole) + "; sparse" * sparse_rows),
            *(figure(same_part), about + figure(timed.java), twin_about + figure(timed.native)),
            *(figure(other / timed.native, about) for other in (timed.java, timed.peer)),
            f"{pair.score_difference:.1g}"
            if pair.verdict == "identical"
            else f"{pair.verdict}: {pair.cause}",
        ]
    )
    return timed


def figure(value: float, mark: str = "") -> str:
    return "" if np.isnan(value) else f"{mark}{float(f'{value:.3g}'):,g}"


def verdict(part: str, learner: str, total: Timed) -> tuple[int, str]:
    """The target, and what became of it."""
    target = (LOGISTIC_TARGETS if learner == "Logistic" else TARGETS)[part]
    faults = {
        "too slow": total.java < target * total.native,
        "behind scikit-learn": learner != "Logistic" and total.peer <= total.native,
        f"{total.n_different:g} cells differ": total.n_different > 0,
    }
    missed = [fault for fault, is_so in faults.items() if is_so]
    return target, f"MISSED: {', '.join(missed)}" if missed else "met"


def has_twin(learner: str) -> bool:
    return any(twin.java == LEARNERS[learner] for twin in mekatwin.native.list_twins())


def summary(part: str, options: argparse.Namespace) -> Iterator[list[Any]]:
    """Time a part's cells, and give a line for each learner and method."""
    corpora = [corpus for corpus in PARTS[part] if corpus in options.data]
    sizes, allowance = options.sizes, options.seconds
    if part == "full":
        sizes, allowance = [None], allowance * FULL_SET_ALLOWANCES
    for learner in options.learners if corpora else ():
        if not has_twin(learner):
            yield [part, learner, *[""] * 6, "MISSED: no twin"]
            continue
        for method in options.methods:
            cells = [Cell(learner, method, corpus, size) for corpus in corpora for size in sizes]
            total = Timed(*np.sum([measure(cell, allowance) for cell in cells], axis=0))
            figures = (total.java, total.native, total.java / total.native, total.peer / total.native)
            yield [part, learner, method, *map(figure, figures), *verdict(part, learner, total)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_choices(parser, learners=LEARNERS, methods=METHODS, data=CORPORA, parts=PARTS)
    parser.add_argument("--sizes", type=lambda text: list(map(int, text.split(","))), default=SIZES)
    parser.add_argument(
        "--seconds",
        type=float,
        default=1.0,
        help=f"Java's time for one of the paper's cells; a full set has {FULL_SET_ALLOWANCES} times as much",
    )
    options = parser.parse_args()
    warnings.filterwarnings("ignore", module="sklearn")
    print_hardware()
    print_header(f"Each cell, with --seconds {options.seconds:g}", *COLUMNS)
    with threadpool_limits(1):
        lines = [line for part in options.parts for line in summary(part, options)]
    title = f"Whole cells, those marked ~ included, summed over {', '.join(options.data)}"
    print_header(title, "part", "learner", "method", *COLUMNS[6:10], "target", "verdict")
    for line in lines:
        print_row(line)
    return 0 if all(line[-1] == "met" for line in lines) else 1


if __name__ == "__main__":
    sys.exit(main())
