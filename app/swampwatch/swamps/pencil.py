"""The pencil test beside the deadline test: its count on the same runs, and its eigenvalues."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from cp_engine.problems import Turning
from cp_engine.support.notation import counted
from cp_engine.theory.pencil_test import pencil_test
from swampwatch.common.eigenvalues import eigenvalues_plot
from swampwatch.common.endings import Ending
from swampwatch.common.gallery import Gallery
from swampwatch.figure.plot import Plot


def pencil_caption(galleries: Sequence[Gallery]) -> tuple[str, str]:
    flagged = {gallery.spec.ending: int(gallery.boundaries.sum()) for gallery in galleries}
    catches, alarms = flagged.pop(Ending.SWAMP), sum(flagged.values())
    return (
        f"The pencil test: {counted(catches, 'catch', 'catches')}, {counted(alarms, 'false alarm')}",
        "It looks at each run's tensor, before any sweep. A best fit needs eigenvalues that are real and apart.",
    )


def pencil_of(gallery: Gallery, setting: str) -> tuple[str, Plot]:
    run = int(gallery.shown)
    plot = eigenvalues_plot(gallery.eigenvalues[run], "swamp" if gallery.boundaries[run] else "good", setting)
    return f"The {gallery.spec.ending}'s are {gallery.pencils[run]}.", plot


@cache
def turning() -> tuple[str, Plot]:
    found = pencil_test(Turning().tensor(), 2)
    plot = eigenvalues_plot(
        np.asarray(found.eigenvalues), "swamp" if found.boundary else "good", "two slices a rotation apart, rank 2"
    )
    return f"Another swamp's are {found.kind}.", plot
