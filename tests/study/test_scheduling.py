import pytest

from bagwise.study.scheduling import Demand, run_when_ready


@pytest.mark.parametrize(("cores", "threads"), [(2, 1), (5, 1), (10, 2), (32, 6)])
def test_folds_get_threads_only_from_cores_that_the_other_folds_leave(cores, threads):
    assert Demand(100, parallel=True, alike=5).threads(600, cores) == threads


def starts(seconds, needs, cores):
    """Each task's threads, in the order of starting."""
    threads = {}
    demands = {key: Demand(each, parallel=True) for key, each in seconds.items()}
    needs = {key: needs.get(key, []) for key in seconds}
    run_when_ready(threads.__setitem__, needs, demands, dict.fromkeys(needs), cores)
    return threads


def test_a_short_task_goes_first_if_a_long_one_waits_for_it():
    seconds = {"a": 5, "b": 5, "c": 5, "short": 1, "long": 20}
    assert "short" in list(starts(seconds, {"long": ["short"]}, cores=2))[:2]


def test_only_a_task_that_would_end_after_the_others_gets_threads():
    equal = starts(dict.fromkeys("abcdef", 10), {}, cores=2)
    assert [equal[key] for key in "abcd"] == [1, 1, 1, 1]
    # It is 70 of 100 seconds, which is the work of 2.8 cores in 4.
    assert starts({"long": 70, "a": 10, "b": 10, "c": 10}, {}, cores=4)["long"] == 3
