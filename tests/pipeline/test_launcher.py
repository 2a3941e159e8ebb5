"""The workflow as `bagwise run` starts it."""

import json
import shutil
import subprocess
import sys
import threading
import time

import pandas as pd
import pytest
from pipeline.studies import own_config, rules_in, run_own, write_table

from bagwise.advice.design import Design
from bagwise.errors import BagwiseError
from bagwise.pipeline import launcher
from bagwise.pipeline.folder import claim
from bagwise.pipeline.job import log_file, pending_file
from bagwise.pipeline.launcher import reproduce
from bagwise.pipeline.lifeline import STOPPING_FLAG
from bagwise.pipeline.locations import WORKFLOW_ROOT
from bagwise.pipeline.progress import StudyProgress, seconds_left

HOSTILE = "$(touch pwned) `touch pwned` {x} 'q\" ;"


def settings(table):
    config = own_config(table, name=HOSTILE, learners=["tree"], orderings=["correlation"])
    config["dataset"]["target"] = "$(touch pwned) {y}"
    return config


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    root = tmp_path_factory.mktemp("own")
    table = write_table(root / f"{HOSTILE}.csv", target="$(touch pwned) {y}")
    run_own(settings(table), root / HOSTILE, cores=2)
    return table, root / HOSTILE


@pytest.fixture
def study(finished, tmp_path):
    table, out = finished
    return settings(table), shutil.copytree(out, tmp_path / HOSTILE)


def test_a_users_text_stays_text(finished):
    _, out = finished
    assert not list(out.parent.rglob("pwned"))
    assert set(pd.read_csv(out / "curves.csv")["dataset"]) == {HOSTILE}
    assert "recommended_size" in json.loads((out / "summary.json").read_text())
    assert not (out / ".snakemake").exists()


def test_damaged_files_are_rebuilt(study):
    config, out = study
    before = (out / "curves.csv").read_bytes()
    shutil.rmtree(out / "work" / "report")
    (prepared,) = out.glob("work/read_table/*.npz")
    prepared.write_bytes(prepared.read_bytes()[:-30])
    point = next(out.glob("work/explain/*.npz"))
    sound = point.read_bytes()
    position = sound.index(b"\n", sound.index(b"header.npy")) + 3
    point.write_bytes(sound[:position] + bytes([sound[position] ^ 1]) + sound[position + 1 :])

    run_own(config, out, cores=1)
    assert point.read_bytes()[position] == sound[position]
    assert (out / "curves.csv").read_bytes() == before


@pytest.fixture(params=["in one process", "through Snakemake"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(Design, "is_small", lambda *_: request.param == "in one process")


def test_a_failure_names_the_job_and_the_cause(table, tmp_path, monkeypatch, either_way):
    # It names no profile, so Snakemake would stop before any job if it were heeded.
    monkeypatch.setenv("SNAKEMAKE_PROFILE", "a-cluster")
    refusing = {"classifier": "sklearn.naive_bayes.MultinomialNB"}
    with pytest.raises(BagwiseError, match=r"table\.\w+ \(select\): .*MultinomialNB.*Negative") as failure:
        run_own(own_config(table, learners=[refusing], orderings=["given"]), tmp_path / "out")
    assert "Traceback" not in str(failure.value)


def test_snakemake_takes_up_what_one_process_left(study, monkeypatch):
    config, out = study
    before = (out / "curves.csv").read_bytes()
    shutil.rmtree(out / "work" / "report")
    shutil.rmtree(out / "work" / "logs")
    next(out.glob("work/explain/*.npz")).unlink()
    monkeypatch.setattr(Design, "is_small", lambda *_: False)
    run_own(config, out)
    (log,) = out.glob("work/.snakemake/log/*.log")
    assert rules_in(log.read_text()) == {"explain": 1, "advise": 1}
    assert (out / "curves.csv").read_bytes() == before
    assert not list(out.parent.rglob("pwned"))


def test_a_folder_named_slurm_hides_the_shipped_profile_only_if_it_holds_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(launcher, "find_spec", lambda name: True)
    (tmp_path / "slurm").mkdir()
    assert launcher._find_profile("slurm") == str(WORKFLOW_ROOT / "profiles" / "slurm")
    (tmp_path / "slurm" / "profile.yaml").touch()
    assert launcher._find_profile("slurm") == str(tmp_path / "slurm")


def test_windows_is_told_what_is_supported():
    program = (
        "import platform, sys; platform.system = lambda: 'Windows'; sys.modules['resource'] = None\n"
        "from bagwise.cli.app import main; main()"
    )
    run = subprocess.run([sys.executable, "-c", program, "run", "t.csv"], capture_output=True, text=True)
    assert run.stderr.startswith("bagwise: Studies run on Linux and macOS. On Windows use WSL")


def test_reproduce_can_leave_datasets_out(tmp_path):
    with pytest.raises(BagwiseError, match="no dataset left"):
        reproduce("demo", tmp_path, skip=["breast_cancer", "wine", "digits", "iris", "noisy_copies", "sites"])


@pytest.mark.parametrize("name", ["report.html", "summary.json", "provenance.json", "work/notes.txt"])
def test_someone_elses_file_is_refused_before_any_work(table, tmp_path, name):
    theirs = tmp_path / "out" / name
    theirs.parent.mkdir(parents=True)
    theirs.write_text("{}")
    with pytest.raises(BagwiseError, match="was not made by bagwise"):
        run_own(own_config(table), tmp_path / "out", cores=1)
    assert [path for path in (tmp_path / "out").rglob("*") if path.is_file()] == [theirs]
    assert theirs.read_text() == "{}"


def test_a_folder_in_use_is_refused(study):
    config, out = study
    lock = claim(out)
    with pytest.raises(BagwiseError, match="in use by another run"):
        run_own(config, out, cores=1)
    lock.release()


def test_a_run_that_is_stopping_is_waited_for(tmp_path):
    lock = claim(tmp_path)
    (tmp_path / "work" / STOPPING_FLAG).touch()
    threading.Timer(1.5, lock.release).start()
    assert claim(tmp_path).is_locked


def test_a_cluster_is_not_given_a_path_that_a_shell_would_expand(table, tmp_path):
    with pytest.raises(BagwiseError, match="safely"):
        run_own(own_config(table), tmp_path / HOSTILE, profile="slurm")


def test_the_time_left_starts_from_the_estimates_and_follows_the_pace():
    assert seconds_left(remaining=1000, done=0, elapsed=0, cores=4) == 250
    assert seconds_left(remaining=1000, done=10_000, elapsed=10_000, cores=4) == pytest.approx(1000, rel=0.01)


def test_the_bar_counts_finished_jobs_and_the_time_of_running_ones(tmp_path, monkeypatch):
    seconds = {"order": 100, "bias_variance": 200, "report": 100}
    jobs = [
        {"stage": rule, "name": rule, "output": rule, "threads": 2, "seconds": each}
        for rule, each in seconds.items()
    ]
    for path in pending_file(tmp_path), log_file(tmp_path, "bias_variance"), tmp_path / "order":
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(jobs))
    progress = StudyProgress(tmp_path, cores=2)
    shares = []
    for now in (0, 50, 1000):
        monkeypatch.setattr(time, "monotonic", lambda now=now: now)
        progress.look()
        shares.append(progress.tasks[0].percentage)
    assert shares == [25, 50, 70]
