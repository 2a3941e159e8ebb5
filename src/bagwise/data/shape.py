"""The size of a table, which is all that estimates of time and memory may depend on."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bagwise.data.table import Table


@dataclass(frozen=True)
class Shape:
    """
    density: the share of entries that differ from their column's commonest value. Trees skip the rest.
    fuller_density: that of a column drawn in proportion to its entries, as selection tends to draw words.
    terms: how many a column gives a linear model, on average.
    """

    rows: int
    columns: int
    classes: int = 2
    density: float = 1.0
    fuller_density: float = 0.0
    terms: float = 1.0

    @classmethod
    def of(cls, table: Table) -> Self:
        values, terms = table.features.values, 1.0
        if table.features.is_sparse:
            densities = np.diff(values.indptr) / table.n_rows
        else:
            step = 1 + table.n_columns // 500
            sample = values[:: 1 + table.n_rows // 500, ::step]
            counts = [np.unique(column, return_counts=True)[1] for column in sample.T]
            densities = 1 - np.array([each.max() for each in counts]) / len(sample)
            terms = float(np.where(table.features.nominal[::step], list(map(len, counts)), 1).mean())
        fuller = float(densities @ densities / (densities.sum() or 1))
        return cls(
            table.n_rows, table.n_columns, table.target.n_outputs, float(densities.mean()), fuller, terms
        )

    @property
    def entries(self) -> float:
        return self.rows * self.columns * self.density

    def with_rows(self, rows: float) -> Self:
        return replace(self, rows=round(rows))

    def with_columns(self, columns: int) -> Self:
        """Selected columns count as the fuller ones, until they hold half of the table's entries."""
        fuller = min(self.fuller_density, self.density * self.columns / max(2 * columns, 1))
        return replace(self, columns=columns, density=max(self.density, fuller))
