"""A file, or one file a sample -> a checked, labelled array. Each format's module lists what a file offers."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path, PurePosixPath

from cp_engine.inputs.conversion import as_labelled
from cp_engine.inputs.labelled import LabelledTensor, quoted
from cp_engine.inputs.observed import without_empty_slices
from cp_engine.inputs.questions import Refusal, naming_the_file
from cp_engine.readers import archives
from cp_engine.readers.formats import FORMATS, PACKED, ending, format_of
from cp_engine.readers.offers import NO_ARRAY, Ambiguous, Claim, NoTable, Offer, as_damage, candidates, chosen
from cp_engine.readers.reading import MAX_ENTRIES, Limits, Reading
from cp_engine.readers.totals import without_totals

__all__ = ["FORMATS", "Ambiguous", "LabelledTensor", "Limits", "Reading", "read_files", "read_paths", "read_tensor"]

FilePath = str | PathLike[str]


def read_tensor(
    path: FilePath | Sequence[FilePath],
    variable: str | None = None,
    modes: Sequence[str] = (),
    max_entries: int = MAX_ENTRIES,
    *,
    decimal: str | None = None,
    fold: str | None = None,
    spellings: str | None = None,
    missing: Sequence[str] = (),
    keep_all: bool = False,
    leave_out: Sequence[str] = (),
    encoding: str | None = None,
) -> LabelledTensor:
    """Read a tensor from a file, or from a folder or list of files with a matrix in each.

    A reader never guesses. Where a file reads two ways, it raises a ValueError that names the argument to give.

    Parameters
    ----------
    path : str, path or list of those
        The ending of a file's name gives its format.
    variable : str, optional
        The array or value column, where there are several.
    modes : sequence of str, optional
        A table's key columns. Or for each mode of an array, the vector that labels it, with "-" for none.
    max_entries : int, default 10,000,000
        A larger tensor is refused before it is loaded.
    decimal : {"point", "comma"}, optional
        The decimal mark in 1.234 and 1,234.
    fold : {"first", "last"}, optional
        The index that runs fastest in an unfolded array.
    spellings : {"same", "different"}, optional
        Whether labels such as s2 and S2 are one.
    missing : sequence of str, optional
        Words, such as ND, that stand for a missing value.
    keep_all : bool, default False
        Whether to take in totals, hidden sheets and whatever else a note would leave out.
    leave_out : sequence of str, optional
        Columns of a wide table that are no data.
    encoding : str, optional
        That of a text file which is not UTF-8, such as "windows-1250".

    Returns
    -------
    LabelledTensor
        Its `notes` say what was decided or left out.

    Examples
    --------
    >>> _ = open("cube.txt", "w").write("1 0\\n0 1\\n\\n0 1\\n-1 0\\n")
    >>> cp.read_tensor("cube.txt").shape
    (2, 2, 2)
    """
    paths = list(path) if isinstance(path, list | tuple) else [path]
    if not all(isinstance(each, str | PathLike) for each in paths):
        return without_empty_slices(as_labelled(path))
    answers = {"variable": variable, "modes": modes, "decimal": decimal, "fold": fold, "spellings": spellings}
    answers |= {"missing": missing, "leave_out": leave_out, "encoding": encoding}
    reading = Reading(keep_all=keep_all, limits=Limits(max_entries)).answered(answers)
    return read_paths([Path(str(each)) for each in paths], reading)


def read_paths(paths: Sequence[Path], reading: Reading) -> LabelledTensor:
    with naming_the_file(paths[0].name) if len(paths) == 1 and paths[0].name else nullcontext():
        return read_files(archives.from_disk(paths, reading.limits), reading)


def read_files(files: Mapping[str, bytes], reading: Reading) -> LabelledTensor:
    """Each file's name gives its format."""
    limits = reading.limits
    limits.check_bytes(sum(map(len, files.values())))
    with as_damage(next(iter(files)) if len(files) == 1 else "One of the files"):
        offers = _offers(archives.unpacked(files, limits), reading)
        picked = chosen(offers, reading.variable)
        limits.check_shape(offers[picked].shape)
        tensor = offers[picked].load()
        tensor = without_empty_slices(tensor if reading.keep_all else without_totals(tensor))
    if offers[picked].claim is Claim.MATRIX and (unread := [name for name in offers if offers[name] is NO_ARRAY]):
        tensor = tensor.noted(f"This is only a matrix. The file also holds {quoted(unread)}, which cannot be read.")
    names = [PurePosixPath(name).name.removesuffix(ending(name)) for name in files if ending(name) in FORMATS]
    return replace(tensor, variable=picked, choices=candidates(offers), name=names[0] if len(names) == 1 else "")


def _offers(files: Mapping[str, bytes], reading: Reading) -> dict[str, Offer]:
    if not files:
        raise Refusal("There is no file in it. Give a tensor, or a matrix for each sample.")
    known = [name for name in files if ending(name) in FORMATS] or list(files)
    if len(known) > 1:
        return import_module(f"{__name__}.samples").file_offers(files, reading)
    name = known[0]
    if ending(name) in PACKED:
        raise Refusal(f"“{name}” is an archive inside an archive. Unpack it first.")
    module = import_module(f"{__name__}.{format_of(name)}")
    if not files[name]:
        raise Refusal("The file is empty. Save it again.")
    try:
        return module.offers(files[name], reading)
    except NoTable:
        if lone := import_module(f"{__name__}.samples").lone_offer(name, files[name], reading):
            return {"": lone}
        raise
