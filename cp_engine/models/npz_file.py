"""A model as a NumPy archive: `weights`, then `factor_0`, `factor_1`… in TensorLy's layout.

`np.load` must list nothing else. So the record is a second array in `weights.npy`, after the one that it reads.
Version 2 had only the short form in the archive's comment, and version 1 had neither.
"""

import io
import json
from typing import Any
from zipfile import ZipFile

import numpy as np

from cp_engine.models.contents import Contents, check_version

_LONGEST_COMMENT = 65_535
"""That a ZIP archive can hold."""


def write(contents: Contents) -> bytes:
    record = np.frombuffer(json.dumps(contents.record).encode(), np.uint8)
    members: dict[str, list[np.ndarray]] = {"weights": [contents.weights, record]}
    members |= {f"factor_{mode}": [factor] for mode, factor in enumerate(contents.factors)}
    with ZipFile(out := io.BytesIO(), "w") as archive:
        for name, arrays in members.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                for array in arrays:
                    np.save(member, array, allow_pickle=False)
        archive.comment = _comment(contents.record)
    return out.getvalue()


def read(data: bytes) -> Contents:
    with ZipFile(io.BytesIO(data)) as archive:
        first = io.BytesIO(archive.read("weights.npy"))
        weights, rest = np.load(first), first.read()
        record = json.loads((np.load(io.BytesIO(rest)).tobytes() if rest else archive.comment) or "{}")
        check_version(record)
        names = [f"factor_{mode}.npy" for mode in range(len(archive.namelist()) - 1)]
        return Contents(weights, [np.load(io.BytesIO(archive.read(name))) for name in names], record)


def _comment(record: dict[str, Any]) -> bytes:
    """Return a short form of the record, for other programs. The longest labels are left out until the rest fit."""
    labels = [*record["labels"]]
    about = {
        "version": record["version"],
        "nonnegative": record["nonnegative"],
        "modes": [mode[:200] for mode in record["modes"]],
        "steps": [learned["step"][:50] for learned in record["steps"][:100]],
        "notes": [note[:200] for note in record["notes"][-15:]],
    }
    while len(comment := json.dumps(about | {"labels": labels}).encode()) > _LONGEST_COMMENT:
        labels[max(range(len(labels)), key=lambda axis: len("".join(labels[axis] or "")))] = None
    return comment
