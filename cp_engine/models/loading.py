"""Read a saved model, of any release. Nothing in a file is ever run.

| version | .npz | .csv |
|---|---|---|
| 1 | The terms alone | The terms, with their modes and labels |
| 2 | A comment adds modes, labels, the constraint and the steps' names | The same as 1 |
| 3 | A record adds what the steps learned | The same record |
| 4 | It adds the warnings, and the places that no sample had | The same, with the sum of each row |
"""

import ast
from base64 import b64decode
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from cp_engine.inputs.slices import Labels, Slices
from cp_engine.models import files
from cp_engine.models.misses import Misses
from cp_engine.models.model import Model, Unstated
from cp_engine.preparing import STEPS
from cp_engine.preparing.steps import LearnedStep
from cp_engine.tensors import Array, Factors


def load(path: str | PathLike[str]) -> Model:
    """Read a model that `Model.save`, a command or the page has saved.

    Parameters
    ----------
    path : str or path
        A .npz or .csv file, from this release or an earlier one.

    Returns
    -------
    Model
        Its `unstated` lists what an earlier release did not record. `project` asks for that, if it matters.

    Examples
    --------
    >>> cp.fit(cp.prepare(cp.Peaks().tensor(), cp.Sqrt()), 2).save("model.npz")
    >>> cp.load("model.npz").steps
    (Sqrt(),)
    """
    path = Path(path)
    contents = files.read(path)
    try:
        return _model(*contents)
    except (KeyError, ValueError, IndexError, TypeError) as problem:
        raise files.not_a_model(path) from problem


def _model(weights: Array, factors: Factors, about: dict[str, Any]) -> Model:
    unstated = {Unstated[name] for name in about.get("unstated", ())}
    needed = {Unstated.ORDER: "labels", Unstated.CONSTRAINT: "nonnegative", Unstated.STEPS: "steps"}
    unstated |= {each for each, key in needed.items() if key not in about}
    try:
        steps = tuple(_learned_step(each, about.get("missing") == 0) for each in about.get("steps", ()))
    except (SyntaxError, KeyError):  # version 2 cut a long step short, and a caller's own step is not known here
        steps, unstated = (), unstated | {Unstated.STEPS}
    return Model(
        weights,
        factors,
        modes=tuple(about.get("modes", ())),
        labels=_labels(about.get("labels", ())),
        nonnegative=tuple(about.get("nonnegative", ())),
        steps=steps,
        data_notes=tuple(about.get("notes", ())),
        warnings=tuple(about.get("warnings", ())),
        diverges=about.get("diverges", False),
        missing=about.get("missing", 0),
        misses=tuple(Misses(*each) for each in about.get("misses", ())),
        unstated=tuple(each for each in Unstated if each in unstated),
    )


def _learned_step(record: str | dict[str, Any], was_complete: bool) -> LearnedStep:
    """Version 2 holds only the Python that makes the step."""
    record = {"step": record} if isinstance(record, str) else record
    call = ast.parse(record["step"], mode="eval").body
    if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name):
        raise SyntaxError(record["step"])
    named = {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
    step = STEPS[call.func.id](*map(ast.literal_eval, call.args), **named)
    before, numbers = record.get("before"), record.get("numbers")
    slices = Slices(tuple(before["shape"]), tuple(before["modes"]), _labels(before["labels"])) if before else None
    texts = record.get("empty", {} if was_complete else None)
    empty = None if texts is None else {int(axis): b64decode(text) for axis, text in texts.items()}
    return LearnedStep(step, slices, None if numbers is None else np.array(numbers, float), empty)


def _labels(lists: list[list[str] | None]) -> Labels:
    return tuple(tuple(labels) if labels else None for labels in lists)
