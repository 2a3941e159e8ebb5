"""CSV files in which text stays text when a spreadsheet opens them."""

import re
from pathlib import Path

import pandas as pd

from bagwise.storage import atomic_path

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@]")
_SIGNED_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def _as_text(cell: object) -> object:
    """A leading apostrophe stops a spreadsheet from running a cell. A label such as -1 needs none."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    texts = frame.select_dtypes(exclude=["number", "bool"]).columns
    safe = frame.copy()
    safe[texts] = frame[texts].astype(object).map(_as_text)
    with atomic_path(path) as partial:
        # With this line ending the writer quotes a cell that holds either kind of line break.
        safe.rename(columns=_as_text).to_csv(
            partial, index=False, float_format="%.10g", lineterminator="\r\n"
        )
