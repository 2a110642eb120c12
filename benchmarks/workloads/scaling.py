"""How a run scales: one worker against two, and its memory over thousands of Java cells."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import psutil

import mekatwin
from benchmarks.data import CORPORA, FOLDS, METHODS, SIZES
from benchmarks.report import Report
from mekatwin.data.corpora.registry import locate
from mekatwin.runs import Experiment

ROLES = ("command", "worker", "JVM")
CELLS_A_REPEAT = len(FOLDS) * len(SIZES) * len(METHODS)


def megabytes() -> list[float]:
    """The resident memory of this process, of its largest child and of its largest grandchild."""
    generation, sizes = [psutil.Process()], []
    for _ in ROLES:
        sizes.append(max((process.memory_info().rss for process in generation), default=0) / 1e6)
        generation = [child for process in generation for child in process.children()]
    return sizes


def watched(experiment: Experiment, jobs: int) -> tuple[int, float, np.ndarray]:
    """The cells, the seconds of wall time, and a row of `megabytes` for each second of a run."""
    samples = []
    with TemporaryDirectory() as folder, ThreadPoolExecutor(1) as thread:
        start = perf_counter()
        running = thread.submit(mekatwin.run_experiment, experiment, Path(folder), jobs=jobs)
        while not wait([running], timeout=1).done:
            with suppress(psutil.Error):
                samples.append(megabytes())
        return len(running.result()), perf_counter() - start, np.array(samples)


def workers(report: Report, repeats: int = 20) -> None:
    """The paper's protocol in the native engine, on the corpora at hand."""
    at_hand = [name for name in CORPORA if locate(name)]
    experiment = Experiment(data=at_hand, repeats=repeats, control=False)
    # The code is compiled and the corpora are parsed before either run is timed.
    mekatwin.run_experiment(replace(experiment, sizes=[2], repeats=1, max_folds=1))
    runs = {jobs: watched(experiment, jobs) for jobs in (1, 2)}
    rows = (
        [jobs, cells, f"{seconds:.1f}", f"{runs[1][1] / seconds:.2f}", f"{memory[:, 1].max():.0f}"]
        for jobs, (cells, seconds, memory) in runs.items()
    )
    columns = "workers", "cells", "seconds", "times as fast", "peak MB a worker"
    report.table(f"Native cells of {', '.join(at_hand)}", columns, rows)


def java(report: Report, java_cells: int = 3000) -> None:
    """At least so many cells in one worker."""
    corpus, repeats = "emotions" if locate("emotions") else "yeast", -(-java_cells // CELLS_A_REPEAT)
    experiment = Experiment(data=[corpus], engines=["meka"], repeats=repeats, control=False)
    cells, seconds, memory = watched(experiment, 1)
    rows = (
        [role, *(f"{fifth.max(initial=0):.0f}" for fifth in np.array_split(sizes, 5))]
        for role, sizes in zip(ROLES, memory.T, strict=True)
    )
    title = f"Peak MB in each fifth of {cells:,} Java cells of {corpus}, which took {seconds:.0f} s"
    report.table(title, ["process", *range(1, 6)], rows)


PARTS = workers, java
