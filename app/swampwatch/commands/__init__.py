"""One module a command, each with `run(options)`. Results go to stdout and progress to stderr."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from cp_engine.store.cache import Result_co, Spec, Store
from cp_engine.support.progress import Progress
from cp_engine.support.saving import opening_of

_BAR = "{l_bar}{bar}| {elapsed}"


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Shown once the work has taken a second, and only at a terminal."""
    from cp_engine.support.compiling import on_compiling  # which loads Numba

    with (
        tqdm(total=1, desc=label, delay=1, leave=False, miniters=0, bar_format=_BAR, disable=None) as bar,
        on_compiling(lambda: bar.write("Compiling the solvers. This happens once after an install.", sys.stderr)),
    ):
        yield lambda share: bar.update(max(0, min(share, 0.999) - bar.n))


def stored_or_computed(spec: Spec[Result_co]) -> Result_co:
    if (result := Store().load(spec)) is not None:
        return result
    with progress_bar("refit") as progress:
        return spec.result(spec.compute(progress))


def page_kind(path: Path) -> str | None:
    """Tell by its title whether a file is one of our reports, or an export."""
    if not (title := re.search(r"<title>(.* · )?Swampwatch</title>", opening_of(path, 1000).decode(errors="replace"))):
        return None
    return "report" if title[1] == "Your data · " else "export"
