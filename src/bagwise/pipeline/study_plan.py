"""What the plans of all studies share.

A plan has two stages, because the jobs that train models are named after the prepared datasets' content.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from bagwise.pipeline.config import Config
from bagwise.pipeline.digests import folder_sha256s
from bagwise.pipeline.folder import WORK_NAME, is_delivered
from bagwise.pipeline.job import Job
from bagwise.pipeline.locations import PACKAGE
from bagwise.pipeline.planner import Planner
from bagwise.storage import DamagedFileError, load_facts
from bagwise.study.protocol import Protocol

STEPS = "bagwise.pipeline.steps"


class StudyPlan(ABC):
    """
    barrier: the job after which `report` can be planned. None if every dataset is prepared already.
    """

    def __init__(self, config: Config, folder_name: str, *, whole_folds: bool) -> None:
        self.config = config
        self.folder = Path(config.output or Path("results", folder_name))
        protocol = Protocol(config.folds, config.repeats, config.seed, whole_folds)
        self.planner = Planner(self.folder / WORK_NAME, protocol)
        self.planner.preparations = self._plan_preparations()
        waiting = [job for job in self.planner.preparations.values() if not _is_readable(job)]
        self.barrier = self._plan_barrier(waiting) if waiting else None

    @abstractmethod
    def _plan_preparations(self) -> dict[str, Job]:
        """A job for each dataset, by name."""

    @abstractmethod
    def _plan_report(self) -> Job:
        """The aggregation, and with it every job that it needs."""

    def _plan_barrier(self, waiting: list[Job]) -> Job:
        return self.planner.add_chore("plan", step="", after=waiting)

    @cached_property
    def report(self) -> Job:
        return self._plan_report()

    @cached_property
    def last_job(self) -> Job:
        """Once it is done, the study's folder holds the current report."""
        if is_delivered(Path(self.report.output), self.folder):
            return self.report
        places: dict[str, Any] = {"source": self.report.output, "folder": str(self.folder)}
        return self.planner.add_chore("deliver", f"{STEPS}.deliver:deliver", after=[self.report], **places)

    def add_publication(self, destination: str) -> Job:
        places: dict[str, Any] = {"source": self.report.output, "destination": destination}
        return self.planner.add_chore(
            "copy_to_docs", f"{STEPS}.publish:publish_study", after=[self.last_job], **places
        )

    def _add_report(
        self,
        step: str,
        inputs: dict[str, Any],
        arguments: dict[str, Any],
        settings: Any,
        sources: Any,
        seconds: float,
        parallel: bool = False,
    ) -> Job:
        """`settings` and `sources` are what the provenance records of the config and of the input files."""
        jobs = [job for job in self.planner.jobs.values() if not job.is_chore]
        made_by = {job.output: job.name for job in jobs}
        common = self.config.model_dump(mode="json", include={"seed", "folds", "repeats", "sizes"})
        provenance = {
            "bagwise": version("bagwise"),
            "config": common | settings,
            "input_sha256": sources,
            "dataset_sha256": {name: self.planner.dataset(name).digest for name in self.planner.preparations},
            "code": {module: digest for job in jobs for module, digest in job.code.items()},
            "jobs": [
                {
                    "rule": job.rule,
                    "job": job.name,
                    "estimated_seconds": round(job.seconds, 1),
                    "parallel": job.parallel,
                    "needs": " ".join(made_by[need] for need in job.needs if need in made_by),
                }
                for job in jobs
            ],
        }
        largest = max(self.planner.dataset(name).megabytes for name in self.planner.preparations)
        return self.planner.add(
            "report",
            arguments["name"],
            f"{STEPS}.{step}",
            inputs=inputs | {"datasets": self.planner.preparations},
            arguments=arguments | {"protocol": vars(self.planner.protocol), "provenance": provenance},
            seconds=seconds,
            megabytes=2000 + 3 * largest,
            parallel=parallel,
            salt=folder_sha256s(PACKAGE / "report" / "templates"),
            suffix="",
        )


def _is_readable(preparation: Job) -> bool:
    path = Path(preparation.output)
    try:
        load_facts(path)
    except FileNotFoundError:
        return False
    except DamagedFileError:
        path.unlink()
        return False
    return True
