"""The launcher's one progress bar. It follows the results as they appear, so it works on a cluster too."""

import json
import time
from datetime import timedelta
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from bagwise.pipeline.job import pending_file

_ACTIVITIES = {
    "download": "Downloading",
    "prepare": "Reading the data",
    "plan": "Reading the data",
    "compile": "Loading the engine",
    "report": "Writing the report",
    "deliver": "Writing the report",
}
# The estimates are trusted about as much as this much measured time.
_PRIOR_SECONDS = 20
# Where output goes to a file, a line is written this often instead.
_LINE_SECONDS = 30


def pending_jobs(work: Path) -> list[dict[str, Any]]:
    """The jobs that the run in `work` set out to do."""
    try:
        return json.loads(pending_file(work).read_bytes())
    except FileNotFoundError:
        return []


def seconds_left(remaining: float, done: float, elapsed: float, cores: int) -> float:
    """`remaining` and `done` are estimates of CPU time. The pace so far corrects them as the run goes on."""
    return remaining * (elapsed + _PRIOR_SECONDS) / (done + _PRIOR_SECONDS * cores)


class StudyProgress(Progress):
    def __init__(self, work: Path, cores: int) -> None:
        console = Console(stderr=True)
        columns = TextColumn("{task.description:<18}"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
        super().__init__(
            *columns,
            TextColumn("{task.fields[left]}"),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )
        self._work, self._cores = work, cores
        self._task = self.add_task("Planning", total=None, left="")
        self._finished: set[str] = set()
        self._last_line = time.monotonic()
        self._models_started: float | None = None

    def look(self) -> None:
        jobs = pending_jobs(self._work)
        waiting = [job for job in jobs if not self._is_finished(job)]
        if not waiting:
            return
        activity = _ACTIVITIES.get(waiting[0]["rule"], "Training models")
        # Until the datasets are prepared, the rest of the study is not known.
        if any(job["rule"] == "deliver" for job in jobs):
            self._show_share(activity, jobs, waiting)
        else:
            self.update(self._task, description=activity)

    def _show_share(self, activity: str, jobs: list[dict[str, Any]], waiting: list[dict[str, Any]]) -> None:
        now = time.monotonic()
        # Compiling takes a second or a minute, depending on the cache, so it says nothing about the pace.
        if self._models_started is None or any(job["rule"] == "compile" for job in waiting):
            self._models_started = now
        total, remaining = (
            sum(job["seconds"] for job in some if job["rule"] != "compile") for some in (jobs, waiting)
        )
        seconds = seconds_left(remaining, total - remaining, now - self._models_started, self._cores)
        left = f"about {timedelta(seconds=round(seconds))} left"
        self.update(self._task, description=activity, total=total, completed=total - remaining, left=left)
        if self.disable and now - self._last_line >= _LINE_SECONDS:
            self._last_line = now
            self.console.print(f"{activity}: {1 - remaining / total:.0%}, {left}", highlight=False)

    def _is_finished(self, job: dict[str, Any]) -> bool:
        if job["name"] not in self._finished and (self._work / job["output"]).exists():
            self._finished.add(job["name"])
        return job["name"] in self._finished
