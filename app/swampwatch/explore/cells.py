"""The rank cells: for each tensor, the rank that a rule names, whether that is right, and what it cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from cp_engine.problems import PLANTED_RANK
from cp_engine.rules.rule import Rule, Usual
from cp_engine.rules.window import Window
from cp_engine.store.look_ahead import TensorVerdict
from cp_engine.store.survey import Survey
from cp_engine.support.notation import power
from swampwatch.common.captions import rank_caption
from swampwatch.common.ranks import ranks_plot
from swampwatch.explore.endings import Judge, Kind
from swampwatch.explore.state import ExploreState
from swampwatch.figure.plot import Plot
from swampwatch.shell.frame import Html, Parts, Table
from swampwatch.shell.markup import part


class _Count(Enum):
    """What to make of the rank that was named."""

    RIGHT = "That is right."
    RIGHT_TOO_SOON = "That is right, though no three-term fit had finished."
    WRONG = "There are 3."
    STOPPED_TOO_SOON = "There are 3, but no three-term fit had finished."
    GAINS_TOO_LITTLE = "There are 3, but at this noise even a finished third term gains too little to count."
    DROWNED = "There are 3, but the noise keeps even the best fit from finding them all."
    RIDGED = "There are 3, but the ridge holds the error up."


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


def cells(
    state: ExploreState, survey: Survey, verdicts: list[TensorVerdict] | None, closed: Sequence[str] = ()
) -> Cells:
    """The cells of a `closed` column cannot be chosen."""
    columns = [_rule_column(key, rule, survey) for key, rule in state.columns.items()]
    columns.append(_look_ahead_column(verdicts, survey))
    dials = f"δ = {power(state.delta, 3)}, {state.described('window')}"
    setting = f"{state.kind.title().capitalize()}, {dials}; {state.described(*state.data_names)}"
    return Cells(Table(part("explore.cells", columns, state.noun, closed), _rows(columns, state), setting))


def reason(state: ExploreState, survey: Survey, verdicts: list[TensorVerdict] | None, judge: Judge) -> RankReason:
    """`judge` is that of this tensor's fits with the true number of terms."""
    tensor, rule = state.tensor - 1, state.shown_rule
    if state.column == "opinion" and verdicts:
        named, name = verdicts[tensor].rank, "the look-ahead"
        errors = {rank: found.error for rank, found in verdicts[tensor].by_rank.items()}
        why = f"{verdicts[tensor].explanation} {(_Count.RIGHT if named == PLANTED_RANK else _Count.WRONG).value}"
    else:
        named, name = survey.named_ranks(rule)[tensor], state.rule_name.replace("The ", "the ")
        errors = survey.best_errors(rule)[tensor]
        why = f"{rank_caption(errors)} {_count(named, judge, rule, survey.buried[tensor]).value}"
    finished = ("left running", survey.best_errors(Usual())[tensor])
    is_plain, title = name == "the rule", f"{state.noun.capitalize()} {state.tensor}"
    setting = f"Tensor {state.tensor} under {rule.label if is_plain else name}; {state.described(*state.data_names)}"
    plot = ranks_plot(errors, named, "good" if named == PLANTED_RANK else "bad", setting, finished)
    return RankReason(part("explore.why", title if is_plain else f"{title} under {name}", why), plot)


def _count(named: int | None, judge: Judge, rule: Rule, buried: bool) -> _Count:
    endings = judge.endings(rule)
    has_finished = any(ending.has_finished for ending in endings)
    if named == PLANTED_RANK:
        return _Count.RIGHT if has_finished else _Count.RIGHT_TOO_SOON
    if _is_buried(named, buried):
        return _Count.DROWNED if any(judge.best.noise_allows) else _Count.GAINS_TOO_LITTLE
    if any(ending.standing.kind is Kind.RIDGED for ending in endings):
        return _Count.RIDGED
    return _Count.WRONG if has_finished else _Count.STOPPED_TOO_SOON


def _rule_column(key: str, rule: Rule, survey: Survey) -> CellColumn:
    head = {"yours": "your rule", "settled": "settled test", "usual": "a patient rule"}.get(
        key, rule.title().removesuffix(" test")
    )
    rows = zip(survey.named_ranks(rule), survey.buried, survey.sweeps_spent(rule))
    beyond = f"{max(survey.spec.ranks)}+"
    return CellColumn(
        key,
        rule,
        (head, f"δ = {power(rule.delta, 3)}" if isinstance(rule, Window) and key != "yours" else ""),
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
