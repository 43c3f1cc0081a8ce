"""Read a saved model, of any release. Nothing in a file is ever run.

| version | .npz | .csv |
|---|---|---|
| 1 | The terms alone | The terms, with their modes and labels |
| 2 | A comment adds modes, labels, the constraint and the steps' names | The same as 1 |
| 3 | A record adds what the steps learned | The same record |
"""

import ast
import csv
import io
import json
import re
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from cp_engine.inputs.questions import Refusal
from cp_engine.inputs.slices import Labels, Slices
from cp_engine.models.files import RECORD_MARK, VERSION
from cp_engine.models.misses import Misses
from cp_engine.models.model import Model, Unstated
from cp_engine.preparing import STEPS
from cp_engine.preparing.steps import LearnedStep
from cp_engine.support.plain_text import as_typed
from cp_engine.tensors import Array, Factors

_TERMS = re.compile(r"(weights|factor_\d+)\.npy")
Contents = tuple[Array, Factors, dict[str, Any]]
"""Weights, factors, and whatever the file says of them."""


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
    try:
        return _model(*(_from_arrays(path) if path.suffix.lower() == ".npz" else _from_table(path)))
    except Refusal:
        raise
    except OSError as problem:
        raise Refusal(f"Cannot open {path}: {problem.strerror}. Check the path.") from None
    except (KeyError, ValueError, IndexError, TypeError, EOFError, BadZipFile, csv.Error):
        raise Refusal(f"{path} does not hold factors. Give a model that Swampwatch has saved.") from None


def _from_arrays(path: Path) -> Contents:
    with ZipFile(path) as archive:
        members = {name: io.BytesIO(archive.read(name)) for name in archive.namelist() if _TERMS.fullmatch(name)}
        weights, rest = np.load(members["weights.npy"]), members["weights.npy"].read()
        factors = [np.load(members[f"factor_{mode}.npy"]) for mode in range(len(archive.namelist()) - 1)]
        record = np.load(io.BytesIO(rest)).tobytes() if rest else archive.comment
    return weights, factors, json.loads(record or "{}")


def _from_table(path: Path) -> Contents:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = filter(any, csv.reader(file))
        heading, weights = next(rows, []), next(rows, [])
        if heading[:2] != ["mode", "label"] or weights[0] != "weight":
            raise KeyError("mode")
        labels: dict[str, list[str]] = {}
        loadings: dict[str, list[list[str]]] = {}
        record = ""
        for mode, label, *values in rows:
            if mode:
                labels.setdefault(as_typed(mode), []).append(as_typed(label))
                loadings.setdefault(as_typed(mode), []).append([value or "nan" for value in values])
            else:
                record += label.removeprefix(RECORD_MARK)
    about = json.loads(record or "{}")
    own = [None if _are_only_numbered(texts) else texts for texts in labels.values()]
    about |= {"modes": [*labels], "labels": own}  # these go with their rows, even if someone has sorted those
    return np.array(weights[2:], float), [np.array(rows, float) for rows in loadings.values()], about


def _are_only_numbered(labels: list[str]) -> bool:
    return labels == [*map(str, range(1, len(labels) + 1))]


def _model(weights: Array, factors: Factors, about: dict[str, Any]) -> Model:
    if about.get("version", 0) > VERSION:
        raise Refusal("This model was saved by a later release of Swampwatch. Upgrade, and open it again.")
    if len(factors) < 2 or any(factor.shape[1:] != weights.shape for factor in factors):
        raise ValueError("These are not the terms of a model.")
    unstated = {Unstated[name] for name in about.get("unstated", ())}
    needed = {Unstated.ORDER: "labels", Unstated.CONSTRAINT: "nonnegative", Unstated.STEPS: "steps"}
    unstated |= {each for each, key in needed.items() if key not in about}
    try:
        steps = tuple(map(_learned_step, about.get("steps", ())))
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
        missing=about.get("missing", 0),
        misses=tuple(Misses(*each) for each in about.get("misses", ())),
        unstated=tuple(each for each in Unstated if each in unstated),
    )


def _learned_step(record: str | dict[str, Any]) -> LearnedStep:
    """Version 2 holds only the Python that makes the step."""
    record = {"step": record} if isinstance(record, str) else record
    call = ast.parse(record["step"], mode="eval").body
    if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name):
        raise SyntaxError(record["step"])
    named = {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
    step = STEPS[call.func.id](*map(ast.literal_eval, call.args), **named)
    before, numbers = record.get("before"), record.get("numbers")
    slices = Slices(tuple(before["shape"]), tuple(before["modes"]), _labels(before["labels"])) if before else None
    return LearnedStep(step, slices, None if numbers is None else np.array(numbers, float))


def _labels(lists: list[list[str] | None]) -> Labels:
    return tuple(tuple(labels) if labels else None for labels in lists)
