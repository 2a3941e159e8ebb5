# Connects the rules to the study's tasks (src/bagwise/study/graph.py). A job's output has a digest of its code,
# settings and inputs in its name, so a result that exists is current, and file times play no part.

import math
import re
import sys
from contextlib import contextmanager
from functools import cache

from snakemake.settings.types import DeploymentMethod

# A checkout runs its own code, whichever copy is installed.
if (ROOT / "src" / "bagwise").is_dir():
    sys.path.insert(0, str(ROOT / "src"))

from bagwise.errors import BagwiseError
from bagwise.memory import available_bytes
from bagwise.pipeline.job import PROCESS_MEGABYTES, job_file, read_json
from bagwise.pipeline.slurm import cancel_cluster_jobs

ENVIRONMENT = str(ROOT / "envs" / "bagwise.yaml")
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
PYTHON = "python" if USES_CONDA else sys.executable

# Threads are shared out as if a cluster gave this many cores, unless --cores says otherwise.
CLUSTER_CORES = 32


wildcard_constraints:
    study="[^/]+",
    dataset="[^/]+",
    ordering="[^/]+",
    learner="[^/]+",
    size="[^/]+",
    fold="[^/]+",
    seed="[^/]+",
    method="[^/]+",
    code="[^/]+",
    digest="[0-9a-f]{16}",


# A cluster profile allows one lane, which tells Snakemake that a batch runs its jobs one after another.
resource_scopes:
    lane="local",


@contextmanager
def plain_errors():
    """Snakemake would bury the message in a traceback."""
    try:
        yield
    except (BagwiseError, OSError) as error:
        sys.exit(f"Error: {error}")


@cache
def session():
    """Made on demand, since a job on a cluster's node has no need of it."""
    from bagwise.pipeline.session import Session

    limits = workflow.resource_settings
    return Session(config, limits.cores or CLUSTER_CORES, on_cluster=limits.nodes is not None)


if workflow.is_main_process:
    with plain_errors():
        session()
    # One at a time, so that a machine with no network gets one message.
    workflow.global_resources.setdefault("downloads", 1)
    if workflow.resource_settings.nodes is None:
        workflow.global_resources.setdefault("mem_mb", max(1, available_bytes() // 2**20))


def start_session():
    # Under a rate limit, each finished job leaves the scheduler one more timer that fires every second for ever,
    # until it takes a whole core. The default limit protects nothing, and no option turns it off.
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
    with plain_errors():
        session().start()


def results_of(study=None, publish_to=None):
    """An input that stands for the finished study, with its report delivered."""

    def last_output(wildcards):
        with plain_errors():
            plan = session().study(study)
        return (plan.add_publication(publish_to) if publish_to else plan.last).output

    return last_output


def report_of(study=None):
    """For your own rules: a folder with the current tables of `paper`, `demo` or your own table."""

    def folder(wildcards):
        with plain_errors():
            return session().study(study).report.output

    return folder


def planned(wildcards):
    """On a cluster's node the job is read from its file, which is far quicker than planning the study again."""
    if workflow.is_main_process:
        return session().job(wildcards.work, wildcards.digest)
    return read_json(job_file(wildcards.work, wildcards.digest))


def outputs_for(name):
    """The outputs of the jobs that give this input. Snakemake would redo a finished job whose input it remakes."""

    def paths(wildcards):
        job = planned(wildcards)
        stays = job.is_done and not (workflow.dag_settings.forceall or workflow.dag_settings.forcerun)
        return [ancient(path) for path in job.needs.get(name, []) if not stays or Path(path).exists()]

    return paths


def script(name):
    """A `script:` directive would load Snakemake into each of a thousand short jobs."""
    return lambda wildcards: [PYTHON, str(ROOT / "scripts" / name)]


def settings(*names):
    """The file from which the script reads these settings, with its inputs and output."""

    def file(wildcards, input):
        job = planned(wildcards)
        if set(names) != set(job.settings) or not set(job.needs) <= set(input.keys()):
            raise ValueError(f"The rule must name the task's inputs {[*job.needs]} and settings {[*job.settings]}.")
        return str(job_file(job.work, job.digest))

    return file


def planned_threads(wildcards):
    return planned(wildcards).threads


def priority(wildcards):
    return planned(wildcards).demand.seconds


def ahead_of_points(wildcards):
    return 1e6 + priority(wildcards)


def memory_request(wildcards, threads, attempt):
    megabytes = PROCESS_MEGABYTES + planned(wildcards).demand.megabytes
    return math.ceil(megabytes * (1 + (threads - 1) / 4) * 2 ** (attempt - 1))


def minutes_request(wildcards, threads, attempt):
    """Estimates are good to a factor of two, and nodes differ. A new kind of CPU also compiles the engine."""
    return math.ceil((3 + 6 * planned(wildcards).demand.seconds / threads / 60) * 3 ** (attempt - 1))


REQUESTS = {"mem_mb": memory_request, "runtime": minutes_request, "lane": 1}


def batch(wildcards):
    job = planned(wildcards)
    return f"small_{job.stage}" if job.batched else None


def with_figures(folder):
    """For `snakemake --report`."""
    return report(
        directory(folder),
        patterns=["figures/{figure}.png"],
        caption=str(ROOT / "workflow" / "report" / "figure.rst"),
        category=lambda wildcards: planned(wildcards).label,
        labels={"figure": "{figure}"},
    )


def captions(wildcards):
    """Every mark is escaped, so that a caption stays text in reStructuredText."""
    files = Path(planned(wildcards).output).glob("figures/*.txt")
    return {file.stem: re.sub(r"([^\w\s]|_)", r"\\\1", " ".join(file.read_text("utf-8").split())) for file in files}
