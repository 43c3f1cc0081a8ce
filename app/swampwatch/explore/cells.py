"""The rank cells: for each tensor, the rank that a rule names, whether that is right, and what it cost."""

from collections.abc import Sequence
from dataclasses import dataclass

from cp_engine.problems import PLANTED_RANK
from cp_engine.rules.rule import Rule, Usual
from cp_engine.rules.window import Window
from cp_engine.store.error_curves import ErrorCurves, Outcome, outcome
from cp_engine.store.look_ahead import TensorVerdict
from cp_engine.store.survey import Survey
from cp_engine.support.notation import percent, power
from swampwatch.common.captions import BURIED, judgement, rank_caption
from swampwatch.common.ranks import ranks_plot
from swampwatch.explore.state import ExploreState
from swampwatch.figure.plot import Plot
from swampwatch.shell.frame import Html, Parts, Table
from swampwatch.shell.markup import part


@dataclass(slots=True)
class Cells(Parts):
    cells: Table


@dataclass(slots=True)
class RankReason(Parts):
    """Why the chosen cell names its rank."""

    why: Html
    ranks: Plot


@dataclass(frozen=True)
class CellColumn:
    key: str
    rule: Rule | None
    """None for the look-ahead."""
    head: tuple[str, str]
    cells: list[tuple[str, str, int]]
    """The rank as shown, the verdict on it, and the sweeps spent."""

    @property
    def right(self) -> int:
        return sum(verdict == "right" for _, verdict, _ in self.cells)

    @property
    def spent(self) -> int:
        return sum(spent for *_, spent in self.cells)


def cells(state: ExploreState, survey: Survey, verdicts: list[TensorVerdict] | None) -> Cells:
    columns = [_rule_column(key, rule, survey) for key, rule in state.columns.items()]
    columns.append(_look_ahead_column(verdicts, survey))
    setting = f"{state.kind.title()}, {state.described('window')}; {state.described(*state.data_names)}"
    return Cells(Table(part("explore.cells", columns), _rows(columns, state), setting))


def reason(state: ExploreState, survey: Survey, verdicts: list[TensorVerdict] | None) -> RankReason:
    tensor, rule = state.tensor - 1, state.shown_rule
    if state.column == "opinion" and verdicts:
        named, name = verdicts[tensor].rank, "the look-ahead"
        why = (
            f"{verdicts[tensor].explanation} {BURIED if _is_buried(named, survey.buried[tensor]) else judgement(named)}"
        )
        errors = {rank: found.error for rank, found in verdicts[tensor].by_rank.items()}
    else:
        errors, named = survey.best_errors(rule)[tensor], survey.named_ranks(rule)[tensor]
        name, why = (
            state.rule_name.replace("The ", "the "),
            rank_caption(errors, _excuse(state, survey, named)),
        )
    finished = ("left running", survey.best_errors(Usual())[tensor])
    is_plain = name == "the rule"
    setting = f"Tensor {state.tensor} under {rule.label if is_plain else name}; {state.described(*state.data_names)}"
    plot = ranks_plot(errors, named, "good" if named == PLANTED_RANK else "bad", setting, finished)
    return RankReason(part("explore.why", f"Mixture {state.tensor}" + f" under {name}" * (not is_plain), why), plot)


def _excuse(state: ExploreState, survey: Survey, named: int | None) -> str:
    """Say so if even finished fits would name this wrong rank, or if unfinished ones name the right one."""
    tensor, ridge = state.tensor - 1, state.setting.ridge
    if _is_buried(named, survey.buried[tensor]):
        return BURIED
    if named == PLANTED_RANK and state.family == "swamp":
        return "The trouble comes with only two."
    if named == PLANTED_RANK:
        cuts = ErrorCurves.from_survey(survey, tensor, PLANTED_RANK).cuts(state.shown_rule)
        is_finished = any(outcome(cut.error, survey.known_error(tensor, named)) is Outcome.SETTLED for cut in cuts)
        return "" if is_finished or ridge else "That count is right, though the fits are unfinished."
    if ridge and survey.named_ranks(Usual())[tensor] != PLANTED_RANK:
        return f"With a ridge of {power(ridge, 3)}, even finished fits name a wrong rank, so the stop is not to blame."
    return ""


def _rule_column(key: str, rule: Rule, survey: Survey) -> CellColumn:
    head = {"yours": "your rule", "settled": "settled test", "usual": "a patient rule"}.get(
        key, rule.title().removesuffix(" test")
    )
    rows = zip(survey.named_ranks(rule), survey.buried, survey.sweeps_spent(rule))
    beyond = f"{max(survey.spec.ranks)}+"
    return CellColumn(
        key,
        rule,
        (head, f"δ = {percent(rule.delta, 3)}" if isinstance(rule, Window) and key != "yours" else ""),
        [(str(rank or beyond), _verdict(rank, buried), spent) for rank, buried, spent in rows],
    )


def _look_ahead_column(verdicts: list[TensorVerdict] | None, survey: Survey) -> CellColumn:
    cells = [
        (str(found.rank), _verdict(found.rank, buried), found.cost) if found.rank else ("?", "undecided", found.cost)
        for found, buried in zip(verdicts or (), survey.buried)
    ]
    return CellColumn("opinion", None, ("look-ahead", ""), cells or [("…", "unasked", 0)] * len(survey.buried))


def _rows(columns: Sequence[CellColumn], state: ExploreState) -> list[list[object]]:
    """The table for a spreadsheet: a row for each cell, with plain numbers and its setting."""
    setting = {name: getattr(state, name) for name in state.data_names}
    rows: list[list[object]] = [["tensor", "rule", "delta", "window", "rank", "or_more", "verdict", "sweeps", *setting]]
    values = ["random" if value is None else value for value in setting.values()]
    for column in columns:
        rule = column.rule
        dials = (rule.delta, rule.window) if isinstance(rule, Window) else ("", "")
        name = "look-ahead" if not rule else "usual test" if column.key == "usual" else rule.title()
        for tensor, (rank, verdict, spent) in enumerate(column.cells, 1):
            named = (int(rank.rstrip("+")), int(rank.endswith("+"))) if rank[0].isdigit() else ("", "")
            rows.append([tensor, name, *dials, *named, verdict, spent or "", *values])
    return rows


def _verdict(rank: int | None, buried: bool) -> str:
    return "right" if rank == PLANTED_RANK else "buried" if _is_buried(rank, buried) else "wrong"


def _is_buried(rank: int | None, buried: bool) -> bool:
    """Whether the noise is to blame for a rank that is too low."""
    return buried and (rank or PLANTED_RANK) < PLANTED_RANK
