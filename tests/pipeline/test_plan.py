"""Which jobs a change brings into the plan. A job whose name is unchanged is not run again."""

import copy
import re
import subprocess
import sys
from collections import Counter

import pytest
import yaml
from pipeline.studies import TINY_DEMO, own_config, planned_jobs, write_table
from sklearn.datasets import load_wine

from bagwise.data.catalog.entries import load_catalog
from bagwise.data.catalog.preparing import prepare_entry
from bagwise.errors import BagwiseError
from bagwise.pipeline import digests
from bagwise.pipeline.job import to_json
from bagwise.pipeline.locations import WORKFLOW_ROOT
from bagwise.pipeline.runner import run_job
from bagwise.pipeline.session import Session
from bagwise.study.scheduling import Demand


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def new_jobs(before, after):
    return sorted((job.stage, job.label) for name, job in after.items() if name not in before)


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
    trained = {label.partition(".")[0] for rule, label in added if rule not in ("report",)}
    assert trained == {"copies_50", "copies_ideal", "copies_uncopied"}


def test_a_new_seed_reruns_every_model():
    before, after = (planned_jobs(TINY_DEMO | {"seed": seed}, "demo") for seed in (0, 1))
    assert {job.stage for name, job in after.items() if name in before} == {"prepare", "generate"}


def test_wide_datasets_are_ordered_by_correlation():
    config = with_curves({"datasets": ["wine"]})
    config["demo"]["forward_up_to"] = 4
    labels = {job.label for job in planned_jobs(config, "demo").values()}
    assert {"iris.forward.tree.1", "wine.correlation.tree.1"} <= labels


def test_an_own_dataset_is_run_alone(table):
    jobs = planned_jobs(own_config(table)).values()
    assert {job.label.partition(".")[0] for job in jobs} == {"table"}
    assert Counter(job.stage for job in jobs) == {
        "read_table": 1,
        "select": 3,
        "explain": 6,
        "advise": 1,
    }


def test_the_manuals_example_config():
    wines = load_wine(as_frame=True).frame.rename(columns={"target": "cultivar"})
    wines.to_csv("wines.csv", index=False)
    example = (WORKFLOW_ROOT / "docs" / "config.md").read_text().split("```yaml")[1].split("```")[0]
    labels = {job.label for job in planned_jobs(yaml.safe_load(example)).values()}
    assert {"wines.correlation.bagged.4", "wines.correlation.bayes.4"} <= labels


def test_edited_values_rerun_everything(table):
    before = planned_jobs(own_config(table))
    write_table(table, seed=1)
    assert not before.keys() & planned_jobs(own_config(table)).keys()


def test_a_file_saved_differently_reruns_no_model(table):
    before = planned_jobs(own_config(table))
    table.write_text(table.read_text().replace(",", ";").replace("a;b", "alpha;b"))
    assert new_jobs(before, planned_jobs(own_config(table))) == [
        ("advise", "table"),
        ("read_table", "table"),
    ]


def test_a_moved_file_reruns_nothing(table, tmp_path):
    before = planned_jobs(own_config(table))
    (tmp_path / "elsewhere").mkdir()
    moved = table.rename(tmp_path / "elsewhere" / table.name)
    assert planned_jobs(own_config(moved)).keys() == before.keys()


def test_a_fold_column_sets_the_number_of_folds(table):
    header, *rows = table.read_text().splitlines()
    table.write_text("\n".join([f"{header},part", *(f"{row},{n % 3}" for n, row in enumerate(rows))]))
    config = own_config(table)
    config["dataset"]["fold"] = "part"
    points = [job for job in planned_jobs(config).values() if job.stage == "explain"]
    assert {job.settings["fold"] for job in points} == {0, 1, 2}


# Runs each job in a process of its own, forked before any of the job's code is loaded, and lists its modules.
RUN_EACH = """
import os, sys
from pathlib import Path
import numba
from bagwise.pipeline.job import read_json
from bagwise.pipeline.runner import run_job
for path in sys.argv[1:]:
    if not os.fork():
        status = run_job(read_json(Path(path)), sys.stderr)
        print(*sys.modules, flush=True)
        os._exit(status)
    assert os.wait()[1] == 0
"""
# They load, call and store, and take no part in any result.
PLUMBING = {"pipeline", "pipeline.job", "pipeline.runner", "pipeline.locations", "pipeline.digests"}
PLUMBING |= {"study", "study.graph", "study.scheduling", "memory", "data.shape"}


@pytest.mark.parametrize(
    ("ordering", "learner", "is_light"),
    [
        ("forward", "bagged", True),
        ("forest", "rlsc", False),
        ("correlation", "bagwise.RLSClassifier", False),
    ],
)
def test_each_digest_covers_all_the_code_that_its_job_loads(table, tmp_path, ordering, learner, is_light):
    jobs = planned_jobs(own_config(table, orderings=[ordering], learners=[learner], sizes=[])).values()
    (reading,) = (job for job in jobs if job.stage == "read_table")
    assert run_job(reading, sys.stderr) == 0
    jobs = [job for job in jobs if job.stage in ("order", "bias_variance") and not job.label.endswith("all")]
    for job in jobs:
        (tmp_path / job.digest).write_text(to_json(job))
    listed = subprocess.check_output(
        [sys.executable, "-c", RUN_EACH, *(job.digest for job in jobs)], text=True
    )
    for job, line in zip(jobs, listed.splitlines(), strict=True):
        loaded = set(line.split())
        uncovered = {name.partition(".")[2] for name in loaded - set(job.code) if name.startswith("bagwise")}
        assert uncovered <= PLUMBING, job.name
        if is_light:
            assert not loaded & {"pandas", "pydantic", "sklearn", "matplotlib", "snakemake"}


def test_a_digest_leaves_out_other_learners_and_orderings(table):
    jobs = planned_jobs(own_config(table, orderings=["correlation"], learners=["tree"])).values()
    code = {module for job in jobs if job.stage in ("order", "bias_variance") for module in job.code}
    assert not [module for module in code if re.search("rlsc|scikit|orderings.for", module)]


def test_a_module_that_cannot_be_found_is_not_passed_over():
    with pytest.raises(BagwiseError, match=r"bagwise\.trees\.absent"):
        digests.code_digests(frozenset({"bagwise.trees.absent"}))


def test_a_catalog_entry_must_hold_what_was_planned():
    entry = load_catalog()["iris"].model_dump(mode="json")
    assert prepare_entry(entry, "data").table.n_rows == 150
    with pytest.raises(BagwiseError, match="set the entry's content_sha256 to"):
        prepare_entry(entry | {"read": {"nominal": "petal width (cm)"}}, "data")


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
    assert Demand(seconds, parallel=True).threads(study_seconds, cores) == threads


def test_the_report_takes_the_idle_cores():
    digest = Session({}, 1).study().report.digest
    assert [Session({}, cores).study().jobs[digest].threads for cores in (1, 2, 32)] == [1, 2, 10]
