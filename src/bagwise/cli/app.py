"""The commands and their flags. What they need is imported when they run, so that `--help` is quick."""

import atexit
import gc
import sys
from pathlib import Path
from typing import Annotated

import typer

from bagwise.cli.table_flags import with_table_flags
from bagwise.cli.terminal import complain, say
from bagwise.data.reading.options import TableOptions
from bagwise.errors import BagwiseError
from bagwise.learners.registry import LEARNERS
from bagwise.orderings.registry import ORDERINGS

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

_STUDY, _RUNNING = "Study", "Running"
_INTERRUPTED = 130

Cores = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Cores to use. The default is all.", rich_help_panel=_RUNNING),
]
Out = Annotated[
    Path | None,
    typer.Option(help="The study's folder. The default is under results/.", rich_help_panel=_RUNNING),
]
Profile = Annotated[
    str | None, typer.Option(help="slurm, or a Snakemake profile's folder.", rich_help_panel=_RUNNING)
]
Learners = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME",
        help=f"{', '.join(LEARNERS)}, or a scikit-learn estimator's import path. "
        "Repeat the flag to compare. The default is blend, with the bias and variance of tree and bagged.",
        rich_help_panel=_STUDY,
    ),
]
Orderings = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME",
        help=f"auto, {', '.join(ORDERINGS)}. Repeat the flag to compare. The default is auto.",
        rich_help_panel=_STUDY,
    ),
]
Sizes = Annotated[str | None, typer.Option(help="Feature counts, such as 1,5,20.", rich_help_panel=_STUDY)]
Margin = Annotated[
    str | None,
    typer.Option(
        metavar="FRACTION",
        help="The error that a smaller set may cost, as a share of that of no features. 0 is the most "
        "accurate. The default is auto.",
        rich_help_panel=_STUDY,
    ),
]
MaxSize = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="The most features to recommend.", rich_help_panel=_STUDY),
]
Folds = Annotated[
    int, typer.Option(min=2, max=100, metavar="N", help="Cross-validation folds.", rich_help_panel=_STUDY)
]
Repeats = Annotated[
    int,
    typer.Option(
        min=2, max=10_000, metavar="N", help="Half-samples of each training fold.", rich_help_panel=_STUDY
    ),
]
Seed = Annotated[
    int, typer.Option(min=0, metavar="N", help="Fixes every split and model.", rich_help_panel=_STUDY)
]
Quick = Annotated[
    bool, typer.Option("--quick", help="A first look, at a fraction of the work.", rich_help_panel=_STUDY)
]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"bagwise {version('bagwise')}")
        raise typer.Exit


@app.callback()
def about(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Should I select features, how many do I need, and why?"""


# Both take the same flags, so that changing one word turns an inspection into the run that it describes.
@app.command("inspect", help="Show how FILE is read and what a run would cost. Nothing is written.")
@app.command("run", help="Find how many features of FILE are needed to predict the column --target.")
@with_table_flags
def study_table(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A table: CSV, Excel, Parquet, Stata, SPSS, SAS, R and more.")],
    *,
    options: TableOptions,
    quick: Quick = False,
    learner: Learners = None,
    ordering: Orderings = None,
    sizes: Sizes = None,
    margin: Margin = None,
    max_size: MaxSize = None,
    folds: Folds = 5,
    repeats: Repeats = 20,
    seed: Seed = 0,
    cores: Cores = None,
    out: Out = None,
    profile: Profile = None,
) -> None:
    from bagwise.cli import own_study
    from bagwise.pipeline.launcher import require_supported_system

    inspecting = context.info_name == "inspect"
    if not inspecting:
        require_supported_system()
    choices = {"learners": learner or None, "orderings": ordering or None, "sizes": _counts(sizes)}
    study = own_study.design(
        file,
        options,
        quick,
        **choices,
        margin=margin,
        max_size=max_size,
        folds=folds,
        repeats=repeats,
        seed=seed,
    )
    own_study.describe(study, cores, in_full=inspecting)
    if not inspecting:
        own_study.run(study, quick, out, cores, profile)


@app.command()
@with_table_flags
def predict(
    folder: Annotated[Path, typer.Argument(help="A study's folder, or a model's file.")],
    file: Annotated[Path, typer.Argument(help="New rows, in any format that a study reads.")],
    *,
    options: TableOptions,
    cores: Cores = None,
    out: Annotated[
        Path | None,
        typer.Option(
            help="Where to write. The default is under FOLDER/predicted/.", rich_help_panel=_RUNNING
        ),
    ] = None,
) -> None:
    """Apply a study's model to FILE and, if FILE has the outcome, validate it.

    The study's column flags carry over. Those that only shape a study, such as --fold, have no effect.
    """
    from bagwise.cli import prediction

    prediction.predict(folder, file, options, out, cores)


@app.command()
def reproduce(
    study: Annotated[
        str, typer.Argument(help="paper (both talks; downloads data) or demo (offline).")
    ] = "paper",
    skip: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A dataset to leave out. Repeat the flag for more."),
    ] = None,
    cores: Cores = None,
    out: Out = None,
    profile: Profile = None,
) -> None:
    """Run a study that ships with bagwise."""
    from bagwise.pipeline import launcher

    out = out or Path("results", study)
    launcher.reproduce(study, out, cores, profile, skip or [])
    say(f"Report: {out / 'report.html'}")


def _counts(text: str | None) -> list[int] | None:
    if text is None:
        return None
    words = text.replace(",", " ").split()
    if not all(word.isdecimal() and int(word) for word in words):
        raise BagwiseError(f"--sizes takes whole numbers from 1 up, such as 1,5,20, not {text!r}.")
    return list(map(int, words))


def main() -> None:
    # Python would spend most of its exit on searching the libraries' objects for cycles.
    atexit.register(gc.freeze)
    try:
        app(prog_name="bagwise")
    except (BagwiseError, OSError) as error:
        complain(str(error))
        sys.exit(1)
    except MemoryError:
        complain("There is not enough memory for this table.")
        sys.exit(1)
    except SystemExit as stop:
        if stop.code == _INTERRUPTED:
            complain("Interrupted. The same command carries on from the finished work.")
        raise
