"""The story: one article, with a figure and one control to each section."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import param
from markupsafe import Markup

from swampwatch.figure.scene import Scene
from swampwatch.lessons import LessonStep
from swampwatch.lessons.facts import Facts
from swampwatch.shell.frame import Frame, Html, Pieces, Placed, Signal
from swampwatch.shell.markup import macros
from swampwatch.shell.state import State
from swampwatch.shell.teaching import TeachingPage
from swampwatch.story import FIGURES

_POSITION = r"^[\w.,+-]{0,40}$"
_START = r"^(-?(0(\.\d{1,6})?|1(\.0+)?),-?(0(\.\d{1,6})?|1(\.0+)?))?$"
_POSITIONS = {name: param.String("", regex=_POSITION, label=figure.title) for name, figure in FIGURES.items()}
StoryState: type[State] = type("StoryState", (State,), _POSITIONS | {"start": param.String("", regex=_START)})
"""Each figure's position under its name, and the valley's two starting angles. Each is empty where it opens."""


class _Section(NamedTuple):
    scene: Scene
    before: Html
    after: Html


_BUILT: dict[str, _Section] = {}
"""They are the same for every reader."""


@dataclass(slots=True)
class StoryFrame(Frame):
    alone: Signal
    """The one figure that a lesson's step shows."""
    figure: dict[str, Placed] = field(default_factory=dict)
    text: dict[str, Html] = field(default_factory=dict)
    more: dict[str, Html] = field(default_factory=dict)


class Story(TeachingPage):
    name = "story"
    state_class = StoryState
    constants: ClassVar = {"figures": FIGURES}
    controls = tuple(FIGURES)

    def draw(self) -> StoryFrame:
        alone = self.step.figure if self.step else ""
        frame = StoryFrame(Signal(alone))
        for name in [alone] if alone else FIGURES:
            if built := self._built(name):
                frame.figure[name] = Placed(built.scene, self._place_in(built.scene, name, self.state))
                frame.text[name], frame.more[name] = built.before, built.after
        return frame

    def step_parts(self) -> set[str]:
        scene = self.step and self.scene(self.step.figure)
        return {*scene.parts, *FIGURES[self.step.figure].former_parts} if self.step and scene else set()

    def body(self, frame: Pieces, **options: Any) -> Markup:
        """Only the first figure comes with the page, so that it shows at once. The others follow over the socket."""
        later = [key for key in frame if key.startswith("figure:")][1:]
        return super().body({key: piece for key, piece in frame.items() if key not in later}, **options)

    def scene(self, name: str) -> Scene | None:
        return built.scene if (built := self._built(name)) else None

    def facts(self, state: Any, step: LessonStep) -> Facts | None:
        if not (scene := self.scene(step.figure)):
            return None
        return {**scene.facts, **scene.positions[self._place_in(scene, step.figure, state)].facts}

    def _built(self, name: str) -> _Section | None:
        if name not in _BUILT:
            results = [self.results.get(spec) for spec in FIGURES[name].specs]
            if all(result is not None for result in results):
                scene, prose = FIGURES[name].scene(*results), macros(f"story/figures/{name}.html")
                _BUILT[name] = _Section(scene, str(prose.before(scene.facts)), str(prose.after(scene.facts)))
        return _BUILT.get(name)

    def _place_in(self, scene: Scene, name: str, state: Any) -> int:
        try:
            place = scene.place(asked := getattr(state, name))
        except ValueError:
            state.apply({name: ""})
            self.notices.append(f"The figure “{FIGURES[name].title}” has no position “{asked}”. Showing its first.")
            return scene.place("")
        if not scene.covers(asked):
            state.apply({name: (nearest := scene.positions[place].value)})
            self.notices.append(f"The figure “{FIGURES[name].title}” does not reach {asked}. Showing {nearest}.")
        return place
