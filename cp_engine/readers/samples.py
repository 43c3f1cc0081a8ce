"""One matrix a sample, each in a file or a sheet of its own -> a tensor. The first row and column are labels."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from posixpath import commonpath, dirname

from cp_engine.inputs.labelled import LabelledTensor, Refusal, quoted
from cp_engine.readers import delimited, numpy_files, workbook
from cp_engine.readers.formats import FORMATS, ending
from cp_engine.readers.label_order import natural
from cp_engine.readers.matrices import matrix_of, stacked
from cp_engine.readers.offers import Limits, Offer, as_damage, decoded


def file_offers(files: Mapping[str, bytes], limits: Limits, modes: Sequence[str]) -> dict[str, Offer]:
    tables = sorted((name for name in files if FORMATS.get(ending(name)) in ("delimited", "workbook")), key=natural)
    if len(tables) < 2:
        tables = sorted((name for name in files if ending(name) == ".npy"), key=natural)
    if len(tables) < 2:
        known = [name for name in files if ending(name) in FORMATS] or list(files)
        raise Refusal(
            f"{quoted([PurePosixPath(name).name for name in known])} cannot be joined. Give one of them alone, or a "
            "matrix for each sample as CSV, text, xlsx or .npy."
        )
    labels = _sample_labels(tables)
    matrices = (pair for name in tables for pair in _matrices(name, labels[name], files[name], limits))
    others = [PurePosixPath(name).name for name in files if name not in labels]
    tensor = stacked(matrices, limits, others)
    return {"": Offer(tensor.shape, lambda: tensor)}


def _sample_labels(names: list[str]) -> dict[str, str]:
    """Without the folders that all share, and without the ending."""
    folder = commonpath([dirname(f"/{name}") for name in names]).strip("/")
    shared = names[0].index(folder) + len(folder) + 1 if folder else 0
    stems = {name: name[shared : -len(ending(name))] for name in names}
    counts = Counter(stems.values())
    if twice := [name for name in names if counts[stems[name]] > 1]:
        raise Refusal(f"{quoted([name[shared:] for name in twice])} may hold the same samples twice. Keep one of each.")
    return stems


def _matrices(name: str, label: str, data: bytes, limits: Limits) -> Iterator[tuple[str, str, LabelledTensor | None]]:
    """What to call each in a message, its label, and the matrix."""
    short = label + name[-len(ending(name)) :]
    try:
        with as_damage("It"):
            if ending(name) == ".npy":
                yield short, label, _plain_matrix(data, limits)
                return
            if not data.strip():
                raise Refusal("The file is empty. Save it again, or take it out.")
            grids = workbook.grids(data, limits) if ending(name) == ".xlsx" else {"": delimited.grid_of(decoded(data))}
            found = {title: matrix for title, grid in grids.items() if (matrix := matrix_of(grid))}
    except Refusal as refusal:
        raise Refusal(f"In “{short}”: {refusal}") from refusal
    if len(found) > 1:
        yield from ((f"{short}/{title}", f"{label}/{title}", matrix) for title, matrix in found.items())
    else:
        yield short, label, next(iter(found.values()), None)


def _plain_matrix(data: bytes, limits: Limits) -> LabelledTensor | None:
    offer = numpy_files.offers(data, limits, ())[""]
    if len(offer.shape) > 2:
        raise Refusal("This is a whole tensor, and not one sample's matrix. Give it alone.")
    limits.check_shape(offer.shape)
    return offer.load() if len(offer.shape) == 2 else None
