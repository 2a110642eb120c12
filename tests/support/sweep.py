"""Every learner under six methods, in both engines. The benchmark sweep-learners runs all of it."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np

import mekatwin
from mekatwin.engines import Answer, JavaEngine, JavaOptions, Kind, NativeEngine
from mekatwin.methods.spec import parse_method
from mekatwin.parity.core.cases import AnsweredCase, Case
from mekatwin.parity.core.pairs import own_tolerance
from mekatwin.parity.core.stability import with_second_java
from mekatwin_native.registry.index import declarations
from support.problems import COLUMN_KINDS, Problem

WEKA = "weka.classifiers."
LEARNERS = {java.name.removeprefix(WEKA): java.examples for java in declarations(WEKA)}
METHODS = {
    "BR": "meka.BR -W {command}",
    "CC": "meka.CC -S 3 -W {command}",
    "LC": "meka.LC -W {command}",
    "ECC": "meka.BaggingML -I 3 -W meka.CC -- -W {command}",
    "RAkEL": "mulan.RAkEL(LabelPowerset({constructor}), 4, 3)",
    "CLR": "mulan.CalibratedLabelRanking({constructor})",
}
SIZES = (2, 4, 8, 16, 32, 64)
OUTCOMES = (
    "identical",
    "Java unstable",
    "different",
    "both refuse",
    "only Java fails",
    "left out",
    "no twin",
)
JAVA = JavaOptions(time_limit=120)

# With one class the native engine gives the natural answer, as its manual says.
_REFUSES_THE_DATA = re.compile(
    r"Cannot handle (?!unary class)|must all be greater|weights are not equal to 1"
)
_NATIVE = NativeEngine(JAVA)
_parsed = cache(parse_method)


def twinned_learners():
    return list(LEARNERS)


def method_spec(method, learner, options):
    command = f"{WEKA}{learner} -- {options}" if options else WEKA + learner
    constructor = f"{WEKA}{learner}({f'options={options!r}' if options else ''})"
    return _parsed(METHODS[method].format(command=command, constructor=constructor))


def as_case(X, Y, X_test, Y_test, nominal):
    about = {
        "name": "sample",
        "feature_names": [f"x{column}" for column in range(X.shape[1])],
        "label_names": [f"y{label}" for label in range(Y.shape[1])],
        "categories": {column: tuple(map(str, range(count))) for column, count in nominal.items()},
    }
    return Case(mekatwin.Dataset(X=X, Y=Y, **about), mekatwin.Dataset(X=X_test, Y=Y_test, **about))


def generated_case(seed, size):
    """Of each four seeds, one has every kind of column and missing values, and one only counts."""
    random = np.random.RandomState([seed, size])
    kinds = tuple(random.choice(COLUMN_KINDS, random.randint(1, 9)).tolist())
    kinds, missing = [
        (COLUMN_KINDS, 0.1),
        (("binary", "discrete", "constant", "word", "discrete"), 0.0),
        (kinds, 0.0),
        (kinds, 0.3),
    ][seed % 4]
    repeated_rows, is_sparse = (random.random_sample(2) < 0.3).tolist()
    problem = Problem(random.randint(2**31), size, 5, kinds, missing, repeated_rows, is_sparse)
    X, Y, X_test, nominal = problem.build()
    columns = [*range(len(kinds)), random.randint(len(kinds))]  # The last is a duplicate.
    nominal = {new: nominal[old] for new, old in enumerate(columns) if old in nominal}
    Y_test = random.randint(2, size=(X_test.shape[0], Y.shape[1]))
    return as_case(X[:, columns], Y, X_test[:, columns], Y_test, nominal)


class Swept(NamedTuple):
    outcome: str
    cause: str | None
    trial: AnsweredCase | None
    java_seconds: tuple[float, float]
    """Of training and of scoring."""


def hangs_in_java(spec, task):
    """The twins of MEKA's HOMER and ERFH can tell, which spares the wait for a time limit."""
    if not re.search(r"ERFH|-ls cluster", spec.text):
        return False
    twin = mekatwin.native.from_java(spec.text, nominal=task.nominal)
    return getattr(twin.fit(task.X, task.Y), "hangs_in_java_", False)


def sweep_cell(spec, case, time_limit=JAVA.time_limit):
    task = case.task._replace(decide=True)
    if hangs_in_java(spec, task):
        return Swept("left out", "MEKA's clustering never ends", None, (np.inf, np.inf))
    java = JavaEngine(JavaOptions(time_limit), warm_up=False).answer(spec, task)
    is_too_dear = not isinstance(java, Answer) and (java.kind is Kind.TIMEOUT or "OutOfMemory" in java.cause)
    if is_too_dear:
        return Swept("left out", str(java), None, (np.inf, np.inf))
    twin = _NATIVE.answer(spec, task)
    trial = with_second_java(
        AnsweredCase.of(case, _scores_only(java), _scores_only(twin), own_tolerance(spec)), spec, JAVA
    )
    seconds = (java.fit_seconds, java.predict_seconds) if isinstance(java, Answer) else (0, 0)
    outcome, cause = _outcome(trial.pair(), twin)
    if outcome == "identical" and (count := _other_decisions(spec, java, twin)):
        outcome, cause = "different", f"the scores agree, but {count} predicted labels differ"
    return Swept(outcome, cause, trial, seconds)


def _scores_only(reply):
    return reply._replace(decisions=None) if isinstance(reply, Answer) else reply


def _other_decisions(spec, java, twin):
    if not spec.text.startswith("mulan.") or (java.decisions is None and twin.decisions is None):
        return 0
    if java.decisions is None or twin.decisions is None:
        return "all"
    is_coin = ("MLkNN" in spec.text) & (java.scores == 0.5)  # Java tosses one, without a seed.
    return np.count_nonzero((java.decisions != twin.decisions) & ~is_coin)


def _outcome(pair, twin):
    """The verdict of `mekatwin parity`, which here goes on to the cells that Java does not answer."""
    if pair.is_compared:
        return pair.verdict.replace("java-", "Java "), pair.cause
    if not isinstance(twin, Answer):
        if twin.cause.startswith("ValueError"):
            return "both refuse", pair.cause
        return "different", f"Java fails ({pair.cause}), and the twin crashes ({twin})"
    if _REFUSES_THE_DATA.search(pair.cause):
        return "different", f"the twin answers where Weka refuses ({pair.cause})"
    return "only Java fails", pair.cause
