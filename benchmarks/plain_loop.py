"""The Python end of PlainLoop.java, which does a plan's cells without the bridge."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from subprocess import PIPE, Popen

from mekatwin.data import Dataset, write_arff
from mekatwin.runs.cells import Cell
from mekatwin.runs.planning.plan import Plan
from mekatwin_bridge.classpath import compile_classes, library_jars
from mekatwin_bridge.options import FIRST_HEAP, JVM_OPTIONS
from mekatwin_bridge.runtime import find_java

PLAIN_COLUMNS = ["wall_seconds", "fit_seconds", "predict_seconds", "log_loss"]

PlainLoop = Callable[[Cell], list[float]]


@contextmanager
def plain_java(data: Dataset, plan: Plan, folder: Path) -> Iterator[PlainLoop]:
    """A function that has the plain loop compute a cell, and returns its `PLAIN_COLUMNS`."""
    # The bridge's names, because those of the labels change HOMER's hierarchy.
    features, labels = [f"x{i}" for i in range(data.X.shape[1])], [f"y{i}" for i in range(data.Y.shape[1])]
    write_arff(replace(data, feature_names=features, label_names=labels), folder / "data.arff")
    java, jars = find_java(), library_jars(None)
    classes = compile_classes(java, [Path(__file__).with_name("PlainLoop.java")], jars)
    class_path = os.pathsep.join(map(str, [classes, *jars]))
    options = *FIRST_HEAP, *JVM_OPTIONS, f"-Djava.util.logging.config.file={os.devnull}", "-cp", class_path
    command = [str(java.executable), *options, "PlainLoop", "data.arff"]
    dataset = None

    def compute(cell: Cell) -> list[float]:
        nonlocal dataset
        assert loop.stdout is not None
        train, test = plan.problems[cell.dataset].splitter.rows(cell.fold, cell.repeat, cell.size)
        if cell.dataset != dataset:
            dataset = cell.dataset
            print("test", *test, file=loop.stdin)
        print(cell.method, *train, file=loop.stdin, flush=True)
        return [float(number) for number in loop.stdout.readline().split()]

    environment = os.environ | {"WEKA_HOME": str(folder)}
    # Linux shares a core equally between sessions, and the bridge's JVM has its own.
    with Popen(
        command, stdin=PIPE, stdout=PIPE, cwd=folder, env=environment, text=True, start_new_session=True
    ) as loop:
        yield compute
