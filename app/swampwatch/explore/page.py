"""The Explore page: has this fit finished? Its error, its terms over the truth, the dials and the rank cells."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar
from urllib.parse import urlencode

from cp_engine.problems import PLANTED_RANK
from cp_engine.rules import OFFERED
from cp_engine.store import grid
from cp_engine.store.best_fits import BestFits, BestFitsSpec
from cp_engine.store.error_curves import ErrorCurves
from cp_engine.store.film import Film
from cp_engine.store.look_ahead import LookAheadSpec, TensorVerdict, look_ahead
from cp_engine.store.survey import Survey
from swampwatch.explore.cells import Cells, RankReason, cells, reason
from swampwatch.explore.close_up import ACROSS, UP, CloseUp
from swampwatch.explore.curves import Curves, LookAhead, curves, veiled_curves
from swampwatch.explore.endings import Judge, judge_of
from swampwatch.explore.facts import explore_facts
from swampwatch.explore.fit import Filmed, Reply, filmed, reply
from swampwatch.explore.markers import tally
from swampwatch.explore.scenes import KINDS_OF_DATA, SCENES
from swampwatch.explore.state import ExploreState
from swampwatch.figure.plot import BLANK
from swampwatch.jobs.queue import Watcher
from swampwatch.lessons import LessonStep
from swampwatch.lessons.facts import Facts
from swampwatch.shell.frame import Frame, Html, ShownFit, Signal
from swampwatch.shell.markup import part
from swampwatch.shell.teaching import TeachingPage


@dataclass(slots=True)
class ExploreFrame(Frame):
    pin: Html
    idle: Signal
    source: Html = ""
    curves: Curves | None = None
    reply: Reply | None = None
    filmed: Filmed | None = None
    tally: Html | None = None
    cells: Cells | None = None
    reason: RankReason | None = None


class Explore(TeachingPage):
    name = "explore"
    state_class = ExploreState
    state: ExploreState
    constants: ClassVar = {
        "rule_summaries": {name: kind.summary() for name, kind in OFFERED.items()},
        "scenes": SCENES,
        "swamp_families": grid.SWAMP_FAMILIES,
        "kinds_of_data": KINDS_OF_DATA,
        "grips": (ACROSS._asdict(), UP._asdict()),
    }
    controls = (
        *ExploreState.dials, "tensor", "rank", "opinion", "zoom", "player", "rule", "marks", "pin",
        "presets", "cells", "terms", "scenes", "box", "start", "slope", "restarts",
    )  # fmt: skip
    parts = (
        "curves-panel", "cells-panel", "terms-panel", "side", "dials", "data-dials", "column-usual", "column-opinion",
        "column-yours", "column-settled", "box-panel", "look-ahead-hint", "terms-key",
    )  # fmt: skip

    def __init__(self, query: Mapping[str, str], watcher: Watcher) -> None:
        super().__init__(query, watcher)
        if "ridge" in query and self.state.rule != "ridge":
            self.notices.append(
                "The ridge is not applied here. Add rule=ridge to the link, or choose that rule under More."
            )

    def draw(self) -> ExploreFrame:
        state = self.state
        frame = ExploreFrame("Unpin" if state.pin else "Pin curves", Signal(state.idle))
        spec, verdicts = state.spec, self._verdicts(state)
        # The curves on screen are a twenty-fourth of the work, so they and their film come first.
        shown = self.results.ready(spec) or self.results.get(state.shown_spec, urgent=True)
        best = self._best_fits(state, (state.tensor - 1,), (state.rank,), urgent=True)
        if shown and best:
            frame.last_sweep = state.cap
            self._draw_run(frame, judge_of(shown, best, state.tensor - 1, state.rank), verdicts)
        survey = self.results.get(spec) if shown or self.results.awaits(spec) else None
        if survey:
            self._draw_cells(frame, survey, verdicts)
        panels = {"cells": frame.reason, "curves": frame.curves, "terms": frame.filmed, "answer": frame.reply}
        frame.stale = [f"{panel}-panel" for panel, parts in panels.items() if not parts]
        frame.stale += ["tally"] if frame.tally is None else []
        return frame

    def _draw_run(self, frame: ExploreFrame, judge: Judge, verdicts: list[TensorVerdict] | None) -> None:
        """While a lesson awaits its guess, nothing is sent that would give the answer away."""
        state, runs = self.state, judge.runs
        frame.reply = reply(state, judge)
        if self.hides("ahead"):
            frame.curves, frame.filmed = veiled_curves(state, runs), Filmed("", ShownFit(None), CloseUp(BLANK, ""))
        else:
            frame.curves = curves(state, judge, self._look_ahead(runs, verdicts), self._pinned())
            film = self._film(judge)
            frame.filmed = filmed(state, judge, film) if film else None
        if self.withholding:
            frame.curves = replace(frame.curves, legend="")
            frame.reply = replace(frame.reply, caption="", answers=Signal([]))
            frame.filmed = frame.filmed and replace(frame.filmed, onward="", fit=ShownFit(None))

    def _film(self, judge: Judge) -> Film | None:
        """A whole run may take a tenth of a second. So the stretch around its stop is filmed and shown first."""
        state = self.state
        whole = state.film_spec(judge.runs)
        if film := self.results.ready(whole):
            return film
        stop = judge.endings(state.shown_rule)[whole.start].stop.sweep
        if (until := 2 * (stop + state.window)) >= state.cap:
            return self.results.get(whole, urgent=True)
        first = self.results.get(replace(whole, until=until), urgent=True)
        return first and (self.results.get(whole, urgent=True) or first)

    def _draw_cells(self, frame: ExploreFrame, survey: Survey, verdicts: list[TensorVerdict] | None) -> None:
        state, tensors = self.state, survey.spec.tensors
        frame.cells = cells(state, survey, verdicts)
        frame.source = part("shell.source", not self.results.is_shipped(survey.spec))
        if best := self._best_fits(state, tensors, tuple({state.rank, PLANTED_RANK}), urgent=False):
            frame.reason = reason(state, survey, verdicts, judge_of(survey, best, state.tensor - 1, PLANTED_RANK))
            endings = [judge_of(survey, best, tensor, state.rank).endings(state.shown_rule) for tensor in tensors]
            frame.tally = "" if self.withholding else tally(endings, state.tensor)

    def _best_fits(
        self, state: ExploreState, tensors: tuple[int, ...], ranks: tuple[int, ...], urgent: bool
    ) -> BestFits | None:
        """All of a setting's are shipped together. Off the grid, only those that are needed are worked out."""
        every = BestFitsSpec(state.setting)
        return self.results.ready(every) or self.results.get(replace(every, tensors=tensors, ranks=ranks), urgent)

    def facts(self, state: ExploreState, step: LessonStep) -> Facts | None:
        survey, verdicts = self.results.get(state.spec), self.results.get(LookAheadSpec(state.setting))
        best, tensor = self._best_fits(state, (state.tensor - 1,), (state.rank,), urgent=True), state.tensor - 1
        if not survey or not verdicts or not best:
            return None
        judge = judge_of(survey, best, tensor, state.rank)
        return explore_facts(survey, verdicts, judge, state.shown_rule, state.your_rule, tensor)

    def on_pin(self, _: object) -> None:
        texts = self.state.texts()
        self.state.pin = "" if self.state.pin else urlencode({name: texts[name] for name in self.state.pinned_names()})

    def _verdicts(self, state: ExploreState) -> list[TensorVerdict] | None:
        """Off the grid they are worked out whenever their column is in view."""
        spec = LookAheadSpec(state.setting)
        is_in_view = state.more or state.opinion or self.step
        return self.results.get(spec) if is_in_view or spec.setting in grid.ON_GRID else None

    def _look_ahead(self, runs: ErrorCurves, verdicts: list[TensorVerdict] | None) -> LookAhead | None:
        state, setting = self.state, self.state.setting
        if not verdicts or not state.opinion:
            return None
        stops = tuple(enumerate(cut.sweep for cut in runs.cuts(state.shown_rule)))
        reached = self.results.call(look_ahead, setting.problem(state.tensor - 1), state.rank, stops, setting)
        return LookAhead(verdicts[state.tensor - 1].by_rank[state.rank], reached or [])

    def _pinned(self) -> tuple[ExploreState, ErrorCurves] | None:
        if not (pinned := self.state.pinned):
            return None
        survey = self.results.ready(pinned.spec) or self.results.get(pinned.shown_spec, urgent=True)
        return (pinned, pinned.runs(survey)) if survey else None
