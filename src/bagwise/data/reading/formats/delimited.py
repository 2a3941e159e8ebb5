"""CSV and TSV. The first lines settle the layout, and Arrow parses the rest."""

import csv
import io
import re
from collections import Counter
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv

from bagwise.data.reading.formats.arrow import frame_of
from bagwise.data.reading.formats.layout import (
    SAMPLE_ROWS,
    cell_texts,
    first_table_row,
    names_target,
    needed_columns,
)
from bagwise.data.reading.formats.text import read_utf8
from bagwise.data.reading.limits import check_size
from bagwise.data.reading.names import matching, numbered_names
from bagwise.data.reading.numerals import ambiguity_advice, evident_mark, first_ambiguous
from bagwise.data.reading.options import RowOptions, TableOptions
from bagwise.data.reading.source import Source
from bagwise.data.reading.texts import MISSING_EVERYWHERE
from bagwise.errors import BagwiseError

# In order of preference: a comma also turns up in numbers, and a space in anything.
_DELIMITERS = "\t;|, "
_SAMPLE_CHARACTERS = 50_000
_DECIMAL_SAMPLE_CELLS = 2000
# Small blocks stay in the cache, but Arrow pays for each column once a block.
_BLOCK_BYTES_A_COLUMN = 4096
_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n|$)")
_FRACTION = re.compile(r"-?\d*[.,]\d+(?:e[-+]?\d+)?", re.I | re.A)
# Arrow would drop the zeros that open a code, and round one that is too long for an integer.
_WORD = re.compile(r"(?!inf|nan)[a-z]+|0\d+|\d{19,}", re.I | re.A)


class _Sample(NamedTuple):
    """The first rows under one delimiter, and the number of the line on which each ends."""

    delimiter: str
    rows: list[list[str]]
    last_lines: list[int]


def read_delimited(path: Path, options: TableOptions) -> Source:
    text, encoding = read_utf8(path, options.encoding)
    if b"\0" in text:
        line = text.count(b"\n", 0, text.index(b"\0")) + 1
        raise BagwiseError(
            f"Line {line} holds a NUL character, so this is not plain text. Remove it, or give the file's "
            "--format or --encoding."
        )
    skipped = options.skip_rows or 0
    lines = _first_lines(text, skipped)
    sample = _best_sample(lines[skipped:], options)
    top = first_table_row(sample.rows, options)
    data_rows = sample.rows[top + options.header :]
    names = (
        _column_names(sample.rows[top], data_rows)
        if options.header
        else numbered_names(len(sample.rows[top]))
    )
    if len(names) < 2 and lines[skipped].startswith('"') and set(names[0]) & set(_DELIMITERS[:-1]):
        raise BagwiseError(
            "Each line is quoted whole, as one cell. That happens when a spreadsheet opens a file under the "
            "wrong delimiter and saves it. Export it again, or split it with Text to Columns and save it."
        )
    if len(names) < 2 and not (isinstance(options, RowOptions) and matching(options.order, names)):
        raise BagwiseError("The file has a single column. If it should have more, give its --delimiter.")

    lines_above = skipped + [0, *sample.last_lines][top + options.header]
    body = pa.py_buffer(text)[len("".join(lines[:lines_above]).encode()) :]
    n_lines = (text.count(b"\n") or text.count(b"\r")) - lines_above
    check_size(n_lines, len(names))
    decimal = options.decimal or _decimal_mark(data_rows, sample.delimiter)
    types, places = _column_types(names, data_rows, options), needed_columns(names, options)
    try:
        table, notes_below = _parse(body, names, sample.delimiter, decimal, types, places)
    except BagwiseError:
        texts = {place: kind for place, kind in types.items() if kind != pa.float64()}
        table, notes_below = _parse(body, names, sample.delimiter, decimal, texts, places)
    has_joined_lines = table.num_rows + len(notes_below) < n_lines and b'"' in text
    if has_joined_lines and (len(places) < len(names) or _has_line_breaks(table)):
        _check_quotes(body, sample.delimiter, lines_above)

    facts: dict[str, Any] = {"encoding": encoding, "delimiter": sample.delimiter, "decimal": decimal}
    facts |= {"header_row": lines_above if options.header else None, "notes_below": notes_below}
    del text, body  # They are as large as the file.
    frame = frame_of(table)
    frame.columns = pd.Index([names[place] for place in places])
    return Source(frame, facts)


def _first_lines(text: bytes, skipped: int) -> list[str]:
    lines: list[str] = []
    n_long = n_characters = 0
    for match in islice(_LINE.finditer(text), skipped + SAMPLE_ROWS):
        lines.append(line := match[0].decode())
        if len(lines) > skipped and line.strip(_DELIMITERS + "\r\n"):
            n_characters += len(line)
            n_long += len(line) > 1000
        if n_characters > _SAMPLE_CHARACTERS and n_long > 4:
            break
    return lines


def _best_sample(lines: list[str], options: TableOptions) -> _Sample:
    """The delimiter under which a row names the target; failing that, under which most rows are alike."""

    def merit(sample: _Sample) -> tuple[bool, bool, int]:
        widths = Counter(len(row) for row in sample.rows if len(row) > 1)
        alike = max(widths.values(), default=0)
        usual = sample.delimiter != " " and 2 * alike > sum(map(any, sample.rows))
        return usual, any(names_target(row, options) for row in sample.rows), alike

    present = [delimiter for delimiter in _DELIMITERS if any(delimiter in line for line in lines)]
    samples = [_split(lines, delimiter) for delimiter in options.delimiter or present or ","]
    return max(samples, key=merit)


def _split(lines: list[str], delimiter: str) -> _Sample:
    sample = _Sample(delimiter, [], [])
    reader = csv.reader(lines, delimiter=delimiter)
    try:
        for row in reader:
            sample.rows.append(cell_texts(row))
            sample.last_lines.append(reader.line_num)
    except csv.Error:
        # Under the wrong delimiter, a wide table's line is one cell, and longer than the module allows.
        sample.rows.append([lines[reader.line_num - 1][:100]])
        sample.last_lines.append(reader.line_num)
    return sample


def _column_names(header: list[str], data_rows: list[list[str]]) -> list[str]:
    """The header, fitted to rows that all have one cell more or fewer."""
    rows = [row for row in data_rows if len(row) > 1 and any(row)]
    widths = {len(row) for row in rows}
    if widths == {len(header) + 1}:
        # R writes row names with no heading; other programs end each data row with a delimiter.
        return ["", *header] if any(row[-1] for row in rows) else [*header, ""]
    if widths == {len(header) - 1} and not header[-1]:
        return header[:-1]
    return header


def _decimal_mark(data_rows: list[list[str]], delimiter: str) -> str | None:
    marked = (cell for cell in chain.from_iterable(data_rows) if "." in cell or "," in cell)
    cells = list(islice(marked, _DECIMAL_SAMPLE_CELLS))
    mark = evident_mark(cells)
    # Semicolons come from countries where 1.234 is over a thousand.
    if mark is None and delimiter == ";" and (unclear := first_ambiguous(cells, ".")):
        raise BagwiseError(ambiguity_advice(unclear))
    return mark


def _column_types(names: list[str], data_rows: list[list[str]], options: TableOptions) -> dict[int, Any]:
    """Keys and categories stay text, since 007 and 7, or 1.1 and 1.10, may be different things.

    A column that opens with a word can only be text, and one that opens with a fraction is likely to
    hold numbers. While Arrow has a type to find, it keeps a parsed copy of the whole file.
    """
    keys = [
        name for name in (options.target, options.id, options.fold, *options.group, *options.nominal) if name
    ]
    named = set(matching(keys, names))
    first_row = next((row for row in data_rows if len(row) == len(names)), [""] * len(names))
    words = {cell for cell in set(first_row) - MISSING_EVERYWHERE if _WORD.fullmatch(cell)}
    numbers = [place for place, cell in enumerate(first_row) if _FRACTION.fullmatch(cell)]
    # pandas would convert plain strings to large ones, column by column.
    texts = [place for place, name in enumerate(names) if name in named or first_row[place] in words]
    return dict.fromkeys(numbers, pa.float64()) | dict.fromkeys(texts, pa.large_string())


def _parse(
    body: pa.Buffer,
    names: list[str],
    delimiter: str,
    decimal: str | None,
    types: dict[int, Any],
    places: list[int],
) -> tuple[pa.Table, list[str]]:
    """The columns at `places`, and the lines of a single cell that follow it."""
    if not body.size:
        raise BagwiseError("The file has a header but no rows.")
    odd_rows: list[Any] = []
    n_skipped = 0

    def skip_or_stop(row: Any) -> str:
        nonlocal n_skipped
        if row.text.strip(_DELIMITERS):
            odd_rows.append(row._replace(number=row.number - n_skipped))
        n_skipped += 1
        return "skip" if len(odd_rows) <= SAMPLE_ROWS else "error"

    ids = [str(place) for place in range(len(names))]
    block_bytes = min(max(_BLOCK_BYTES_A_COLUMN * len(names), 1 << 20), 1 << 29)
    table = None
    try:
        table = pyarrow.csv.read_csv(
            body,
            pyarrow.csv.ReadOptions(column_names=ids, use_threads=False, block_size=block_bytes),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, invalid_row_handler=skip_or_stop
            ),
            pyarrow.csv.ConvertOptions(
                column_types={ids[place]: kind for place, kind in types.items()},
                include_columns=[ids[place] for place in places] if len(places) < len(ids) else None,
                null_values=sorted(MISSING_EVERYWHERE),
                true_values=[],
                false_values=[],
                decimal_point=decimal or ".",
            ),
        )
    except pa.ArrowInvalid as error:
        if not odd_rows:
            raise BagwiseError(f"The rows cannot be read: {error}.") from error
    for row in odd_rows:
        is_note = row.actual_columns == 1 and "\n" not in row.text
        if table is None or not is_note or row.number <= table.num_rows:
            raise BagwiseError(
                f"Data row {row.number} has {row.actual_columns:,} cells, but the table has {len(names):,} "
                f"columns: {row.text[:80]!r}. Look for a missing or stray {delimiter!r} or quotation mark, "
                "or a file that was cut short."
            )
    return table, [row.text for row in odd_rows]


def _has_line_breaks(table: pa.Table) -> bool:
    texts = (column for column in table.columns if column.type in (pa.string(), pa.large_string()))
    return any(
        pyarrow.compute.match_substring_regex(column, "[\r\n]").true_count
        for column in map(pa.ChunkedArray.combine_chunks, texts)
    )


def _check_quotes(body: pa.Buffer, delimiter: str, lines_above: int) -> None:
    """Arrow lets a stray quotation mark swallow the rows below it, up to the next one or to the end."""
    lines = io.StringIO(body.to_pybytes().decode(), newline="").readlines()
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    line = 0
    try:
        for row in reader:
            if reader.line_num > line + 1 and _are_rows(lines[line : reader.line_num], row, delimiter):
                raise BagwiseError(
                    f"Line {lines_above + line + 1} has a stray quotation mark, which makes one cell of the "
                    f"rows down to line {lines_above + reader.line_num}. Remove it, or write out what it "
                    "stands for."
                )
            line = reader.line_num
    except csv.Error as error:
        raise BagwiseError(
            f"Line {lines_above + line + 1} opens a quotation that is not closed properly."
        ) from error


def _are_rows(lines: list[str], row: list[str], delimiter: str) -> bool:
    """Whether the lines that were read as one row are rows themselves. Two lines of prose may look so."""
    n_whole = sum(line.count(delimiter) == len(row) - 1 for line in lines)
    has_ditto = '"' in lines[0].rstrip("\r\n").split(delimiter)
    return n_whole > max(len(lines) / 2, 1 if has_ditto or len(row) > 3 else 2)
