"""The Your data page: an analyst's own tensor or error trace."""

import base64
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from cp_engine.notation import power
from cp_engine.preparing.steps import Step
from cp_engine.readers import FORMATS, Ambiguous, LabelledTensor, Limits
from cp_engine.readers.error_logs import ErrorLog
from cp_engine.readers.offers import MAX_ORDER
from cp_engine.verdicts.diagnosis import Diagnosis
from swampwatch.captions.error_logs import log_summary
from swampwatch.captions.your_data import EVIDENCE_KEY
from swampwatch.charts.curves import no_curves
from swampwatch.charts.heatmaps import heatmap_chart
from swampwatch.charts.loadings import halves_chart, loadings_chart
from swampwatch.charts.outliers import outliers_chart
from swampwatch.charts.ranks import ranks_chart
from swampwatch.charts.specs import Chart
from swampwatch.jobs.queue import Watcher
from swampwatch.jobs.results import READS
from swampwatch.pages.page import Frame
from swampwatch.pages.teaching import TeachingPage
from swampwatch.rendering.markup import part
from swampwatch.rendering.standalone import VERSION, standalone
from swampwatch.state.your_data import EXAMPLES, MAX_RANK, DataState
from swampwatch.your_data import analysis, curve_panels, downloads, recipe
from swampwatch.your_data.check_panels import MAPS
from swampwatch.your_data.desk import Desk, Subject
from swampwatch.your_data.examples import example
from swampwatch.your_data.tensor_view import TensorView, rank_key, scan_key
from swampwatch.your_data.upload import Upload

_TEXTS = ("read", "verdict", "replication", "offers", "caption", "ways")
"""What must never stay over from other data."""
_STAMPED = ("evidence", "ranks", "loadings", "halves", "outliers", "maps", "curves", "stops")
_UNSAID = {"html:notices": "", "html:ways": "", "busy": False}
"""What a report leaves out."""
_IDLE = ("cancel", "download", "dismiss", "hello")
"""Actions that do not take up work that was cancelled."""


class Data(TeachingPage):
    name = "data"
    state_class = DataState
    state: DataState
    constants: ClassVar = {
        "examples": EXAMPLES, "formats": list(FORMATS), "limits": Limits(), "max_order": MAX_ORDER,
        "max_rank": MAX_RANK, "evidence_key": EVIDENCE_KEY, "maps": MAPS,
    }  # fmt: skip

    def __init__(self, query: Mapping[str, str], watcher: Watcher) -> None:
        super().__init__(query, watcher)
        self._desk = Desk(self.results, self.state)
        self._files: dict[str, Callable[[], bytes]] = {}

    @staticmethod
    def charts() -> list[Chart]:
        return [
            curve_panels.CHART,
            ranks_chart(),
            *(loadings_chart(f"loadings-{axis}") for axis in range(MAX_ORDER)),
            *(halves_chart(f"halves-{place}") for place in range(MAX_ORDER - 1)),
            outliers_chart(),
            *(heatmap_chart(f"map-{name}") for name in MAPS),
        ]

    def draw(self) -> Frame:
        desk, self._files = self._desk, {}
        desk.begin()
        frame: Frame = no_curves(curve_panels.CHART) | {f"html:{name}": "" for name in _TEXTS}
        frame |= {"shown": [], "receiving": False}
        if (upload := self._upload) and not upload.complete:
            frame |= {"receiving": True, "html:read": part("data.receiving", upload)}
        elif isinstance(source := self._source(), Ambiguous):
            frame["html:read"] = part("data.question", desk.name, source.choices)
        elif source:
            frame |= self._log(source) if isinstance(source, ErrorLog) else self._tensor(source)
        subject, earlier = desk.subject, "" if "files-panel" in frame["shown"] else desk.last.name
        return frame | {
            "html:ways": part("data.ways", earlier, desk.is_paused and desk.lacks_some),
            "linkable": not (subject.files or subject.steps),
            "subject": {
                "upload": upload and {"name": upload.name, "size": upload.size},
                "variable": subject.variable,
                "steps": [*map(recipe.form_of, subject.steps)],
            },
        }

    def handle(self, message: Mapping[str, Any]) -> Frame:
        before = self.state.fit_settings()
        if (message.get("set") or {}).get("example", "none") != "none":
            self._desk.subject = Subject()
            self.state.start_afresh()
        extras, action = super().handle(message), message.get("action")
        if action not in _IDLE and (action or self.state.fit_settings() != before):
            self._desk.is_paused = False
        return extras

    def on_begin(self, file: Mapping[str, Any]) -> None:
        """A browser that has lost its connection sends its files `again`, and the page keeps its settings."""
        parts = [(str(name), int(size)) for name, size in file.get("parts", ())]
        upload = Upload(str(file["name"]), int(file["size"]), bool(file["trace"]), parts)
        self._desk.subject, self.notices = Subject(upload), []
        if file.get("again"):
            self.on_restore(file["again"])
        else:
            self.state.start_afresh()

    def on_restore(self, subject: Mapping[str, Any]) -> None:
        self._desk.subject = replace(self._desk.subject, variable=subject["variable"] and str(subject["variable"]))
        self._set_steps([*map(recipe.step_from, subject["steps"][: recipe.MOST_STEPS])])

    def on_chunk(self, text: str) -> None:
        """A piece may still arrive after Cancel has gone back to an earlier upload."""
        if (upload := self._upload) and upload is not self._desk.last.subject.files:
            upload.add(text)

    def on_choose(self, variable: str) -> None:
        self._desk.subject, self.notices = Subject(self._desk.subject.files, str(variable)), []
        self.state.start_afresh()

    def on_prepare(self, form: Mapping[str, Any]) -> None:
        self._set_steps([*self._desk.subject.steps, recipe.step_from(form)])

    def on_undo(self, place: str) -> None:
        self._set_steps([step for at, step in enumerate(self._desk.subject.steps) if str(at) != place])

    def on_cancel(self, _: object) -> None:
        """Go back to the last view that had a verdict, and start nothing that it still lacks."""
        desk = self._desk
        desk.go_back()
        self.notices = [f"The page shows {desk.last.name} as it was." if desk.last.verdict else "Cancelled."]

    def on_resume(self, _: object) -> None:
        self.notices = []

    def on_download(self, name: str) -> Frame:
        return {"download": {"name": f"swampwatch-{name}", "base64": base64.b64encode(self.file(name)).decode()}}

    def file(self, name: str) -> bytes:
        if name not in self._files:
            raise ValueError("That file is not ready yet.")
        return self._files[name]()

    def adopt(self, subject: Subject, report: analysis.Report, found: Diagnosis) -> None:
        """Show what a command has already worked out."""
        desk = self._desk
        desk.subject = subject
        desk.keep(scan_key(desk, self.state), lambda: report)
        desk.keep(rank_key(desk, self.state), lambda: found)
        desk.remember(scan_key(desk, self.state))

    def close(self) -> None:
        self._desk.clear()
        self._files = {}
        super().close()

    def _set_steps(self, steps: Sequence[Step]) -> None:
        if len(steps) > recipe.MOST_STEPS:
            raise ValueError(f"The limit is {recipe.MOST_STEPS} steps. Undo some, or drop several slices in one.")
        self._desk.subject, self.notices = replace(self._desk.subject, steps=tuple(steps)), []
        self.state.slice = 0

    def _source(self) -> analysis.Source | None:
        desk, name = self._desk, self.state.example
        if files := desk.subject.files:
            return desk.ask(desk.source_key, partial(files.read, desk.subject.variable), READS)
        return None if name == "none" else desk.ask(desk.source_key, lambda _: example(name), READS)

    def _tensor(self, tensor: LabelledTensor) -> Frame:
        view = TensorView(self._desk, self.state, tensor)
        view.draw()
        self._files, self.notices = view.files, view.notices or self.notices
        is_whole = "traces.csv" in view.files and (self._desk.is_paused or not self._desk.lacks_some)
        return view.frame | self._finished(view.settings, view.shown, is_whole)

    def _log(self, log: ErrorLog) -> Frame:
        desk, self._files = self._desk, {"traces.csv": partial(downloads.traces_csv, log.traces)}
        desk.remember(desk.source_key)
        read = part("data.read", log_summary(desk.name, log)) + part("data.others", log.variable, log.choices)
        shown = ["curves-panel", "stops-panel", "files-panel"]
        return (
            curve_panels.log_panels(log, self.state) | {"html:read": read} | self._finished("errors only", shown, True)
        )

    def _finished(self, settings: str, shown: list[str], is_whole: bool) -> Frame:
        """Stamps every card for saving, and offers the report once nothing is to come."""
        state, subject = self.state, self._desk.subject
        about = f"δ = {power(state.delta, 3)}, window {state.window}, {settings}"
        if is_whole:
            offline = f"Swampwatch {VERSION}. {about}."
            self._files["report.html"] = lambda: standalone(self, self.body(self.frame() | _UNSAID, offline=offline))
        name = subject.files.name if subject.files else state.described("example")
        stamp = "; ".join([name, *map(repr, subject.steps), about])
        return {f"stamp:{card}-panel": stamp for card in _STAMPED} | {
            "shown": [*shown, "whole-files"] if is_whole else shown
        }

    @property
    def _upload(self) -> Upload | None:
        files = self._desk.subject.files
        return files if isinstance(files, Upload) else None
