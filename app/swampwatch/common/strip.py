"""The sweep at which the deadline test fires, for every start of each kind of run."""

from collections.abc import Sequence
from dataclasses import replace

from cp_engine.rules.deadline import Deadline
from cp_engine.trace import DEFAULT_CAP
from swampwatch.common.endings import Ending
from swampwatch.common.gallery import Gallery
from swampwatch.figure.marks import ANY, Dots, Guide, Mark
from swampwatch.figure.plot import Axis, Key, Plot

CATCH, ALARM = Key("swamp", "circle", "a catch"), Key("bad", "x", "a false alarm")
LATE, NEVER = Key("grey", "circle", "fires late", True), Key("grey", "square", "never fires (at its last sweep)", True)
LEGEND = [CATCH, ALARM, LATE, NEVER]


def firing(ending: Ending, sweep: int, test: Deadline) -> Key:
    if not test.says_boundary(sweep):
        return LATE if sweep else NEVER
    return CATCH if ending is Ending.SWAMP else ALARM


def strip_plot(galleries: Sequence[Gallery], test: Deadline, setting: str = "", is_live: bool = False) -> Plot:
    """In a live one, a click draws that run, and the runs that are drawn have rings."""
    marks: list[Mark] = [Guide(test.deadline, ANY, tag="deadline", text="deadline", side="right", dashed=True)]
    for gallery in galleries:
        ending, firings = gallery.spec.ending, gallery.fired(test).tolist()
        for run, (sweep, length) in enumerate(zip(firings, gallery.lengths.tolist())):
            what = f"fires at sweep {sweep:,}" if sweep else f"never fires in {length:,} sweeps"
            name = f"{ending.words} run {run + 1} {what}"
            tone, shape, _, is_hollow = firing(ending, sweep, test)
            assert shape != "line"
            marks.append(
                Dots(sweep or length, str(ending), tone, name, dodge=(run, len(firings)),
                     tag="catches" if ending is Ending.SWAMP else "alarms", shape=shape, hollow=is_hollow, size="small",
                     sets=[{"run": f"{ending}-{run + 1}"}] * is_live)
            )  # fmt: skip
        if is_live:
            run = int(gallery.shown)
            place = firings[run] or int(gallery.lengths[run]), str(ending)
            marks.append(Dots(*place, tag="drawn", dodge=(run, len(firings)), size="large", hollow=True))
    x = Axis("sweep at which the test fires", (0.9 * min(10, test.window, test.deadline), 1.3 * DEFAULT_CAP), log=True)
    y = Axis.of("kind of run", {str(each.spec.ending): each.spec.ending.words for each in reversed(galleries)}, "ticks")
    return Plot(x, replace(y, range=(-0.5, len(galleries) - 0.25)), marks, setting)
