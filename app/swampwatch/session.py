"""One browser's connection: messages in, the changed pieces of the page's frame out."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import panel as pn
from bokeh.document import Document
from jinja2 import Template
from panel.custom import JSComponent

from swampwatch.markup import render, static
from swampwatch.pages import open_page
from swampwatch.pages.page import Frame
from swampwatch.warming import warm_up

_SHELL = Template("""{% from macros import embed %}<!DOCTYPE html>
<html lang="en"><head>{{ page_head | safe }}{{ bokeh_js | safe }}</head><body>{{ page_body | safe }}
<div hidden>{% for doc in docs %}{% for root in doc.roots %}{{ embed(root) }}{% endfor %}{% endfor %}</div>
{{ plot_script | safe }}</body></html>""")


class Bridge(JSComponent):
    """Carries JSON text between a `Session` and the page's script."""

    _esm = str(static("bridge.js"))


class Session:
    def __init__(self, document: Document, query: Mapping[str, str]) -> None:
        self._document, self._waking = document, False
        self.page = open_page(query, self._wake)
        self.bridge = Bridge()
        self.bridge.on_msg(lambda event: self._receive(event.data))
        self._sent: Frame = {}
        self._connected = False
        document.template = _SHELL
        document.template_variables.update(
            page_head=render("head.html", page=self.page), page_body=self.page.body(self.page.frame())
        )
        document.on_session_destroyed(lambda context: self.page.close())

    def _receive(self, text: str) -> None:
        message = json.loads(text)
        if message.get("action") == "leave":
            self._leave()
            return
        if not self._connected:
            self._connected, self._sent = True, {}
            self._send_without_delay()
        self._send(answered=True, **self.page.handle(message))

    def _send(self, **extras: Any) -> None:
        frame = self.page.frame()
        changed = {key: value for key, value in frame.items() if key not in self._sent or self._sent[key] != value}
        self._sent |= changed
        if changed or extras:
            self.bridge._send_msg(json.dumps(changed | extras, separators=(",", ":"), allow_nan=False))

    def _wake(self) -> None:
        """A job has news. This runs on the job's thread, and the document is only touched on its own."""
        if self._connected and not self._waking:
            self._waking = True
            with suppress(AttributeError):  # the document was destroyed meanwhile
                self._document.add_next_tick_callback(self._refresh)

    def _refresh(self) -> None:
        self._waking = False
        if not self._connections():  # the browser went without a word
            self._leave()
        elif self._connected:
            self._send()

    def _leave(self) -> None:
        self._connected = False
        self.page.close()

    def _connections(self) -> set[Any]:
        return self._document.session_context.session._subscribed_connections

    def _send_without_delay(self) -> None:
        # Bokeh writes a message in three pieces, and Nagle's algorithm holds the last two for 40 ms.
        # Only newer Panel has an option for this, and `panel serve` leaves it off.
        for connection in self._connections():
            connection._socket.set_nodelay(True)


def open_session() -> Bridge:
    """Fill the current document with the page that its URL asks for."""
    query = {name: values[-1].decode(errors="replace") for name, values in pn.state.session_args.items()}
    warm_up()
    return Session(pn.state.curdoc, query).bridge
