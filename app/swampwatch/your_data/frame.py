"""What the Your data page shows. A part that has a text as its default never stays over from other data."""

from dataclasses import dataclass, field

from swampwatch.shell.frame import Frame, Html, Signal
from swampwatch.your_data.check_panels import Halves, Misfit
from swampwatch.your_data.curve_panels import CurvePanel
from swampwatch.your_data.panels import Fitted


@dataclass(slots=True)
class YourDataFrame(Frame):
    read: Html = ""
    preview: Html = ""
    ways: Html = ""
    verdict: Html = ""
    offers: Html = ""
    held_modes: Html = ""
    set_aside: Html = ""
    steps: Html | None = None
    step_forms: Html | None = None
    check_mode: Html | None = None
    python: Html | None = None
    fitted: Fitted | None = None
    misfit: Misfit | None = None
    halves: Halves = field(default_factory=Halves)
    curves: CurvePanel = field(default_factory=CurvePanel)
    receiving: Signal | None = None
    linkable: Signal | None = None
    unsaved: Signal | None = None
    subject: Signal | None = None
    shelf: Signal | None = None
