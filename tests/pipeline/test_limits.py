"""Cores and memory, as a container or a SLURM job limits them, and as tasks share them."""

import threading
import time

import pytest

from bagwise import memory
from bagwise.errors import BagwiseError
from bagwise.rlsc.memory import require_memory
from bagwise.study import scheduling
from bagwise.study.scheduling import Demand, run_when_ready
from bagwise.threads import thread_count

MB = 2**20


@pytest.mark.parametrize(
    ("line", "folder", "names"),
    [
        ("0::/job/step", "job", ("memory.max", "memory.current", "inactive_file")),
        (
            "4:memory:/job/step",
            "memory/job",
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
        ),
    ],
)
def test_the_limit_of_an_enclosing_cgroup_counts(tmp_path, monkeypatch, line, folder, names):
    for place, limit in (tmp_path / folder, 300 * MB), (tmp_path / folder / "step", "max"):
        place.mkdir(parents=True)
        (place / names[0]).write_text(f"{limit}\n")
        (place / names[1]).write_text(f"{200 * MB}\n")
        (place / "memory.stat").write_text(f"anon 1\n{names[2]} {50 * MB}\n")
    (tmp_path / "own").write_text(f"7:cpu,cpuacct:/other\n{line}\n")
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_CGROUP_ROOT", tmp_path)
    assert memory.available_bytes() == 150 * MB


def test_a_slurm_allocation_limits_cores_and_kernels(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "1")
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "150")
    assert thread_count(-1) == 1
    with pytest.raises(BagwiseError, match="memory"):
        require_memory(5000, 5000)


def test_a_containers_quota_limits_cores(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 1)
    assert thread_count(-1) == 1


@pytest.mark.parametrize(("megabytes", "most_at_once"), [(10, 3), (45, 2), (500, 1)])
def test_tasks_wait_for_their_inputs_and_for_memory(monkeypatch, megabytes, most_at_once):
    monkeypatch.setattr(scheduling, "available_bytes", lambda: 100 * MB)
    needs = {"a": [], "b": [], "c": [], "d": [], "last": ["a", "b", "c", "d"]}
    running, finished, counts, lock = {}, set(), [], threading.Lock()

    def run(key, threads):
        with lock:
            assert finished >= set(needs[key])
            running[key] = threads
            counts.append((len(running), sum(running.values())))
        time.sleep(0.1)
        with lock:
            del running[key]
            finished.add(key)

    demands = dict.fromkeys(needs, Demand(1, megabytes, parallel=True))
    run_when_ready(run, needs, demands, dict.fromkeys(needs, "one kind"), cores=3)
    assert finished == set(needs)
    assert max(tasks for tasks, _ in counts) == most_at_once
    assert counts[-1][1] == 3
    # A chain of 2 of the 5 seconds needs 1.2 cores, so each of three tasks at once may have two threads.
    assert max(threads for _, threads in counts) <= 6


def test_two_kinds_of_task_never_import_their_code_at_once():
    events = []

    def run(key, threads):
        events.append(f"+{key}")
        time.sleep(0.05)
        events.append(f"-{key}")

    keys = ["a1", "b1", "a2"]
    kinds = {key: key[0] for key in keys}
    run_when_ready(run, {key: [] for key in keys}, dict.fromkeys(keys, Demand()), kinds, cores=3)
    assert set(events[:2]) == {"+a1", "+a2"} and events[2].startswith("-")
