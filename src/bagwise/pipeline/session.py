"""One run of the workflow: the studies that it was asked for, their jobs, and the folders that it holds."""

import json
import math
import shutil
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from filelock import BaseFileLock

from bagwise.pipeline.config import OWN_STUDY, read_config
from bagwise.pipeline.folder import claim, remove_partial_files
from bagwise.pipeline.job import Job, log_file, pending_file, run_folder
from bagwise.pipeline.own_plan import OwnPlan
from bagwise.pipeline.shipped_plan import ShippedPlan
from bagwise.pipeline.study_plan import StudyPlan
from bagwise.storage import atomic_path
from bagwise.study.cost import JOB_START_SECONDS

# A point has 20 models at a time to share out, and more threads than this would wait for each other.
MAX_THREADS = 10
# No job should last longer than this share of a perfectly balanced run, or it would hold up the end.
# It leaves room for estimates that are several times too low, as those for sparse text are.
_LONGEST_SHARE = 1 / 6
_LEAST_SECONDS_A_THREAD = 3

# On a cluster, jobs shorter than this go in batches, since submitting one takes several seconds.
SMALL_JOB_SECONDS = 30
_CLUSTER_START_SECONDS = 5


def threads_for(seconds: float, study_seconds: float, cores: int, rule: str = "") -> int:
    """Separate jobs use cores better than threads do, so only those that would hold up the study get any.

    The report always does, since it runs alone at the end.
    """
    tolerated = 0 if rule == "report" else _LONGEST_SHARE * study_seconds / cores
    longest = max(_LEAST_SECONDS_A_THREAD, tolerated)
    return max(1, min(math.ceil(seconds / longest), cores, MAX_THREADS))


class Session:
    """Until `start` nothing is written, so a dry run or a refused run disturbs no other."""

    def __init__(self, config: Mapping[str, Any], cores: int, on_cluster: bool = False) -> None:
        self.config = read_config(config)
        self._cores, self._on_cluster = cores, on_cluster
        self._plans: dict[str, StudyPlan] = {}
        self._jobs: dict[tuple[str, str], Job] = {}
        self._locks: list[BaseFileLock] = []

    def plan(self, study: str) -> StudyPlan:
        if study not in self._plans:
            self._plans[study] = (
                OwnPlan(self.config) if study == OWN_STUDY else ShippedPlan(self.config, study)
            )
            self.refresh()
        return self._plans[study]

    def job(self, work: str, name: str) -> Job:
        return self._jobs[work, name]

    def start(self) -> None:
        self._locks = [claim(plan.folder) for plan in self._plans.values()]
        for plan in self._plans.values():
            remove_partial_files(plan.folder)
            shutil.rmtree(run_folder(plan.planner.work), ignore_errors=True)
            run_folder(plan.planner.work).mkdir(exist_ok=True)
            self._hand_out(plan, list(plan.planner.jobs.values()))

    def refresh(self) -> None:
        """Take in the jobs that have been planned since the last call."""
        for plan in self._plans.values():
            planned = plan.planner.jobs.values()
            new = [job for job in planned if (job.work, job.name) not in self._jobs]
            study_seconds = sum(job.seconds for job in new if not job.is_done)
            for job in new:
                batched = self._on_cluster and job.seconds < SMALL_JOB_SECONDS and not job.is_chore
                takes_threads = job.parallel and not batched
                threads = (
                    threads_for(job.seconds, study_seconds, self._cores, job.rule) if takes_threads else 1
                )
                self._jobs[job.work, job.name] = replace(job, threads=threads, batched=batched)
            if self._locks and new:
                self._hand_out(plan, new)

    def _hand_out(self, plan: StudyPlan, jobs: list[Job]) -> None:
        """Write what the jobs' processes read, and the list that the progress bar follows."""
        for job in jobs:
            self.job(job.work, job.name).save()
            if not job.is_done:
                log_file(job.work, job.name).unlink(missing_ok=True)
        start_seconds = _CLUSTER_START_SECONDS if self._on_cluster else JOB_START_SECONDS
        pending = [
            {
                "rule": job.rule,
                "name": job.name,
                "output": job.output,
                "threads": self.job(job.work, job.name).threads,
                "seconds": job.seconds + start_seconds,
            }
            for job in plan.planner.jobs.values()
            if not job.is_done
        ]
        with atomic_path(pending_file(plan.planner.work)) as partial:
            partial.write_text(json.dumps(pending))
