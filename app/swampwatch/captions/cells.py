"""The rank cells: for each tensor, the rank that a rule names, whether that is right, and what it cost."""

from dataclasses import dataclass

from cp_engine.experiments.look_ahead import TensorVerdict
from cp_engine.experiments.survey import Survey
from cp_engine.notation import power
from cp_engine.problems import PLANTED_RANK
from cp_engine.rules.rule import Rule
from cp_engine.rules.window import Window


@dataclass(frozen=True)
class Column:
    key: str
    head: tuple[str, str]
    cells: list[tuple[str, str, int]]
    """The rank as shown, the verdict on it, and the sweeps or steps spent."""

    @property
    def right(self) -> int:
        return sum(verdict == "right" for _, verdict, _ in self.cells)

    @property
    def spent(self) -> int:
        return sum(spent for *_, spent in self.cells)


def rule_column(key: str, rule: Rule, survey: Survey) -> Column:
    head = ("usual", "test") if key == "usual" else (rule.title(), "")
    if isinstance(rule, Window):
        head = ("your δ" if key == "yours" else "δ", power(rule.delta))
    rows = zip(survey.named_ranks(rule), survey.buried, survey.sweeps_spent(rule))
    beyond = f"{max(survey.spec.ranks)}+"
    return Column(key, head, [(str(rank or beyond), _verdict(rank, buried), spent) for rank, buried, spent in rows])


def look_ahead_column(verdicts: list[TensorVerdict] | None, survey: Survey) -> Column:
    cells = [
        (str(found.rank), _verdict(found.rank, buried), found.steps) if found.rank else ("?", "undecided", found.steps)
        for found, buried in zip(verdicts or (), survey.buried)
    ]
    return Column("opinion", ("look-", "ahead"), cells or [("ask", "unasked", 0)] * len(survey.buried))


def _verdict(rank: int | None, buried: bool) -> str:
    return "right" if rank == PLANTED_RANK else "buried" if buried and rank and rank < PLANTED_RANK else "wrong"
