"""The Your data page: an analyst's own tensor or error trace."""

import base64
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, TypeVar

import param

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
from cp_engine.verdicts.evidence import evidence_rows
from swampwatch.captions import your_data as captions
from swampwatch.captions.stops import stop_caption
from swampwatch.charts.curves import (
    OTHER_RULES_LAYER,
    WHOLE_AXIS,
    curves_chart,
    curves_legend,
    error_range,
    other_rules,
    others_frame,
    runs_frame,
    stops_frame,
)
from swampwatch.charts.loadings import loadings_chart, loadings_frame, loadings_legend
from swampwatch.charts.look_ahead import bound_frame, bound_layers
from swampwatch.charts.ranks import ranks_chart, ranks_frame
from swampwatch.charts.specs import Chart
from swampwatch.jobs.queue import Watcher
from swampwatch.jobs.results import READS, SCANS
from swampwatch.pages.page import Frame
from swampwatch.pages.teaching import TeachingPage
from swampwatch.rendering.markup import part
from swampwatch.rendering.plain_text import csv_text
from swampwatch.rendering.standalone import VERSION, standalone
from swampwatch.state.base import WindowState, choice
from swampwatch.your_data import analysis, downloads
from swampwatch.your_data.examples import EXAMPLES, example
from swampwatch.your_data.isolation import isolated
from swampwatch.your_data.upload import Upload

T = TypeVar("T")
MAX_RANK = 20


class DataState(WindowState):
    example = choice("none", "Example", {"none": "none"} | EXAMPLES)
    rank = param.Integer(0, bounds=(0, MAX_RANK + 2), doc="The rank shown; 0 is the one named.")
    max_rank = param.Integer(10, bounds=(1, MAX_RANK), label="Largest rank")
    zoom = param.Boolean(True, label="Fit the axis")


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
        self._upload: Upload | None = None
        self._variable: str | None = None
        self._files: dict[str, Callable[[], bytes]] = {}

    @staticmethod
    def charts() -> list[Chart]:
        loadings = [loadings_chart(f"loadings-{mode}") for mode in range(MAX_ORDER)]
        return [curves_chart(*bound_layers("curves"), OTHER_RULES_LAYER), ranks_chart(), *loadings]

    def draw(self) -> Frame:
        self._files = {}
        name, source = self._source()
        frame: Frame = {"shown": [], "html:read": "", "html:verdict": "", "receiving": False}
        if self._upload and not self._upload.complete:
            return frame | {"receiving": True, "html:read": part("data.receiving", self._upload)}
        if isinstance(source, Ambiguous):
            return frame | {"html:read": part("data.question", name, source.choices)}
        if isinstance(source, ErrorLog):
            return frame | self._log(source) | {"html:read": part("data.read", captions.log_summary(name, source))}
        if source:
            return (
                frame | self._tensor(source) | {"html:read": part("data.read", captions.tensor_summary(name, source))}
            )
        return frame

    def on_begin(self, file: Mapping[str, Any]) -> None:
        self._forget()
        self._upload = Upload(str(file["name"]), int(file["size"]), bool(file["trace"]))

    def on_chunk(self, text: str) -> None:
        if self._upload:
            self._upload.add(text)

    def on_choose(self, variable: str) -> None:
        self._variable = str(variable)

    def on_cancel(self, _: object) -> None:
        self._forget()
        self.notices = ["Cancelled."]

    def on_download(self, name: str) -> Frame:
        if name not in self._files:
            raise ValueError("That file is not ready yet.")
        return {"download": {"name": f"swampwatch-{name}", "base64": base64.b64encode(self._files[name]()).decode()}}

    def close(self) -> None:
        self._upload, self._files = None, {}
        super().close()

    def _forget(self) -> None:
        self._upload, self._variable, self.notices = None, None, []
        self.state.param.update(example="none", rank=0, sweep=0)

    def _source(self) -> tuple[str, LabelledTensor | ErrorLog | Ambiguous | None]:
        if self.state.example != "none":
            self._upload = None
            return f"the example “{EXAMPLES[self.state.example]}”", self.results.call(example, self.state.example)
        if not (upload := self._upload) or not upload.complete:
            return "", None
        key = (upload.token, self._variable)
        return upload.name, self.results.private(key, partial(upload.read, self._variable), READS)

    def _compute(self, function: Callable[..., T], tensor: LabelledTensor, *args: int) -> T | None:
        """Only an example's results may be seen by other browsers."""
        key = (function, self._upload.token if self._upload else self.state.example, self._variable, *args)
        ask = self.results.private if self._upload else self.results.shared
        return ask(key, lambda progress: isolated(function, tensor.values, *args, progress=progress), SCANS)

    def _tensor(self, tensor: LabelledTensor) -> Frame:
        if not (report := self._compute(analysis.scan, tensor, self.state.max_rank)):
            return {}
        choice, rank = report.choice, self.state.rank if self.state.rank in report.diagnoses else report.rank
        found, evidence = report.diagnoses[rank], choice.evidence | report.diagnoses
        errors, floors = ({r: getattr(one, name) for r, one in evidence.items()} for name in ("error", "error_floor"))
        frame = ranks_frame(errors, {r: floor for r, floor in floors.items() if floor}, choice.rank, True, zoom=True)
        frame |= {
            "shown": [
                "tensor-results",
                "curves-panel",
                "tensor-files",
                "marks",
                *(f"mode-{m}" for m in range(len(tensor.modes))),
            ],
            "html:verdict": part("data.verdict", choice.explanation),
            "html:evidence": part("data.evidence", evidence_rows(report.diagnoses.values()), rank),
            "csv:evidence": csv_text(captions.evidence_numbers(report.diagnoses.values())),
            **dict.fromkeys(
                ["stamp:evidence-panel", "stamp:ranks-panel"], self._stamp(f"largest rank {self.state.max_rank}")
            ),
            "stamp:loadings-panel": self._stamp(f"rank {rank}"),
            "html:regime": part("data.regime", found),
            "html:terms": part("common.legend", loadings_legend(found.weights)),
            "html:loadings-title": part("data.read", f"Loadings at rank {rank}"),
        }
        for mode, (title, labels, factor) in enumerate(zip(tensor.modes, tensor.labels, found.factors)):
            frame |= loadings_frame(f"loadings-{mode}", factor, labels) | {
                f"html:title-{mode}": part("data.read", title)
            }
        self._files = {
            "factors.npz": lambda: downloads.factors_npz(found),
            "factors.csv": lambda: downloads.factors_csv(found, tensor),
        }
        if not (traces := self._compute(analysis.curves, tensor, rank, self.state.seed)):
            return frame | {"mark:stale": ["curves-panel"]}
        runs = ErrorCurves.from_traces(traces, analysis.sweep_cap(tensor.values, rank), found.error)
        settings = (
            f"rank {rank} shown, largest rank {self.state.max_rank}, {STARTS} ALS starts from seed {self.state.seed}"
        )
        frame |= self._curves(runs, traces, settings, found.error_floor)
        caption = part("common.caption", *stop_caption(runs, self._rule))
        return frame | bound_frame("curves", found.error_floor, runs.cap) | {"html:caption": caption}

    def _log(self, log: ErrorLog) -> Frame:
        best, runs = captions.best_trace(log), ErrorCurves.from_traces(log.traces)
        rules = captions.trace_rules(self._rule)
        return (
            self._curves(runs, log.traces, "errors only", others=rules[1:])
            | bound_frame("curves", 0, runs.cap)
            | {
                "shown": ["curves-panel", "stops-panel"],
                "html:verdict": part("common.caption", *captions.trace_verdict(best)[1:]),
                "html:caption": "",
                "csv:stops": csv_text(captions.stop_numbers(best, rules)),
                "stamp:stops-panel": self._stamp(self.state.described("window")),
                "html:stops": part("data.stops", captions.stop_rows(best, rules)),
            }
        )

    def _curves(
        self, runs: ErrorCurves, traces: list[Trace], settings: str, bound: float = 0, others: Sequence[Rule] = ()
    ) -> Frame:
        state, rule = self.state, self._rule
        others = others or other_rules(state.marks, Window, rule.window)
        about = f"Swampwatch {VERSION}. δ = {power(rule.delta, 3)}, window {rule.window}, {settings}."
        self._files["traces.csv"] = lambda: downloads.traces_csv(traces)
        self._files["report.html"] = lambda: standalone(self, self.body(self.frame(), offline=about))
        y_range = error_range(runs, *([bound] if bound > EXACT else [])) if state.zoom else WHOLE_AXIS
        legend = part("common.legend", curves_legend(runs, rule, others))
        return (
            runs_frame(runs, y_range)
            | stops_frame(runs, rule, y_range)
            | others_frame(runs, others)
            | {
                "html:legend": legend,
                "stamp:curves-panel": self._stamp(f"{rule.label}, {state.described('window')}, {settings}"),
            }
        )

    def _stamp(self, settings: str) -> str:
        return f"{self._upload.name if self._upload else self.state.described('example')}; {settings}"

    @property
    def _rule(self) -> Window:
        return Window(self.state.delta, self.state.window)
