import subprocess
import sys
from functools import partial

import pandas as pd
import pytest
from constructed import IMPROVING, OVERFITTING, pair

from bagwise.report.bars import curve_figure
from bagwise.report.document import Folded, Picture, Section
from bagwise.report.pictures import save_pictures
from bagwise.study.tables import curve_table, fold_table

CURVES = curve_table(fold_table(pair("data", OVERFITTING, IMPROVING)))

KILLED_WHILE_DRAWING = """
import os, signal, sys, time
from pathlib import Path
from bagwise.report.document import Picture, Section
from bagwise.report.pictures import save_pictures

def draw():
    os.kill(os.getppid(), signal.SIGKILL)
    time.sleep(120)

save_pictures([Section("", [Picture("fatal", draw, None, "")])], Path(sys.argv[1]), 2)
"""


def test_the_files_do_not_depend_on_the_number_of_processes(tmp_path):
    first, *others = (Picture(name, partial(curve_figure, CURVES, name), CURVES, name) for name in "abc")
    files = []
    for processes in 1, 2:
        (folder := tmp_path / str(processes)).mkdir()
        save_pictures([Section("All", ["Text.", first, Folded("More", others)])], folder, processes)
        files.append({path.name: path.read_bytes() for path in folder.glob("figures/*")})
    assert len(files[0]) == 12
    assert files[0] == files[1]


def test_a_workers_failure_is_the_jobs(tmp_path):
    broken = Picture("broken", partial(curve_figure, pd.DataFrame()), CURVES, "")
    with pytest.raises(KeyError, match="size"):
        save_pictures([Section("All", [broken])], tmp_path, 2)


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere the job draws by itself.")
def test_workers_end_with_a_killed_job(tmp_path):
    # The output closes only when the last worker has gone.
    command = [sys.executable, "-c", KILLED_WHILE_DRAWING, tmp_path]
    assert subprocess.run(command, capture_output=True, timeout=60).returncode == -9
