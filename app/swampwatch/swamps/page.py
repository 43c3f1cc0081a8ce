"""The Swamps page: a plateau beside a swamp, and the deadline test on every start of each."""

from dataclasses import dataclass, field, replace
from typing import ClassVar

from cp_engine.problems import Leaning
from cp_engine.store import grid
from cp_engine.store.look_ahead import RankVerdict, look_ahead, rank_verdict
from cp_engine.trace import DEFAULT_CAP
from swampwatch.common.endings import Ending
from swampwatch.common.gallery import Gallery, GallerySpec
from swampwatch.common.look_ahead import bound_marks, look_ahead_marks
from swampwatch.common.strip import LEGEND, strip_plot
from swampwatch.figure.plot import Plot
from swampwatch.lessons import LessonStep
from swampwatch.lessons.facts import Facts
from swampwatch.shell.frame import Frame, Html
from swampwatch.shell.markup import part
from swampwatch.shell.teaching import TeachingPage
from swampwatch.swamps.captions import run_caption, strip_caption
from swampwatch.swamps.facts import swamps_facts
from swampwatch.swamps.gallery import ROWS, stack, window_stop
from swampwatch.swamps.pair import Pair, pair
from swampwatch.swamps.pencil import pencil_caption, pencil_of, turning
from swampwatch.swamps.plateaus import PlateausSpec
from swampwatch.swamps.state import SwampsState

_SLOTS, _FIRST_SLOTS = range(4), (1, 2)
"""The plateau and the swamp come first. The others are behind More."""


@dataclass(slots=True)
class SwampsFrame(Frame):
    strip: Plot | None = None
    count: Html | None = None
    source: Html = ""
    run: list[Html] = field(default_factory=list)
    opinion: list[Html] = field(default_factory=list)
    stack: list[dict[str, Plot]] = field(default_factory=list)
    pair: Pair | None = None
    pencil_count: Html | None = None
    pencil: list[Plot] = field(default_factory=list)
    pencil_says: list[Html] = field(default_factory=list)


class Swamps(TeachingPage):
    name = "swamps"
    state_class = SwampsState
    state: SwampsState
    constants: ClassVar = {"slots": _SLOTS, "first_slots": _FIRST_SLOTS, "rows": ROWS, "legend": LEGEND}
    controls = (
        "threshold", "window", "deadline", "cosine", "spread", "ridge", "presets", "overfit", "conditioning", "opinion",
        "player", "pair",
    )  # fmt: skip
    parts = (
        "pair-panel",
        "pair-terms",
        "tests",
        "runs-panel",
        "strip-panel",
        "pencil-panel",
        "dials",
        "fit-dials",
        *ROWS,
        *(f"slot-{slot}" for slot in _SLOTS),
    )

    def draw(self) -> SwampsFrame:
        frame = self._tests()
        frame.pair, frame.last_sweep = self._pair(), DEFAULT_CAP
        frame.stale = [*frame.stale, *([] if frame.pair else ["pair-panel"])]
        return frame

    def _tests(self) -> SwampsFrame:
        state, test = self.state, self.state.test
        if not (galleries := self._galleries(state)):
            return SwampsFrame(stale=["runs-panel", "strip-panel", "pencil-panel"])
        shown, dials = _shown(galleries, state), state.described("threshold", "window", "deadline", "ridge", "seed")
        frame = SwampsFrame(
            strip_plot(shown, test, "; ".join([dials, *map(_tensors, shown)]), is_live=True),
            "" if self.withholding else part("shell.caption", *strip_caption(shown, test)),
            part("shell.source", not all(self.results.is_shipped(gallery.spec) for gallery in galleries)),
        )
        frame.pencil_count = "" if self.withholding else part("shell.caption", *pencil_caption(shown))
        pencils = [
            pencil_of(
                galleries[slot], f"seed {state.seed}; {_tensors(galleries[slot])}, run {galleries[slot].shown + 1}"
            )
            for slot in _FIRST_SLOTS
        ]
        pencils.append(turning())
        frame.pencil_says = [words for words, _ in pencils]
        frame.pencil = [plot for _, plot in pencils]
        for gallery in galleries:
            found, reached = self._look_ahead(gallery)
            setting = f"{dials}; {_tensors(gallery)}, run {gallery.shown + 1}"
            ahead = look_ahead_marks([window_stop(gallery)], reached)
            ahead += bound_marks(found.error_floor if found else 0, labelled=False)
            frame.stack.append(stack(gallery, shown, test, ahead, min(reached, default=1), setting))
            frame.opinion.append(part("shell.look_ahead", found, brief=True))
            title, end, *verdict = run_caption(gallery, test)
            frame.run.append(part("shell.run", title, end, *(("", "") if self.withholding else verdict)))
        return frame

    def _pair(self) -> Pair | None:
        if not (plateaus := self.results.get(PlateausSpec())):
            return None
        specs = plateaus.films(self.state.pair)
        films = [film for spec in specs if (film := self.results.get(spec, urgent=True))]
        return pair(plateaus, self.state.pair, films, self.withholding) if len(films) == len(specs) else None

    def facts(self, state: SwampsState, step: LessonStep) -> Facts | None:
        galleries = {gallery.spec.ending: gallery for gallery in _shown(self._galleries(state), state)}
        if not galleries or not (plateaus := self.results.get(PlateausSpec())):
            return None
        facts = swamps_facts(galleries, state.test, int(step.settings(False).get("sweep", DEFAULT_CAP)))
        return facts | {"plateau": "B" if plateaus.films(state.pair)[0].setting.is_swamp else "A"}

    def _galleries(self, state: SwampsState) -> list[Gallery]:
        """All four, or none while any is being fitted."""
        endings = (Ending.FLOOR if state.overfit else Ending.ORDINARY, Ending.PLATEAU, Ending.SWAMP, Ending.STALL)
        specs = [GallerySpec(ending, state.cosine, state.ridge, state.seed, state.spread) for ending in endings]
        if state.threshold not in grid.THRESHOLDS or state.window not in grid.ELASTICITY_WINDOWS:
            specs = [replace(spec, thresholds=(state.threshold,), windows=(state.window,)) for spec in specs]
        galleries = [gallery for spec in specs if (gallery := self.results.get(spec))]
        return [*map(self._with_chosen_run, galleries)] if len(galleries) == len(specs) else []

    def _with_chosen_run(self, gallery: Gallery) -> Gallery:
        ending, _, number = self.state.run.partition("-")
        drawn = ending == gallery.spec.ending and self.results.call(GallerySpec.drawn, gallery.spec, int(number) - 1)
        return replace(gallery, **drawn) if drawn else gallery

    def _look_ahead(self, gallery: Gallery) -> tuple[RankVerdict | None, list[float]]:
        """The verdict on the drawn run's tensor, and where Gauss-Newton takes the run from its stop."""
        if not self.state.opinion:
            return None, []
        spec, run = gallery.spec, int(gallery.shown)
        problem, stops = spec.run(run)[0], ((run % grid.STARTS, window_stop(gallery)[0]),)
        found = self.results.call(rank_verdict, problem, spec.rank, urgent=False)
        return found, self.results.call(look_ahead, problem, spec.rank, stops, grid.Setting(ridge=spec.ridge)) or []


def _tensors(gallery: Gallery) -> str:
    """Its kind of run, with only those of the dials that its tensors follow."""
    problem = gallery.spec.run(0)[0]
    leaning = f" at cosine {problem.cosine:g} and spread {problem.spread:g}" if isinstance(problem, Leaning) else ""
    return f"{gallery.spec.ending}{leaning}"


def _shown(galleries: list[Gallery], state: SwampsState) -> list[Gallery]:
    return [gallery for slot, gallery in enumerate(galleries) if state.more or slot in _FIRST_SLOTS]
