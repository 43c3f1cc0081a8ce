"""The Findings page: conclusions, the map, the essays' figures and claims, and the studies behind them."""

from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, ClassVar
from urllib.parse import urlencode

from cp_engine.store.grid import Setting
from swampwatch.figure.plot import Plot
from swampwatch.figure.scene import Position, Scene
from swampwatch.findings import deadline, share, still_error
from swampwatch.findings.claims import claim_rows, claims
from swampwatch.findings.conclusions import STUDIES, conclusions
from swampwatch.findings.essay_claims import DEADLINE, STILL_ERROR
from swampwatch.findings.essay_runs import EssayFiguresSpec
from swampwatch.findings.state import FindingsState
from swampwatch.findings.studies import DRAWN, FIRST, NAMES, StudySpec, study
from swampwatch.findings.studies.essays import SPREADS
from swampwatch.findings.tables import Row, StudyTable
from swampwatch.shell.frame import Frame, Html, Placed, Table
from swampwatch.shell.markup import part
from swampwatch.shell.state import as_text
from swampwatch.shell.teaching import TeachingPage

_ESSAYS = {STILL_ERROR: still_error.FIGURES, DEADLINE: deadline.FIGURES}
_MAP_COLUMNS = (
    "noise",
    "spread",
    "cosine",
    "delta",
    "tensors",
    "right",
    "right_low",
    "right_high",
    "buried",
    "settled_right",
)


@dataclass(slots=True)
class FindingsFrame(Frame):
    conclusions: Html | None = None
    map: Table | None = None
    claims: Table | None = None
    figure: dict[str, Placed] = field(default_factory=dict)
    numbers: dict[str, Table] = field(default_factory=dict)
    study: dict[str, Plot] = field(default_factory=dict)
    answer: dict[str, Html] = field(default_factory=dict)
    legend: dict[str, Html] = field(default_factory=dict)


class Findings(TeachingPage):
    name = "findings"
    state_class = FindingsState
    state: FindingsState
    constants: ClassVar = {
        "keys": {name: study(name).KEY for name in DRAWN},
        "first": FIRST,
        "essays": _ESSAYS,
        "questions": {name: study(name).__doc__ for name in NAMES},
    }
    controls = ("noise", "spread", "essays", "family")
    parts = ("essays", "works", "open-questions", "claims-panel", *(f"{name}-panel" for name in ("map", *DRAWN)))

    def draw(self) -> FindingsFrame:
        found = {name: table for name in NAMES if (table := self.results.get(StudySpec(name)))}
        frame = FindingsFrame(stale=[f"{name}-panel" for name in ("map", *DRAWN) if name not in found])
        for name in filter(found.__contains__, DRAWN):
            self._draw_study(frame, name, found[name])
        results = [result for spread in SPREADS if (result := self.results.get(EssayFiguresSpec(spread)))]
        if len(results) == len(SPREADS):
            self._draw_essays(frame, results)
        if "map" in found:
            frame.map = self._map(found["map"])
        if all(name in found for name in STUDIES):
            graded = claims(found["essays"])
            frame.conclusions = part("findings.conclusions", conclusions(found, graded))
            frame.claims = Table(part("findings.claims", graded, SPREADS), claim_rows(graded), "study essays, seed 0")
        return frame

    def _draw_study(self, frame: FindingsFrame, name: str, table: StudyTable) -> None:
        setting = f"study {name}, seed 0"
        if name == "cost":
            table, setting = table.where(family=self.state.family), f"{setting}, {self.state.family} tensors"
        comparison = study(name).chart(table)
        frame.study[name] = comparison.plot(setting)
        frame.answer[name] = part("findings.answer", *study(name).answer(table))
        frame.legend[name] = part("shell.legend", comparison.legend)

    def _draw_essays(self, frame: FindingsFrame, results: list[SimpleNamespace]) -> None:
        place = SPREADS.index(float(self.state.essays))
        for essay, figures in _ESSAYS.items():
            for number, (name, figure) in enumerate(figures.items(), 1):
                drawn, setting = [*map(figure.redraw, results)], f"Figure {number} of “{essay}”, redrawn"
                positions = [
                    Position(as_text(spread), f"spread {spread:g}", each.caption, panels=each.panels)
                    for spread, each in zip(SPREADS, drawn)
                ]
                frame.figure[name], shown = Placed(Scene({}, positions, {}, setting), place), drawn[place]
                html, rows = part("findings.numbers", shown.heading, shown.numbers), [shown.heading, *shown.numbers]
                frame.numbers[name] = Table(html, rows, f"{setting}, {positions[place].reading}")

    def _map(self, table: StudyTable) -> Table:
        state, rows = self.state, {}
        for cosine in table.distinct("cosine"):
            spread = Setting.spread if cosine == "random" else float(state.spread)
            rows[cosine] = [*map(_map_cell, table.where(noise=float(state.noise), spread=spread, cosine=cosine))]
        cells = [[cell[column] for column in _MAP_COLUMNS] for row in rows.values() for cell in row]
        setting = f"study map, seed 0, noise {state.noise}, spread {state.spread}, window 10"
        return Table(part("findings.map", rows), [_MAP_COLUMNS, *cells], setting)


def _map_cell(row: Row) -> dict[str, Any]:
    values = {name: as_text(row[name]) for name in ("noise", "cosine", "spread")}
    values |= {"delta": as_text(row["delta"])} if row["delta"] else {"column": "usual"}
    settled = urlencode(values | {"column": "settled"} | _typical(row, "settled_typical"))
    return row | {"text": share(row, "right"), "link": urlencode(values | _typical(row)), "settled_link": settled}


def _typical(row: Row, prefix: str = "typical") -> dict[str, str]:
    seed = {"seed": str(row[f"{prefix}_seed"])} if row[f"{prefix}_seed"] else {}
    return {"tensor": str(row[f"{prefix}_tensor"])} | seed
