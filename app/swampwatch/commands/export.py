import sys
from argparse import Namespace
from tempfile import TemporaryFile

from swampwatch.commands import progress_bar
from swampwatch.export import OFFERS, site
from swampwatch.export.steps import off_the_grid
from swampwatch.pages.rehearsal import use_lessons
from swampwatch.rendering.plain_text import printable


def run(options: Namespace) -> None:
    use_lessons(options.lessons)
    TemporaryFile(dir=options.out.parent).close()  # fail now if nothing can be written there
    for line in off_the_grid(OFFERS) if options.lessons else ():
        print(printable(f"{line} A turn of a dial there goes to the nearest."), file=sys.stderr)
    with progress_bar("export") as progress:
        options.out.write_bytes(site(progress))
    print(f"Wrote {options.out} ({options.out.stat().st_size / 1e6:.1f} MB).")
