"""The Your data page: an analyst's own tensor or error trace."""

import base64
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from cp_engine.experiments.error_curves import ErrorCurves
from cp_engine.experiments.grid import STARTS
from cp_engine.notation import power
from cp_engine.readers import FORMATS, Ambiguous, LabelledTensor, Limits
from cp_engine.readers.error_logs import ErrorLog
from cp_engine.readers.offers import MAX_ORDER
from cp_engine.rules.rule import Rule
from cp_engine.rules.window import Window
from cp_engine.tensors import EXACT
from cp_engine.trace import Trace
from cp_engine.verdicts.diagnosis import Diagnosis
from swampwatch.captions import error_logs as log_captions
from swampwatch.captions import your_data as captions
from swampwatch.captions.stops import stop_caption
from swampwatch.charts import curves
from swampwatch.charts.loadings import loadings_chart
from swampwatch.charts.look_ahead import bound_frame, bound_layers
from swampwatch.charts.ranks import ranks_chart
from swampwatch.charts.specs import Chart
from swampwatch.jobs.queue import Watcher
from swampwatch.jobs.results import READS
from swampwatch.pages.page import Frame
from swampwatch.pages.teaching import TeachingPage
from swampwatch.rendering.markup import part
from swampwatch.rendering.plain_text import csv_text
from swampwatch.rendering.standalone import VERSION, standalone
from swampwatch.state.your_data import EXAMPLES, MAX_RANK, DataState
from swampwatch.your_data import analysis, downloads, panels
from swampwatch.your_data.desk import Desk, Subject
from swampwatch.your_data.examples import example
from swampwatch.your_data.upload import Upload

_CURVES = curves.curves_chart(*bound_layers("curves"), curves.OTHER_RULES_LAYER)
_UNSAID = {"html:notices": "", "html:ways": "", "busy": False}
"""What a report leaves out."""


class Data(TeachingPage):
    name = "data"
    state_class = DataState
    state: DataState
    constants: ClassVar = {
        "examples": EXAMPLES, "formats": list(FORMATS), "limits": Limits(), "max_order": MAX_ORDER,
        "max_rank": MAX_RANK, "evidence_key": captions.EVIDENCE_KEY,
    }  # fmt: skip

    def __init__(self, query: Mapping[str, str], watcher: Watcher) -> None:
        super().__init__(query, watcher)
        self._desk = Desk(self.results)
        self._files: dict[str, Callable[[], bytes]] = {}

    @staticmethod
    def charts() -> list[Chart]:
        return [_CURVES, ranks_chart(), *(loadings_chart(f"loadings-{mode}") for mode in range(MAX_ORDER))]

    def draw(self) -> Frame:
        desk, self._files = self._desk, {}
        desk.begin()
        upload = desk.subject.upload
        frame: Frame = curves.no_curves(_CURVES) | dict.fromkeys(["html:verdict", "html:caption", "html:read"], "")
        frame |= {"shown": [], "receiving": False, "linkable": not upload}
        frame["subject"] = upload and {"name": upload.name, "size": upload.size, "variable": desk.subject.variable}
        if upload and not upload.complete:
            return frame | {"receiving": True, "html:read": part("data.receiving", upload)}
        source = self._source()
        if isinstance(source, Ambiguous):
            frame["html:read"] = part("data.question", self._name, source.choices)
        elif isinstance(source, ErrorLog):
            frame |= self._log(source)
        elif source:
            frame |= self._tensor(source)
        can_go_back = desk.last.verdict and not frame["html:verdict"] and desk.last.name != self._name
        return frame | {
            "html:ways": part("data.ways", can_go_back and desk.last.name, desk.is_paused and desk.lacks_some)
        }

    def handle(self, message: Mapping[str, Any]) -> Frame:
        before, chosen = self._settings, (message.get("set") or {}).get("example", "none")
        if chosen != "none":
            self._desk.subject = Subject()
        extras = super().handle(message)
        if message.get("action") not in (None, "cancel", "download", "dismiss") or (
            message.get("set") and self._settings != before
        ):
            self._desk.is_paused = False
        return extras

    def on_begin(self, file: Mapping[str, Any]) -> None:
        """A browser that has lost its connection sends its file `again`, with what had been chosen."""
        parts = [(str(name), int(size)) for name, size in file.get("parts", ())]
        upload, again = Upload(str(file["name"]), int(file["size"]), bool(file["trace"]), parts), file.get("again")
        self._desk.subject, self.notices = Subject(upload, again and again.get("variable")), []
        if not again:
            self.state.start_afresh()

    def on_chunk(self, text: str) -> None:
        if (upload := self._desk.subject.upload) and (
            not upload.complete or upload is not self._desk.last.subject.upload
        ):
            upload.add(text)

    def on_choose(self, variable: str) -> None:
        self._desk.subject = replace(self._desk.subject, variable=str(variable))
        self.state.start_afresh()

    def on_cancel(self, _: object) -> None:
        """Go back to the last view that had a verdict, and start nothing that it still lacks."""
        desk = self._desk
        desk.subject, desk.is_paused = desk.last.subject, True
        self.state.apply(desk.last.settings or {"example": "none"})
        self.notices = [f"Cancelled. The page shows {desk.last.name} as it was." if desk.last.verdict else "Cancelled."]

    def on_resume(self, _: object) -> None:
        self.notices = []

    def on_download(self, name: str) -> Frame:
        if name not in self._files:
            raise ValueError("That file is not ready yet.")
        return {"download": {"name": f"swampwatch-{name}", "base64": base64.b64encode(self._files[name]()).decode()}}

    def close(self) -> None:
        self._desk.clear()
        self._files = {}
        super().close()

    def _source(self) -> analysis.Source | None:
        subject, key = self._desk.subject, self._key("source")
        if subject.upload:
            return self._desk.ask(key, partial(subject.upload.read, subject.variable), READS)
        return (
            None if self.state.example == "none" else self._desk.ask(key, partial(example, self.state.example), READS)
        )

    def _tensor(self, tensor: LabelledTensor) -> Frame:
        state, desk = self.state, self._desk
        summary = captions.tensor_summary(self._name, tensor)
        frame: Frame = {"html:read": part("data.read", summary) + part("data.others", tensor.variable, tensor.choices)}
        key = self._key("scan", state.max_rank)
        if not (report := desk.fit(key, analysis.scan, tensor, state.max_rank)):
            return frame
        found = report.diagnoses[state.rank if state.rank in report.diagnoses else report.rank]
        self._files = downloads.factor_files(found, tensor)
        modes = [f"mode-{axis}" for axis in range(len(tensor.modes))]
        frame |= panels.verdict_panels(report, found) | panels.term_panels(tensor, found)
        frame |= dict.fromkeys(
            ["stamp:evidence-panel", "stamp:ranks-panel"], self._stamp(f"largest rank {state.max_rank}")
        )
        frame |= {"stamp:loadings-panel": self._stamp(f"rank {found.rank}")}
        shown = ["tensor-results", "tensor-files", "marks", "files-panel", *modes]
        if starts := self._starts(tensor, found):
            shown += ["curves-panel", "whole-files"]
        desk.remember(self._name, self._settings, key)
        return frame | starts | {"shown": shown}

    def _starts(self, tensor: LabelledTensor, found: Diagnosis) -> Frame:
        state, rank = self.state, found.rank
        if not (
            traces := self._desk.fit(self._key("curves", rank, state.seed), analysis.curves, tensor, rank, state.seed)
        ):
            return {}
        runs = ErrorCurves.from_traces(traces, analysis.sweep_cap(tensor.values, rank), found.error)
        settings = f"rank {rank} shown, largest rank {state.max_rank}, {STARTS} ALS starts from seed {state.seed}"
        return (
            self._curves(runs, traces, settings, found.error_floor)
            | bound_frame("curves", found.error_floor, runs.cap)
            | {"html:caption": part("common.caption", *stop_caption(runs, self._rule))}
        )

    def _log(self, log: ErrorLog) -> Frame:
        best, runs = log_captions.best_trace(log), ErrorCurves.from_traces(log.traces)
        rules = log_captions.trace_rules(self._rule)
        self._desk.remember(self._name, self._settings, self._key("source"))
        return self._curves(runs, log.traces, "errors only", others=rules[1:]) | {
            "shown": ["curves-panel", "stops-panel", "files-panel", "whole-files"],
            "html:read": part("data.read", log_captions.log_summary(self._name, log))
            + part("data.others", log.variable, log.choices),
            "html:verdict": part("common.caption", *log_captions.log_verdict(log)[1:]),
            "csv:stops": csv_text(log_captions.stop_numbers(best, rules)),
            "stamp:stops-panel": self._stamp(self.state.described("window")),
            "html:stops": part("data.stops", log_captions.stop_rows(best, rules)),
        }

    def _curves(
        self, runs: ErrorCurves, traces: list[Trace], settings: str, bound: float = 0, others: Sequence[Rule] = ()
    ) -> Frame:
        state, rule = self.state, self._rule
        others = others or curves.other_rules(state.marks, Window, rule.window)
        about = f"Swampwatch {VERSION}. δ = {power(rule.delta, 3)}, window {rule.window}, {settings}."
        self._files["traces.csv"] = lambda: downloads.traces_csv(traces)
        self._files["report.html"] = lambda: standalone(self, self.body(self.frame() | _UNSAID, offline=about))
        y_range = curves.error_range(runs, *([bound] if bound > EXACT else [])) if state.zoom else curves.WHOLE_AXIS
        return (
            curves.runs_frame(runs, y_range)
            | curves.stops_frame(runs, rule, y_range)
            | curves.others_frame(runs, others)
            | {
                "html:legend": part("common.legend", curves.curves_legend(runs, rule, others)),
                "stamp:curves-panel": self._stamp(f"{rule.label}, {state.described('window')}, {settings}"),
            }
        )

    def _key(self, *more: Hashable) -> Hashable:
        subject = self._desk.subject
        return (subject.upload.token if subject.upload else self.state.example, subject.variable, *more)

    def _stamp(self, settings: str) -> str:
        upload = self._desk.subject.upload
        return f"{upload.name if upload else self.state.described('example')}; {settings}"

    @property
    def _name(self) -> str:
        upload = self._desk.subject.upload
        return upload.name if upload else f"the example “{EXAMPLES.get(self.state.example)}”"

    @property
    def _settings(self) -> dict[str, str]:
        return {name: text for name, text in self.state.texts().items() if name in self.state.needing_fits}

    @property
    def _rule(self) -> Window:
        return Window(self.state.delta, self.state.window)
