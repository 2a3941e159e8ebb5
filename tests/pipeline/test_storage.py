import errno
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pipeline.studies import own_config, planned_jobs

from bagwise.pipeline.runner import run_job
from bagwise.storage import DamagedFileError, load_archive, load_facts, save_archive

ARRAYS = {"order": np.arange(12), "scores": np.asfortranarray(np.eye(2, 3))}


def test_no_truncation_or_flipped_bit_is_read_as_other_values(tmp_path):
    path = tmp_path / "result.npz"
    save_archive(path, ARRAYS | {"absent": None}, {"size": 3})
    assert load_facts(path) == {"size": 3}
    sound = path.read_bytes()
    noticed = 0
    for position in range(len(sound)):
        flipped = sound[:position] + bytes([sound[position] ^ (1 << position % 8)]) + sound[position + 1 :]
        for damaged in (sound[:position], flipped):
            path.write_bytes(damaged)
            try:
                arrays, facts = load_archive(path)
            except DamagedFileError:
                noticed += 1
            else:
                np.testing.assert_equal((arrays, facts), (ARRAYS, {"size": 3}))
    assert noticed > 1.5 * len(sound)


@pytest.fixture
def select_job(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reading, select, *_ = planned_jobs(own_config(table, orderings=["correlation"])).values()
    assert run_job(reading, sys.stderr) == 0
    return select


def test_a_full_disk_leaves_no_file_and_a_message(select_job, monkeypatch, capsys):
    def fill_the_disk(file, array):
        file.write(b"PK")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np.lib.format, "write_array", fill_the_disk)
    assert run_job(select_job, sys.stderr) == 1
    assert capsys.readouterr().err == "Error in table.0 (select): [Errno 28] No space left on device\n"
    assert not list(Path(select_job.output).parent.iterdir())


def test_code_edited_since_planning_gives_no_result(select_job, capsys):
    assert run_job(replace(select_job, planned_at=0), sys.stderr) == 0
    assert (
        run_job(replace(select_job, planned_at=0, code={"bagwise.seeds": "an older digest"}), sys.stderr) == 1
    )
    assert "seeds.py was edited during the run" in capsys.readouterr().err
    assert not select_job.is_done
