"""A model as a file, in version 3 of both formats. `loading.py` reads these and all earlier ones.

Each format holds the terms in the plain form that other programs read, and then one JSON record with all the rest.
"""

import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile

import numpy as np

from cp_engine.preparing.steps import LearnedStep
from cp_engine.support.plain_text import csv_bytes
from cp_engine.support.saving import check_target, write_file

if TYPE_CHECKING:
    from cp_engine.models.model import Model

VERSION = 3
RECORD_MARK = "swampwatch:"
"""Begins each cell of a CSV file that holds a part of the record."""
_LONGEST_CELL = 30_000
"""Excel keeps 32,767 characters in a cell."""
_LONGEST_COMMENT = 65_535
"""That a ZIP archive can hold."""


def npz_bytes(model: "Model") -> bytes:
    """Return `weights`, then `factor_0`, `factor_1`… in TensorLy's layout.

    `np.load` must list nothing else. So the record is a second array in `weights.npy`, after the one that it reads.
    """
    record = np.frombuffer(json.dumps(_record(model)).encode(), np.uint8)
    members: dict[str, list[np.ndarray]] = {"weights": [model.weights, record]}
    members |= {f"factor_{mode}": [factor] for mode, factor in enumerate(model.factors)}
    with ZipFile(out := io.BytesIO(), "w") as archive:
        for name, arrays in members.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                for array in arrays:
                    np.save(member, array, allow_pickle=False)
        archive.comment = _comment(model)
    return out.getvalue()


def table_bytes(model: "Model") -> bytes:
    """Return a row of weights, a row for each slice of each mode, and then the record in rows that name no mode."""
    rank, slices = len(model.weights), model.slices
    rows: list[list[Any]] = [["mode", "label", *term_names(rank)], ["weight", "", *model.weights.tolist()]]
    for axis, factor in enumerate(model.factors):
        rows += [[slices.modes[axis], label, *row] for label, row in zip(slices.slice_labels(axis), factor.tolist())]
    record = json.dumps(_record(model), separators=(",", ":"))
    for at in range(0, len(record), _LONGEST_CELL):
        rows.append(["", RECORD_MARK + record[at : at + _LONGEST_CELL], *[""] * rank])
    return csv_bytes(rows)


WRITERS: dict[str, Callable[["Model"], bytes]] = {".npz": npz_bytes, ".csv": table_bytes}


def term_names(rank: int) -> list[str]:
    return [f"term {term}" for term in range(1, rank + 1)]


def check_model_target(path: Path, overwrite: bool, inputs: list[Path] | None = None) -> None:
    """Raise ValueError unless a model can be saved there without loss."""
    if path.suffix.lower() not in WRITERS:
        raise ValueError(f"{path} cannot be written in that format. End its name with .npz or .csv.")
    check_target(path, inputs or (), "a saved model", lambda file: overwrite or _holds_a_model(file))


def save(model: "Model", path: Path, overwrite: bool) -> None:
    check_model_target(path, overwrite)
    write_file(path, WRITERS[path.suffix.lower()](model))


def _holds_a_model(path: Path) -> bool:
    from cp_engine.models.loading import load  # which imports this module

    try:
        load(path)
    except ValueError:
        return False
    return True


def _record(model: "Model") -> dict[str, Any]:
    return {
        "version": VERSION,
        "modes": model.modes,
        "labels": model.slices.labels,
        "nonnegative": model.nonnegative,
        "steps": [*map(_step_record, model.steps)],
        "notes": model.data_notes,
        "missing": model.missing,
        "misses": model.misses,
        "unstated": [each.name for each in model.unstated],
    }


def _step_record(learned: LearnedStep) -> dict[str, Any]:
    return {
        "step": _python(learned),
        "before": learned.before and vars(learned.before),
        "numbers": None if learned.numbers is None else learned.numbers.tolist(),
    }


def _python(learned: LearnedStep) -> str:
    with np.printoptions(legacy="1.25"):  # which prints np.int64(2) as 2
        return repr(learned.step)


def _comment(model: "Model") -> bytes:
    """Return a short form of the record, for other programs. The longest labels are left out until the rest fit."""
    labels = [*model.slices.labels]
    about = {
        "version": VERSION,
        "nonnegative": model.nonnegative,
        "modes": [mode[:200] for mode in model.slices.modes],
        "steps": [_python(learned)[:50] for learned in model.steps[:100]],
        "notes": [note[:200] for note in model.data_notes[-15:]],
    }
    while len(comment := json.dumps(about | {"labels": labels}).encode()) > _LONGEST_COMMENT:
        labels[max(range(len(labels)), key=lambda axis: len("".join(labels[axis] or "")))] = None
    return comment
