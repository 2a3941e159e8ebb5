"""Starts the workflow for the command line, with a progress bar in place of Snakemake's log."""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import yaml

from bagwise.errors import BagwiseError
from bagwise.pipeline.config import SHIPPED_STUDIES, read_config
from bagwise.pipeline.digests import digest_of
from bagwise.pipeline.folder import WORK_NAME, claim
from bagwise.pipeline.job import log_file, pending_file
from bagwise.pipeline.locations import WORKFLOW_ROOT
from bagwise.pipeline.progress import StudyProgress, pending_jobs
from bagwise.pipeline.runner import DAMAGE_NOTICE, FAILURE_PREFIX
from bagwise.storage import atomic_path
from bagwise.threads import thread_count

_POLL_SECONDS = 0.5
_SHOWN_LOG_LINES = 15
_FULL_DISK_BYTES = 2**20
# Jobs run in the study's own folder, where a relative path in one of these would mean something else.
_PATH_VARIABLES = ("BAGWISE_DATA_MIRROR", "NUMBA_CACHE_DIR", "PYTHONPATH")


def run_study(
    config: Mapping[str, Any], out: Path, cores: int | None = None, profile: str | None = None
) -> None:
    """Study the table that `config` names, as `snakemake --configfile` would, into the folder `out`."""
    dataset = {**config["dataset"], "path": str(Path(config["dataset"]["path"]).expanduser().absolute())}
    _launch("all", {**config, "dataset": dataset}, out, cores, profile)


def reproduce(
    study: str, out: Path, cores: int | None = None, profile: str | None = None, skip: Sequence[str] = ()
) -> None:
    """Run a shipped study into the folder `out`, less the datasets named in `skip`."""
    if study not in SHIPPED_STUDIES:
        raise BagwiseError(f"Unknown study {study!r}. Choose from {', '.join(SHIPPED_STUDIES)}.")
    _launch(study, {"skip": list(skip)} if skip else {}, out, cores, profile)


def _launch(target: str, config: dict[str, Any], out: Path, cores: int | None, profile: str | None) -> None:
    if cores is not None and cores < 1:
        raise BagwiseError(f"cores must be at least 1, not {cores}.")
    # Snakemake runs inside work/, so that it leaves nothing of its own among the user's files.
    config = {**config, "output": ".."}
    read_config(yaml.safe_load((WORKFLOW_ROOT / "config.yaml").read_bytes()) | config)
    work = out.resolve() / WORK_NAME
    if profile and set(str(work)) & set("$`'\"\\\n"):
        raise BagwiseError(f"Cluster jobs cannot be given {out.resolve()} safely: it holds a quote, $ or \\.")
    config_file = work / "configs" / f"{digest_of(config)}.json"
    options = ["--snakefile", str(WORKFLOW_ROOT / "Snakefile"), "--configfile", str(config_file)]
    # Named outright, or Snakemake would look for one among the user's folders.
    options += ["--workflow-profile", str(WORKFLOW_ROOT / "profiles" / "default" / "profile.yaml")]
    options += ["--profile", _find_profile(profile)] if profile else []
    options += ["--cores", str(cores or thread_count(-1))] if cores or not profile else []

    repaired: set[str] = set()
    while True:
        _write_config(config, config_file, out)
        status, output = _run_snakemake([target, *options], work, cores or thread_count(-1))
        if status == 0:
            return
        failures = _failures(work)
        # Each damaged file gets one rebuild. If the damage comes back, the user must hear of it.
        if not failures or not all(DAMAGE_NOTICE in each and each not in repaired for each in failures):
            raise BagwiseError(_failure_message(failures, output, work))
        repaired.update(failures)


def _write_config(config: dict[str, Any], path: Path, out: Path) -> None:
    lock = claim(out)
    try:
        with atomic_path(path) as partial:
            partial.write_text(json.dumps(config))
        pending_file(out / WORK_NAME).unlink(missing_ok=True)
    except OSError as error:
        raise BagwiseError(f"Cannot write to {out}: {error.strerror}.") from error
    finally:
        lock.release()


def _find_profile(profile: str) -> str:
    """A path, the name of a shipped profile, or a name for Snakemake to look up."""
    shipped = WORKFLOW_ROOT / "profiles" / profile
    if Path(profile).exists():
        return str(Path(profile).resolve())
    if profile == "slurm" and find_spec("snakemake_executor_plugin_slurm") is None:
        raise BagwiseError("The slurm profile needs a plugin: pip install snakemake-executor-plugin-slurm")
    return str(shipped) if shipped.is_dir() else profile


def _environment() -> dict[str, str]:
    environment = dict(os.environ)
    for name in filter(environment.get, _PATH_VARIABLES):
        parts = environment[name].split(os.pathsep)
        environment[name] = os.pathsep.join(
            str(Path(part).resolve()) if Path(part).exists() else part for part in parts
        )
    return environment


def _run_snakemake(arguments: list[str], work: Path, cores: int) -> tuple[int, str]:
    """Its exit status and all that it printed."""
    process = subprocess.Popen(
        [sys.executable, "-m", "bagwise.pipeline.lifeline", *arguments],
        cwd=work,
        env=_environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    assert process.stdin is not None and process.stdout is not None
    with process, ThreadPoolExecutor(1) as reader, StudyProgress(work, cores) as progress:
        output = reader.submit(process.stdout.read)
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
                    break
                progress.look()
        finally:
            process.stdin.close()
            process.wait()
            # If Snakemake itself was killed, its jobs are still running.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    return process.returncode, output.result().decode(errors="replace")


def _failures(work: Path) -> list[str]:
    """A message for each job that started and left no result."""
    messages = []
    for job in pending_jobs(work):
        log = log_file(work, job["name"])
        if log.exists() and not (work / job["output"]).exists():
            _, prefix, message = log.read_text(errors="replace").rpartition(FAILURE_PREFIX)
            label = f"{job['name'].rpartition('-')[0]} ({job['rule']})"
            stopped = f"{label}: it was stopped, perhaps for want of memory or time."
            messages.append(message.strip() if prefix else stopped)
    return messages


def _failure_message(failures: list[str], output: str, work: Path) -> str:
    lines = output.strip().splitlines()
    if not failures and lines and lines[-1].startswith("Error: "):
        return lines[-1].removeprefix("Error: ")
    others = f" ({len(failures) - 1} more failed)" if len(failures) > 1 else ""
    cause = (
        f"A job failed{others}. {failures[0]}"
        if failures
        else "\n".join(["The workflow stopped.", *lines[-_SHOWN_LOG_LINES:]])
    )
    # A full disk also keeps jobs from logging why they failed.
    if shutil.disk_usage(work).free < _FULL_DISK_BYTES:
        cause = f"The disk that holds {work.parent} is full."
    advice = f"Finished work is kept, and the same command carries on from it. Logs are in {work / 'logs'}."
    return f"{cause}\n{advice}"
