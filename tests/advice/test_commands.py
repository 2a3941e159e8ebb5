"""The command as a user types it, and the manual's examples."""

import inspect
import json
import re
import shlex
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer.main

import bagwise
from bagwise.cli.app import app, main

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)


def commands(page):
    return [shlex.split(line) for block in blocks(page, "bash") for line in block.splitlines()]


@pytest.fixture
def call(monkeypatch, capsys):
    """Run the command in this process, and give its exit status and all that it printed."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["bagwise", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, "".join(capsys.readouterr())

    return call


@pytest.fixture
def visits(tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    columns = {
        "site": np.repeat(np.arange(20), 3),
        "region": np.arange(60) % 3,
        "[red]depth\x1b[2J": random.normal(size=60),
        "cover": random.normal(size=60),
        "present": random.permutation(["yes", "no"] * 30),
    }
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(columns).to_csv("visits.csv", index=False)
    return "visits.csv"


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    """The tutorial's folder after its quick run, and what that printed."""
    folder = tmp_path_factory.mktemp("my wines")
    with chdir(folder):
        exec(blocks("tutorial.md", "python")[0], {})
    [quick] = [words for words in commands("tutorial.md") if "--quick" in words]
    done = subprocess.run([sys.executable, "-m", *quick], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder, done.stdout


def test_the_tutorial_shows_what_the_run_prints(tutorial):
    folder, printed = tutorial
    assert " ".join(blocks("tutorial.md", "text")[0].split()) in " ".join(printed.split())
    names = {}
    with chdir(folder):
        exec(blocks("tutorial.md", "python")[1], names)
    assert names["model"].n_features_in_ == names["summary"]["recommended_size"]


def test_feature_curve_gives_the_numbers_of_the_command(tutorial):
    out = tutorial[0] / "results" / "wines-cultivar-quick"
    summary, wines = json.loads((out / "summary.json").read_text()), pd.read_csv(tutorial[0] / "wines.csv")
    settings = {key: summary["settings"][key] for key in ("sizes", "folds", "repeats")}
    X, y = wines.drop(columns="cultivar"), wines["cultivar"]
    curve = bagwise.feature_curve(X, y, ordering=summary["ordering"], **settings)
    assert curve.summary["curves"] == summary["curves"]
    for table, name in (curve.table.assign(dataset="wines"), "curves.csv"), (curve.features, "features.csv"):
        pd.testing.assert_frame_equal(table, pd.read_csv(out / name), rtol=1e-9, check_dtype=False)


@pytest.mark.parametrize("words", commands("tutorial.md") + commands("commands.md"), ids=" ".join)
def test_the_manuals_commands_plan_a_study(tutorial, call, words):
    """As `inspect`, which takes the flags of `run` and stops before the jobs."""
    with chdir(tutorial[0]):
        status, printed = call("inspect", *words[2:])
    assert status == 0 and "Estimated time" in printed


def test_the_manual_names_every_flag():
    manual = (DOCS / "commands.md").read_text("utf-8")
    for command in typer.main.get_command(app).commands.values():
        for flag in command.params:
            names = [name for name in flag.opts + flag.secondary_opts if name.startswith("--")]
            assert not names or any(re.search(rf"`{name}[` ]", manual) for name in names), names


def test_the_python_examples_run(tmp_path):
    with chdir(tmp_path):
        exec("\n".join(blocks("python.md", "python")), {})
    assert (tmp_path / "curve.png").stat().st_size > 0


def test_the_python_page_gives_the_real_signatures():
    shown = re.findall(r"^(\w+)(\(.*?\))$", "".join(blocks("python.md", "text")), re.S | re.M)
    assert len(shown) == 5
    for name, parameters in shown:
        real = inspect.signature(getattr(bagwise, name)).parameters.values()
        documented = inspect.signature(eval(f"lambda {parameters[1:-1].replace(chr(10), '')}: 0")).parameters
        assert [(p.name, p.default) for p in documented.values()] == [(p.name, p.default) for p in real]


def test_inspect_shows_the_reading_and_the_plan_and_writes_nothing(call, visits):
    status, printed = call("inspect", visits, "--target", "present", "--group", "site", "--nominal", "region")
    assert status == 0
    for words in "'no' 30, 'yes' 30", "20 groups", "Ordering: forward", "[red]depth":
        assert words in printed
    assert re.search(r"region +nominal +3", printed)
    assert "\x1b[2J" not in printed
    assert [path.name for path in Path().iterdir()] == [visits]


def test_an_own_order_and_own_folds_are_followed(call, visits):
    _, printed = call("inspect", visits, "--target", "present", "--order", "cover", "--fold", "region")
    assert "Ordering: given" in printed and "3 folds" in printed


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--target presnt", "Did you mean 'present'?"),
        ("", "--target"),
        ("--target present --group region", "groups"),
        ("--target present --group site --folds 25", "25 folds need at least 25 groups"),
        ("--target present --ignore present", "is the target"),
        ("--target present --delimiter ;;", "--delimiter: "),
        ("--target present --sizes few", "--sizes takes whole numbers"),
        ("--target present --sizes 0", "from 1 up"),
        ("--target present --learner baged", "Unknown learner 'baged'"),
        ("--target present --learner sklearn.nothing.Here", "Cannot import"),
        ("--target present --ordering backward", "Unknown ordering"),
    ],
)
def test_a_mistake_gets_a_message_before_any_job(call, visits, flags, message):
    status, printed = call("run", visits, *flags.split())
    assert status == 1 and message in printed
    assert not Path("results").exists()


def test_a_missing_file_and_an_unknown_study_get_a_message(call):
    assert call("run", "absent.csv", "--target", "y")[0] == 1
    assert call("reproduce", "thesis") == (1, "bagwise: Unknown study 'thesis'. Choose from paper, demo.\n")


def test_a_misspelt_dataset_to_skip_gets_a_suggestion(call, tmp_path):
    status, printed = call("reproduce", "demo", "--skip", "wyne", "--out", tmp_path)
    assert status == 1 and "'wine'" in printed


def test_an_interruption_says_how_to_carry_on(call, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("bagwise.pipeline.launcher.reproduce", interrupt)
    status, printed = call("reproduce", "demo")
    assert status == 130 and "same command carries on" in printed
