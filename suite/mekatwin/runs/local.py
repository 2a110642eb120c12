"""Cells on this machine's cores."""

from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import IO

from mekatwin.runs.cells import Cell, Outcome
from mekatwin.runs.worker import Job, Worker

COMMIT_SECONDS = 0.5


def compute_locally(
    job: Job, batches: Sequence[Sequence[Cell]], jobs: int, log: IO[bytes]
) -> Generator[list[Outcome], None, None]:
    """The outcomes that have come since the last, twice a second. Closing it ends the workers."""
    waiting = iter(batches)
    finished: deque[Outcome] = deque()
    workers = [Worker(job, log) for _ in range(min(jobs, len(batches)))]

    def keep_busy(worker: Worker) -> None:
        for batch in waiting:
            finished.extend(worker.compute(batch))
        worker.close()

    with ThreadPoolExecutor(len(workers)) as threads:
        try:
            busy = {threads.submit(keep_busy, worker) for worker in workers}
            while busy:
                ended, busy = wait(busy, COMMIT_SECONDS, FIRST_EXCEPTION)
                yield [finished.popleft() for _ in range(len(finished))]
                for thread in ended:
                    thread.result()
        finally:
            for worker in workers:
                worker.close()
