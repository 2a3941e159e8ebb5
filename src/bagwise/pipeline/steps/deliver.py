"""Puts a rendered report where the user looks for it."""

from pathlib import Path

from bagwise.pipeline.folder import deliver_report


def deliver(source: str, folder: str) -> None:
    deliver_report(Path(source), Path(folder))
