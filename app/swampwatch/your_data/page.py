"""The Your data page: an analyst's own tensor or error trace."""

import base64
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

from cp_engine import __version__
from cp_engine.inputs.questions import Question, naming_the_file
from cp_engine.preparing.steps import Step
from cp_engine.readers import FORMATS, LabelledTensor, Limits, Reading
from cp_engine.readers.error_logs import ErrorLog
from cp_engine.readers.reading import MAX_ORDER
from cp_engine.store.error_curves import ErrorCurves
from cp_engine.store.grid import STARTS
from cp_engine.support.notation import power
from cp_engine.verdicts.diagnosis import Diagnosis
from swampwatch.jobs.queue import Watcher
from swampwatch.jobs.results import READS
from swampwatch.shell.frame import Pieces, Signal
from swampwatch.shell.markup import part
from swampwatch.shell.standalone import standalone
from swampwatch.shell.teaching import TeachingPage
from swampwatch.your_data import analysis, curve_panels, downloads, recipe
from swampwatch.your_data.captions import EVIDENCE_KEY
from swampwatch.your_data.check_panels import MAPS
from swampwatch.your_data.desk import Desk, GivenTensor, Subject, View
from swampwatch.your_data.examples import example
from swampwatch.your_data.frame import YourDataFrame
from swampwatch.your_data.log_captions import log_summary, log_verdict
from swampwatch.your_data.state import EXAMPLES, MAX_RANK, DataState
from swampwatch.your_data.tensor_view import TensorView, rank_key, scan_key
from swampwatch.your_data.upload import Upload

_UNSAID = {"html:notices": "", "html:ways": "", "busy": False}
"""What a report leaves out."""
_MOST_RESTORED = 100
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
    controls = ("presets", "nonnegative", "delta", "window", "marks", "zoom", "player")
    parts = (
        "inputs",
        "preparation",
        "checks",
        *(
            f"{card}-panel"
            for card in ("evidence", "ranks", "loadings", "halves", "outliers", "maps", "curves", "stops", "files")
        ),
    )

    def __init__(self, query: Mapping[str, str], watcher: Watcher) -> None:
        super().__init__(query, watcher)
        self._desk = Desk(self.results, self.state)
        self._files: dict[str, Callable[[], bytes]] = {}
        self.model: Diagnosis | None = None
        """The fit that was last drawn, with its steps."""
        self._read: LabelledTensor | None = None
        self._asked = ""
        """A question about a step that was typed, with its buttons."""

    def draw(self) -> YourDataFrame:
        desk, upload, self._files = self._desk, self._upload, {}
        desk.begin()
        self.model = self._read = None
        frame = YourDataFrame(optional=[], receiving=Signal(None))
        if upload and not upload.complete:
            frame.read = part("your_data.receiving", upload)
            frame.receiving = Signal({"upload": upload.announced, "from": len(upload.data)})
        elif isinstance(source := self._source(), Question):
            frame.read = part("your_data.question", source)
        elif isinstance(source, ErrorLog):
            self._draw_log(source, frame)
        elif source:
            self._draw_tensor(source, frame)
        elif desk.subject.files and desk.is_paused:
            frame.read = part("your_data.read", f"{desk.name} has not been read.")
        subject, was_cancelled = desk.subject, desk.is_paused and desk.lacks_some
        frame.ways = self._asked + part("your_data.ways", desk.shelf[::-1], was_cancelled, subject.reading.answers)
        frame.linkable, frame.unsaved = Signal(not (subject.files or subject.steps)), Signal(desk.has_steps)
        frame.subject = Signal(subject.for_the_browser())
        frame.shelf = Signal(
            [view.subject.for_the_browser() | {"name": view.name, "settings": view.settings} for view in desk.shelf]
        )
        return frame

    def handle(self, message: Mapping[str, Any]) -> Pieces:
        before, action = self.state.fit_settings(), message.get("action")
        if (message.get("set") or {}).get("example", "none") != "none":
            self._put_aside()
        if action not in _IDLE:
            self._asked = ""
        extras = super().handle(message)
        if action not in _IDLE and (action or self.state.fit_settings() != before):
            self._desk.is_paused = False
        return extras

    def on_begin(self, file: Mapping[str, Any]) -> None:
        if self.results.has_failed:  # its error must not stand beside this file's
            self._put_aside()
        with naming_the_file(str(file["name"])[-200:]):
            upload = Upload(file)
        self._put_aside()
        self._desk.subject, self.notices = Subject(upload), []

    def on_restore(self, kept: Mapping[str, Any]) -> None:
        """Take back what a browser held while its connection was lost. A file is sent again once it is needed."""
        self._desk.subject = _restored(kept["subject"])
        self._desk.shelf = []
        for view in kept["shelf"][-_MOST_RESTORED:]:
            settings = {str(name): str(text) for name, text in view["settings"].items()}
            self._desk.shelf.append(View(str(view["name"])[:300], _restored(view), settings))

    def on_chunk(self, text: str) -> None:
        """A piece may still arrive after Cancel has gone back to an earlier upload."""
        if (upload := self._upload) and not upload.complete:
            upload.add(text)

    def on_choose(self, variable: str) -> None:
        self.on_answer({"variable": str(variable)})

    def on_answer(self, answers: Mapping[str, Any]) -> None:
        """Read the same files another way. The steps stay."""
        self._desk.change(reading=self._desk.subject.reading.answered(answers))
        self.state.param.update(rank=0, sweep=0, slice=0)
        self.notices = []

    def on_take_back(self, option: str) -> None:
        """Forget one answer, so that its question is put again."""
        self._desk.change(reading=self._desk.subject.reading.without(option))
        self.on_answer({})

    def on_prepare(self, form: Mapping[str, Any]) -> None:
        """A form says `after` how many steps it adds its own. A button says nothing, and adds none that is there."""
        steps = self._desk.subject.steps
        try:
            step = recipe.step_from(form)
        except Question as question:
            self._asked = part("your_data.question", question, "prepare", form)
            return
        if step not in steps[int(form.get("after", 0)) :]:
            self._set_steps([*steps, step])

    def on_amend(self, answer: Mapping[str, Any]) -> None:
        """Answer the question that a step has put."""
        self._set_steps(
            [
                recipe.step_from(recipe.form_of(step) | dict(answer)) if name == answer["step"] else step
                for name, step in self._named_steps().items()
            ]
        )

    def on_undo(self, which: str) -> None:
        self._set_steps([step for name, step in self._named_steps().items() if name != which])

    def on_cancel(self, _: object) -> None:
        """Stop the work, and keep the data and its steps. A setting that needs a fit goes back to what it was."""
        desk, self.notices = self._desk, ["Cancelled."]
        if (upload := self._upload) and not upload.complete:
            desk.subject = Subject()
            for view in desk.shelf[-1:]:
                desk.take_up(view)
        elif desk.last.verdict and desk.last.subject == desk.subject and desk.last.name == desk.name:
            self.state.apply(desk.last.settings)
        desk.is_paused = True

    def on_take_up(self, token: str) -> None:
        for view in [view for view in self._desk.shelf if view.token == token]:
            self._put_aside()
            self._desk.take_up(view)
            self.notices = []

    def on_resume(self, _: object) -> None:
        self.notices = []

    def on_download(self, name: str) -> Pieces:
        return {"download": {"name": f"swampwatch-{name}", "base64": base64.b64encode(self.file(name)).decode()}}

    def file(self, name: str) -> bytes:
        if name not in self._files:
            raise ValueError("That file is not ready yet.")
        return self._files[name]()

    def take(self, tensor: LabelledTensor | None) -> None:
        """Work on a tensor that a program holds, or on none. The program has chosen the settings, so they stay."""
        settings = self.state.fit_settings() | {"example": "none"}
        self._put_aside()
        self.state.apply(settings)
        self._desk.is_paused = False
        self._desk.subject = Subject(None if tensor is None else GivenTensor("your tensor", tensor, []))

    @property
    def tensor(self) -> LabelledTensor | None:
        """The data that was last drawn, before any step."""
        files = self._desk.subject.files
        return files.tensor if isinstance(files, GivenTensor) else self._read

    def adopt(self, subject: Subject, done: recipe.Prepared, report: analysis.Report, found: Diagnosis) -> None:
        """Show what a command has already worked out."""
        desk = self._desk
        desk.subject = subject
        desk.keep(scan_key(desk, self.state, subject.steps), lambda: report)
        desk.keep(rank_key(desk, self.state, subject.steps), lambda: found)
        desk.keep((*desk.source_key, subject.steps, "prepared"), lambda: done)
        desk.remember(scan_key(desk, self.state, subject.steps))

    def close(self) -> None:
        self._desk.clear()
        self._files, self._read = {}, None
        super().close()

    def _put_aside(self) -> None:
        upload = self._upload
        self._desk.put_aside(is_readable=not upload or (upload.complete and not self.results.has_failed))

    def _named_steps(self) -> dict[str, Step]:
        """As "2 of 3", which names no step once one has come or gone."""
        steps = self._desk.subject.steps
        return {f"{place} of {len(steps)}": step for place, step in enumerate(steps, 1)}

    def _set_steps(self, steps: Sequence[Step]) -> None:
        if len(steps) > recipe.MOST_STEPS:
            raise ValueError(f"The limit is {recipe.MOST_STEPS} steps. Undo some, or drop several slices in one.")
        self._desk.change(steps=tuple(steps))
        self.state.slice, self.notices = 0, []

    def _source(self) -> "analysis.Source | None":
        desk, name = self._desk, self.state.example
        if files := desk.subject.files:
            return desk.ask(desk.source_key, partial(files.read, desk.subject.reading), READS)
        return None if name == "none" else desk.ask(desk.source_key, lambda _: example(name), READS)

    def _draw_tensor(self, tensor: LabelledTensor, frame: YourDataFrame) -> None:
        view = TensorView(self._desk, self.state, tensor, frame)
        view.draw()
        self.model, self._read = view.model, tensor
        self._files, frame.optional = view.files, view.shown
        if "traces.csv" in view.files and (self._desk.is_paused or not self._desk.lacks_some):
            self._offer_report(frame, f"{view.settings}, {STARTS} ALS starts from seed {self.state.seed}")

    def _draw_log(self, log: ErrorLog, frame: YourDataFrame) -> None:
        desk, self._files = self._desk, {"traces.csv": partial(downloads.traces_csv, log.traces)}
        desk.remember(desk.source_key)
        runs = ErrorCurves.from_traces(log.traces)
        frame.read = part("your_data.read", log_summary(desk.name, log))
        frame.read += part("your_data.others", log.variable, log.choices)
        frame.verdict = part("shell.caption", *log_verdict(log)[1:])
        frame.curves, frame.last_sweep = curve_panels.of_log(log, runs, self.state, desk.title), runs.cap
        frame.optional = ["curves-panel", "stops-panel", "files-panel"]
        self._offer_report(frame, "errors only")

    def _offer_report(self, frame: YourDataFrame, settings: str) -> None:
        """Offer the report for saving, once no result is still to come."""
        rule = f"δ = {power(self.state.delta, 3)}, window {self.state.window}"
        offline = f"Swampwatch {__version__}. {rule}, {settings}."
        self._files["report.html"] = lambda: standalone(self, self.body(self.frame() | _UNSAID, offline=offline))
        frame.optional = [*(frame.optional or ()), "whole-files"]

    @property
    def _upload(self) -> Upload | None:
        files = self._desk.subject.files
        return files if isinstance(files, Upload) else None


def _restored(kept: Mapping[str, Any]) -> Subject:
    steps = tuple(map(recipe.step_from, kept["steps"][: recipe.MOST_STEPS]))
    return Subject(Upload(kept["file"]) if kept.get("file") else None, Reading().answered(kept["reading"]), steps)
