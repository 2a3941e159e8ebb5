"""Runs a small study's jobs in the threads of one process, with the files that the workflow would leave."""

import gc
import signal
import sys
from dataclasses import replace
from pathlib import Path

from bagwise.errors import BagwiseError
from bagwise.pipeline.job import log_file, read_json
from bagwise.pipeline.runner import run_job
from bagwise.pipeline.session import Study
from bagwise.study.scheduling import run_when_ready


def main(arguments: list[str]) -> None:
    """arguments: the file of planned jobs, and the number of cores."""
    # Results are written atomically, so an interrupt need not wait for the running jobs.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    planned, cores = Path(arguments[0]), int(arguments[1])
    # Threads compile each kernel once in any case, and only those that they use.
    jobs = [job for job in read_json(planned) if job.stage != "compile"]

    def run(output: str, threads: int) -> None:
        job = pending[output]
        log = log_file(job.work, job.name)
        log.parent.mkdir(exist_ok=True)
        with log.open("w") as file:
            if status := run_job(replace(job, threads=threads), file):
                sys.exit(status)

    try:
        study = Study(jobs, cores)
        lock = study.start(start_seconds=0)
    except (BagwiseError, OSError) as error:
        sys.exit(f"Error: {error}")
    pending = {job.output: job for job in study.pending()}
    needs = {output: job.all_needs for output, job in pending.items()}
    kinds = {output: (job.function, *job.code) for output, job in pending.items()}
    run_when_ready(run, needs, {output: job.demand for output, job in pending.items()}, kinds, cores)
    lock.release()
    # Python would spend half a second of its exit on searching the libraries' objects for cycles.
    gc.freeze()
