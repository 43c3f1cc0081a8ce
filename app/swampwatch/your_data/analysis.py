"""The work on an analyst's tensor. Each function can run in a process of its own."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from cp_engine.checks.split_half import SplitHalf, split_half
from cp_engine.constraints import Modes, constraint_of
from cp_engine.fitting import record
from cp_engine.inputs.questions import Question, naming_the_file
from cp_engine.models.seeing import as_the_model_sees
from cp_engine.preparing.suggestions import is_nonnegative
from cp_engine.readers import LabelledTensor, Reading, read_files
from cp_engine.readers.text import decoded
from cp_engine.solvers.als import Als
from cp_engine.solvers.starts import random_start
from cp_engine.store.grid import STARTS
from cp_engine.support.progress import Progress
from cp_engine.tensors import Array
from cp_engine.trace import Trace
from cp_engine.verdicts.choosing import RankChoice
from cp_engine.verdicts.diagnosis import Diagnosis, diagnose, examine

if TYPE_CHECKING:
    from cp_engine.readers.error_logs import ErrorLog

Source: TypeAlias = "LabelledTensor | ErrorLog | Question"
"""What a file gave: data, or a question."""

_CURVE_WORK = 5e8
"""Entries times rank times sweeps for one start: a second or two."""


@dataclass(frozen=True, eq=False)
class Report:
    choice: RankChoice
    diagnoses: dict[int, Diagnosis]
    max_rank: int | None
    has_nonnegative_data: bool

    @property
    def rank(self) -> int:
        """The one to show first."""
        return self.choice.best or 1


def read(name: str, files: dict[str, bytes], is_trace: bool, reading: Reading, progress: Progress) -> Source:
    """What is given as a trace may be a tensor that was typed or pasted."""
    from cp_engine.readers.pasted import read_pasted  # which loads pandas, and a command may have no use for that

    try:
        with naming_the_file(name):
            if not is_trace:
                return read_files(files, reading)
            return read_pasted(name, "\n".join(decoded(data)[0] for data in files.values()), reading)
    except Question as question:
        return question


def scan(
    tensor: LabelledTensor, max_rank: int | None, nonnegative: Modes, keep_suspects: bool, progress: Progress
) -> Report:
    choice, diagnoses = examine(tensor, max_rank, 1, progress, nonnegative, keep_suspects)
    return Report(choice, diagnoses, max_rank, is_nonnegative(tensor.values))


def one_rank(
    tensor: LabelledTensor, rank: int, nonnegative: Modes, keep_suspects: bool, progress: Progress
) -> Diagnosis:
    return diagnose(tensor, rank, progress, nonnegative, keep_suspects)


def curves(tensor: LabelledTensor, fit: Diagnosis, seed: int, progress: Progress) -> list[Trace]:
    """Run plain ALS on the entries that the verdict's own fit uses."""
    tensor, rank = as_the_model_sees(tensor, fit), fit.rank
    starts = [random_start(tensor.shape, rank, STARTS * seed + number) for number in range(STARTS)]
    cap, solver = sweep_cap(tensor.values, rank), constraint_of(fit.nonnegative, tensor).solver(Als())
    return record([tensor.values] * STARTS, starts, cap, progress=progress, solver=solver)


def halves(tensor: LabelledTensor, fit: Diagnosis, axis: int, progress: Progress) -> SplitHalf | str:
    """Return the split-half test, or a sentence on why the tensor cannot be split so."""
    tensor = as_the_model_sees(tensor, fit)
    try:
        return split_half(tensor, fit.rank, axis, progress=progress, nonnegative=fit.nonnegative)
    except ValueError as refusal:
        return str(refusal)


def sweep_cap(values: Array, rank: int) -> int:
    return int(min(2000, max(50, round(_CURVE_WORK / values.size / rank, -1))))
