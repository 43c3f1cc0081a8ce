"""One browser's connection: messages in, the changed pieces of the page's frame out."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import bokeh
from bokeh.core.properties import String
from bokeh.document import Document
from bokeh.model import DataModel
from jinja2 import Template
from tornado.websocket import WebSocketHandler

from swampwatch.server.start_up import warm_up
from swampwatch.shell.frame import Changes, Pieces, as_message
from swampwatch.shell.markup import render, static
from swampwatch.site import open_page

# The page draws itself before Bokeh's script arrives, and `connection.js` then opens the socket.
_SHELL = Template("""<!DOCTYPE html>
<html lang="en"><head>{{ page_head }}
<script id="session" type="application/json">{"token":"{{ docs[0].token }}"}</script></head><body>{{ page_body }}
<script src="static/js/bokeh.min.js?v={{ bokeh_version }}"></script>
<script>{{ connection }}</script></body></html>""")


class Bridge(DataModel):
    """Carries numbered JSON messages each way. It has no view, so it needs no script or stylesheet of its own."""

    to_server = String("")
    to_browser = String("")


class Session:
    def __init__(self, document: Document, query: Mapping[str, str]) -> None:
        self._document, self._waking, self._connected = document, False, False
        self._page = open_page(query, self._wake)
        self._changes = Changes()
        self._count = 0
        self._bridge = Bridge(name="bridge")
        self._bridge.on_change("to_server", lambda name, old, new: self._receive(json.loads(new)))
        document.add_root(self._bridge)
        document.config.update(reconnect_session=False, notify_connection_status=False)  # the page does both itself
        document.template = _SHELL
        document.template_variables.update(
            page_head=render("shell/head.html", page=self._page),
            page_body=self._page.body(self._page.frame()),
            connection=static("connection.js"),
            bokeh_version=bokeh.__version__,
        )
        document.on_session_destroyed(lambda context: self._page.close())

    def _receive(self, message: Mapping[str, Any]) -> None:
        if message.get("action") == "leave":
            self._leave()
        elif message.get("action") == "ping":
            self._post({})
        else:
            if not self._connected:
                self._connected, self._changes = True, Changes()
                send_without_delay(self._document)
            self._send(answered=True, **self._page.handle(message))

    def _send(self, **extras: Any) -> None:
        changed = self._changes.of(self._page.frame())
        if changed or extras:
            self._post(changed | extras)

    def _post(self, pieces: Pieces) -> None:
        self._count += 1  # Bokeh sends a value only if it differs from the last
        self._bridge.to_browser = as_message([self._count, pieces])

    def _wake(self) -> None:
        """A job has news. This runs on the job's thread, and the document is only touched on its own."""
        if self._connected and not self._waking:
            self._waking = True
            with suppress(AttributeError):  # the document was destroyed meanwhile
                self._document.add_next_tick_callback(self._refresh)

    def _refresh(self) -> None:
        self._waking = False
        if not self._document.session_context.session.connection_count:  # the browser went without a word
            self._leave()
        elif self._connected:
            self._send()

    def _leave(self) -> None:
        self._connected = False
        self._page.close()


def send_without_delay(document: Document) -> None:
    """Bokeh writes a message in three pieces, and Nagle's algorithm holds the last two for 40 ms.

    ASGI servers turn it off themselves. On Tornado only newer Panel has an option, which `panel serve` leaves
    off, and nothing public leads to the socket. That is why `pyproject.toml` caps Bokeh.
    """
    for connection in list(document.session_context.session._subscribed_connections):
        if isinstance(connection._socket, WebSocketHandler):
            connection._socket.set_nodelay(True)


def open_session(document: Document) -> None:
    """Fill the document with the page that its URL asks for."""
    arguments = document.session_context.request.arguments
    warm_up()
    Session(document, {name: values[-1].decode(errors="replace") for name, values in arguments.items()})
