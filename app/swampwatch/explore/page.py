"""The Explore page: dials over error curves, stop markers, rank cells and the terms."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar
from urllib.parse import urlencode

from cp_engine.rules import OFFERED
from cp_engine.store import grid
from cp_engine.store.error_curves import ErrorCurves
from cp_engine.store.look_ahead import LookAheadSpec, TensorVerdict, look_ahead
from cp_engine.store.term_misses import TermMisses, TermMissesSpec
from swampwatch.explore import scenes
from swampwatch.explore.cells import Cells, RankReason, cells, reason
from swampwatch.explore.close_up import ACROSS, UP, CloseUp, close_up
from swampwatch.explore.curves import Curves, LookAhead, curves
from swampwatch.explore.facts import explore_facts
from swampwatch.explore.state import ExploreState
from swampwatch.explore.terms import Terms, terms
from swampwatch.figure.plot import BLANK, Plot
from swampwatch.jobs.queue import Watcher
from swampwatch.lessons import LessonStep
from swampwatch.lessons.facts import Facts
from swampwatch.shell.frame import Frame, Html, Signal
from swampwatch.shell.markup import part
from swampwatch.shell.teaching import TeachingPage


@dataclass(slots=True)
class ExploreFrame(Frame):
    pin: Html
    idle: Signal
    scene: dict[str, Plot]
    close_up: CloseUp | None = None
    source: Html = ""
    curves: Curves | None = None
    cells: Cells | None = None
    reason: RankReason | None = None
    terms: Terms | None = None


class Explore(TeachingPage):
    name = "explore"
    state_class = ExploreState
    state: ExploreState
    constants: ClassVar = {
        "rule_summaries": {name: kind.summary() for name, kind in OFFERED.items()},
        "scenes": scenes.SCENES,
        "grips": (ACROSS._asdict(), UP._asdict()),
    }
    controls = (
        *ExploreState.dials, "tensor", "rank", "opinion", "zoom", "player", "rule", "marks", "pin",
        "presets", "cells", "terms", "scenes", "box", "start", "slope",
    )  # fmt: skip
    parts = (
        "curves-panel", "cells-panel", "terms-panel", "side", "dials", "data-dials", "column-usual", "column-opinion",
        "column-yours", "column-settled", "box-panel", "look-ahead-hint",
    )  # fmt: skip

    def __init__(self, query: Mapping[str, str], watcher: Watcher) -> None:
        super().__init__(query, watcher)
        if "ridge" in query and self.state.rule != "ridge":
            self.notices.append(
                "The ridge is not applied here. Add rule=ridge to the link, or choose that rule under More."
            )

    def draw(self) -> ExploreFrame:
        state, stored = self.state, ((name, self.results.ready(scenes.spec_of(name))) for name in scenes.SCENES)
        pictures = {name: scenes.picture(name, survey) for name, survey in stored if survey}
        frame = ExploreFrame("Unpin" if state.pin else "Pin curves", Signal(state.idle), pictures)
        spec, verdicts = state.spec, self._verdicts(state)
        # The curves on screen are a twenty-fourth of the work, so they come first.
        first = None if self.results.ready(spec) else self.results.get(state.shown_spec, urgent=True)
        survey = self.results.get(spec) if first or self.results.awaits(spec) else self.results.ready(spec)
        if survey:
            frame.cells, frame.reason = cells(state, survey, verdicts), reason(state, survey, verdicts)
            frame.source = part("shell.source", self.results.refitted)
        if shown := survey or first:
            runs, frame.last_sweep = state.runs(shown), state.cap
            frame.curves = curves(state, runs, self._look_ahead(runs, verdicts), self._pinned(), self.hides("ahead"))
            rule, setting = state.shown_rule, frame.curves.curves.setting
            frame.close_up = close_up(runs, rule, setting)
            if self.withholding:
                frame.curves.caption = frame.curves.legend = ""
            if self.hides("ahead"):
                frame.close_up = CloseUp(BLANK, "")
            if misses := self.misses():
                frame.terms = terms(misses, runs, rule, setting)
        panels = {"cells-panel": frame.cells, "curves-panel": frame.curves, "terms-panel": frame.terms}
        frame.stale = [panel for panel, parts in panels.items() if not parts]
        return frame

    def misses(self) -> TermMisses | None:
        state, tensor = self.state, self.state.tensor - 1
        shown = TermMissesSpec(state.setting, (tensor,), (state.rank,))
        found = self.results.ready(TermMissesSpec(state.setting)) or self.results.get(shown, urgent=True)
        return found[tensor, state.rank] if found else None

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
