from argparse import Namespace
from tempfile import TemporaryFile

from swampwatch.commands import progress_bar
from swampwatch.export import site
from swampwatch.pages.rehearsal import use_lessons


def run(options: Namespace) -> None:
    use_lessons(options.lessons)
    TemporaryFile(dir=options.out.parent).close()  # fail now if nothing can be written there
    with progress_bar("export") as progress:
        options.out.write_bytes(site(progress))
    print(f"Wrote {options.out} ({options.out.stat().st_size / 1e6:.1f} MB).")
