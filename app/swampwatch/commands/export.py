import sys
from argparse import Namespace

from cp_engine.store.cache import FOLDER
from cp_engine.support.plain_text import printable
from cp_engine.support.saving import check_target, is_a_stream, write_file
from swampwatch.commands import page_kind, progress_bar
from swampwatch.export import OFFERS, site
from swampwatch.export.steps import off_the_grid
from swampwatch.site.rehearsal import use_lessons


def run(options: Namespace) -> None:
    check_target(
        options.out,
        [FOLDER, *filter(None, [options.lessons])],
        "an export",
        lambda path: options.overwrite or page_kind(path) == "export",
    )
    use_lessons(options.lessons)
    for line in off_the_grid(OFFERS) if options.lessons else ():
        print(printable(f"{line} A turn of a dial there goes to the nearest."), file=sys.stderr)
    with progress_bar("export") as progress:
        write_file(options.out, page := site(progress))
    print(
        f"Wrote {options.out} ({len(page) / 1e6:.1f} MB).", file=sys.stderr if is_a_stream(options.out) else sys.stdout
    )
