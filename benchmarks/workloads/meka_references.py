"""Compare the twins with the references of MEKA's own regression tests. It needs no Java.

The folder is src/test/resources in a clone of MEKA's repository. Each reference there records a classifier's
options, and what it printed after training on Music-train.arff. Its twin is built from those options. Every
printed J48 tree must be equal line for line, and so must a printed order of a chain. An ensemble's member
prints its trees by label, but not its order, so they are compared as a multiset.

MEKA 1.9.9 records no prediction and no measure of one. The last column counts the lines that a reference has
in their place, which are not compared. It fails if anything differs, or no tree is found.
"""

import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import mekatwin
from benchmarks.report import Report
from mekatwin.native import NoTwin, from_java

TRAINING_FILE = "Music-train.arff"
REFERENCES = "meka/classifiers/multilabel"


class Reference(NamedTuple):
    command: str
    trees: list[str]
    order: list[int] | None
    n_measures: int


def read_reference(path: Path) -> Reference:
    text = path.read_text(encoding="utf-8")
    fields = dict(re.findall(r"^(Classifier|Options|Additional Info) +(.*?) *$", text, re.MULTILINE))
    if not {"Classifier", "Options"} <= set(fields):
        sys.exit(f"{path} names no classifier with its options.")
    words = [f'"{word}"' if " " in word else word for word in fields["Options"][1:-1].split(", ")]
    order = re.fullmatch(r"\[([\d, ]+)\]", fields.get("Additional Info", ""))
    measures = text.partition("== Predictive Performance")[2].partition("==")[0]
    return Reference(
        command=" ".join([fields["Classifier"], *words]),
        trees=re.findall(r"^J48 \w+ tree\n-+\n+(.*?)\n+Number of Leaves", text, re.MULTILINE | re.DOTALL),
        order=[int(label) for label in order[1].split(",")] if order else None,
        n_measures=len(measures.strip().splitlines()),
    )


def named_trees(model: Any, data: mekatwin.Dataset) -> list[str]:
    """With the columns' names, and a chain's in the order of the labels."""
    # MEKA moves this file's labels to the front, and adds a dash to their names.
    names = {"x": data.feature_names, "y": [f"{name}-" for name in data.label_names]}
    trees = [
        re.sub(r"\b([xy])(\d+)", lambda it: names[it[1]][int(it[2])], tree) for tree in model.format_trees()
    ]
    return [tree for _, tree in sorted(zip(getattr(model, "order_", range(len(trees))), trees, strict=True))]


def equal_trees(printed: list[str], ours: list[str], n_labels: int) -> list[str]:
    if len(printed) != len(ours):
        return []
    step = n_labels if len(printed) > n_labels else 1
    parts = (slice(first, first + step) for first in range(0, len(printed), step))
    return [tree for part in parts for tree in (Counter(printed[part]) & Counter(ours[part])).elements()]


def compare(reference: Reference, model: Any, data: mekatwin.Dataset) -> Counter[str]:
    model.fit(data.X, data.Y).predict_proba(data.X[:1])
    equal = equal_trees(reference.trees, named_trees(model, data), data.Y.shape[1]) if reference.trees else []
    counts = Counter(measures=reference.n_measures)
    for kind, trees in ("", reference.trees), ("equal ", equal):
        counts[f"{kind}trees"], counts[f"{kind}branches"] = (
            len(trees),
            sum(it.count("\n") + 1 for it in trees),
        )
    if reference.order is not None:
        counts["orders"], counts["equal orders"] = 1, int(reference.order == model.order_)
    return counts


def cells(counts: Counter[str]) -> list[str]:
    parts = ("trees", "branches", "orders")
    shares = [f"{counts[f'equal {it}']:,} of {counts[it]:,}" if counts[it] else "" for it in parts]
    return [*shares, str(counts["measures"])]


def references(report: Report, folder: Path) -> None:
    if not (folder / TRAINING_FILE).is_file() or not (folder / REFERENCES).is_dir():
        report.refuse(f"{folder} must hold {TRAINING_FILE} and {REFERENCES}.")
    data, counts, without_twin = mekatwin.load_dataset(folder / TRAINING_FILE), [], []
    for path in sorted((folder / REFERENCES).rglob("*.ref")):
        reference = read_reference(path)
        try:
            model = from_java(reference.command, nominal=data.nominal)
        except NoTwin:
            without_twin.append(path.stem)
        else:
            counts.append((path.stem, compare(reference, model, data)))
    total = sum((own for _, own in counts), Counter[str]())
    columns = "classifier", "equal trees", "their branches", "equal orders", "lines of measures"
    rows = ([name, *cells(own)] for name, own in [*counts, ("all", total)] if own.total())
    report.table("The twins against MEKA's references", columns, rows)
    only_trained = ", ".join(name for name, own in counts if not own.total())
    print(f"\nBuilt from their options and trained, with nothing to compare: {only_trained}.")
    print(f"Without a twin: {', '.join(without_twin)}.")
    report.check(total["trees"], "no tree was found")
    for part in "trees", "orders":
        report.check(total[f"equal {part}"] == total[part], f"some {part} differ")


PARTS = (references,)
