"""Run each twinned class of MEKA and Mulan in both engines, and count what agrees.

python scripts/sweep_methods.py [--families a,b] [--classes meka.PS,mulan.PPT] [--data a,b] [--sizes 8,64]

Needs the `test` extra and the five corpora. Cells are judged as by `mekatwin parity`, and a class of Mulan
must also predict the same labels. The exit code is 1 if any cell is different or has no twin.

Each class runs with the examples of its declaration, over J48 and over a second learner, on each corpus and
on generated data. A corpus gives its 8 most frequent labels, its 100 fullest columns and 30 test rows,
unless --whole. Defaults run at every size, and a changed option at one, which goes round from corpus to
corpus.
"""

import argparse
import sys
from collections import Counter
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from timing import add_choices, print_header, print_row

import mekatwin
from mekatwin.parity.core.cases import Case

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import sweep, twins

DATA = ("emotions", "yeast", "scene", "slashdot", "imdb", "generated")
N_LABELS, N_COLUMNS, N_TEST = 8, 100, 30

load_dataset = cache(mekatwin.load_dataset)


@cache
def case_of(name: str, size: int, seed: int, whole: bool) -> Case:
    if name == "generated":
        return sweep.generated_case(seed + size.bit_length(), size)
    data = load_dataset(name)
    rows = np.random.RandomState([seed, DATA.index(name), size]).permutation(len(data.Y))
    train, test = rows[:size], rows[-N_TEST:]
    case = sweep.as_case(data.X[train], data.Y[train], data.X[test], data.Y[test], data.nominal)
    if whole:
        return case
    labels = np.argsort(-data.Y.sum(axis=0), kind="stable")[:N_LABELS]
    columns = np.argsort(-np.ravel((data.X != 0).sum(axis=0)), kind="stable")[:N_COLUMNS]
    return case.keeping("labels", sorted(labels)).keeping("features", sorted(columns))


def sweep_class(name: str, options: argparse.Namespace) -> tuple[Counter[str], float]:
    """The count of each outcome, and the largest difference of the identical cells."""
    outcomes, remarks, largest = Counter[str](), Counter[str](), 0.0
    for number, text in enumerate(twins.TEXTS[name]):
        learners = options.learners if twins.takes_a_learner(text) else options.learners[:1]
        n_identical = outcomes["identical"]
        for turn, (learner, data) in enumerate(product(learners, options.data)):
            for size in [options.sizes[(number + turn) % len(options.sizes)]] if number else options.sizes:
                case = case_of(data, size, options.seed, options.whole)
                spec = twins.spec_of(text, learner, case.shape["labels"])
                if reason := spec.refusal("native"):
                    swept = sweep.Swept("no twin", reason, None, (0, 0))
                else:
                    swept = sweep.sweep_cell(spec, case, options.seconds)
                outcomes[swept.outcome] += 1
                if swept.outcome == "identical":
                    largest = max(largest, swept.trial.pair().score_difference)
                elif swept.outcome in ("different", "Java unstable"):
                    print(f"  {swept.outcome}: {spec.text} on {data}, {size} rows: {swept.cause}", flush=True)
                else:
                    remarks[f"{swept.outcome}: {swept.cause[:140]}"] += 1
        if outcomes["identical"] == n_identical:
            print(f"  never compared: {text}")
    for remark, count in sorted(remarks.items()):
        print(f"  {count} × {remark}")
    return outcomes, largest


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_choices(parser, families=twins.FAMILIES, classes=twins.TEXTS, data=DATA)
    parser.add_argument("--sizes", type=lambda text: [*map(int, text.split(","))], default=[4, 16, 64])
    parser.add_argument(
        "--learners", type=lambda text: text.split(","), default=[twins.DEFAULT_LEARNER, "bayes.NaiveBayes"]
    )
    parser.add_argument("--whole", action="store_true", help="all labels and columns of each corpus")
    parser.add_argument("--seed", type=int, default=0, help="for other rows and other generated data")
    parser.add_argument("--seconds", type=float, default=30, help="a cell is left out if Java takes longer")
    options = parser.parse_args()

    lines, total = [], Counter[str]()
    for name in (it for family in options.families for it in twins.FAMILIES[family] if it in options.classes):
        print(name, flush=True)
        outcomes, largest = sweep_class(name, options)
        print(" ", dict(outcomes), flush=True)
        lines.append([name, *(outcomes[outcome] for outcome in sweep.OUTCOMES), f"{largest:.1g}"])
        total += outcomes
    print_header("Cells", "class", *sweep.OUTCOMES, "largest difference of the identical")
    for line in [*lines, ["all", *(total[outcome] for outcome in sweep.OUTCOMES), ""]]:
        print_row(line)
    return 1 if total["different"] or total["no twin"] else 0


if __name__ == "__main__":
    sys.exit(main())
