"""The numbers that a lesson on this page may quote."""

from collections.abc import Mapping

import numpy as np

from cp_engine.rules.deadline import Deadline
from swampwatch.common.endings import Ending
from swampwatch.common.gallery import Gallery
from swampwatch.lessons.facts import Facts


def swamps_facts(galleries: Mapping[Ending, Gallery], test: Deadline, sweep: int) -> Facts:
    """`sweep` is where the step pauses playback."""
    swamp = galleries[Ending.SWAMP]
    flagged = {kind: int(test.says_boundary(gallery.fired(test)).sum()) for kind, gallery in galleries.items()}
    return {
        "term": float(swamp.trace.largest_term[-1]),
        "growth": float(swamp.trace.largest_term[-1] / np.interp(sweep, swamp.sweeps, swamp.trace.largest_term)),
        "swamp_error": float(swamp.trace.error[-1]),
        "catches": flagged.pop(Ending.SWAMP),
        "alarms": sum(flagged.values()),
        "runs": len(swamp.lengths),
    }
