"""The Explore page: four dials over error curves, stop markers and rank cells."""

import secrets
from dataclasses import replace

from bokeh.models import Plot

from cp_engine.problems import PLANTED_RANK
from cp_engine.stopping import TOOL_DEFAULTS, Rule, Usual, Window
from cp_engine.survey import Survey, SurveySpec, on_dials
from swampwatch.captions.stops import rank_caption, rank_label, rule_name, stop_caption
from swampwatch.charts.curves import curves_chart, curves_frame, curves_legend, other_rules
from swampwatch.charts.ranks import ranks_chart, ranks_frame
from swampwatch.markup import part
from swampwatch.notation import power
from swampwatch.pages.page import Frame, Page
from swampwatch.results import QUICK
from swampwatch.runs import Runs
from swampwatch.state import COLUMNS, ExploreState


class Explore(Page):
    name = "explore"
    state_class = ExploreState
    state: ExploreState

    @staticmethod
    def charts() -> dict[str, Plot]:
        return {"curves": curves_chart(), "ranks": ranks_chart()}

    def draw(self) -> Frame:
        state, rules = self.state, self._rules()
        spec = SurveySpec(state.setting)
        if not on_dials(rules["yours"]):
            spec = replace(spec, rules=(*rules.values(), *TOOL_DEFAULTS))
        if survey := self.results.get(spec):
            source = part("explore.source", self.results.refitted)
            return self._curves(survey, rules) | self._cells(survey, rules) | {"html:source": source}
        # The curves on screen are a twenty-fourth of the work, so they come first.
        first = self.results.get(replace(spec, tensors=(state.tensor - 1,), ranks=(state.rank,)), QUICK)
        frame = self._curves(first, rules) if first else {}
        return frame | {"html:source": "", "stale": ["cells-panel", *["curves-panel"] * (not first)]}

    def on_reseed(self, _: object) -> None:
        self.state.seed = 1 + secrets.randbelow(self.state.param.seed.bounds[1])

    def _rules(self) -> dict[str, Rule]:
        """The rule of each column of rank cells."""
        state = self.state
        windows = {column: Window(delta or state.delta, state.window) for column, delta in COLUMNS.items()}
        return {**windows, "usual": Usual()}

    def _curves(self, survey: Survey, rules: dict[str, Rule]) -> Frame:
        state, rule, yours = self.state, rules[self.state.column], rules["yours"]
        assert isinstance(yours, Window)
        runs, others = Runs.from_survey(survey, state.tensor - 1, state.rank), other_rules(state.marks, yours)
        return curves_frame(runs, rule, others, state.noise, state.zoom) | {
            "html:caption": part("common.caption", *stop_caption(runs, rule)),
            "html:legend": part("common.legend", curves_legend(runs, rule, others)),
        }

    def _cells(self, survey: Survey, rules: dict[str, Rule]) -> Frame:
        state, tensor, largest = self.state, self.state.tensor - 1, max(survey.spec.ranks)
        columns = []
        for column, rule in rules.items():
            named, spent = survey.named_ranks(rule), survey.sweeps_spent(rule)
            verdicts = [
                "right" if rank == PLANTED_RANK else "buried" if buried and rank == PLANTED_RANK - 1 else "wrong"
                for rank, buried in zip(named, survey.buried)
            ]
            columns.append(
                {
                    "key": column,
                    "head": ("usual", "test")
                    if column == "usual"
                    else ("your δ" if column == "yours" else "δ", power(rule.threshold)),
                    "cells": list(zip([rank_label(rank, largest) for rank in named], verdicts, spent)),
                    "right": verdicts.count("right"),
                    "spent": sum(spent),
                }
            )
        rule = rules[state.column]
        errors, named = survey.best_errors(rule)[tensor], survey.named_ranks(rule)[tensor]
        title = f"Tensor {state.tensor} under {rule_name(rule).replace('The', 'the')}"
        return ranks_frame(errors, survey.best_errors(Usual())[tensor], named, named == PLANTED_RANK, state.zoom) | {
            "html:cells": part("explore.cells", columns, state.tensor, state.column),
            "html:why": part("explore.why", title, rank_caption(errors, survey.buried[tensor])),
        }
