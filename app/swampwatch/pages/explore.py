"""The Explore page: four dials over error curves, stop markers and rank cells."""

from typing import ClassVar
from urllib.parse import parse_qsl, urlencode

from cp_engine.experiments import grid
from cp_engine.experiments.look_ahead import LookAheadSpec, RankVerdict, TensorVerdict, look_ahead
from cp_engine.experiments.survey import Survey
from cp_engine.problems import PLANTED_RANK
from cp_engine.rules import OFFERED
from cp_engine.rules.rule import Usual
from swampwatch.captions.cells import look_ahead_column, rule_column
from swampwatch.captions.stops import rank_caption, stop_caption
from swampwatch.charts.curves import (
    NOISE_LAYERS,
    OTHER_RULES_LAYER,
    PINNED_LAYERS,
    curves_chart,
    curves_legend,
    noise_frame,
    other_rules,
    others_frame,
    pinned_frame,
    runs_frame,
    stops_frame,
)
from swampwatch.charts.layers import GOLD
from swampwatch.charts.look_ahead import LEGEND, bound_frame, bound_layers, look_ahead_frame, look_ahead_layers
from swampwatch.charts.ranks import ranks_chart, ranks_frame
from swampwatch.charts.specs import Chart
from swampwatch.lessons import Step
from swampwatch.lessons.facts import Facts, explore_facts
from swampwatch.pages.page import Frame
from swampwatch.pages.teaching import TeachingPage
from swampwatch.rendering.markup import part
from swampwatch.state.explore import ExploreState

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
    constants: ClassVar = {"rule_summaries": {name: kind.summary() for name, kind in OFFERED.items()}}

    @staticmethod
    def charts() -> list[Chart]:
        look_ahead = (*bound_layers("curves"), *look_ahead_layers("curves"))
        return [curves_chart(*NOISE_LAYERS, *PINNED_LAYERS, *look_ahead, OTHER_RULES_LAYER), ranks_chart()]

    def draw(self) -> Frame:
        state = self.state
        spec, verdicts = state.spec, self._verdicts(state)
        # The curves on screen are a twenty-fourth of the work, so they come first.
        first = None if self.results.ready(spec) else self.results.get(state.shown_spec, urgent=True)
        survey = self.results.get(spec) if first or self.results.awaits(spec) else self.results.ready(spec)
        frame: Frame = {"html:source": "", "mark:stale": ["cells-panel"] if first else ["cells-panel", "curves-panel"]}
        if survey:
            frame = self.cells(survey, verdicts) | self.reason(survey, verdicts)
            frame["html:source"] = part("common.source", self.results.refitted)
        if shown := survey or first:
            found = verdicts[state.tensor - 1].by_rank[state.rank] if verdicts and state.opinion else None
            frame |= self.curves(shown, found) | self.stops(shown) | self._look_ahead(shown, found) | self._pinned()
        return frame

    def curves(self, survey: Survey, found: RankVerdict | None = None) -> Frame:
        state, bound = self.state, found.error_floor if found else 0
        return runs_frame(state.runs(survey), state.noise, state.zoom, bound) | noise_frame(state.noise, state.cap)

    def stops(self, survey: Survey) -> Frame:
        state = self.state
        runs, rule, others = state.runs(survey), state.shown_rule, other_rules(state.marks, state.kind, state.window)
        return (
            stops_frame(runs, rule)
            | others_frame(runs, others)
            | {
                "html:caption": part("common.caption", *stop_caption(runs, rule)),
                "html:legend": part("common.legend", curves_legend(runs, rule, others)),
            }
        )

    def cells(self, survey: Survey, verdicts: list[TensorVerdict] | None) -> Frame:
        columns = [rule_column(key, rule, survey) for key, rule in self.state.rules.items()]
        return {"html:cells": part("explore.cells", [*columns, look_ahead_column(verdicts, survey)])}

    def reason(self, survey: Survey, verdicts: list[TensorVerdict] | None) -> Frame:
        """Why the chosen cell names its rank."""
        state, tensor, rule = self.state, self.state.tensor - 1, self.state.shown_rule
        if state.column == "opinion" and verdicts:
            named, name, why = verdicts[tensor].rank, "the second opinion", verdicts[tensor].explanation
            errors = {rank: found.error for rank, found in verdicts[tensor].by_rank.items()}
        else:
            errors, named = survey.best_errors(rule)[tensor], survey.named_ranks(rule)[tensor]
            name, why = rule.label.replace("The ", "the "), rank_caption(errors, survey.buried[tensor])
        frame = ranks_frame(errors, survey.best_errors(Usual())[tensor], named, named == PLANTED_RANK, state.zoom)
        return frame | {"html:why": part("explore.why", f"Tensor {state.tensor} under {name}", why)}

    def facts(self, state: ExploreState, step: Step) -> Facts | None:
        survey, verdicts = self.results.get(state.spec), self._verdicts(state)
        reached = self._reached(state, survey) if survey and step.fact == "rescued" else []
        if not survey or not verdicts or reached is None:
            return None
        return explore_facts(survey, verdicts, reached, state.shown_rule, state.tensor - 1, state.rank)

    def on_pin(self, _: object) -> None:
        texts = self.state.texts()
        self.state.pin = "" if self.state.pin else urlencode({name: texts[name] for name in _PINNED})

    def _verdicts(self, state: ExploreState) -> list[TensorVerdict] | None:
        """Off the grid they take seconds, so there they wait to be asked for."""
        spec = LookAheadSpec(state.setting)
        return self.results.get(spec) if state.opinion or spec.setting in grid.GRID else None

    def _reached(self, state: ExploreState, survey: Survey) -> list[float] | None:
        """Where the look-ahead takes each start from its stop."""
        stops, setting = tuple(enumerate(cut.sweep for cut in state.runs(survey).cuts(state.shown_rule))), state.setting
        return self.results.call(look_ahead, setting.problem(state.tensor - 1), state.rank, stops, setting.ridge)

    def _look_ahead(self, survey: Survey, found: RankVerdict | None) -> Frame:
        state, reached = self.state, found and self._reached(self.state, survey)
        stops = [(cut.sweep, cut.error) for cut in state.runs(survey).cuts(state.shown_rule)] if found else []
        return (
            look_ahead_frame("curves", stops, reached or ())
            | bound_frame("curves", found.error_floor if found else None, state.cap)
            | {
                "html:opinion": part("common.opinion", found),
                "html:opinion-legend": part("common.legend", LEGEND if found else []),
            }
        )

    def _pinned(self) -> Frame:
        if not self.state.pin:
            return pinned_frame() | {"html:pin": "Pin curves", "html:pin-legend": ""}
        pinned = ExploreState()
        pinned.apply({name: text for name, text in parse_qsl(self.state.pin) if name in _PINNED})
        survey = self.results.ready(pinned.spec) or self.results.get(pinned.shown_spec, urgent=True)
        readings = ", ".join(f"{name} {pinned.readings()[name][1]}" for name in ("noise", "cosine"))
        label = f"pinned: {readings}, tensor {pinned.tensor}, rank {pinned.rank}, {pinned.shown_rule.label}"
        frame = pinned_frame(pinned.runs(survey), pinned.shown_rule) if survey else pinned_frame()
        return frame | {"html:pin": "Unpin", "html:pin-legend": part("common.legend", [(GOLD, "╍", label)])}
