"""Sharing cores and memory among a study's tasks."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import TypeVar

from bagwise.memory import available_bytes

Key = TypeVar("Key", bound=Hashable)

# A point has 20 models at a time to share out, and more threads than this would wait for each other.
_MOST_THREADS = 10
# No task should last longer than this share of a perfectly balanced run, or it would hold up the end.
# It leaves room for estimates that are several times too low, as those for sparse text are.
_LONGEST_SHARE = 1 / 6
_LEAST_SECONDS_A_THREAD = 3


@dataclass(frozen=True)
class Demand:
    """A task's estimated CPU time and memory (beyond Python's own), and whether it can use threads.

    alike: how many tasks of its size are ready at once, itself included.
    """

    seconds: float = 1
    megabytes: float = 0
    parallel: bool = False
    alike: int = 1

    def threads(self, study_seconds: float, cores: int) -> int:
        """For a job of the workflow, whose threads are set before any starts.

        Tasks use cores better than threads do, so only one that would hold up the study gets several.
        """
        longest = max(_LEAST_SECONDS_A_THREAD, _LONGEST_SHARE * study_seconds / cores)
        most = min(cores // self.alike, _MOST_THREADS) if self.parallel else 1
        return max(1, min(math.ceil(self.seconds / longest), most))


def run_when_ready(
    run: Callable[[Key, int], None],
    needs: Mapping[Key, Sequence[Key]],
    demands: Mapping[Key, Demand],
    kinds: Mapping[Key, Hashable],
    cores: int,
) -> None:
    """Call `run(key, threads)` for each key of `needs`, which come after those that they need.

    kinds: tasks of one kind import the same code. Threads that enter a library by different modules at once
        can deadlock, so only one kind at a time runs for the first time.
    """
    if cores == 1:
        for key in needs:
            run(key, 1)
        return
    chains, budget = _seconds_to_the_end(needs, demands), available_bytes() / 2**20
    waiting = sorted(needs, key=chains.__getitem__, reverse=True)
    unfinished, untried = set(needs), set(kinds.values())
    running: dict[Future[None], Key] = {}

    def threads_for(key: Key) -> int:
        """Enough for its chain to end when the rest of the work does. Running tasks count as half done."""
        left = sum(demands[other].seconds / (2 if other in running.values() else 1) for other in unfinished)
        wanted = math.ceil(cores * chains[key] / left) if demands[key].parallel and left else 1
        return max(1, min(wanted, cores, _MOST_THREADS))

    with ThreadPoolExecutor(cores) as pool:
        while unfinished:
            for key in [key for key in waiting if unfinished.isdisjoint(needs[key])]:
                held = sum(demands[other].megabytes for other in running.values())
                if len(running) == cores or (running and held + demands[key].megabytes > budget):
                    break
                starting = untried.intersection(kinds[other] for other in running.values())
                if kinds[key] in untried and starting - {kinds[key]}:
                    continue
                running[pool.submit(run, key, threads_for(key))] = key
                waiting.remove(key)
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                future.result()
                key = running.pop(future)
                unfinished.remove(key)
                untried.discard(kinds[key])


def _seconds_to_the_end(
    needs: Mapping[Key, Sequence[Key]], demands: Mapping[Key, Demand]
) -> dict[Key, float]:
    """From each task's start, along the longest chain of tasks that wait for it."""
    seconds = {key: demands[key].seconds for key in needs}
    for key in reversed(list(needs)):
        for need in seconds.keys() & needs[key]:
            seconds[need] = max(seconds[need], demands[need].seconds + seconds[key])
    return seconds
