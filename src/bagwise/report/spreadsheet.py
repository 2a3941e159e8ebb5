"""CSV files in which text stays text when a spreadsheet opens them."""

import re
from pathlib import Path

import pandas as pd

from bagwise.storage import atomic_path

_FORMULA = re.compile(r"[\t\n]|\s*[=+\-@]")
_SIGNED_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def _as_text(cell: object) -> object:
    """A leading apostrophe stops a spreadsheet from running a cell. A label such as -1 needs none."""
    if not isinstance(cell, str):
        return cell
    # The writer leaves a bare carriage return unquoted, and a spreadsheet would start a new row there.
    text = re.sub(r"\r\n?", "\n", cell)
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    texts = frame.select_dtypes(exclude=["number", "bool"]).columns
    safe = frame.copy()
    safe[texts] = frame[texts].astype(object).map(_as_text)
    with atomic_path(path) as partial:
        safe.rename(columns=_as_text).to_csv(partial, index=False, float_format="%.10g", lineterminator="\n")
