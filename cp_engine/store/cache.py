"""Precomputed results on disk: a cache of `spec.compute`, checked against a manifest."""

import hashlib
import io
import json
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np

from cp_engine.store.packing import packed, unpacked
from cp_engine.support.caching import cached_property
from cp_engine.support.progress import Progress, part, silent
from cp_engine.support.saving import write_file
from cp_engine.tensors import Arrays

Result_co = TypeVar("Result_co", covariant=True)

_PACKAGE = Path(__file__).parents[1]
FOLDER = _PACKAGE / "precomputed" if (_PACKAGE / "precomputed").is_dir() else _PACKAGE.parent / "precomputed"
"""Inside the package in a wheel, beside it in a checkout."""


class Spec(Hashable, Protocol[Result_co]):
    """A frozen, hashable request whose printed form is its key: all that its arrays depend on, and no more."""

    def compute(self, progress: Progress = silent) -> Arrays: ...

    def result(self, arrays: Arrays) -> Result_co: ...


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Store:
    def __init__(self, folder: Path = FOLDER) -> None:
        self.folder = folder

    def load(self, spec: Spec[Result_co]) -> Result_co | None:
        """The stored result; None if it is absent or damaged."""
        try:
            entry = self._entries[repr(spec)]
            data = (self.folder / entry["file"]).read_bytes()
            if digest(data) != entry["sha256"]:
                return None
        except (OSError, KeyError, TypeError):
            return None
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            return spec.result(unpacked(dict(arrays)))

    def save(
        self,
        specs: Sequence[Spec[object]],
        keep: Callable[[Spec[object]], bool] = lambda _: False,
        progress: Progress = silent,
    ) -> None:
        """Compute the specs, and replace whatever the manifest listed. `keep` spares a spec's file, if it loads."""
        self.folder.mkdir(parents=True, exist_ok=True)
        manifest, entries = self.folder / "manifest.json", {}
        if manifest.exists() and not self._entries and not any(self.folder.glob("*-??????????.npz")):
            raise ValueError(
                f"{manifest} lists no precomputed results, so it is another program's. Give another folder."
            )
        for index, spec in enumerate(specs):
            name = f"{type(spec).__name__.removesuffix('Spec').lower()}-{digest(repr(spec).encode())[:10]}.npz"
            if not keep(spec) or self.load(spec) is None:
                arrays = spec.compute(part(progress, index, len(specs)))
                np.savez_compressed(out := io.BytesIO(), allow_pickle=False, **packed(arrays))
                write_file(self.folder / name, out.getvalue())
            entries[repr(spec)] = {"file": name, "sha256": digest((self.folder / name).read_bytes())}
        listed, kept = ({entry["file"] for entry in table.values()} for table in (self._entries, entries))
        write_file(manifest, (json.dumps({"entries": entries}, indent=1) + "\n").encode())
        for path in self.folder.glob("*.npz"):
            if path.name in listed - kept:
                path.unlink()
        self._entries = entries

    @cached_property
    def _entries(self) -> dict[str, dict[str, str]]:
        try:
            manifest = json.loads((self.folder / "manifest.json").read_bytes())
            return dict(manifest["entries"])
        except (OSError, ValueError, KeyError, TypeError):
            return {}
