"""Run every method over NaiveBayes and Logistic in both engines, and count the cells that agree.

python scripts/sweep_learners.py [--repeats N] [--learners a,b] [--data a,b] [--methods a,b]

Needs the `test` extra and the five corpora. A cell beyond its learner's tolerance is run twice more. It
counts as "Javas differ" if a second JVM, with other routines for exp and log, also gives other scores; else
as "last bit" if the twin equals Java once it calls Java's exp and log; else as "different", and the exit
code is 1.
"""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import mekatwin
import mekatwin_bridge as bridge
import mekatwin_native as native

LEARNERS = {
    "NaiveBayes": "weka.classifiers.bayes.NaiveBayes",
    "Logistic": "weka.classifiers.functions.Logistic",
}
_MEKA = "meka.classifiers.multilabel"
METHODS = {
    "BR": f"{_MEKA}.BR -W {{}}",
    "CC": f"{_MEKA}.CC -S 3 -W {{}}",
    "LC": f"{_MEKA}.LC -W {{}}",
    "BaggingML": f"{_MEKA}.meta.BaggingML -I 3 -W {_MEKA}.CC -- -W {{}}",
    "EnsembleML": f"{_MEKA}.meta.EnsembleML -I 3 -W {_MEKA}.BR -- -W {{}}",
    "Mulan-BR": "mulan.BinaryRelevance({}())",
    "CLR": "mulan.CalibratedLabelRanking({}())",
    "RAkEL": "mulan.RAkEL(LabelPowerset({}()), 4, 3)",
    "HOMER": "mulan.HOMER(BinaryRelevance({}()), 3, HierarchyBuilder.Method.Clustering)",
}
DATA = ("emotions", "scene", "yeast", "slashdot", "imdb", "generated")
SIZES = (2, 4, 8, 16, 32, 64)
OUTCOMES = ("bit-equal", "in tolerance", "Javas differ", "last bit", "different", "Java fails", "left out")
# Logistic's time grows with the square of its coefficients, and labelsets as classes make thousands.
MOST_COEFFICIENTS = 1500
OTHER_EXP_AND_LOG = "-XX:+UnlockDiagnosticVMOptions -XX:-UseLibmIntrinsic"


class Sample(NamedTuple):
    name: str
    X: Any
    Y: np.ndarray
    X_test: Any
    nominal: dict[int, int] | None


def samples(name: str, repeats: int) -> Iterator[Sample]:
    random = np.random.RandomState(DATA.index(name))
    if name == "generated":
        problems = import_module("support.problems")
        for seed, size in enumerate(SIZES * 5 * repeats):
            columns = tuple(random.choice(problems.COLUMN_KINDS, random.randint(1, 9)).tolist())
            missing, (duplicates, is_sparse) = (0.0, 0.1)[random.randint(2)], (random.rand(2) < 0.3).tolist()
            problem = problems.Problem(seed, size, 5, columns, missing, duplicates, is_sparse)
            yield Sample(str(problem), *problem.build())
        return
    data = mekatwin.load_dataset(name)
    n_test, n_labels = (10, 6) if name in ("slashdot", "imdb") else (100, 14)
    labels = data.Y[:, np.sort(np.argsort(-data.Y.sum(axis=0), kind="stable")[:n_labels])]
    for number, size in enumerate(SIZES * repeats):
        rows = random.permutation(len(labels))
        train, test = rows[:size], rows[-n_test:]
        title = f"{name}, {size} rows, repeat {number // len(SIZES)}"
        yield Sample(title, data.X[train], labels[train], data.X[test], data.nominal)


def is_too_slow(learner: str, method: str, sample: Sample) -> bool:
    n_classes = {"LC": len(np.unique(sample.Y, axis=0)), "RAkEL": len(np.unique(sample.Y[:, :3], axis=0))}
    n_columns = int(np.count_nonzero(abs(sample.X).sum(axis=0)))
    return learner == "Logistic" and (n_classes.get(method, 2) - 1) * n_columns > MOST_COEFFICIENTS


def scores(model: Any, sample: Sample) -> np.ndarray:
    return model.set_params(nominal=sample.nominal).fit(sample.X, sample.Y).predict_proba(sample.X_test)


def java_scores(text: str, sample: Sample) -> np.ndarray:
    return scores(bridge.Meka(command=text) if text.startswith(_MEKA) else bridge.Mulan(learner=text), sample)


def distance(a: np.ndarray, b: np.ndarray) -> float:
    """NaN, which Weka's NaiveBayes can return, equals only NaN."""
    return float(np.nan_to_num(abs(a - b)).max()) if (np.isnan(a) == np.isnan(b)).all() else np.inf


def distance_of_javas(text: str, sample: Sample, usual: np.ndarray) -> float:
    users_options = os.environ.get("JAVA_TOOL_OPTIONS", "")
    bridge.close()
    os.environ["JAVA_TOOL_OPTIONS"] = f"{users_options} {OTHER_EXP_AND_LOG}"
    try:
        return distance(java_scores(text, sample), usual)
    finally:
        os.environ["JAVA_TOOL_OPTIONS"] = users_options
        bridge.close()


@cache
def say_once(message: str) -> None:
    print(message, file=sys.stderr)


def compare(text: str, sample: Sample) -> tuple[str, float]:
    """A cell's outcome, and the largest difference of its scores."""
    twin = native.from_java(text)
    ours = scores(twin, sample)
    try:
        java = java_scores(text, sample)
    except bridge.JavaError as error:
        say_once(f"  Java fails on {text}: {str(error).splitlines()[0]}")
        return "Java fails", 0.0
    apart = distance(ours, java)
    if apart <= twin.tolerance:
        return "in tolerance" if apart else "bit-equal", apart
    if distance_of_javas(text, sample, java) > twin.tolerance:
        outcome = "Javas differ"
    else:
        again = import_module("support.learners").on_javas_exp_and_log(scores, twin, sample)
        outcome = "different" if distance(again, java) else "last bit"
    print(f"  {outcome}, {apart:.1e}: {text} on {sample.name}", file=sys.stderr)
    return outcome, apart


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repeats", type=int, default=1)
    for option, names in {"--learners": LEARNERS, "--data": DATA, "--methods": METHODS}.items():
        parser.add_argument(option, type=lambda text: text.split(","), default=list(names))
    options = parser.parse_args()

    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    drawn = [sample for name in options.data for sample in samples(name, options.repeats)]
    print("| learner | method |", " | ".join(OUTCOMES), "| largest difference |")
    print("|---" * (len(OUTCOMES) + 3) + "|")
    n_different = 0
    for learner in options.learners:
        for method in options.methods:
            text = METHODS[method].format(LEARNERS[learner])
            cells = [
                ("left out", 0.0) if is_too_slow(learner, method, it) else compare(text, it) for it in drawn
            ]
            counts, largest = Counter(outcome for outcome, _ in cells), max(apart for _, apart in cells)
            line = [learner, method, *(str(counts[outcome]) for outcome in OUTCOMES), f"{largest:.1e}"]
            print("|", " | ".join(line), "|", flush=True)
            n_different += counts["different"]
    return 1 if n_different else 0


if __name__ == "__main__":
    sys.exit(main())
