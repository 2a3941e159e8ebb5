"""One call of a step, in the form that is stored for the process that makes it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self


@dataclass(frozen=True)
class Job:
    """
    name: the label and a digest, unique in the study.
    step: `module:function`. It is called with `inputs` as paths, `arguments`, `output` and `threads`.
    needs: the outputs of the jobs that must finish first.
    code: the digest of each module that the result depends on, as it was at the time `planned_at`.
    seconds, megabytes: estimates of CPU time and peak memory.
    is_chore: it has an effect but no result, so its step takes no `output` or `threads`.
    parallel: it could use several threads.
    batched: on a cluster it shares an allocation with other small jobs.
    """

    rule: str
    name: str
    step: str
    work: str
    output: str
    inputs: dict[str, Any]
    arguments: dict[str, Any]
    needs: list[str]
    code: dict[str, str]
    planned_at: float
    seconds: float
    megabytes: float
    is_chore: bool = False
    parallel: bool = False
    threads: int = 1
    batched: bool = False

    @property
    def label(self) -> str:
        return self.name.rpartition("-")[0]

    @property
    def digest(self) -> str:
        return self.name.rpartition("-")[2]

    @property
    def is_done(self) -> bool:
        return Path(self.output).exists()

    def save(self) -> None:
        job_file(self.work, self.name).write_text(json.dumps(vars(self)))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_bytes()))


def run_folder(work: str | Path) -> Path:
    """Holds what serves one run only. The next run empties it."""
    return Path(work, "run")


def job_file(work: str, name: str) -> Path:
    return run_folder(work) / f"{name}.json"


def pending_file(work: str | Path) -> Path:
    """Lists the jobs that this run has to do, as far as they are planned."""
    return run_folder(work) / "pending.json"


def log_file(work: str | Path, name: str) -> Path:
    return Path(work, "logs", f"{name}.log")


def record_file(work: str | Path, name: str) -> Path:
    """Where a job leaves its measured time and memory."""
    return Path(work, "records", f"{name}.json")


def map_leaves(function: Callable[[Any], Any], tree: Any) -> Any:
    """Apply `function` to everything inside nested lists and dictionaries."""
    if isinstance(tree, dict):
        return {key: map_leaves(function, branch) for key, branch in tree.items()}
    if isinstance(tree, list | tuple):
        return [map_leaves(function, branch) for branch in tree]
    return function(tree)
