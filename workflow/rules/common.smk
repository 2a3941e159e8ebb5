# Connects the rules to the plan in bagwise.pipeline. A job's output has a digest of its code, settings and
# inputs in its name, so a result that exists is current, and file times play no part.

import math
import re
import sys
from contextlib import contextmanager

from snakemake.settings.types import DeploymentMethod

ROOT = Path(workflow.basedir)

# A checkout runs its own code, whichever copy is installed.
if (ROOT / "src" / "bagwise").is_dir():
    sys.path.insert(0, str(ROOT / "src"))

from bagwise.errors import BagwiseError
from bagwise.pipeline.job import Job, job_file
from bagwise.pipeline.locations import PACKAGE

ENVIRONMENT = str(ROOT / "envs" / "bagwise.yaml")
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
PYTHON = "python" if USES_CONDA else sys.executable

# Threads are shared out as if a cluster gave this many cores, unless --cores says otherwise.
CLUSTER_CORES = 32


wildcard_constraints:
    job=r"[\w.]+-[0-9a-f]+",


@contextmanager
def plain_errors():
    """Snakemake would bury the message in a traceback."""
    try:
        yield
    except (BagwiseError, OSError) as error:
        sys.exit(f"Error: {error}")


if workflow.is_main_process:
    from bagwise.pipeline.session import Session

    with plain_errors():
        limits = workflow.resource_settings
        session = Session(config, limits.cores or CLUSTER_CORES, on_cluster=limits.nodes is not None)


def drop_default_rate_limit():
    """Under a rate limit, each finished job leaves the scheduler one more timer that fires every second for ever,
    until it takes a whole core. The default limit protects nothing that --cores and --jobs do not."""
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def start_session():
    drop_default_rate_limit()
    with plain_errors():
        session.start()


def results_of(study=None, publish_to=None):
    def last_output(wildcards):
        with plain_errors():
            plan = session.plan(study or session.config.default_study)
            if plan.barrier:
                checkpoints.plan.get(work=plan.barrier.work, job=plan.barrier.name)
            job = plan.add_publication(publish_to) if publish_to else plan.last_job
            session.refresh()
        return job.output

    return last_output


def planned(wildcards):
    """On a cluster's node the job is read from its file, which is far quicker than planning the study again."""
    if workflow.is_main_process:
        return session.job(wildcards.work, wildcards.job)
    return Job.load(job_file(wildcards.work, wildcards.job))


def needs(wildcards):
    return [ancient(path) for path in planned(wildcards).needs]


def command(wildcards):
    """Settings travel in the job's file, so no text of the user's comes near a shell."""
    return [PYTHON, str(ROOT / "scripts" / "run_job.py"), str(PACKAGE), str(job_file(wildcards.work, wildcards.job))]


def memory_request(wildcards, threads, attempt):
    return math.ceil(planned(wildcards).megabytes * (1 + (threads - 1) / 4) * 2 ** (attempt - 1))


def minutes_request(wildcards, threads, attempt):
    """Estimates are good to a factor of two, and nodes differ. A new kind of CPU also compiles the engine."""
    return math.ceil((3 + 4 * planned(wildcards).seconds / threads / 60) * 3 ** (attempt - 1))


def batch(wildcards):
    job = planned(wildcards)
    return f"small_{job.rule}" if job.batched else None


def captions(wildcards):
    """For `snakemake --report`. Every mark is escaped, so that a caption stays text in reStructuredText."""
    files = Path(planned(wildcards).output).glob("figures/*.txt")
    return {file.stem: re.sub(r"([^\w\s]|_)", r"\\\1", " ".join(file.read_text("utf-8").split())) for file in files}
