"""The Explore page: has this fit finished? Its error, its terms over the truth, the dials and the rank cells."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar
from urllib.parse import urlencode

from cp_engine.rules import OFFERED
from cp_engine.store import grid
from cp_engine.store.error_curves import ErrorCurves
from cp_engine.store.look_ahead import LookAheadSpec, TensorVerdict, look_ahead
from swampwatch.explore.cells import Cells, RankReason, cells, reason
from swampwatch.explore.close_up import ACROSS, UP
from swampwatch.explore.curves import Curves, LookAhead, curves, veiled_curves
from swampwatch.explore.facts import explore_facts
from swampwatch.explore.fit import FrontRun, front_run
from swampwatch.explore.scenes import SCENES
from swampwatch.explore.state import ExploreState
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
    front: FrontRun | None = None
    cells: Cells | None = None
    reason: RankReason | None = None


class Explore(TeachingPage):
    name = "explore"
    state_class = ExploreState
    state: ExploreState
    constants: ClassVar = {
        "rule_summaries": {name: kind.summary() for name, kind in OFFERED.items()},
        "scenes": SCENES,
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
        if shown:
            frame.last_sweep = state.cap
            frame.curves, frame.front = self._pictures(state.runs(shown), verdicts)
        survey = self.results.get(spec) if shown or self.results.awaits(spec) else None
        if survey:
            frame.cells, frame.reason = cells(state, survey, verdicts), reason(state, survey, verdicts)
            frame.source = part("shell.source", not self.results.is_shipped(spec))
        panels = {"cells": frame.cells, "curves": frame.curves, "terms": frame.front, "answer": frame.front}
        frame.stale = [f"{panel}-panel" for panel, parts in panels.items() if not parts]
        return frame

    def _pictures(self, runs: ErrorCurves, verdicts: list[TensorVerdict] | None) -> tuple[Curves, FrontRun | None]:
        """While a lesson awaits its guess, nothing is sent that would give the answer away."""
        state = self.state
        if self.hides("ahead"):
            chart = veiled_curves(state, runs)
        else:
            chart = curves(state, runs, self._look_ahead(runs, verdicts), self._pinned())
        film = None if self.hides("ahead") else self.results.get(state.film_spec(runs), urgent=True)
        if not self.withholding:
            return chart, front_run(state, runs, film) if film else None
        withheld = replace(front_run(state, runs, film), caption="", onward="", answers=Signal([]), fit=ShownFit(None))
        return replace(chart, legend=""), withheld

    def facts(self, state: ExploreState, step: LessonStep) -> Facts | None:
        survey, verdicts = self.results.get(state.spec), self.results.get(LookAheadSpec(state.setting))
        if not survey or not verdicts:
            return None
        return explore_facts(survey, verdicts, state.shown_rule, state.your_rule, state.tensor - 1, state.rank)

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
