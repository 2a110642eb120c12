"""Timing and testing the methods against the clock, on the runner's workers.

A run computes all of its cells however long they take. Here the time is fixed, so a method that would
use it up is left out, and the others get as many chains of nested training sets as the rest allows.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from tempfile import TemporaryFile
from time import monotonic

import numpy as np
from joblib import cpu_count

from mekatwin.choice.protocol import shuffled_problem, timing_problem
from mekatwin.errors import InputError
from mekatwin.runs.cells import OK, Cell, Measuring, Outcome
from mekatwin.runs.contenders import CONTROL
from mekatwin.runs.plan import Plan, in_batches
from mekatwin.runs.store import RunStopped
from mekatwin.runs.worker import Job, Worker

TIMINGS = 20
FEWEST_CHAINS = 5
TOO_SLOW, NO_TIME = "too slow to try", "not reached in time"

_MOST_WORKERS = 4
_TIMING, _TESTING, _SHUFFLED = "timing", "testing", "shuffled"
# Shares of the whole time: the latest that a stage's clock starts, and when it stops starting work.
_STAGES = {_TIMING: (0, 0.45), _TESTING: (0.55, 0.87), _SHUFFLED: (0.75, 1)}
_OVERTIME = 1.05
# Shares of the whole time that one method, or one cell, may take.
_FOR_TIMINGS, _FOR_FEWEST_CHAINS, _FOR_A_CELL = 0.04, 0.25, 0.12

Chain = list[Cell]


@dataclass(frozen=True)
class Timing:
    seconds: float
    """The 95th percentile of the CPU time to retrain and to score the user's number of rows."""
    count: int
    fit_seconds: float


class Trials:
    """The stages, in order: `start_workers`, `time_methods`, `test_methods`, `test_shuffled`."""

    def __init__(self, plan: Plan, measures: Sequence[str], n_rows: int, budget: float, seconds: float):
        self.plan, self.n_rows, self.budget = plan, n_rows, budget
        (self.problem,) = plan.problems.values()
        self.sizes = sorted({cell.size for cell in plan.cells})
        timed = timing_problem(self.problem.data, n_rows)
        self.n_timed_rows = len(timed.data.Y) - len(self.problem.data.Y)
        self.deciding_sizes = self.sizes[len(self.sizes) // 2 :]
        """The larger half. On two rows nothing can be learnt, and losses there would drown the rest."""
        # The control is last in a plan, and must not be the one for which no time is left.
        self._methods = sorted(plan.contenders, key=lambda method: method != CONTROL)
        self.timings: dict[str, Timing] = {}
        self.left_out: dict[str, str] = {}
        """The reason for each method that has no place, other than being over the budget."""

        self._start, self._seconds = monotonic(), seconds
        problems = {_TIMING: timed, _TESTING: self.problem, _SHUFFLED: shuffled_problem(self.problem)}
        job = Job(problems, plan.contenders, Measuring(measures, 0.5), _FOR_A_CELL * seconds)
        self._cut_off = False
        self._killed: set[Worker] = set()
        """By the time limit. Starting again takes seconds, so they sit out the rest of the stage."""
        self._log = TemporaryFile()  # noqa: SIM115 - `close` closes it.
        self._workers = [Worker(job, self._log) for _ in range(min(cpu_count(), _MOST_WORKERS))]

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        self._log.close()

    def start_workers(self) -> None:
        """And then the clock, so that a slow start takes nothing from the trials."""
        self._wake_workers()
        self._start = monotonic()

    def time_methods(self) -> None:
        self._share_out(self._time, self._methods, _TIMING)
        for method in self._methods:
            if method not in self.timings:
                self.left_out.setdefault(method, NO_TIME)
        self._require_control()

    def test_methods(self) -> list[Outcome]:
        """The outcomes of the methods within the budget, on the chains that all of them finished."""
        timed = [method for method in self._methods if method not in self.left_out]
        methods = [method for method in timed if self.timings[method].seconds <= self.budget]
        self.left_out |= {
            name: TOO_SLOW for name in methods if self._too_slow(self.timings[name].fit_seconds)
        }
        chains: dict[str, list[Chain]] = defaultdict(list)
        for chain in in_batches(self.plan.cells):
            chains[chain[0].method].append(chain)
        # If time runs out early, it is better that some methods have enough chains than that none has.
        order = [chain for method in methods for chain in chains[method][:FEWEST_CHAINS]]
        order += [
            chain
            for turn in zip(*(chains[name][FEWEST_CHAINS:] for name in methods), strict=True)
            for chain in turn
        ]
        done = self._test(order, _TESTING)
        for method in methods:
            if len(done[method]) < FEWEST_CHAINS:
                self.left_out.setdefault(method, NO_TIME)
        self._require_control()
        kept = [done[method] for method in methods if method not in self.left_out]
        shared = set.intersection(*map(set, kept))
        return [outcome for its in kept for key in sorted(shared) for outcome in its[key]]

    def test_shuffled(self, cells: Iterable[Cell]) -> list[Outcome]:
        """These cells again at the deciding sizes, with features that say nothing of the labels."""
        done = self._test(in_batches(cell for cell in cells if cell.size in self.deciding_sizes), _SHUFFLED)
        return [outcome for its in done.values() for chain in its.values() for outcome in chain]

    def _wake_workers(self) -> None:
        """Wait for each worker to start, or to replace a process that ran into the time limit."""
        cell = self.plan.cells[0]._replace(dataset=_TESTING, method=CONTROL)
        with ThreadPoolExecutor(len(self._workers)) as threads:
            try:
                list(threads.map(lambda worker: list(worker.compute([cell])), self._workers))
            except KeyboardInterrupt:
                self.close()
                raise
        self._killed.clear()

    def _time(self, worker: Worker, method: str) -> None:
        times: list[float] = []
        enough = monotonic() + _FOR_TIMINGS * self._seconds
        for repeat in range(TIMINGS):
            (outcome,) = worker.compute([Cell(_TIMING, method, "native", 0, repeat, self.sizes[-1])])
            if outcome.fit_seconds is None or outcome.predict_seconds is None:
                self.left_out[method] = _reason(outcome)
                if self.left_out[method] == TOO_SLOW:
                    self._killed.add(worker)
                return
            times.append(outcome.fit_seconds + outcome.predict_seconds * self.n_rows / self.n_timed_rows)
            # Of twenty times this is the second longest, and of fewer the longest.
            percentile = float(np.quantile(times, 0.95, method="inverted_cdf"))
            self.timings[method] = Timing(percentile, len(times), outcome.fit_seconds)
            surely_over = sum(time > self.budget for time in times) > 1
            if surely_over or monotonic() > enough:
                return

    def _test(self, chains: list[Chain], stage: str) -> dict[str, dict[tuple, list[Outcome]]]:
        """Each method's finished chains, by repeat and fold."""
        done: dict[str, dict[tuple, list[Outcome]]] = defaultdict(dict)

        def test(worker: Worker, chain: Chain) -> None:
            method = chain[0].method
            if method in self.left_out:
                return
            answers = worker.compute([cell._replace(dataset=stage) for cell in chain])
            outcomes = [replace(outcome, cell=cell) for cell, outcome in zip(chain, answers, strict=True)]
            failed = [outcome for outcome in outcomes if outcome.status != OK]
            too_slow = self._too_slow(sum(map(_cpu_seconds, outcomes)))
            if not failed:
                done[method][chain[0].repeat, chain[0].fold] = outcomes
            if stage == _TESTING and (failed or (too_slow and len(done[method]) < FEWEST_CHAINS)):
                self.left_out[method] = _reason(failed[0]) if failed else TOO_SLOW

        self._share_out(test, chains, stage)
        return done

    def _share_out(self, work: Callable[..., None], tasks: Sequence[object], stage: str) -> None:
        """Start tasks until the stage ends. One that outlasts the whole time ends all work."""
        if self._cut_off:
            return
        self._wake_workers()
        latest_start, until = _STAGES[stage]
        self._start -= min(self._seconds_to(latest_start), 0)
        waiting = iter(tasks)

        def keep_busy(worker: Worker) -> None:
            for task in waiting:
                if self._seconds_to(until) <= 0:
                    return
                work(worker, task)
                if worker in self._killed:
                    return

        with ThreadPoolExecutor(len(self._workers)) as threads:
            busy = [threads.submit(keep_busy, worker) for worker in self._workers]
            self._cut_off = True  # Also by Ctrl-C.
            try:
                self._cut_off = bool(wait(busy, self._seconds_to(_OVERTIME)).not_done)
            finally:
                for worker in self._workers if self._cut_off else ():
                    worker.close()
        for thread in busy:
            if not (self._cut_off and isinstance(thread.exception(), RunStopped)):
                thread.result()

    def _too_slow(self, seconds_a_chain: float) -> bool:
        return FEWEST_CHAINS * seconds_a_chain > _FOR_FEWEST_CHAINS * self._seconds

    def _seconds_to(self, share: float) -> float:
        return self._start + share * self._seconds - monotonic()

    def _require_control(self) -> None:
        if reason := self.left_out.get(CONTROL):
            advice = " Allow more --seconds." if reason in (TOO_SLOW, NO_TIME) else ""
            raise InputError(f"Nothing can be compared, because {CONTROL} was left out: {reason}.{advice}")


def _cpu_seconds(outcome: Outcome) -> float:
    return (outcome.fit_seconds or 0) + (outcome.predict_seconds or 0)


def _reason(outcome: Outcome) -> str:
    if outcome.status.startswith("timeout"):
        return TOO_SLOW
    return outcome.status.removeprefix("error: ValueError: ").rstrip(".")
