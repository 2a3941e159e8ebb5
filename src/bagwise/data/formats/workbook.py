"""Excel and OpenDocument workbooks."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from bagwise.data.formats.layout import SAMPLE_ROWS, cell_texts, first_table_row, names_target
from bagwise.data.limits import check_size
from bagwise.data.names import listing, not_found, numbered_names
from bagwise.data.options import TableOptions
from bagwise.data.source import Source
from bagwise.errors import BagwiseError


def read_workbook(path: Path, options: TableOptions) -> Source:
    skipped = options.skip_rows or 0
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheet = _choose_sheet(workbook, options)
            check_size(sheet.height, sheet.width)
            rows = sheet.to_python(skip_empty_area=False)[skipped:]
    except CalamineError as error:
        raise BagwiseError(f"The file is not a readable workbook: {error}.") from error
    top = first_table_row([cell_texts(row) for row in rows[:SAMPLE_ROWS]], options)
    cells = np.array(rows[top + options.header :], object).reshape(-1, len(rows[top]))
    cells[cells == ""] = None
    if options.header:
        names = cell_texts(rows[top])
    else:
        cells = cells[:, pd.notna(cells).any(axis=0).argmax() :]
        names = numbered_names(cells.shape[1])
    facts = {"sheet": sheet.name, "header_row": skipped + top + 1 if options.header else None}
    return Source(pd.DataFrame(cells, columns=names).infer_objects(), facts)


def _choose_sheet(workbook: CalamineWorkbook, options: TableOptions) -> Any:
    """The named sheet, or else the only one that has the target, or the only one that has any cells."""
    names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if options.sheet is not None:
        if options.sheet not in names:
            raise not_found(options.sheet, names, "--sheet", "sheet")
        return workbook.get_sheet_by_name(options.sheet)
    sheets = [sheet for sheet in map(workbook.get_sheet_by_name, names) if sheet.height]
    if len(sheets) > 1:
        sheets = [sheet for sheet in sheets if _has_target(sheet, options)] or sheets
    if not sheets:
        raise BagwiseError("The workbook is empty.")
    if len(sheets) > 1:
        raise BagwiseError(f"Choose a sheet with --sheet: {listing((sheet.name for sheet in sheets), 12)}.")
    return sheets[0]


def _has_target(sheet: Any, options: TableOptions) -> bool:
    return any(names_target(cell_texts(row), options) for row in sheet.to_python(nrows=SAMPLE_ROWS))
