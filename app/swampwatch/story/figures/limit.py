"""Two terms that come ever closer to a target, and never arrive."""

from types import SimpleNamespace

from cp_engine.support.notation import number, percent
from swampwatch.figure.marks import Dots, Label, Line
from swampwatch.figure.plot import Axis, Cube, Plot, face_peak
from swampwatch.figure.scene import Position, Scene
from swampwatch.shell.state import as_text
from swampwatch.story.computing import StorySpec, boundary
from swampwatch.story.figure import Figure


def scene(found: SimpleNamespace) -> Scene:
    epsilons, sizes, full, positions = boundary.EPSILONS, found.sizes.max(axis=1), 1.5 * face_peak(found.target), []
    for epsilon, terms, pair, error in zip(epsilons, found.terms, found.sizes, found.errors):
        cubes = {
            name: Cube(each, full, "three")
            for name, each in zip(("first", "second", "sum"), (*terms, terms.sum(axis=0)))
        }
        marks = {"sizes": [Dots(epsilon, pair.max(), "swamp"), Dots(epsilon, error)]}
        notes = {"first": f"size {number(pair[0])}", "second": f"size {number(pair[1])}", "target": "size 1"}
        notes["sum"] = f"error {percent(error)}"
        caption = (
            f"At ε = {number(epsilon)}, the two terms miss the target by {percent(error)}. "
            f"The larger of them is {number(pair.max())} times the target's size."
        )
        positions.append(Position(as_text(epsilon), number(epsilon), caption, marks, panels=cubes, notes=notes))
    late = 2 * len(epsilons) // 3
    lines = [
        Line(epsilons, sizes, "swamp", "the larger term", width="thick"),
        Line(epsilons, found.errors, name="the error", width="thick"),
        Label(epsilons[late], sizes[late], "swamp", text="size of the larger term"),
        Label(epsilons[late], found.errors[late], text="error", side="below"),
    ]
    plot = Plot(Axis("ε", (1.15, 0.0087), True), Axis("size ÷ target", (0.004, 150), True, shows="ticks"), lines)
    return Scene(
        {"target": Cube(found.target, full, "three"), "sizes": plot}, positions, {"": 2}, "a forward difference"
    )


FIGURE = Figure("A swamp", (StorySpec(boundary.limit),), scene, dial="Shift ε")
