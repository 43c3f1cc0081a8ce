"""One matrix a sample, each in a file or a sheet of its own -> a tensor. The first row and column are labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from posixpath import commonpath, dirname

from cp_engine.inputs.labelled import LabelledTensor, label_numbers, labelled, quoted, rises_or_falls
from cp_engine.inputs.questions import Refusal
from cp_engine.readers import delimited, numpy_files, workbook
from cp_engine.readers.formats import FORMATS, ending
from cp_engine.readers.label_order import natural
from cp_engine.readers.matrices import SampleMatrix, sample_of
from cp_engine.readers.offers import Offer, as_damage
from cp_engine.readers.reading import KEEP_ALL, Reading
from cp_engine.readers.stacks import in_file, stacked
from cp_engine.readers.text import decoded, with_encodings

_ONE_SAMPLE = "This is one sample's matrix. To find a rank, give all the samples' files together."
_SHORTEST_AXIS = 4
"""Fewer numbers are in order too often by chance."""


def file_offers(files: Mapping[str, bytes], reading: Reading) -> dict[str, Offer]:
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
    hidden: list[str] = []
    encodings: set[str] = set()
    tensor = stacked(
        (one for name in tables for one in _samples(name, labels[name], files[name], reading, hidden, encodings)),
        reading,
    )
    tensor = with_encodings(tensor, encodings)
    if others := [PurePosixPath(name).name for name in files if name not in labels]:
        tensor = tensor.noted(f"Left out, as files of another kind: {quoted(others)}.")
    if hidden:
        tensor = tensor.noted(workbook.hidden_note(hidden), alternatives=[KEEP_ALL])
    return {"": Offer(tensor.shape, lambda: tensor)}


def lone_offer(name: str, data: bytes, reading: Reading) -> Offer | None:
    """Return a tensor of one sample, if the file holds one labelled matrix."""
    label, encodings = _sample_labels([name])[name], set[str]()
    samples = _samples(name, label, data, reading, [], encodings)
    matrices = [sample.matrix for sample in samples if isinstance(sample.matrix, LabelledTensor)]
    if len(matrices) != 1 or not all(map(_are_labels, (matrix := matrices[0]).labels)):
        return None
    tensor = labelled(matrix.values[None], ["sample", *matrix.modes], [[label], *matrix.labels], matrix.notes)
    tensor = with_encodings(tensor.noted(_ONE_SAMPLE, alternatives=matrix.alternatives), encodings)
    return Offer(tensor.shape, lambda: tensor)


def _are_labels(labels: Sequence[str] | None) -> bool:
    """Words, or numbers that rise or fall throughout as an axis does. A first row of data seldom does."""
    if not labels or (numbers := label_numbers(labels)) is None:
        return bool(labels)
    return len(numbers) >= _SHORTEST_AXIS and rises_or_falls(numbers)


def _sample_labels(names: list[str]) -> dict[str, str]:
    """Without the folders that all share, and without the ending."""
    folder = commonpath([dirname(f"/{name}") for name in names]).strip("/")
    shared = names[0].index(folder) + len(folder) + 1 if folder else 0
    stems = {name: name[shared : -len(ending(name))] for name in names}
    counts = Counter(stems.values())
    if twice := [name for name in names if counts[stems[name]] > 1]:
        raise Refusal(f"{quoted([name[shared:] for name in twice])} may hold the same samples twice. Keep one of each.")
    return stems


def _samples(
    name: str, label: str, data: bytes, reading: Reading, hidden: list[str], encodings: set[str]
) -> list[SampleMatrix]:
    """The names of a workbook's hidden sheets are added to `hidden`, and a text's encoding to `encodings`."""
    short = label + name[-len(ending(name)) :]
    try:
        with as_damage("It"):
            if ending(name) == ".npy":
                return [SampleMatrix.of(short, label, _plain_matrix(data, reading))]
            if not data.strip():
                raise Refusal("The file is empty. Save it again, or take it out.")
            if ending(name) != ".xlsx":
                text, encoding = decoded(data, reading.encoding)
                encodings.add(encoding)
                return [sample_of(short, label, delimited.grid_of(text), reading)]
            sheets, unseen = workbook.grids(data, reading)
            hidden += [f"{short}/{title}" for title in unseen]
            found = [sample_of(f"{short}/{title}", f"{label}/{title}", grid, reading) for title, grid in sheets.items()]
    except Refusal as refusal:
        raise in_file(short, refusal) from refusal
    matrices = [sample for sample in found if isinstance(sample.matrix, LabelledTensor)] or found[:1]
    if len(matrices) == 1:
        return [replace(sample, name=short, label=label) if sample in matrices else sample for sample in found]
    return found


def _plain_matrix(data: bytes, reading: Reading) -> LabelledTensor | None:
    offer = numpy_files.offers(data, reading)[""]
    if len(offer.shape) > 2:
        raise Refusal("This is a whole tensor, and not one sample's matrix. Give it alone.")
    reading.limits.check_shape(offer.shape)
    return offer.load() if len(offer.shape) == 2 else None
