"""Run one job of the workflow: run_job.py PACKAGE_FOLDER JOB_FILE THREADS."""

import gc
import os
import sys
from dataclasses import replace
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path


def main(package: str, job_file: str, threads: str) -> int:
    # BLAS results vary in their last digits with its thread count, so jobs share out their work above it.
    for library in ("OMP_NUM", "OPENBLAS_NUM", "GOTO_NUM", "MKL_NUM", "BLIS_NUM", "VECLIB_MAXIMUM"):
        os.environ[f"{library}_THREADS"] = "1"

    # Importing numba makes objects by the hundred thousand, and searching them for cycles slows the start.
    gc.set_threshold(200_000)

    # The very code that planned the job, also in a conda environment that holds only the dependencies.
    spec = spec_from_file_location("bagwise", Path(package, "__init__.py"))
    sys.modules["bagwise"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["bagwise"])

    from bagwise.pipeline.job import Job
    from bagwise.pipeline.runner import run_job

    return run_job(replace(Job.load(Path(job_file)), threads=int(threads)))


if __name__ == "__main__":
    status = main(*sys.argv[1:])
    # Taking those objects apart again would cost as much.
    sys.stdout.flush()
    os._exit(status)
