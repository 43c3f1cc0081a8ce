"""The Findings page: precomputed studies, plain answers, and the essays' claims checked."""

from typing import Any, ClassVar
from urllib.parse import urlencode

from cp_engine.experiments.grid import Setting
from cp_engine.experiments.studies import NAMES, StudySpec, study
from cp_engine.experiments.studies.map import NOISES, SPREADS
from cp_engine.experiments.studies.tables import Table
from cp_engine.notation import percent
from swampwatch.charts.series import series_chart, series_frame
from swampwatch.charts.specs import Chart
from swampwatch.charts.studies import FIGURES
from swampwatch.findings import share
from swampwatch.findings.answers import ANSWERS
from swampwatch.findings.claims import STUDIES, claims
from swampwatch.pages.page import Frame, Page
from swampwatch.rendering.markup import part
from swampwatch.state.base import State, as_text, choice


class FindingsState(State):
    noise = choice("0", "Noise", {as_text(noise): percent(noise) if noise else "none" for noise in NOISES})
    spread = choice("20", "Spread", {as_text(spread): as_text(spread) for spread in SPREADS})
    family = choice("slow", "Tensors", {"slow": "slow", "noisy": "noisy"})


class Findings(Page):
    name = "findings"
    state_class = FindingsState
    state: FindingsState
    constants: ClassVar = {"figures": FIGURES, "questions": {name: study(name).__doc__ for name in NAMES}}

    @staticmethod
    def charts() -> list[Chart]:
        return [series_chart(name, f.x, f.y, f.log, f.ticks, f.extras) for name, f in FIGURES.items()]

    def draw(self) -> Frame:
        tables = {name: table for name in NAMES if (table := self.results.get(StudySpec(name)))}
        frame: Frame = {"mark:stale": [f"{name}-panel" for name in NAMES if name not in tables]}
        for name in filter(tables.__contains__, FIGURES):
            table = tables[name].where(family=self.state.family) if name == "cost" else tables[name]
            pieces, legend = series_frame(name, **FIGURES[name].draw(table))
            frame |= pieces | {
                f"html:{name}-answer": part("findings.answer", *ANSWERS[name](table)),
                f"html:{name}-legend": part("common.legend", legend),
            }
        if "map" in tables:
            frame["html:map"] = part("findings.map", self._map(tables["map"]))
        if all(name in tables for name in STUDIES):
            frame["html:claims"] = part("findings.claims", claims(tables))
        return frame

    def _map(self, table: Table) -> dict[str, list[dict[str, Any]]]:
        """The cells of each cosine's row."""
        state, rows = self.state, {}
        for cosine in table.distinct("cosine"):
            spread = Setting.spread if cosine == "random" else float(state.spread)
            point = {"noise": state.noise, "cosine": cosine, "spread": as_text(spread)}
            rows[cosine] = [
                row | {
                    "text": share(row, "right"),
                    "link": urlencode(point | ({"delta": row["delta"]} if row["delta"] else {"column": "usual"})),
                }
                for row in table.where(noise=float(state.noise), spread=spread, cosine=cosine)
            ]  # fmt: skip
        return rows
