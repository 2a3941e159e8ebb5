"""Which jobs a change brings into the plan. A job whose name is unchanged is not run again."""

import copy
import json
import subprocess
import sys
from collections import Counter

import pytest
import yaml
from pipeline.studies import TINY_DEMO, own_config, planned_jobs, write_table
from sklearn.datasets import load_wine

from bagwise.pipeline.locations import PACKAGE, WORKFLOW_ROOT
from bagwise.pipeline.session import threads_for


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def new_jobs(before, after):
    return sorted((job.rule, job.label) for name, job in after.items() if name not in before)


def with_curves(*curves):
    config = copy.deepcopy(TINY_DEMO)
    config["demo"]["curves"] += curves
    return config


def test_a_new_size_adds_only_its_points():
    before, after = (planned_jobs(TINY_DEMO | {"sizes": sizes}, "demo") for sizes in ([1], [1, 3]))
    assert new_jobs(before, after) == [
        ("bias_variance", "iris.forward.bagged.3"),
        ("bias_variance", "iris.forward.tree.3"),
        ("report", "demo"),
    ]


@pytest.mark.parametrize(
    ("curve", "prefix", "rules"),
    [
        (
            {"datasets": ["iris"], "learners": ["cart"]},
            "iris.forward.cart.",
            {"order": 2, "bias_variance": 2},
        ),
        (
            {"datasets": ["wine"], "learners": ["tree"]},
            "wine",
            {"prepare": 1, "order": 2, "bias_variance": 2},
        ),
        (
            {"datasets": ["iris"], "ordering": "correlation"},
            "iris.correlation.",
            {"order": 2, "bias_variance": 4},
        ),
    ],
)
def test_a_new_learner_dataset_or_ordering_adds_only_its_own_jobs(curve, prefix, rules):
    added = new_jobs(planned_jobs(TINY_DEMO, "demo"), planned_jobs(with_curves(curve), "demo"))
    added.remove(("report", "demo"))
    assert Counter(rule for rule, _ in added) == rules
    assert all(label.startswith(prefix) for _, label in added)


def test_a_changed_dataset_reruns_only_its_own_jobs():
    changed = copy.deepcopy(TINY_DEMO)
    changed["demo"]["noisy_copies"]["copies"] = 3
    added = new_jobs(planned_jobs(TINY_DEMO, "demo"), planned_jobs(changed, "demo"))
    trained = {label.partition(".")[0] for rule, label in added if rule not in ("prepare", "report")}
    assert trained == {"copies_50"}


def test_a_new_seed_reruns_every_model():
    before, after = (planned_jobs(TINY_DEMO | {"seed": seed}, "demo") for seed in (0, 1))
    assert {job.rule for name, job in after.items() if name in before} == {"prepare"}


def test_wide_datasets_are_ordered_by_correlation():
    config = with_curves({"datasets": ["wine"]})
    config["demo"]["forward_up_to"] = 4
    labels = {job.label for job in planned_jobs(config, "demo").values()}
    assert {"iris.forward.tree.1", "wine.correlation.tree.1"} <= labels


def test_an_own_dataset_is_run_alone(table):
    jobs = planned_jobs(own_config(table), "own").values()
    assert {job.label.partition(".")[0] for job in jobs} == {"table"}
    assert Counter(job.rule for job in jobs) == {"prepare": 1, "order": 6, "bias_variance": 4, "report": 1}


def test_the_manuals_example_config():
    wines = load_wine(as_frame=True).frame.rename(columns={"target": "cultivar"})
    wines.to_csv("wines.csv", index=False)
    example = (WORKFLOW_ROOT / "docs" / "config.md").read_text().split("```yaml")[1].split("```")[0]
    labels = {job.label for job in planned_jobs(yaml.safe_load(example), "own").values()}
    assert {"wines.correlation.bagged.12", "wines.correlation.bayes.12"} <= labels


def test_edited_values_rerun_everything(table):
    before = planned_jobs(own_config(table), "own")
    write_table(table, seed=1)
    assert not before.keys() & planned_jobs(own_config(table), "own").keys()


def test_a_file_saved_differently_reruns_no_model(table):
    before = planned_jobs(own_config(table), "own")
    table.write_text(table.read_text().replace(",", ";").replace("a;b", "alpha;b"))
    assert new_jobs(before, planned_jobs(own_config(table), "own")) == [
        ("prepare", "table"),
        ("report", "table"),
    ]


def test_a_moved_file_reruns_nothing(table, tmp_path):
    before = planned_jobs(own_config(table), "own")
    (tmp_path / "elsewhere").mkdir()
    moved = table.rename(tmp_path / "elsewhere" / table.name)
    assert planned_jobs(own_config(moved), "own").keys() == before.keys()


def test_a_fold_column_sets_the_number_of_folds(table):
    header, *rows = table.read_text().splitlines()
    table.write_text("\n".join([f"{header},part", *(f"{row},{n % 3}" for n, row in enumerate(rows))]))
    config = own_config(table)
    config["dataset"]["fold"] = "part"
    points = [job for job in planned_jobs(config, "own").values() if job.rule == "bias_variance"]
    assert {len(job.inputs["orders"]) for job in points} == {3}


@pytest.mark.parametrize(
    ("ordering", "learner", "is_light"),
    [
        ("forward", "bagged", True),
        ("correlation", "tree", True),
        ("forest", "rlsc", False),
        ("forward", "sklearn.naive_bayes.GaussianNB", False),
    ],
)
def test_a_digest_covers_all_the_code_that_a_job_loads(table, ordering, learner, is_light):
    jobs = planned_jobs(own_config(table, orderings=[ordering], learners=[learner]), "own").values()
    jobs = [job for job in jobs if job.rule in ("order", "bias_variance")]
    program = (
        "import json, sys\n"
        "from bagwise.pipeline.job import Job; from bagwise.pipeline.runner import run_job\n"
        "assert not any(run_job(Job(**job)) for job in json.load(sys.stdin)); print(*sys.modules)"
    )
    given = json.dumps([vars(job) for job in jobs])
    run = subprocess.run(
        [sys.executable, "-c", program], input=given, text=True, capture_output=True, check=True
    )
    loaded = set(run.stdout.split())
    ours = {
        name
        for name in loaded
        if name.startswith("bagwise.") and not PACKAGE.joinpath(*name.split(".")[1:]).is_dir()
    }
    plumbing = {f"bagwise.pipeline.{name}" for name in ("job", "runner", "locations", "digests")}
    assert ours - plumbing <= {module for job in jobs for module in job.code}
    if is_light:
        assert not loaded & {"pandas", "pydantic", "sklearn", "matplotlib", "snakemake"}


@pytest.mark.parametrize(
    ("seconds", "study_seconds", "cores", "threads"),
    [
        (300, 7200, 2, 1),
        (300, 7200, 32, 8),
        (10, 7200, 32, 1),
        (5000, 7200, 32, 10),
        (300, 400, 2, 2),
        (2, 4, 32, 1),
    ],
)
def test_only_jobs_that_would_hold_up_the_study_take_threads(seconds, study_seconds, cores, threads):
    assert threads_for(seconds, study_seconds, cores) == threads


def test_the_report_takes_the_idle_cores():
    assert [threads_for(30, 7200, cores, "report") for cores in (1, 2, 32)] == [1, 2, 10]
