"""The files that `rank` and `diagnose` can write."""

import secrets
from argparse import Namespace
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile

from cp_engine.preparing.steps import Step
from cp_engine.progress import Progress
from cp_engine.readers import LabelledTensor
from cp_engine.readers.offers import MAX_ENTRIES
from cp_engine.verdicts.diagnosis import Diagnosis
from cp_engine.verdicts.evidence import Evidence
from swampwatch.your_data import downloads
from swampwatch.your_data.analysis import Report


@dataclass
class ReadFiles:
    """What a command has read, in the place of an upload."""

    name: str
    tensor: LabelledTensor
    options: Namespace
    token: str = field(default_factory=secrets.token_hex)

    def read(self, variable: str | None, progress: Progress) -> LabelledTensor:
        return self.tensor

    def python(self, variable: str | None) -> str:
        options, paths = self.options, [path.name or str(path) for path in self.options.file]
        defaults = {"variable": None, "modes": (), "max_entries": MAX_ENTRIES}
        named = [
            f"{name}={getattr(options, name)!r}" for name, value in defaults.items() if getattr(options, name) != value
        ]
        return f"cp.read_tensor({', '.join([repr(paths if len(paths) > 1 else paths[0]), *named])})"


def check_targets(options: Namespace) -> None:
    """Before any fit, so that none is made in vain."""
    for path, endings in ((options.save_factors, (".npz", ".csv")), (options.save_report, (".html", ".htm"))):
        if not path:
            continue
        if path.suffix.lower() not in endings:
            raise ValueError(f"{path} cannot be written in that format. End its name with {' or '.join(endings)}.")
        if any(path.resolve().is_relative_to(given.resolve()) for given in options.file):
            raise ValueError(f"{path} is the data, or lies among it. Save to another place.")
        try:
            TemporaryFile(dir=path.parent).close()
        except OSError as problem:
            raise ValueError(f"Cannot write {path}: {problem.strerror}. Check its folder.") from problem


def save_factors(path: Path, fit: Evidence, tensor: LabelledTensor) -> None:
    path.write_bytes(downloads.factor_files(fit, tensor)[f"factors{path.suffix.lower()}"]())


def save_report(files: ReadFiles, steps: tuple[Step, ...], report: Report, found: Diagnosis, axis: int) -> None:
    """The Your data page as its Report button gives it."""
    from swampwatch.pages.data import Data  # which loads Bokeh, and so only if it is needed
    from swampwatch.pages.rehearsal import Unwatched
    from swampwatch.your_data.desk import Subject

    options = files.options
    settings = {"rank": found.rank, "mode": axis + 1, "nonnegative": int(options.nonnegative)}
    settings |= {"split": int(options.split_half is not None), "max_rank": report.max_rank or 10}
    shown = Unwatched({name: str(value) for name, value in settings.items()}, Data)
    assert isinstance(shown.page, Data)
    if shown.page.notices:
        raise ValueError(f"The report has the page's limits. {shown.page.notices[0]}")
    shown.page.adopt(Subject(files, steps=steps), report, found)
    shown.frame()
    options.save_report.write_bytes(shown.page.file("report.html"))
    shown.page.close()
