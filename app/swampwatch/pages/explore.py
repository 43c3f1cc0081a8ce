"""The Explore page: four dials over error curves, stop markers and rank cells."""

from urllib.parse import parse_qsl, urlencode

from bokeh.models import Plot

from cp_engine import grid
from cp_engine.opinions import Opinion, OpinionsSpec, TensorOpinion, look_ahead
from cp_engine.problems import PLANTED_RANK
from cp_engine.stopping import Usual
from cp_engine.survey import Survey
from swampwatch.captions.cells import opinion_column, rule_column
from swampwatch.captions.stops import rank_caption, rule_name, stop_caption
from swampwatch.charts.curves import curves_chart, curves_legend, other_rules, pinned_frame, runs_frame, stops_frame
from swampwatch.charts.layers import GOLD
from swampwatch.charts.opinion import LEGEND, opinion_frame
from swampwatch.charts.ranks import ranks_chart, ranks_frame
from swampwatch.explore_state import ExploreState
from swampwatch.lessons import Step
from swampwatch.lessons.facts import Facts, explore_facts
from swampwatch.markup import part
from swampwatch.pages.page import Frame
from swampwatch.pages.teaching import TeachingPage
from swampwatch.results import LONG, QUICK

_PINNED = (
    "noise",
    "cosine",
    "spread",
    "size",
    "seed",
    "cap",
    "rule",
    "ridge",
    "delta",
    "window",
    "tensor",
    "rank",
    "column",
)


class Explore(TeachingPage):
    name = "explore"
    state_class = ExploreState
    state: ExploreState

    @staticmethod
    def charts() -> dict[str, Plot]:
        return {"curves": curves_chart(), "ranks": ranks_chart()}

    def draw(self) -> Frame:
        state = self.state
        spec, opinions = state.spec, self._opinions(state)
        # The curves on screen are a twenty-fourth of the work, so they come first.
        first = None if self.results.ready(spec) else self.results.get(state.shown_spec, QUICK)
        survey = self.results.get(spec) if first or self.results.awaits(spec) else self.results.ready(spec)
        frame: Frame = {"html:source": "", "mark:stale": ["cells-panel", *["curves-panel"] * (not first)]}
        if survey:
            frame = self.cells(survey, opinions) | self.reason(survey, opinions)
            frame["html:source"] = part("common.source", self.results.refitted)
        if shown := survey or first:
            found = opinions[state.tensor - 1].by_rank[state.rank] if opinions and state.opinion else None
            frame |= self.curves(shown, found) | self.stops(shown) | self._look_ahead(shown, found) | self._pinned()
        return frame

    def curves(self, survey: Survey, found: Opinion | None = None) -> Frame:
        return runs_frame(self.state.runs(survey), self.state.noise, self.state.zoom, found.error_floor if found else 0)

    def stops(self, survey: Survey) -> Frame:
        state = self.state
        runs, rule, others = state.runs(survey), state.shown_rule, other_rules(state.marks, state.your_rule)
        return stops_frame(runs, rule, others) | {
            "html:caption": part("common.caption", *stop_caption(runs, rule)),
            "html:legend": part("common.legend", curves_legend(runs, rule, others)),
        }

    def cells(self, survey: Survey, opinions: list[TensorOpinion] | None) -> Frame:
        columns = [rule_column(key, rule, survey) for key, rule in self.state.rules.items()]
        return {"html:cells": part("explore.cells", [*columns, opinion_column(opinions, survey)])}

    def reason(self, survey: Survey, opinions: list[TensorOpinion] | None) -> Frame:
        """Why the chosen cell names its rank."""
        state, tensor, rule = self.state, self.state.tensor - 1, self.state.shown_rule
        if state.column == "opinion" and opinions:
            named, name, why = opinions[tensor].rank, "the second opinion", opinions[tensor].explanation
            errors = {rank: found.error for rank, found in opinions[tensor].by_rank.items()}
        else:
            errors, named = survey.best_errors(rule)[tensor], survey.named_ranks(rule)[tensor]
            name, why = rule_name(rule).replace("The", "the"), rank_caption(errors, survey.buried[tensor])
        frame = ranks_frame(errors, survey.best_errors(Usual())[tensor], named, named == PLANTED_RANK, state.zoom)
        return frame | {"html:why": part("explore.why", f"Tensor {state.tensor} under {name}", why)}

    def facts(self, state: ExploreState, step: Step) -> Facts | None:
        survey, opinions = self.results.get(state.spec), self._opinions(state)
        reached = self._reached(state, survey) if survey and step.fact == "rescued" else []
        if not survey or not opinions or reached is None:
            return None
        return explore_facts(survey, opinions, reached, state.shown_rule, state.tensor - 1, state.rank)

    def on_pin(self, _: object) -> None:
        texts = self.state.texts()
        self.state.pin = "" if self.state.pin else urlencode({name: texts[name] for name in _PINNED})

    def _opinions(self, state: ExploreState) -> list[TensorOpinion] | None:
        """Off the grid they take seconds, so there they wait to be asked for."""
        spec = OpinionsSpec(state.setting)
        return self.results.get(spec, LONG) if state.opinion or spec.setting in grid.GRID else None

    def _reached(self, state: ExploreState, survey: Survey) -> list[float] | None:
        """Where the look-ahead takes each start from its stop."""
        stops, setting = tuple(enumerate(cut.sweep for cut in state.runs(survey).cuts(state.shown_rule))), state.setting
        return self.results.call(look_ahead, setting.problem(state.tensor - 1), state.rank, stops, setting.ridge)

    def _look_ahead(self, survey: Survey, found: Opinion | None) -> Frame:
        state, reached = self.state, found and self._reached(self.state, survey)
        stops = [(cut.sweep, cut.error) for cut in state.runs(survey).cuts(state.shown_rule)] if found else []
        return opinion_frame("curves", found, stops, reached or (), state.cap, labelled=True) | {
            "html:opinion": part("common.opinion", found),
            "html:opinion-legend": part("common.legend", LEGEND * bool(found)),
        }

    def _pinned(self) -> Frame:
        if not self.state.pin:
            return pinned_frame() | {"html:pin": "Pin curves", "html:pin-legend": ""}
        pinned = ExploreState()
        pinned.apply({name: text for name, text in parse_qsl(self.state.pin) if name in _PINNED})
        survey = self.results.ready(pinned.spec) or self.results.get(pinned.shown_spec, QUICK)
        readings = ", ".join(f"{name} {pinned.readings()[name][1]}" for name in ("noise", "cosine"))
        label = f"pinned: {readings}, tensor {pinned.tensor}, rank {pinned.rank}, {rule_name(pinned.shown_rule)}"
        frame = pinned_frame(pinned.runs(survey), pinned.shown_rule) if survey else pinned_frame()
        return frame | {"html:pin": "Unpin", "html:pin-legend": part("common.legend", [(GOLD, "╍", label)])}
