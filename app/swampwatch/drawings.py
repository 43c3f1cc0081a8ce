"""A page's empty charts, as Bokeh embeds them.

HoloViews takes seconds to draw a page, and the server would stand still meanwhile. So the drawings are
precomputed like any other result, for each Bokeh release, and drawn afresh only where none fits.
"""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path

import bokeh
import numpy as np
from bokeh.document import Document
from bokeh.embed import components
from bokeh.models import Plot
from markupsafe import Markup

from cp_engine.progress import Progress, silent
from cp_engine.store import FOLDER, Store
from cp_engine.tensors import Arrays


def drawings_store(folder: Path = FOLDER) -> Store:
    return Store(folder / f"bokeh-{'.'.join(bokeh.__version__.split('.')[:2])}")


@cache
def _chart_code() -> str:
    sources = sorted(
        (file.name, file) for file in (files("swampwatch") / "charts").iterdir() if file.name.endswith(".py")
    )
    return hashlib.sha256("".join(file.read_text(encoding="utf-8") for _, file in sources).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Drawing:
    script: Markup
    elements: dict[str, Markup]


@dataclass(frozen=True)
class DrawingSpec:
    page: str
    charts: Callable[[], dict[str, Plot]] = field(repr=False)
    code: str = field(default_factory=_chart_code)

    def compute(self, progress: Progress = silent) -> Arrays:
        charts, document = self.charts(), Document()
        with document.models.freeze():  # otherwise each chart walks all the others
            for chart in charts.values():
                document.add_root(chart)
        script, elements = components(charts)
        return {"script": np.array(script), "names": np.array([*elements]), "elements": np.array([*elements.values()])}

    def result(self, arrays: Arrays) -> Drawing:
        script = re.sub(r'"version":"[^"]*"', f'"version":"{bokeh.__version__}"', str(arrays["script"]), count=1)
        elements = map(_with_own_ids, arrays["elements"].tolist())
        return Drawing(_with_own_ids(script), dict(zip(arrays["names"].tolist(), elements)))


def _with_own_ids(html: str) -> Markup:
    """Every process counts Bokeh's ids from p1001, and a page is dead if a live model shares one with a drawing."""
    return Markup(re.sub(r'"p(\d+)"', r'"drawn\1"', html))


@cache
def drawing(spec: DrawingSpec) -> Drawing:
    return drawings_store().load(spec) or spec.result(spec.compute())
