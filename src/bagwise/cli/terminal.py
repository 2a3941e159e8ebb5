"""Printing in which a user's text stays text: no markup, and no control codes."""

import re
import shutil
import sys
import textwrap
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_CONTROL_CODES = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_WIDEST = 100


def say(text: str = "") -> None:
    print(_printable(text), flush=True)


def say_paragraph(text: str, bullet: str = "") -> None:
    """Wrapped for a terminal, and on one line for a pipe or a file."""
    if sys.stdout.isatty():
        width = min(shutil.get_terminal_size().columns, _WIDEST)
        text = textwrap.fill(text, width - len(bullet), break_on_hyphens=False, break_long_words=False)
    say(bullet + text.replace("\n", "\n" + " " * len(bullet)))


def say_table(frame: "pd.DataFrame") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(name, overflow="fold") for name in frame.columns), box=box.SIMPLE_HEAD)
    for row in frame.itertuples(index=False):
        table.add_row(*map(_printable, row))
    Console(markup=False, emoji=False, highlight=False).print(table)


def complain(text: str) -> None:
    print(f"bagwise: {_printable(text)}", file=sys.stderr)


def _printable(text: str) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    return _CONTROL_CODES.sub(" ", text).encode(encoding, "backslashreplace").decode(encoding)
