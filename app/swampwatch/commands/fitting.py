"""What `rank` and `diagnose` share: reading and preparing before the fits, and checking and saving after them."""

import shlex
import sys
from argparse import Namespace
from dataclasses import fields
from typing import Any

from cp_engine import Evidence, LabelledTensor, Model, Step, prepare, split_half
from cp_engine.checks.split_half import splittable
from cp_engine.constraints import Modes
from cp_engine.inputs.observed import observed
from cp_engine.inputs.questions import naming_the_file, ways_to
from cp_engine.inputs.slices import Slices
from cp_engine.models.seeing import as_the_model_sees
from cp_engine.readers import Limits, Reading, read_paths
from cp_engine.support.summaries import Rows
from cp_engine.verdicts.diagnosis import Diagnosis
from swampwatch.commands import progress_bar, saving
from swampwatch.commands.reporting import as_flags, naming_the_flag, preview, report
from swampwatch.your_data.analysis import Report
from swampwatch.your_data.captions import EVIDENCE_KEY, tensor_summary
from swampwatch.your_data.desk import GivenTensor, Subject
from swampwatch.your_data.recipe import step_from


class CommandInput:
    """The files of a command, read and taken through its steps."""

    def __init__(self, options: Namespace) -> None:
        answers = {f.name: getattr(options, f.name) for f in fields(Reading) if f.name not in ("holds", "limits")}
        reading = Reading(**answers, limits=Limits(options.max_entries))
        with naming_the_flag():
            raw = read_paths(options.file, reading)
        name = options.file[0].resolve().name if len(options.file) == 1 else f"{len(options.file):,} files"
        self.name = name
        self._options, self._preview = options, preview(raw)
        self._files = GivenTensor(name, raw, [path.name or str(path) for path in options.file])
        if sys.stderr.isatty():  # someone is watching, and can stop a long fit of the wrong tensor
            print(self._preview, end="\n\n", file=sys.stderr)
            self._preview *= not sys.stdout.isatty()
        spectra = {side: getattr(options, side) for side in ("emission", "excitation") if getattr(options, side)}
        with naming_the_flag(lambda answer: shlex.quote(str(answer.value))):
            steps = tuple(_step(raw, kind, words | spectra) for kind, words in options.steps)
        self._subject = Subject(self._files, reading, steps)
        with naming_the_flag(), naming_the_file(name):
            self.tensor = prepare(raw, *steps)


class Analysis(CommandInput):
    def __init__(self, options: Namespace) -> None:
        saving.check_targets(options)
        super().__init__(options)
        raw, self.nonnegative = self._files.tensor, asked_modes(self.tensor.slices, options.nonnegative)
        with naming_the_file(self.name):
            data = observed(self.tensor)
        self._axis = 0 if options.split_half is None else raw.typed_axis(options.split_half)
        if options.split_half is not None:
            splittable(data, self._axis)

    def finish(self, values: dict[str, Any], verdict: str, rows: Rows, fit: Evidence, scanned: Report | None) -> None:
        """`scanned` is needed for the report."""
        options, tensor, raw = self._options, self.tensor, self._files.tensor
        read = {"variable": tensor.variable, "shape": tensor.shape, "modes": tensor.modes, "missing": tensor.missing}
        values = read | {"notes": tensor.notes, "nonnegative": bool(self.nonnegative)} | values
        values["nonnegative_modes"] = [tensor.modes[axis] for axis in fit.nonnegative]
        if options.split_half is not None:
            with progress_bar("split-half") as progress:
                fitted = as_the_model_sees(tensor, fit)
                halves = split_half(fitted, fit.rank, self._axis, progress=progress, nonnegative=self.nonnegative)
            verdict += f" {halves.explanation}"
            values["split_half"] = {
                name: getattr(halves, name) for name in ("congruence", "replicates", "is_too_few", "explanation")
            }
        if options.loadings:
            labels = [tensor.slice_labels(axis) for axis in range(len(tensor.modes))]
            factors = [factor.tolist() for factor in fit.factors]
            values["loadings"] = {
                "rank": fit.rank,
                "weights": fit.weights.tolist(),
                "labels": labels,
                "factors": factors,
            }
        if options.save_factors:
            fit.save(options.save_factors, options.overwrite)
        if scanned and isinstance(fit, Diagnosis):
            saving.save_report(options, self._subject, raw, scanned, fit, self._axis)
        ways = [ways_to(raw.alternatives, as_flags)] if raw.alternatives else []
        summary = " ".join([tensor_summary(self._files.name, raw), *ways, *tensor.notes[len(raw.notes) :]])
        if options.save_factors:
            summary += f" The factors of rank {fit.rank} are in {options.save_factors}."
        report(options, values, verdict, summary, rows, EVIDENCE_KEY, self._preview)


def evidence_fields(evidence: Evidence) -> dict[str, Any]:
    of_the_model = {"set_aside", *(f.name for f in fields(Model))}
    names = [f.name for f in fields(evidence) if f.name not in of_the_model]
    return {name: getattr(evidence, name) for name in (*names, "explained")}


def _step(tensor: LabelledTensor, kind: str, words: dict[str, Any]) -> Step:
    modes = {
        name: tensor.modes[tensor.typed_axis(words[name])]
        for name in ("mode", "first", "second", "emission", "excitation")
        if name in words
    }
    return step_from({"kind": kind, **words} | modes)


def asked_modes(slices: Slices, words: bool | list[str]) -> Modes:
    return words if isinstance(words, bool) else [*map(slices.typed_axis, words)]
