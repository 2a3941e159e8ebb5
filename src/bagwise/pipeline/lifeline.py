"""Runs Snakemake for as long as the launcher lives: python -m bagwise.pipeline.lifeline ARGUMENTS.

The launcher starts this in a process group of its own and holds the other end of its standard input. That end
closes however the launcher ends, `kill -9` included, so no job is left to keep the study's folder busy.
"""

import os
import signal
import threading
import time

# Time for Snakemake to cancel its cluster jobs. Local jobs stop at once.
_GRACE_SECONDS = 20


def _stop_when_cut(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGINT)
    time.sleep(_GRACE_SECONDS)
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    # A command started in the background of a script inherits an order to ignore interrupts.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=_stop_when_cut, args=[0], daemon=True).start()

    from snakemake.cli import main as snakemake

    snakemake()


if __name__ == "__main__":
    main()
