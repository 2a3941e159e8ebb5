"""Run one job in this process. Every job pays for what this module imports, so it imports little."""

import json
import resource
import shutil
import sys
import time
import traceback
from pathlib import Path
from pkgutil import resolve_name

from bagwise.errors import BagwiseError
from bagwise.pipeline.job import Job, map_leaves, record_file
from bagwise.pipeline.locations import PACKAGE
from bagwise.storage import DamagedFileError, atomic_path

FAILURE_PREFIX = "Error in "
DAMAGE_NOTICE = "was damaged and has been removed. Run again to rebuild it."

_RECORDED_LIBRARIES = ("numpy", "numba", "scipy", "sklearn", "pandas")


def run_job(job: Job) -> int:
    """The exit status. A failure's message, which names the job and the cause, ends standard error."""
    try:
        _call_step(job)
    except DamagedFileError as error:
        _remove(error.path)
        cause = f"{error.path} {DAMAGE_NOTICE}"
    except (BagwiseError, OSError) as error:
        cause = str(error)
    except MemoryError:
        cause = "there is not enough memory. Use fewer cores, so that fewer jobs run at once."
    except Exception as error:
        traceback.print_exc()
        cause = f"{type(error).__name__}: {error}"
    else:
        return 0
    _remove(Path(job.output))
    print(f"{FAILURE_PREFIX}{job.label} ({job.rule}): {cause}", file=sys.stderr)
    return 1


def _call_step(job: Job) -> None:
    started = time.perf_counter()
    step = resolve_name(job.step)
    given = map_leaves(Path, job.inputs) | job.arguments
    if job.is_chore:
        step(**given)
        return
    _require_planned_code(job)
    step(output=Path(job.output), threads=job.threads, **given)
    _require_planned_code(job)
    _record(job, time.perf_counter() - started)


def _require_planned_code(job: Job) -> None:
    """A result made by edited code must not be stored under the digest of the code that was planned."""
    for module, digest in job.code.items():
        source = PACKAGE.parent / f"{module.replace('.', '/')}.py"
        if source.stat().st_ctime >= job.planned_at:
            from bagwise.pipeline.digests import module_digest

            if module_digest(module) != digest:
                raise BagwiseError(f"{source} was edited during the run. Run again to use the new code.")


def _record(job: Job, wall_seconds: float) -> None:
    """The CPU time includes that of worker processes. The peak memory is that of the largest process."""
    own, workers = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    worker_seconds = workers.ru_utime + workers.ru_stime
    peak = max(own.ru_maxrss, workers.ru_maxrss)
    record = {
        "threads": job.threads,
        "cpu_seconds": round(own.ru_utime + own.ru_stime + worker_seconds, 3),
        "worker_cpu_seconds": round(worker_seconds, 3),
        "wall_seconds": round(wall_seconds, 3),
        "peak_megabytes": round(peak / (2**20 if sys.platform == "darwin" else 2**10)),
        "versions": {
            name: sys.modules[name].__version__ for name in _RECORDED_LIBRARIES if name in sys.modules
        },
    }
    with atomic_path(record_file(job.work, job.name)) as partial:
        partial.write_text(json.dumps(record))


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
