"""What a user waits for: whole commands on generated tables, from their start to the report.

    python benchmarks/waiting.py [PART ...]

Run it on an idle machine with at least 2 cores. Memory is the peak of all of a command's processes together.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil
from harness import generated, print_header, print_row
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_wine

from bagwise.pipeline.compiling import compile_kernels

LARGE = {
    "wide": [(200, 5000), (200, 50_000)],
    "tall": [(30_000, 20), (300_000, 20)],
    "sparse": [(2000, 2000), (20_000, 2000)],
    "classes": [(100_000, 4, 500)],
}


class Wait(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float
    printed: str


def wait_for(*arguments, **variables):
    """Runs Python with these arguments."""
    start, peak, cpu = time.perf_counter(), 0, os.times()
    with tempfile.TemporaryFile("w+") as log:
        command = [sys.executable, *map(str, arguments)]
        process = psutil.Popen(command, stdout=log, stderr=log, env=os.environ | variables)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(True)]))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.1)
        log.seek(0)
        printed = log.read()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command, printed)
    return Wait(time.perf_counter() - start, sum(os.times()[2:4]) - sum(cpu[2:4]), peak / 1e9, printed)


def study(file, *flags, cores=1, **variables):
    """A `bagwise run` into a new folder, and that folder's megabytes."""
    out = Path(tempfile.mkdtemp(dir=file.parent))
    target = [] if file.suffix == ".svm" else ["--target", "y"]
    wait = wait_for(
        "-m", "bagwise", "run", file, *target, "--out", out, "--cores", cores, *flags, **variables
    )
    return wait, sum(each.stat().st_size for each in out.rglob("*")) / 1e6


def write_dense(folder, n_rows, n_columns, n_classes=2):
    table, file = generated(n_rows, max(n_columns, 5), n_classes, seed=1), folder / "table.csv"
    frame = pd.DataFrame(table.features.values[:, :n_columns].round(4)).add_prefix("x")
    frame.join(pd.Series(table.target.values, name="y").map("class {}".format)).to_csv(file, index=False)
    return file


def write_sparse(folder, n_rows, n_columns):
    """Word counts, 2% of them above zero. The class follows the first 40 words."""
    random, file = np.random.default_rng(1), folder / "table.svm"
    X = sparse.csr_matrix(random.poisson(0.02, (n_rows, n_columns)))
    signal = X[:, :40] @ random.normal(size=40) + 0.3 * random.normal(size=n_rows)
    dump_svmlight_file(X, signal > 0, str(file))
    return file


def run_small(folder):
    print_header("Small tables, on one core", "what", "CPU seconds")
    fit = "import bagwise; bagwise.BaggedTreesClassifier().fit([[0], [1]], [0, 1])"
    print_row("first fit", f"{wait_for('-c', fit, NUMBA_CACHE_DIR=str(folder / 'a')).cpu_seconds:.1f}")
    wine = folder / "wine.csv"
    load_wine(as_frame=True).frame.rename(columns={"target": "y"}).to_csv(wine, index=False)
    for which in "first", "later":
        wait, _ = study(wine, "--quick", NUMBA_CACHE_DIR=str(folder / "b"))
        print_row(f"{which} run --quick, 178 x 13", f"{wait.cpu_seconds:.1f}")
    file = write_dense(folder, 600, 11)
    print_row("run, 600 x 11", f"{study(file)[0].cpu_seconds:.1f}")
    code = "import bagwise, pandas, sys; X = pandas.read_csv(sys.argv[1]); y = X.pop('y'); "
    in_python = wait_for("-c", code + "bagwise.feature_curve(X, y)", file)
    print_row("feature_curve, 600 x 11", f"{in_python.cpu_seconds:.1f}")


def run_large(folder, kinds=tuple(LARGE)):
    columns = "table", "seconds", "CPU seconds", "GB", "MB on disk", "the preview"
    print_header("A default study on 2 cores, or with many classes on one", *columns)
    for kind in kinds:
        for shape in LARGE[kind]:
            file = (write_sparse if kind == "sparse" else write_dense)(folder, *shape)
            wait, disk = study(file, cores=1 if kind == "classes" else 2)
            preview = re.search("Estimated time: (.*?) of memory", " ".join(wait.printed.split()))[1]
            cells = f"{wait.seconds:.0f}", f"{wait.cpu_seconds:.0f}", f"{wait.gigabytes:.1f}", f"{disk:.0f}"
            print_row("{}, {:,} x {:,}".format(kind, *shape), *cells, preview)


def run_cores(folder):
    file = write_dense(folder, 10_000, 60)
    one, two = (study(file, cores=cores)[0].seconds for cores in (1, 2))
    print(f"\n10,000 x 60 takes {one:.0f} s on one core and {two:.0f} s on two: {one / two:.2f}x.")


def run_inspect(folder):
    random, file = np.random.default_rng(1), folder / "long.csv"
    x = random.normal(size=10_000_000).round(4)
    pd.DataFrame({"x": x, "y": (x + random.normal(size=len(x)) > 0).astype(int)}).to_csv(file, index=False)
    commands = [
        ("-c", "import pandas, sys; pandas.read_csv(sys.argv[1])", file),
        ("-m", "bagwise", "inspect", file, "--target", "y"),
    ]
    # The system's time for fresh memory varies widely from run to run.
    bare, ours = np.median([[wait_for(*each).cpu_seconds for each in commands] for _ in range(7)], axis=0)
    print(f"\n`inspect` on 10,000,000 x 2 takes {ours:.1f} CPU s, {ours / bare:.1f}x a bare `read_csv`.")


PARTS = {"small": run_small, "large": run_large, "cores": run_cores, "inspect": run_inspect}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"from {', '.join([*PARTS, *LARGE])}")
    parts = parser.parse_args().parts
    compile_kernels()
    for part in parts or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            run_large(Path(folder), [part]) if part in LARGE else PARTS[part](Path(folder))


if __name__ == "__main__":
    main()
