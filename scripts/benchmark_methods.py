"""Each twinned class with its defaults, in both engines, on cells of the paper's protocol, one core each.

python scripts/benchmark_methods.py [--families a,b] [--classes meka.PS,mulan.PPT] [--data a,b] [--sizes 8,64]

Both engines get the same rows, one after the other, and their scores must agree. Some classes need minutes
in Java for a corpus's thousands of test rows. So Java first scores a few, and where the whole set would take
more than --seconds, both engines get only as many as fit in that time. The table counts those cells.

Some classes are several times faster in Java on sparse rows, and others on dense ones. So each cell of a
sparse corpus runs both ways, and the lower ratio counts.
"""

import argparse
import sys
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from scipy.sparse import issparse
from threadpoolctl import threadpool_limits
from timing import add_choices, print_hardware, print_header, print_row

import mekatwin
from mekatwin.engines import Answer, JavaEngine, JavaOptions, NativeEngine, Task
from mekatwin.methods import MethodSpec
from mekatwin.methods.spec import TOLERANCE
from mekatwin.runs.execution.computer import largest_difference
from mekatwin.splits import nested_split

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import sweep, twins

DATA = ("emotions", "yeast", "scene", "slashdot", "imdb")
TRIAL_ROWS = 8


class SparseJavaEngine(JavaEngine):
    def make(self, spec: MethodSpec, task: Task) -> Any:
        return super().make(spec, task).set_params(sparse_rows=True)


DENSE_JAVA, SPARSE_JAVA = (engine(JavaOptions(time_limit=120)) for engine in (JavaEngine, SparseJavaEngine))
NATIVE = NativeEngine(JavaOptions())

load_dataset = cache(mekatwin.load_dataset)


def task_of(corpus: str, size: int, n_test: int | None) -> Task:
    data = load_dataset(corpus)
    split = nested_split(len(data.Y), data.fingerprint, 0, 0)
    train, test = split.pool[:size], split.test[:n_test]
    return Task(data.X[train], data.Y[train], data.X[test], data.nominal, (corpus, n_test), decide=True)


def seconds_of(answer: Answer) -> float:
    return (answer.fit_seconds or 0) + (answer.predict_seconds or 0)


def race(spec: MethodSpec, corpus: str, size: int, most_seconds: float) -> dict[str, float] | None:
    """None where an engine has no answer."""
    dense = race_against(DENSE_JAVA, spec, corpus, size, most_seconds)
    if not dense or not issparse(load_dataset(corpus).X):
        return dense
    sparse = race_against(SPARSE_JAVA, spec, corpus, size, most_seconds)
    if not sparse or sparse["difference"] > TOLERANCE:
        return dense
    return min(dense, sparse, key=lambda cell: cell["java"] / cell["native"])


def race_against(
    engine: JavaEngine, spec: MethodSpec, corpus: str, size: int, most_seconds: float
) -> dict[str, float] | None:
    few, task = task_of(corpus, size, TRIAL_ROWS), task_of(corpus, size, None)
    if sweep.hangs_in_java(spec, few) or not (
        isinstance(NATIVE.answer(spec, few), Answer) and isinstance(trial := engine.answer(spec, few), Answer)
    ):
        return None
    n_test = max(int(TRIAL_ROWS * most_seconds / max(trial.predict_seconds or 0, 1e-9)), TRIAL_ROWS)
    if is_cut := n_test < task.X_test.shape[0]:
        task = task_of(corpus, size, n_test)
    java = trial if n_test == TRIAL_ROWS else engine.answer(spec, task)
    NATIVE.answer(spec, task)  # Java has had its warm-up, and a run gives the twin one too.
    twin = NATIVE.answer(spec, task)
    if not (isinstance(java, Answer) and isinstance(twin, Answer)):
        return None
    difference = largest_difference(java.scores, twin.scores)
    return {"java": seconds_of(java), "native": seconds_of(twin), "cut": is_cut, "difference": difference}


def line_of(name: str, cells: pd.DataFrame, corpora: list[str]) -> list[str]:
    def ratio(part: pd.DataFrame) -> str:
        return f"{float(f'{part.java.sum() / part.native.sum():.2g}'):,g}" if len(part) else "-"

    means = [f"{1000 * cells[engine].mean():,.1f}" for engine in ("java", "native")]
    by_corpus = [ratio(cells[cells.corpus == corpus]) for corpus in corpora]
    counts = [str(len(cells)), str(int(cells.cut.sum()))]
    return [name, *by_corpus, ratio(cells), *means, *counts, f"{cells.difference.max():.1g}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_choices(parser, families=twins.FAMILIES, classes=twins.TEXTS, data=DATA)
    parser.add_argument(
        "--sizes", type=lambda text: [*map(int, text.split(","))], default=[2, 4, 8, 16, 32, 64]
    )
    parser.add_argument(
        "--seconds", type=float, default=1, help="of Java's scoring in a cell; inf for all rows"
    )
    options = parser.parse_args()
    print_hardware()
    columns = (*options.data, "all", "Java, ms a cell", "native, ms", "cells", "on fewer rows", "difference")
    print_header("Java's CPU time over the native engine's", "class", *columns)
    tables = []
    for name in (it for family in options.families for it in twins.FAMILIES[family] if it in options.classes):
        spec = twins.spec_of(twins.TEXTS[name][0])
        raced = [(it, race(spec, it, size, options.seconds)) for it in options.data for size in options.sizes]
        if cells := [{"corpus": corpus, **cell} for corpus, cell in raced if cell]:
            tables.append(pd.DataFrame(cells))
        print_row(line_of(name, tables[-1], options.data) if cells else [name, "no cell has both answers"])
    print_row(line_of("all", pd.concat(tables), options.data))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
