"""A model's contents to and from a path, whose ending gives the format. Nothing in a file is ever run."""

from pathlib import Path
from types import ModuleType

from cp_engine.inputs.questions import Refusal, naming_the_file
from cp_engine.models import npz_file
from cp_engine.models.contents import Contents
from cp_engine.support.saving import check_target, write_file

ENDINGS = (".npz", ".csv")


def as_bytes(contents: Contents, ending: str) -> bytes:
    return bytes(_format(ending).write(contents))


def save(contents: Contents, path: Path, overwrite: bool) -> None:
    check_model_target(path, overwrite)
    write_file(path, as_bytes(contents, path.suffix))


def read(path: Path) -> Contents:
    try:
        data = path.read_bytes()
    except OSError as problem:
        raise Refusal(f"Cannot open {path}: {problem.strerror}. Check the path.") from None
    with naming_the_file(path.name):
        try:
            contents: Contents = _format(path.suffix).read(data)
            return contents.checked()
        except Refusal:
            raise
        except Exception as problem:  # the libraries raise all manner of errors on a broken file
            raise not_a_model(path) from problem


def not_a_model(path: Path) -> Refusal:
    return Refusal(f"{path} does not hold factors, or is damaged. Give a model that Swampwatch has saved.")


def check_model_target(path: Path, overwrite: bool, inputs: list[Path] | None = None) -> None:
    """Raise ValueError unless a model can be saved there without loss."""
    if path.suffix.lower() not in ENDINGS:
        raise ValueError(f"{path} cannot be written in that format. End its name with .npz or .csv.")
    check_target(path, inputs or (), "a saved model", lambda file: overwrite or _holds_a_model(file))


def _holds_a_model(path: Path) -> bool:
    try:
        read(path)
    except ValueError:
        return False
    return True


def _format(ending: str) -> ModuleType:
    if ending.lower() == ".npz":
        return npz_file
    from cp_engine.models import table_file  # which loads a library of text encodings

    return table_file
