"""A page as one HTML file that needs no server."""

from typing import Any

from bokeh.resources import Resources
from markupsafe import Markup

from swampwatch.shell.markup import render


def bokeh_scripts() -> list[Markup]:
    return [*map(Markup, Resources(mode="inline", components=["bokeh"]).js_raw)]


def standalone(page: Any, body: Markup) -> bytes:
    return render("shell/standalone.html", page=page, body=body, bokeh=bokeh_scripts()).encode()
