"""Steps of preparation as forms and flags give them, and the Python lines that repeat an analysis."""

import csv
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cp_engine import (
    Centre,
    CutScatter,
    Drop,
    Keep,
    LabelledTensor,
    Log,
    LogRatio,
    MarkDiagonal,
    MarkEntries,
    MarkMissing,
    Scale,
    Sqrt,
    Step,
    prepare,
)
from cp_engine.inputs.questions import Answer, Question
from cp_engine.support.notation import typed_number
from cp_engine.support.progress import Progress

KINDS: dict[str, type[Step]] = {
    "centre": Centre, "scale": Scale, "sqrt": Sqrt, "log": Log, "log-ratio": LogRatio, "drop": Drop, "keep": Keep,
    "mark-missing": MarkMissing, "mark-entry": MarkEntries,
    "mark-diagonal": MarkDiagonal, "cut-scatter": CutScatter,
}  # fmt: skip
MOST_STEPS = 100


@dataclass(frozen=True)
class StepResult:
    """What one step did. One that cannot be taken is passed over and kept, since other data or steps may allow it."""

    step: Step
    words: str
    """What it did, or why it could not."""
    is_taken: bool = True
    answers: tuple[Answer, ...] = ()


@dataclass(frozen=True, eq=False)
class Prepared:
    tensor: LabelledTensor
    outcomes: Sequence[StepResult] = ()

    @property
    def taken(self) -> tuple[Step, ...]:
        return tuple(outcome.step for outcome in self.outcomes if outcome.is_taken)


def prepared(tensor: LabelledTensor, steps: Sequence[Step], progress: Progress) -> Prepared:
    outcomes: list[StepResult] = []
    for step in steps:
        progress(len(outcomes) / len(steps))
        try:
            description, tensor = step.described(tensor), prepare(tensor, step)
            outcomes.append(StepResult(step, description))
        except Question as question:
            outcomes.append(StepResult(step, question.problem, False, question.answers))
        except ValueError as refusal:
            outcomes.append(StepResult(step, str(refusal), False))
    return Prepared(tensor, outcomes)


def step_from(form: Mapping[str, Any]) -> Step:
    """Make a step from typed texts, or from `form_of`. A field that is empty keeps its default."""
    kind, mode = KINDS.get(str(form.get("kind"))), str(form.get("mode", ""))
    if kind in (Centre, Scale):
        return kind(mode)  # type: ignore[call-arg]
    if kind is Log:
        return Log(*_numbers(form.get("offset"), 1))
    if kind is LogRatio:
        return LogRatio(mode, *_numbers(form.get("offset"), 1))
    if kind is MarkMissing:
        if str(form.get("value")).strip().lower().lstrip("+-−") in ("inf", "infinity", "∞"):
            return MarkMissing("inf")
        if not (value := _numbers(form.get("value"), 1)):
            raise ValueError("No value was given. Type the one that stands for a missing entry.")
        return MarkMissing(*value)
    if kind is Drop:
        return Drop(mode, *_labels(_not_a_large_number(form.get("slices", ""))))
    if kind is MarkEntries:
        return MarkEntries(*map(_labels, form.get("entries") or [form.get("labels", "")]))
    if kind is MarkDiagonal:
        return MarkDiagonal(str(form.get("first", "")), str(form.get("second", "")))
    if kind is Keep:
        return Keep(mode, _end(form.get("low")), _end(form.get("high")))
    if kind is CutScatter:
        given = {name: _widths(name, form.get(name)) for name in ("rayleigh", "raman")}
        given["shift"] = _numbers(form.get("shift"), 1)
        settings: dict[str, Any] = {name: v if len(v) > 1 else v[0] for name, v in given.items() if v}
        return CutScatter(form.get("emission") or None, form.get("excitation") or None, **settings)
    if kind is Sqrt:
        return Sqrt()
    raise ValueError(f"There is no such step. Choose from {', '.join(KINDS)}.")


def form_of(step: Step) -> dict[str, Any]:
    kind = next(name for name, kind in KINDS.items() if type(step) is kind)
    return {"kind": kind, **vars(step)}


def python_lines(source: str, steps: Sequence[Step], calls: Sequence[str]) -> str:
    """`source` is the call that gives the data, and `calls` use it as `data`."""
    imports = ["import cp_engine as cp", *(["import swampwatch"] if source.startswith("swampwatch") else [])]
    preparing = ["data = cp.prepare(", "    data,", *(f"    cp.{step!r}," for step in steps), ")"] if steps else []
    return "\n".join([*imports, "", f"data = {source}", *preparing, *calls])


def _widths(name: str, value: object) -> tuple[float, ...]:
    if isinstance(value, str) and (pair := re.fullmatch(r"(\d+),(\d+)", value.strip())):
        two, one = " ".join(pair.groups()), ".".join(pair.groups())
        answers = [Answer(f"Use {pair[1]} and {pair[2]} nm", name, two), Answer(f"Use {one} nm", name, one)]
        raise Question(f"“{pair[0][:40]}” could be two widths or one.", answers)
    return _numbers(re.sub(r"(?<=\.\d),|,(?=\d+\.)", " ", value) if isinstance(value, str) else value, 2)


def _not_a_large_number(slices: object) -> object:
    if isinstance(slices, str) and re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text := slices.strip()):
        one, several = text.replace(",", ""), text.replace(",", ", ")
        answers = [Answer(f"Drop slice {one}", "slices", one), Answer(f"Drop slices {several}", "slices", several)]
        raise Question(f"“{text[:40]}” could be one slice or several.", answers)
    return slices


def _numbers(value: object, most: int) -> tuple[float, ...]:
    """Numbers are split by spaces, since a comma may stand within one."""
    text = re.sub(r",\s|;|\band\b|\bnm\b|cm⁻¹", " ", str("" if value is None else value))
    words = value if isinstance(value, list | tuple) else text.split()
    try:
        numbers = tuple(typed_number(str(word)) for word in words)
    except ValueError:
        numbers = None
    if numbers is None or len(numbers) > most or not all(abs(number) < 1e300 for number in numbers):
        raise ValueError(f"“{str(value)[:40]}” is not {'a number' if most == 1 else 'one number or two'}. Mend it.")
    return tuple(int(number) if number.is_integer() and abs(number) < 1e15 else number for number in numbers)


def _labels(value: Any) -> list[str]:
    """Typed ones have commas between them, and quotes around one that has a comma of its own."""
    words = (
        next(csv.reader([" ".join(value.splitlines())], skipinitialspace=True), []) if isinstance(value, str) else value
    )
    return [label for word in words if (label := str(word).strip())]


def _end(value: object) -> float | str | None:
    """A number if it is one, and else a label."""
    try:
        return next(iter(_numbers(value, 1)), None)
    except ValueError:
        return str(value).strip()
