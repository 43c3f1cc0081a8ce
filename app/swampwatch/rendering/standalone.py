"""A page as one HTML file that needs no server."""

from importlib.metadata import version
from typing import Any

from bokeh.resources import Resources
from markupsafe import Markup

from swampwatch.rendering.markup import render

VERSION = version("swampwatch")


def standalone(page: Any, body: Markup) -> bytes:
    bokeh = [*map(Markup, Resources(mode="inline", components=["bokeh"]).js_raw)]
    return render("standalone.html", page=page, body=body, bokeh=bokeh).encode()
