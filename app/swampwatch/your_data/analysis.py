"""The work on an analyst's tensor. Each function can run in a process of its own."""

from dataclasses import dataclass

from cp_engine.experiments.grid import STARTS
from cp_engine.fitting import record
from cp_engine.progress import Progress
from cp_engine.readers import Ambiguous, LabelledTensor, read_files
from cp_engine.readers.error_logs import ErrorLog, read_log
from cp_engine.readers.offers import decoded
from cp_engine.solvers.starts import random_start
from cp_engine.tensors import Array
from cp_engine.trace import Trace
from cp_engine.verdicts.choosing import RankChoice
from cp_engine.verdicts.diagnosis import Diagnosis, examine

Source = LabelledTensor | ErrorLog | Ambiguous
"""What a file gave: data, or a question."""

_CURVE_WORK = 5e8
"""Entries times rank times sweeps for one start: a second or two."""


@dataclass(frozen=True, eq=False)
class Report:
    choice: RankChoice
    diagnoses: dict[int, Diagnosis]

    @property
    def rank(self) -> int:
        """The one to show first."""
        return self.choice.best or 1


def read(files: dict[str, bytes], is_trace: bool, variable: str | None, progress: Progress) -> Source:
    try:
        return read_log(decoded(b"\n".join(files.values())), variable) if is_trace else read_files(files, variable)
    except Ambiguous as question:
        return question


def scan(tensor: LabelledTensor, max_rank: int, progress: Progress) -> Report:
    return Report(*examine(tensor, max_rank, progress=progress))


def curves(tensor: LabelledTensor, rank: int, seed: int, progress: Progress) -> list[Trace]:
    starts = [random_start(tensor.shape, rank, STARTS * seed + number) for number in range(STARTS)]
    return record([tensor.values] * STARTS, starts, sweep_cap(tensor.values, rank), progress=progress)


def sweep_cap(values: Array, rank: int) -> int:
    return int(min(2000, max(50, round(_CURVE_WORK / values.size / rank, -1))))
