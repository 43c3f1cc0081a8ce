"""The deadline test on plateaus and on swamps."""

import numpy as np

from cp_engine.rules.deadline import Deadline
from cp_engine.store.grid import DEADLINES
from cp_engine.support.notation import counted
from swampwatch.common.curves import error_axis, sweep_axis
from swampwatch.common.endings import Ending
from swampwatch.common.gallery import Gallery, GallerySpec
from swampwatch.common.strip import strip_plot
from swampwatch.figure.marks import ANY, Dots, Guide, Label, Line, Mark, Tone
from swampwatch.figure.plot import Axis, Plot
from swampwatch.figure.scene import Position, Scene
from swampwatch.story.figure import Figure

_TONES: tuple[Tone, ...] = ("ink", "swamp")


def scene(plateau: Gallery, swamp: Gallery) -> Scene:
    errors, terms = list[Mark](), list[Mark]()
    for gallery, tone in zip((plateau, swamp), _TONES):
        name, trace, sweeps = str(gallery.spec.ending), gallery.trace, gallery.sweeps
        at, stop = np.flatnonzero(trace.error > 1e-5)[-1], int(gallery.window_stop)
        errors += [
            Line(sweeps, trace.error, tone, name, tag=name, width="thick"),
            Dots(stop, np.interp(stop, sweeps, trace.error), "bad", "the stop", tag=name, shape="inverted_triangle"),
            Label(sweeps[at], trace.error[at], tone, tag=name, text=name, side="above" if gallery is swamp else "left"),
        ]
        terms += [
            Line(sweeps, trace.largest_term, tone, name, tag=name, width="thick"),
            Label(sweeps[-1], trace.largest_term[-1], tone, tag=name, text=name),
        ]
    positions = [_position(Deadline(deadline=deadline), plateau, swamp) for deadline in DEADLINES]
    panels = {
        "error": Plot(sweep_axis(), error_axis(1e-6), errors),
        "term": Plot(sweep_axis(), Axis("largest term ÷ data", (0.3, 30), True, shows="ticks"), terms),
    }
    opening = DEADLINES.index(Deadline.deadline)
    facts = {**positions[opening].facts, "threshold": Deadline.threshold, "window": Deadline.window}
    return Scene(panels, positions, {"": opening}, "the plateaus and swamps of the Swamps page", facts)


def _position(test: Deadline, plateau: Gallery, swamp: Gallery) -> Position:
    catches, alarms = (int(test.says_boundary(gallery.fired(test)).sum()) for gallery in (swamp, plateau))
    runs = len(swamp.lengths)
    caption = (
        f"By sweep {test.deadline:,} the test has caught {catches} of {runs} swamps (●), and raised "
        f"{counted(alarms, 'false alarm')} (✕) among {runs} fits that do have an answer."
    )
    if test.deadline <= test.window:
        caption = f"The test reads the last {test.window} sweeps, so it cannot fire by sweep {test.deadline}."
    facts = {"catches": catches, "alarms": alarms, "runs": runs, "deadline": test.deadline}
    link = f"?page=swamps&deadline={test.deadline}"
    marks, strip = {"term": [Guide(test.deadline, ANY, dashed=True)]}, {"strip": strip_plot([swamp, plateau], test)}
    return Position(
        str(test.deadline), f"sweep {test.deadline:,}", caption, marks, panels=strip, link=link, facts=facts
    )


FIGURE = Figure(
    "Can growing terms give a swamp away?",
    (GallerySpec(Ending.PLATEAU), GallerySpec(Ending.SWAMP)),
    scene,
    dial="Deadline",
    folded=True,
    elsewhere="Swamps",
)
