"""One drawing of a tensor: its preparation, verdict, terms and checks, each as soon as its fits are ready."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any

from cp_engine.checks.split_half import SplitHalf
from cp_engine.experiments.error_curves import ErrorCurves
from cp_engine.experiments.grid import STARTS
from cp_engine.preparing.scatter import CutScatter, wavelength_axes
from cp_engine.readers import LabelledTensor
from cp_engine.verdicts.diagnosis import Diagnosis
from swampwatch.captions.your_data import tensor_summary
from swampwatch.jobs.results import READS
from swampwatch.rendering.markup import part
from swampwatch.state.your_data import DataState
from swampwatch.your_data import analysis, check_panels, curve_panels, downloads, panels, recipe
from swampwatch.your_data.desk import Desk

_SPLIT_UNASKED = 500_000
"""Entries. Past this, the eleven fits of a split-half take long enough to ask first."""


class TensorView:
    def __init__(self, desk: Desk, state: DataState, raw: LabelledTensor) -> None:
        self._desk, self._state, self._raw = desk, state, raw
        self.frame: dict[str, Any] = {}
        self.shown = ["preparation"]
        self.files: dict[str, Callable[[], bytes]] = {}
        self.notices: list[str] = []
        self.settings = ""
        """What its fits were made with, in words."""

    def draw(self) -> None:
        desk, state = self._desk, self._state
        if not (tensor := self._prepared()):
            return
        if not (report := desk.fit(scan_key(desk, state), analysis.scan, tensor, state.max_rank, state.nonnegative)):
            return
        rank = state.rank or report.rank
        found = report.diagnoses.get(rank)
        if not (found := found or desk.fit(rank_key(desk, state), analysis.one_rank, tensor, rank, state.nonnegative)):
            self.frame["html:verdict"] = part("data.verdict", report.choice.explanation)
            return
        kind = "non-negative, " if state.nonnegative else ""
        self.settings = f"{kind}rank {rank} shown, largest rank {state.max_rank}"
        self.files = downloads.factor_files(found, tensor)
        self.frame |= desk.keep(
            self._key("terms", report, found), partial(panels.fit_panels, tensor, report, found, state.nonnegative)
        )
        self.shown += ["tensor-results", "tensor-files", "marks", "files-panel"]
        self.shown += [f"mode-{axis}" for axis in range(len(tensor.modes))]
        axis = min(state.mode, len(tensor.modes)) - 1
        self._draw_misfit(tensor, found, axis)
        self._draw_curves(tensor, found)
        calls = self._calls(report, found, tensor.modes[axis], self._draw_halves(tensor, rank, axis))
        lines = recipe.python_lines(desk.python_source, desk.subject.steps, calls)
        self.frame["html:python"] = part("data.read", lines)
        desk.remember(scan_key(desk, state))

    def _prepared(self) -> LabelledTensor | None:
        """A step that cannot be taken is undone, with a notice."""
        desk, raw = self._desk, self._raw
        steps = desk.subject.steps
        summary = part("data.read", tensor_summary(desk.name, raw))
        self.frame["html:read"] = summary + part("data.others", raw.variable, raw.choices)
        work = partial(recipe.prepared, raw, steps)
        if not (done := desk.ask(self._key("prepared"), work, READS) if steps else recipe.Prepared(raw, [])):
            return None
        if done.problem:
            taken = len(done.descriptions)
            self.notices.append(f"That step was not taken. {done.problem}")
            desk.subject = replace(desk.subject, steps=steps[:taken] + steps[taken + 1 :])
            return self._prepared()
        self.frame |= desk.keep(self._key("preparation"), partial(_preparation_panels, raw, done))
        return done.tensor

    def _draw_misfit(self, tensor: LabelledTensor, found: Diagnosis, axis: int) -> None:
        state = self._state
        key = (*scan_key(self._desk, state), "misfit", found.rank, axis, state.slice)
        self.frame["html:check-mode"] = part("data.check_mode", tensor.modes, axis)
        self.shown += ["checks", "misfit"]
        self.files |= check_panels.misfit_files(tensor, found, axis, state.slice)
        if pieces := self._desk.ask(key, partial(check_panels.misfit_panels, tensor, found, axis, state.slice), READS):
            self.frame |= pieces
        elif self._desk.last.verdict == scan_key(self._desk, state):
            self.frame["mark:stale"] = ["outliers-panel", "maps-panel"]
        else:
            self.shown.remove("misfit")

    def _draw_curves(self, tensor: LabelledTensor, found: Diagnosis) -> None:
        state = self._state
        settings = found.rank, state.nonnegative, state.seed
        self.settings += f", {STARTS} ALS starts from seed {state.seed}"
        if traces := self._desk.fit(self._key("curves", *settings), analysis.curves, tensor, *settings):
            runs = ErrorCurves.from_traces(traces, analysis.sweep_cap(tensor.values, found.rank), found.error)
            self.frame |= curve_panels.starts_panels(runs, found, state)
            self.files["traces.csv"] = partial(downloads.traces_csv, traces)
            self.shown.append("curves-panel")

    def _draw_halves(self, tensor: LabelledTensor, rank: int, axis: int) -> bool:
        """Returns whether there is a split-half to show."""
        settings, desk = (rank, self._state.nonnegative, axis), self._desk
        if tensor.values.size > _SPLIT_UNASKED and not self._state.split:
            self.frame["html:halves-says"] = part("data.ask_split")
            return False
        if not (found := desk.fit(self._key("halves", *settings), analysis.halves, tensor, *settings)):
            self.frame["html:halves-says"] = part("data.read", "The halves have not been fitted yet.")
            return False
        pieces, shown = desk.keep(self._key("halves shown", found), partial(check_panels.halves_panels, tensor, found))
        self.frame |= pieces
        self.shown += shown
        if isinstance(found, SplitHalf):
            self.files |= check_panels.halves_files(tensor, found)
        return isinstance(found, SplitHalf)

    def _calls(self, report: analysis.Report, found: Diagnosis, mode: str, is_split: bool) -> list[str]:
        rank, constraint = found.rank, ", nonnegative=True" if self._state.nonnegative else ""
        fit = f"diagnoses[{rank}]" if rank in report.diagnoses else f"cp.diagnose(data, {rank}{constraint})"
        calls = [
            f"choice, diagnoses = cp.examine(data, max_rank={report.max_rank}{constraint})",
            f"fit = {fit}",
            f"outliers = cp.outliers(data, fit, mode={mode!r})",
        ]
        return [*calls, f"halves = cp.split_half(data, {rank}, mode={mode!r}{constraint})"] if is_split else calls

    def _key(self, *more: Hashable) -> Hashable:
        return (*self._desk.key, *more)


def scan_key(desk: Desk, state: DataState) -> tuple[Hashable, ...]:
    return (*desk.key, "scan", state.max_rank, state.nonnegative)


def rank_key(desk: Desk, state: DataState) -> Hashable:
    return (*desk.key, "rank", state.rank, state.nonnegative)


def _preparation_panels(raw: LabelledTensor, done: recipe.Prepared) -> dict[str, Any]:
    tensor = done.tensor
    left_out = [note for note in tensor.notes[len(raw.notes) :] if note[:-1] not in done.descriptions]
    return {
        "html:steps": part("data.steps", done.descriptions, tensor.shape, tensor.missing, left_out),
        "html:step-forms": part("data.step_forms", tensor.modes, len(wavelength_axes(tensor)) == 2 and CutScatter()),
    }
