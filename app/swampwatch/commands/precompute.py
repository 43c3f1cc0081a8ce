from argparse import Namespace

from cp_engine.shipped import SHIPPED
from cp_engine.store import FOLDER, Store
from swampwatch.commands import progress_bar


def run(options: Namespace) -> None:
    store = Store(options.out or FOLDER)
    with progress_bar("precompute") as progress:
        store.save(SHIPPED, options.missing, progress)
    print(f"{store.folder} holds {len(SHIPPED)} files and their manifest.")
