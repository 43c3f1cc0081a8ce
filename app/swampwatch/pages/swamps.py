"""The Swamps page: four kinds of run side by side, and the deadline test on every start of each."""

from dataclasses import replace
from typing import ClassVar

import param

from cp_engine.experiments import grid
from cp_engine.experiments.gallery import Gallery, GallerySpec, Kind
from cp_engine.experiments.look_ahead import look_ahead, opinion
from cp_engine.rules.deadline import Deadline
from cp_engine.trace import DEFAULT_CAP
from swampwatch.captions.deadlines import run_caption, strip_caption
from swampwatch.charts.gallery import ROWS, SLOTS, gallery_charts, gallery_frame, window_stop
from swampwatch.charts.look_ahead import bound_frame, look_ahead_frame
from swampwatch.charts.specs import Chart
from swampwatch.charts.strip import LEGEND, strip_chart, strip_frame
from swampwatch.charts.terms import terms_chart, terms_frame, terms_reach
from swampwatch.lessons import Step
from swampwatch.lessons.facts import Facts, swamps_facts
from swampwatch.pages.page import Frame
from swampwatch.pages.teaching import TeachingPage
from swampwatch.rendering.markup import part
from swampwatch.state.base import RIDGE_DIAL, SWEEPS_LABEL, Dial, SeededState, as_text


class SwampsState(SeededState):
    threshold = param.Number(0.25, bounds=(0, 100), label="Threshold", doc="Fire above this elasticity…")
    window = param.Integer(20, bounds=(1, 1000), label="Window", doc="…read over this many sweeps.")
    deadline = param.Integer(50, bounds=(1, DEFAULT_CAP), label="Deadline", doc="Firing by then means “boundary”.")
    cosine = param.Number(0.9, bounds=(0, 0.999), label="Cosine", doc="How alike the plateau's terms are.")
    ridge = param.Number(0.0, bounds=(0, 1), label="Ridge", doc="A penalty on large terms.")
    overfit = param.Boolean(False, label="Noisy overfit")
    opinion = param.Boolean(False, label="Second opinion")
    conditioning = param.Boolean(False, label="Conditioning")

    dials: ClassVar[dict[str, Dial]] = {
        "threshold": Dial(grid.THRESHOLDS, as_text),
        "window": Dial(grid.ELASTICITY_WINDOWS, SWEEPS_LABEL),
        "deadline": Dial(grid.DEADLINES, "sweep {:,}".format),
        "cosine": Dial(grid.COSINES[1:], as_text),
        "ridge": RIDGE_DIAL,
    }

    @property
    def test(self) -> Deadline:
        return Deadline(self.threshold, self.window, self.deadline)


class Swamps(TeachingPage):
    name = "swamps"
    state_class = SwampsState
    state: SwampsState
    constants: ClassVar = {"slots": SLOTS, "rows": ROWS, "legend": LEGEND}

    @staticmethod
    def charts() -> list[Chart]:
        return [*gallery_charts(), *(terms_chart(f"terms-{slot}") for slot in SLOTS), strip_chart()]

    def draw(self) -> Frame:
        test = self.state.test
        if not (galleries := self._galleries(self.state)):
            return {"mark:stale": ["runs-panel", "strip-panel"]}
        frame = strip_frame(galleries, test) | {
            "html:count": part("common.caption", *strip_caption(galleries, test)),
            "html:source": part("common.source", self.results.refitted),
            "timed": {
                "last": DEFAULT_CAP,
                "sources": [f"{row}-{slot}-{layer}" for row in ROWS for slot in SLOTS for layer in ("line", "marks")],
            },
        }
        reach = terms_reach([gallery.snapshots for gallery in galleries])
        for slot, gallery in enumerate(galleries):
            frame |= gallery_frame(slot, gallery, test) | terms_frame(f"terms-{slot}", gallery.snapshots, reach)
            frame |= self._opinion(slot, gallery)
            frame[f"html:run-{slot}"] = part("common.run", *run_caption(gallery, test))
        return frame

    def facts(self, state: SwampsState, step: Step) -> Facts | None:
        galleries = {gallery.spec.kind: gallery for gallery in self._galleries(state)}
        return (
            swamps_facts(galleries, state.test, int(step.settings(False).get("sweep", DEFAULT_CAP)))
            if galleries
            else None
        )

    def _galleries(self, state: SwampsState) -> list[Gallery]:
        """All four, or none while any is being fitted."""
        kinds = (Kind.OVERFIT if state.overfit else Kind.ORDINARY, Kind.PLATEAU, Kind.SWAMP, Kind.STALL)
        specs = [GallerySpec(kind, state.cosine, state.ridge, state.seed) for kind in kinds]
        if state.threshold not in grid.THRESHOLDS or state.window not in grid.ELASTICITY_WINDOWS:
            specs = [replace(spec, thresholds=(state.threshold,), windows=(state.window,)) for spec in specs]
        galleries = [gallery for spec in specs if (gallery := self.results.get(spec))]
        return galleries if len(galleries) == len(specs) else []

    def _opinion(self, slot: int, gallery: Gallery) -> Frame:
        found, reached, stop, spec = None, None, window_stop(gallery), gallery.spec
        if self.state.opinion:
            problem, start = spec.run(int(gallery.shown))[0], int(gallery.shown) % grid.STARTS
            found = self.results.call(opinion, problem, spec.rank, urgent=False)
            reached = self.results.call(look_ahead, problem, spec.rank, ((start, stop[0]),), spec.ridge)
        return (
            look_ahead_frame(f"error-{slot}", [stop], reached or ())
            | bound_frame(f"error-{slot}", found.error_floor if found else None, DEFAULT_CAP, labelled=False)
            | {f"html:opinion-{slot}": part("common.opinion", found, brief=True)}
        )
