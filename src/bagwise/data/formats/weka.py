"""Weka's ARFF files."""

import re
from pathlib import Path

import arff
import numpy as np
import pandas as pd

from bagwise.data.formats.text import read_text
from bagwise.data.limits import check_size
from bagwise.data.options import TableOptions
from bagwise.data.source import Source
from bagwise.errors import BagwiseError

# liac-arff knows no dates. As strings, they are read like dates in any other format.
_DATE_ATTRIBUTE = re.compile(r"""^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*$""", re.I)
_KEYWORD = re.compile(r"^(\s*@\w+)\s+")


def read_arff(path: Path, options: TableOptions) -> Source:
    text, encoding = read_text(path, options.encoding)
    lines = [
        _plain_declaration(line) if "@" in line[:20] else line.strip() for line in re.split("\r\n?|\n", text)
    ]
    n_attributes = sum(line[:10].lower() == "@attribute" for line in lines)
    check_size(len(lines) - n_attributes, n_attributes)
    if not n_attributes:
        raise BagwiseError("The file is empty, or is not ARFF: it declares no @attribute.")
    try:
        content = arff.load(iter(lines))
    except (arff.ArffException, ValueError, OverflowError, IndexError) as error:
        raise BagwiseError(f"The file is not valid ARFF: {_explain(error)}") from error
    if not content["data"]:
        raise BagwiseError("The file has no rows.")
    cells = np.array(content["data"], object)
    kinds = dict(content["attributes"])
    nominal = frozenset(name for name, kind in kinds.items() if isinstance(kind, list))
    names = np.array(list(kinds), object)
    is_text = np.array([name in nominal or kind == "STRING" for name, kind in kinds.items()])
    # In two blocks, since pandas is slow column by column on wide tables.
    texts = pd.DataFrame(cells[:, is_text], columns=names[is_text], dtype=object)
    numbers = pd.DataFrame(cells[:, ~is_text].astype(float), columns=names[~is_text])
    frame = pd.concat([texts, numbers], axis=1)[names]
    return Source(frame, {"encoding": encoding}, target=names[-1], nominal=nominal)


def _plain_declaration(line: str) -> str:
    """liac-arff also needs a space, not a tab, after the keyword, and truncates INTEGER values."""
    line = _DATE_ATTRIBUTE.sub(r"\1string", _KEYWORD.sub(r"\1 ", line.strip()))
    return re.sub(r"(?i)^(@attribute .*\s)integer$", r"\1numeric", line)


def _explain(error: Exception) -> str:
    # The library builds its messages with %, which fails on data that holds one.
    try:
        return str(error)
    except (TypeError, ValueError):
        return f"see line {getattr(error, 'line', '?')}."
