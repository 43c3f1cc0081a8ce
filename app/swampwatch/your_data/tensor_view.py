"""One drawing of a tensor: its preparation, verdict, terms and checks, each as soon as its fits are ready."""

from collections.abc import Callable, Hashable
from functools import partial

import numpy as np

from cp_engine.checks.split_half import SplitHalf
from cp_engine.preparing.scatter import CutScatter, wavelength_axes
from cp_engine.preparing.selections import MarkMissing
from cp_engine.preparing.steps import Step
from cp_engine.readers import LabelledTensor
from cp_engine.store.error_curves import ErrorCurves
from cp_engine.store.grid import STARTS
from cp_engine.support.notation import listed, shape
from cp_engine.verdicts.diagnosis import Diagnosis
from swampwatch.jobs.results import READS
from swampwatch.shell.markup import part
from swampwatch.your_data import analysis, check_panels, curve_panels, downloads, panels, recipe
from swampwatch.your_data.captions import tensor_summary
from swampwatch.your_data.desk import Desk
from swampwatch.your_data.frame import YourDataFrame
from swampwatch.your_data.state import DataState, modes_text

_MARK_INFINITE = "Mark the infinite entries as missing"
_SPLIT_UNASKED = 500_000
"""Entries. Past this, the eleven fits of a split-half take long enough to ask first."""


class TensorView:
    def __init__(self, desk: Desk, state: DataState, raw: LabelledTensor, frame: YourDataFrame) -> None:
        self._desk, self._state, self._raw, self._frame = desk, state, raw, frame
        self.shown = ["preparation"]
        self.files: dict[str, Callable[[], bytes]] = {}
        self.taken: tuple[Step, ...] = ()
        self.model: Diagnosis | None = None
        self.settings = ""
        """What its fits were made with, in words."""

    def draw(self) -> None:
        desk, state = self._desk, self._state
        if not (tensor := self._prepared()):
            return
        try:
            held = state.held_modes(tensor)
        except ValueError as refusal:
            self._frame.verdict = part("your_data.verdict", f"The non-negative modes cannot be set. {refusal}")
            return
        order, scan = len(tensor.modes), scan_key(desk, state, self.taken)
        switches = [(name, axis in held, modes_text({*held} ^ {axis}, order)) for axis, name in enumerate(tensor.modes)]
        self._frame.held_modes = part("your_data.held_modes", switches) if held else ""
        if desk.keep(self._key("infinite"), lambda: {"has": np.isinf(tensor.values).any()})["has"]:
            self._frame.offers = part("your_data.offers", [(recipe.form_of(MarkMissing(np.inf)), _MARK_INFINITE)], 0)
        asked = held, state.keep_suspects
        if not (report := desk.run("Fitting the ranks", scan, analysis.scan, tensor, state.rank_limit, *asked)):
            return
        rank, key = state.rank or report.rank, rank_key(desk, state, self.taken)
        found = report.diagnoses.get(rank)
        found = found or desk.run(f"Fitting rank {rank}", key, analysis.one_rank, tensor, rank, *asked)
        self._frame.verdict = part("your_data.verdict", report.choice.explanation)
        if not found:
            return
        self._frame.set_aside = part("your_data.set_aside", found.set_aside, state.keep_suspects)
        where = f" in {listed([tensor.modes[axis] for axis in held])}" if 0 < len(held) < order else ""
        kind = f"non-negative{where}, " if held else ""
        self.settings = f"{kind}rank {rank} shown, largest rank {state.max_rank}"
        self.settings += ", suspect entries kept" * state.keep_suspects
        self.model, self.files = found, downloads.factor_files(found)
        fitted = partial(panels.fitted, tensor, report, found, self._setting)
        self._frame.fitted = desk.keep(self._key("terms", report, found), fitted)
        self.shown += ["tensor-results", "tensor-files", "marks", "files-panel"]
        self.shown += [f"mode-{axis}" for axis in range(len(tensor.modes))]
        axis = min(state.mode, len(tensor.modes)) - 1
        self._draw_misfit(tensor, found, axis)
        self._draw_curves(tensor, found)
        calls = self._calls(report, found, tensor.modes[axis], self._draw_halves(tensor, found, axis))
        lines = recipe.python_lines(desk.python_source, self.taken, calls)
        self._frame.python = part("your_data.read", lines)
        desk.remember(scan)

    def _prepared(self) -> LabelledTensor | None:
        desk, raw, steps, frame = self._desk, self._raw, self._desk.subject.steps, self._frame
        frame.read, frame.preview = desk.keep((*desk.source_key, "as read"), partial(_as_read, desk.name, raw))
        key = (*desk.source_key, steps, "prepared")
        prepare = partial(desk.run, "Preparing the data", key, recipe.prepared, raw, steps, queue=READS)
        if not (done := prepare() if steps else recipe.Prepared(raw)):
            waiting = [recipe.StepResult(step, str(step)) for step in steps]
            frame.steps, frame.step_forms = part("your_data.steps", waiting, ""), _step_forms(raw, len(steps))
            return None
        self.taken = done.taken
        frame.steps, frame.step_forms = desk.keep((*key, "shown"), partial(_preparation, raw, done))
        return done.tensor

    def _draw_misfit(self, tensor: LabelledTensor, found: Diagnosis, axis: int) -> None:
        state = self._state
        scan = scan_key(self._desk, state, self.taken)
        key = (*scan, "misfit", found.rank, axis, state.slice)
        self._frame.check_mode = part("your_data.check_mode", tensor.modes, axis)
        self.shown += ["checks", "misfit"]
        self.files |= check_panels.misfit_files(tensor, found, axis, state.slice)
        work = partial(check_panels.misfit, tensor, found, axis, state.slice, self._setting)
        if misfit := self._desk.ask(key, work, READS):
            self._frame.misfit = misfit
        elif self._desk.last.verdict == scan:
            self._frame.stale = ["outliers-panel", "maps-panel"]
        else:
            self.shown.remove("misfit")

    def _draw_curves(self, tensor: LabelledTensor, found: Diagnosis) -> None:
        state = self._state
        settings = found.rank, found.nonnegative, state.seed
        if traces := self._desk.run(
            "Running ALS", self._key("curves", found.set_aside, *settings), analysis.curves, tensor, found, state.seed
        ):
            runs = ErrorCurves.from_traces(traces, analysis.sweep_cap(tensor.values, found.rank), found.error)
            setting = f"{self._setting}, {STARTS} ALS starts from seed {state.seed}"
            self._frame.curves = curve_panels.of_starts(runs, found.error_floor, state, setting)
            self._frame.last_sweep = runs.cap
            self.files["traces.csv"] = partial(downloads.traces_csv, traces)
            self.shown.append("curves-panel")

    def _draw_halves(self, tensor: LabelledTensor, fit: Diagnosis, axis: int) -> bool:
        """Returns whether there is a split-half to show."""
        rank, desk = fit.rank, self._desk
        key = self._key("halves", fit.set_aside, rank, fit.nonnegative, axis)
        if tensor.values.size > _SPLIT_UNASKED and not self._state.split:
            self._frame.halves.halves_says = part("your_data.ask_split")
            return False
        if not (found := desk.run("Fitting the halves", key, analysis.halves, tensor, fit, axis)):
            self._frame.halves.halves_says = part("your_data.read", "The halves have not been fitted yet.")
            return False
        halves = partial(check_panels.halves, tensor, found, rank, axis, self._setting)
        self._frame.halves = desk.keep(self._key("halves shown", found, rank, axis), halves)
        if drawn := len(self._frame.halves.halves):
            self.shown += ["halves-key", *(f"half-{place}" for place in range(drawn))]
        if isinstance(found, SplitHalf):
            self.files |= check_panels.halves_files(tensor, found)
        return isinstance(found, SplitHalf)

    def _calls(self, report: analysis.Report, found: Diagnosis, mode: str, is_split: bool) -> list[str]:
        rank, held = found.rank, [found.modes[axis] for axis in found.nonnegative]
        constraint = f", nonnegative={len(held) == len(found.modes) or held}" if held else ""
        asked = constraint + ", keep_suspects=True" * self._state.keep_suspects
        fit = f"diagnoses[{rank}]" if rank in report.diagnoses else f"cp.diagnose(data, {rank}{asked})"
        calls = [
            f"choice, diagnoses = cp.examine(data, max_rank={report.max_rank}{asked})",
            f"fit = {fit}",
            f"outliers = cp.outliers(data, fit, mode={mode!r})",
        ]
        fitted = "cp.prepare(data, *fit.set_aside)" if found.set_aside else "data"
        return [*calls, f"halves = cp.split_half({fitted}, {rank}, mode={mode!r}{constraint})"] if is_split else calls

    @property
    def _setting(self) -> str:
        return "; ".join([self._desk.title, *map(str, self.taken), self.settings])

    def _key(self, *more: Hashable) -> Hashable:
        return (*self._desk.source_key, self.taken, *more)


def scan_key(desk: Desk, state: DataState, taken: tuple[Step, ...]) -> tuple[Hashable, ...]:
    return (*desk.source_key, taken, "scan", state.max_rank, state.nonnegative, state.keep_suspects)


def rank_key(desk: Desk, state: DataState, taken: tuple[Step, ...]) -> Hashable:
    return (*desk.source_key, taken, "rank", state.rank, state.nonnegative, state.keep_suspects)


def _as_read(name: str, raw: LabelledTensor) -> tuple[str, str]:
    choices = part("your_data.others", raw.variable, raw.choices) + part("your_data.answers", raw.alternatives)
    preview = part("your_data.preview", raw.mode_rows(), *raw.corner())
    return part("your_data.read", tensor_summary(name, raw)) + choices, preview


def _preparation(raw: LabelledTensor, done: recipe.Prepared) -> tuple[str, str]:
    tensor, said = done.tensor, {outcome.words for outcome in done.outcomes}
    missing = f", with {tensor.missing:,} missing" if tensor.missing else ""
    left_out = (note for note in tensor.notes[len(raw.notes) :] if note[:-1] not in said)
    leaves = " ".join([f"That leaves {shape(tensor.shape)}{missing}.", *left_out]) if done.taken else ""
    return part("your_data.steps", done.outcomes, leaves), _step_forms(tensor, len(done.outcomes))


def _step_forms(tensor: LabelledTensor, count: int) -> str:
    spectral = [tensor.modes[axis] for axis in wavelength_axes(tensor)]
    return part("your_data.step_forms", tensor.modes, count, spectral, CutScatter())
