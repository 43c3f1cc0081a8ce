"""What the deadline test says of the runs on the Swamps page."""

from collections.abc import Sequence

import numpy as np

from cp_engine.rules.deadline import Deadline
from cp_engine.support.notation import counted, listed, percent
from cp_engine.tensors import EXACT
from swampwatch.common.endings import Ending
from swampwatch.common.gallery import Gallery

_MEANINGS = {
    Ending.ORDINARY: "The terms are unlike.",
    Ending.FLOOR: "There is noise, and one term too many.",
    Ending.PLATEAU: "The cosine is {cosine:g}, and the spread {spread:g}.",
    Ending.SWAMP: "No best two-term fit exists.",
    Ending.STALL: "The cosine is 0.99, so even its last fall is too slow to finish.",
}


def run_caption(gallery: Gallery, test: Deadline) -> tuple[str, str, str, str]:
    """The kind of run, how the one drawn ends, the test's verdict on it, and the style for that verdict."""
    kind, fired = gallery.spec.ending, int(gallery.fired(test)[gallery.shown])
    meaning = _MEANINGS[kind].format(cosine=gallery.spec.cosine, spread=gallery.spec.spread)
    if kind is Ending.SWAMP and gallery.spec.ridge:
        meaning = "The ridge gives this swamp a best fit, so its terms can come to rest."
    ending = f"Run {gallery.shown + 1} ends at {percent(gallery.trace.error[-1], 1)}"
    if kind is Ending.PLATEAU:
        ending += f"; {np.sum(gallery.errors <= EXACT)} of {len(gallery.errors)} reach an exact fit"
    if test.says_boundary(fired):
        verdict, style = ("● Caught", "catch") if kind is Ending.SWAMP else ("✕ A false alarm", "alarm")
        verdict += f" at sweep {fired:,}."
    else:
        verdict, style = "○ Missed" if kind is Ending.SWAMP else "○ Rightly passed", "passed"
        verdict += f": the test fires late, at sweep {fired:,}." if fired else ": the test never fires."
    return kind.words.capitalize(), f"{meaning} {ending}.", verdict, style


def strip_caption(galleries: Sequence[Gallery], test: Deadline) -> tuple[str, str]:
    if test.deadline <= test.window:
        return (
            "The test cannot fire in time.",
            f"It reads the last {counted(test.window, 'sweep')}, so it cannot fire before its window ends, at sweep "
            f"{test.window + 1:,}. Move the deadline later, or shorten the window.",
        )
    flagged = {gallery.spec.ending: test.says_boundary(gallery.fired(test)) for gallery in galleries}
    catches, alarms = flagged.pop(Ending.SWAMP), sum(int(flags.sum()) for flags in flagged.values())
    ridged = (
        " The ridge ends the swamps, but the test may fire before it takes hold." if galleries[0].spec.ridge else ""
    )
    each = listed([f"{flags.sum()} of {len(flags)} {kind.words} runs" for kind, flags in flagged.items()])
    return (
        f"The deadline test: {counted(int(catches.sum()), 'catch', 'catches')}, {counted(alarms, 'false alarm')}",
        f"By sweep {test.deadline:,} the test flags {catches.sum()} of {len(catches)} swamps. It also flags {each}, "
        f"which are not swamps.{ridged}",
    )
