"""The whole site as one file. The pages' own code computes every frame, and `lookup.js` only finds them.

The file is a list of packed parcels: one for each page, and others that hold its frames over a coarser grid.
"""

import gc
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from cp_engine.support.progress import Progress
from swampwatch.export import explore, pages, steps
from swampwatch.export.parcels import packed
from swampwatch.lessons import LESSONS, order
from swampwatch.shell.markup import render
from swampwatch.shell.standalone import bokeh_scripts

OFFERS = [pages.STORY, explore.OFFER, pages.SWAMPS, pages.QUIZ, pages.FINDINGS, pages.DATA]


def site(progress: Progress) -> bytes:
    """Parcels are in the order in which a reader is likely to need them, since a page starts before the file ends.

    Frames hold no cycles, so the workers do without the collector, which would take a third of their time.
    """
    tables = [(offer, key) for offer in OFFERS for key in offer.table_keys()]
    tables += [(offer, key) for offer in OFFERS for step in order() if (key := steps.own_table(offer, *step))]
    with ProcessPoolExecutor(mp_context=get_context("spawn"), initializer=gc.disable) as pool:
        futures = {f"{offer.name} aside": pool.submit(offer.packed_aside) for offer in OFFERS if offer.aside}  # slowest
        futures |= {offer.table_name(key): pool.submit(offer.packed_table, key) for offer, key in tables}
        parcels = {offer.name: packed(offer.page_parcel()) for offer in OFFERS}
        parcels |= {f"{offer.name} steps": steps.packed_table(offer) for offer in OFFERS}
        for done, (name, future) in enumerate(futures.items()):
            progress(done / len(futures))
            parcels[name] = future.result()
    first = [name for offer in OFFERS for name in (offer.name, offer.table_name(offer.table_keys()[0]))]
    where = {name: [step.page for step in lesson.steps] for name, lesson in LESSONS.items()}
    ordered = {name: parcels[name] for name in (*first, *parcels)}
    return render("export/site.html", parcels=ordered, steps=where, bokeh=bokeh_scripts()).encode()
