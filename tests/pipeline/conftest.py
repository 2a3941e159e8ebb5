import shutil

import pytest
from pipeline.studies import TINY_DEMO, run_snakemake, write_table


@pytest.fixture(scope="session")
def finished_demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    run_snakemake(folder, "demo", config=TINY_DEMO)
    return folder


@pytest.fixture
def demo(finished_demo, tmp_path):
    """A finished study that has been moved, has lost its file times and has no .snakemake/."""
    folder = tmp_path / "moved here"
    shutil.copytree(finished_demo / "results", folder / "results", copy_function=shutil.copyfile)
    return folder


@pytest.fixture
def table(tmp_path):
    return write_table(tmp_path / "table.csv")
