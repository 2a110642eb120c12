"""How a run scales: one worker against two, and its memory over thousands of Java cells.

python scripts/benchmark_scaling.py [--repeats N] [--java-cells N], on an otherwise idle machine.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import psutil

import mekatwin
from mekatwin.data.corpora import registry as corpora
from mekatwin.methods import PAPER_METHODS
from mekatwin.runs import Experiment
from mekatwin.runs.storage.manifest import hardware

ROLES = ("command", "worker", "JVM")
CELLS_A_REPEAT = 5 * 6 * len(PAPER_METHODS)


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


def compare_workers(repeats: int) -> None:
    at_hand = [name for name in corpora.CORPORA if corpora.locate(name)]
    experiment = Experiment(data=at_hand, repeats=repeats, control=False)
    # Kernels are compiled and corpora parsed before either run is timed.
    mekatwin.run_experiment(replace(experiment, sizes=[2], repeats=1, max_folds=1))
    seconds = {}
    for jobs in 1, 2:
        cells, seconds[jobs], memory = watched(experiment, jobs)
        peak = memory[:, 1].max()
        print(f"{cells:,} native cells, --jobs {jobs}: {seconds[jobs]:.1f} s, at most {peak:.0f} MB a worker")
    print(f"Two workers are {seconds[1] / seconds[2]:.2f} times as fast as one, on {', '.join(at_hand)}.")


def follow_memory(java_cells: int) -> None:
    corpus = "emotions" if corpora.locate("emotions") else "yeast"
    repeats = -(-java_cells // CELLS_A_REPEAT)
    cells, seconds, memory = watched(
        Experiment(data=[corpus], engines=["meka"], repeats=repeats, control=False), 1
    )
    print(f"{cells:,} Java cells of {corpus} in one worker, {seconds:.0f} s. Peak MB in each fifth:")
    for role, sizes in zip(ROLES, memory.T, strict=True):
        print(f"  {role:<8}", *(f"{fifth.max(initial=0):6.0f}" for fifth in np.array_split(sizes, 5)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=20, help="of the native protocol; 0 skips it")
    parser.add_argument("--java-cells", type=int, default=3000, help="at least so many; 0 skips them")
    arguments = parser.parse_args()
    print(hardware())
    if arguments.repeats:
        compare_workers(arguments.repeats)
    if arguments.java_cells:
        follow_memory(arguments.java_cells)


if __name__ == "__main__":
    main()
