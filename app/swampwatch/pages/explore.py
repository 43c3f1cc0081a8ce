"""The Explore page: four dials over error curves, stop markers and rank cells."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

import param
from bokeh.models import Plot

from cp_engine import grid
from cp_engine.notation import percent
from cp_engine.opinions import OpinionsSpec, TensorOpinion, look_ahead
from cp_engine.problems import PLANTED_RANK
from cp_engine.proposals import WINDOW_KINDS
from cp_engine.stopping import TOOL_DEFAULTS, Rule, Usual, Window
from cp_engine.survey import Survey, SurveySpec, on_dials
from swampwatch.captions.cells import opinion_column, rule_column
from swampwatch.captions.stops import rank_caption, rule_name, stop_caption
from swampwatch.charts.curves import curves_chart, curves_frame, curves_legend, other_rules
from swampwatch.charts.opinion import LEGEND, opinion_frame
from swampwatch.charts.ranks import ranks_chart, ranks_frame
from swampwatch.markup import part
from swampwatch.pages.page import Frame, Page
from swampwatch.results import LONG, QUICK
from swampwatch.runs import Runs
from swampwatch.state import RIDGE_DIAL, Dial, WindowState, as_text, choice

COLUMNS = {"usual": None, "yours": None} | {as_text(delta): delta for delta in grid.FIXED_DELTAS}


class ExploreState(WindowState):
    noise = param.Number(0.0, bounds=(0, 1), label="Noise", doc="Random error added to the data.")
    cosine = param.Number(0.9, bounds=(0, 0.999), allow_None=True, label="Cosine", doc="How alike the true terms are.")
    spread = param.Number(20.0, bounds=(1, 1000), label="Spread", doc="Strongest true term over the weakest.")
    size = param.Integer(6, bounds=(3, 12), label="Tensor size", doc="Entries along each side.")
    rule = choice(
        "window",
        "Rule",
        {"window": "window test", "collinearity": "+ still terms", "agreement": "+ agreement", "ridge": "+ a ridge"},
    )
    ridge = param.Number(grid.DEFAULT_RIDGE, bounds=(0, 1), label="Ridge", doc="A penalty on large terms.")
    cap = param.Integer(6000, bounds=(10, 20_000), label="Sweep cap", doc="The budget of each fit.")
    tensor = param.Integer(5, bounds=(1, grid.TENSORS), label="Tensor")
    rank = param.Integer(3, bounds=(min(grid.RANKS), max(grid.RANKS)), label="Rank")
    column = param.Selector(default="yours", objects=[*COLUMNS, "opinion"])
    opinion = param.Boolean(False, label="Second opinion")
    zoom = param.Boolean(False, label="Zoom in")

    dials: ClassVar[dict[str, Dial]] = {
        "noise": Dial(grid.NOISES, lambda noise: percent(noise, 3) if noise else "none"),
        "cosine": Dial(grid.COSINES, as_text),
        "ridge": RIDGE_DIAL,
        **WindowState.dials,
    }

    def apply(self, texts: Mapping[str, str]) -> list[str]:
        # Turning the δ dial while another column is shown would seem to do nothing.
        implied = {"column": "yours"} if "delta" in texts else {}
        notices = super().apply({**implied, **texts})
        if self.column == "opinion" and not self.opinion:  # that column and the second opinion go together
            self.param.update({"opinion": True} if "column" in texts else {"column": "yours"})
        return notices

    @property
    def setting(self) -> grid.Setting:
        family = {name: getattr(self, name) for name in ("noise", "cosine", "spread", "size", "seed", "cap")}
        return grid.Setting(**family, ridge=self.ridge if self.rule == "ridge" else 0.0)


class Explore(Page):
    name = "explore"
    state_class = ExploreState
    state: ExploreState

    @staticmethod
    def charts() -> dict[str, Plot]:
        return {"curves": curves_chart(), "ranks": ranks_chart()}

    def draw(self) -> Frame:
        state, rules = self.state, self._rules()
        spec, opinions = SurveySpec(state.setting), self._opinions()
        if not on_dials(rules["yours"]):
            spec = replace(spec, rules=(*rules.values(), *TOOL_DEFAULTS))
        if survey := self.results.get(spec):
            source = part("common.source", self.results.refitted)
            return (
                self._curves(survey, rules, opinions) | self._cells(survey, rules, opinions) | {"html:source": source}
            )
        # The curves on screen are a twenty-fourth of the work, so they come first.
        first = self.results.get(replace(spec, tensors=(state.tensor - 1,), ranks=(state.rank,)), QUICK)
        frame = self._curves(first, rules, opinions) if first else {}
        return frame | {"html:source": "", "stale": ["cells-panel", *["curves-panel"] * (not first)]}

    def _rules(self) -> dict[str, Rule]:
        """The rule of each column of rank cells."""
        state, kind = self.state, WINDOW_KINDS.get(self.state.rule, Window)
        windows = {column: kind(delta or state.delta, state.window) for column, delta in COLUMNS.items()}
        return {**windows, "usual": Usual()}

    def _opinions(self) -> list[TensorOpinion] | None:
        """Off the grid they take seconds, so there they wait to be asked for."""
        spec = OpinionsSpec(self.state.setting)
        return self.results.get(spec, LONG) if self.state.opinion or spec.setting in grid.GRID else None

    def _curves(self, survey: Survey, rules: dict[str, Rule], opinions: list[TensorOpinion] | None) -> Frame:
        state, yours = self.state, rules["yours"]
        assert isinstance(yours, Window)
        rule, tensor = rules.get(state.column, yours), state.tensor - 1
        runs, others = Runs.from_survey(survey, tensor, state.rank), other_rules(state.marks, yours)
        found = opinions[tensor].by_rank[state.rank] if opinions and state.opinion else None
        stops, reached = [(cut.sweep, cut.error) for cut in runs.cuts(rule)], None
        if found:
            starts, setting = tuple(enumerate(sweep for sweep, _ in stops)), state.setting
            reached = self.results.call(look_ahead, setting.problem(tensor), state.rank, starts, setting.ridge)
        return (
            curves_frame(runs, rule, others, state.noise, state.zoom, found.error_floor if found else 0)
            | opinion_frame("curves", found, stops, reached or (), runs.cap, labelled=True)
            | {
                "html:caption": part("common.caption", *stop_caption(runs, rule)),
                "html:opinion": part("common.opinion", found),
                "html:legend": part("common.legend", curves_legend(runs, rule, others) + LEGEND * bool(found)),
            }
        )

    def _cells(self, survey: Survey, rules: dict[str, Rule], opinions: list[TensorOpinion] | None) -> Frame:
        state, tensor = self.state, self.state.tensor - 1
        if state.column == "opinion" and opinions:
            named, name, why = opinions[tensor].rank, "the second opinion", opinions[tensor].explanation
            errors = {rank: found.error for rank, found in opinions[tensor].by_rank.items()}
        else:
            rule = rules.get(state.column, rules["yours"])
            errors, named = survey.best_errors(rule)[tensor], survey.named_ranks(rule)[tensor]
            name, why = rule_name(rule).replace("The", "the"), rank_caption(errors, survey.buried[tensor])
        columns = [*(rule_column(key, rule, survey) for key, rule in rules.items()), opinion_column(opinions, survey)]
        return ranks_frame(errors, survey.best_errors(Usual())[tensor], named, named == PLANTED_RANK, state.zoom) | {
            "html:cells": part("explore.cells", columns, state.tensor, state.column),
            "html:why": part("explore.why", f"Tensor {state.tensor} under {name}", why),
        }
