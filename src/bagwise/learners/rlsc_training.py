"""Tuning RLSC once for a table, and fitting it to samples of the rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bagwise.data.table import Table
from bagwise.learners.interface import Model, Trainer
from bagwise.learners.rlsc import tuning_rows
from bagwise.rlsc.blas import one_blas_thread
from bagwise.rlsc.gram import Gram
from bagwise.rlsc.members import EnsembleDesign, EnsembleOptions, fit_ensemble, tune_ensemble
from bagwise.rlsc.memory import require_memory
from bagwise.rlsc.points import Encoder
from bagwise.rlsc.response import Response
from bagwise.rlsc.single import fit_single, tune_single
from bagwise.rlsc.tuning import SearchSpace, Trial

# As many as a bag has trees.
_MOST_MEMBERS = 25


@dataclass(frozen=True)
class RLSTrainer(Trainer):
    """Every sample gets its own coefficients and calibration."""

    encoder: Encoder
    gram: Gram
    response: Response
    choice: EnsembleDesign | Trial

    @classmethod
    @one_blas_thread()
    def tune(cls, table: Table, ensemble: bool, seed: int) -> Self:
        encoder, response = Encoder.fit(table.features), Response.of(table)
        space = SearchSpace(rows=tuning_rows(table.n_rows))
        choice: EnsembleDesign | Trial
        if ensemble:
            options = EnsembleOptions(most_members=_MOST_MEMBERS)
            choice = tune_ensemble(encoder, table.features, response, space, options, seed)
        else:
            require_memory(table.n_rows // 2, table.n_rows // 2)
            choice = tune_single(encoder, table.features, response, space, seed)
        gram = Gram(choice.kernel, choice.kernel.points(encoder, table.features)).storing()
        return cls(encoder, gram, response, choice)

    def fit(self, rows: np.ndarray, seed: int) -> Model:
        if isinstance(self.choice, EnsembleDesign):
            gram, response = self.gram.take(rows), self.response.take(rows)
            return fit_ensemble(self.encoder, gram, response, self.choice, seed)[0]
        return fit_single(self.encoder, self.gram, rows, self.response, self.choice.alpha)
