"""A file -> a checked, labelled array. Each format's module lists what a file offers, from its headers."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path, PurePath

from cp_engine.readers.offers import MAX_ENTRIES, Ambiguous, LabelledTensor, Limits, Refusal, as_damage, chosen

__all__ = ["FORMATS", "Ambiguous", "LabelledTensor", "Limits", "read_bytes", "read_tensor"]

FORMATS = {
    **dict.fromkeys([".npy", ".npz"], "numpy_files"),
    ".mat": "matlab",
    ".tns": "tns",
    **dict.fromkeys([".nc", ".nc4", ".cdf"], "netcdf"),
    **dict.fromkeys([".csv", ".tsv", ".txt"], "delimited"),
    ".xlsx": "workbook",
}


def read_tensor(
    path: str | PathLike[str], variable: str | None = None, modes: Sequence[str] = (), max_entries: int = MAX_ENTRIES
) -> LabelledTensor:
    """`variable` picks an array or value column where there are several. `modes` names a table's key columns."""
    limits = Limits(max_entries)
    return read_bytes(Path(path).name, bounded_bytes(Path(path), limits), variable, modes, limits)


def read_bytes(
    name: str, data: bytes, variable: str | None = None, modes: Sequence[str] = (), limits: Limits | None = None
) -> LabelledTensor:
    """The same for a file in memory. Its name gives the format."""
    module, limits = import_module(f"{__name__}.{format_of(name)}"), limits or Limits()
    limits.check_bytes(len(data))
    if not data:
        raise Refusal("The file is empty. Save it again.")
    with as_damage(name):
        offers = module.offers(data, limits, modes)
        picked = chosen(offers, variable)
        limits.check_shape(offers[picked].shape)
        return replace(offers[picked].load(), variable=picked)


def format_of(name: str) -> str:
    if (suffix := PurePath(name).suffix.lower()) not in FORMATS:
        raise Refusal(f"Files ending in “{suffix[:20]}” cannot be read. Save it as one of {', '.join(FORMATS)}.")
    return FORMATS[suffix]


def bounded_bytes(path: Path, limits: Limits) -> bytes:
    try:
        limits.check_bytes(path.stat().st_size)
        return path.read_bytes()
    except OSError as problem:
        raise Refusal(f"Cannot open {path}: {problem.strerror}. Check the path.") from problem
