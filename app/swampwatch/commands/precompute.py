from argparse import Namespace

from cp_engine.store.cache import FOLDER, Store
from swampwatch.commands import progress_bar
from swampwatch.figure.drawings import DrawingSpec, drawings_store
from swampwatch.site.shipped import SHIPPED
from swampwatch.story.computing import StorySpec, measured


def run(options: Namespace) -> None:
    def is_kept(spec: object) -> bool:
        if spec == StorySpec(measured.amino) and not measured.AMINO_FILE.exists():
            return True
        return options.only not in repr(spec) if options.only else options.missing

    folder = options.out or FOLDER
    with progress_bar("results") as progress:
        Store(folder).save(SHIPPED, is_kept, progress)
    drawings_store(folder).save([DrawingSpec()], is_kept)
    print(f"{folder} holds {len(SHIPPED)} results, the empty chart, and their manifests.")
