"""The empty chart that every chart on a page is a copy of.

HoloViews takes seconds to load, and the server would stand still meanwhile. So its drawing is precomputed like any
other result, for each Bokeh release, and drawn afresh only where none fits.
"""

import json
from functools import cache
from importlib.resources import files
from pathlib import Path

import bokeh
import numpy as np
from bokeh.embed import json_item

from cp_engine.store.cache import FOLDER, Store, digest
from cp_engine.support.progress import Progress, silent
from cp_engine.tensors import Arrays


def drawings_store(folder: Path = FOLDER) -> Store:
    return Store(folder / f"bokeh-{'.'.join(bokeh.__version__.split('.')[:2])}")


class DrawingSpec:
    def __repr__(self) -> str:
        """It depends on the code that draws it, and on nothing else."""
        painter = (files(__package__) / "elements.py").read_text(encoding="utf-8")
        return f"DrawingSpec({digest(painter.encode())[:16]})"

    def compute(self, progress: Progress = silent) -> Arrays:
        from swampwatch.figure.elements import empty_chart

        return {"document": np.array(json.dumps(json_item(empty_chart())["doc"]))}

    def result(self, arrays: Arrays) -> str:
        """As text, since the order of its keys matters."""
        return json.dumps(json.loads(str(arrays["document"])) | {"version": bokeh.__version__})


@cache
def drawing() -> str:
    spec = DrawingSpec()
    return drawings_store().load(spec) or spec.result(spec.compute())
