"""The frame that holds a page, and carries its messages through Panel's own channel."""

from collections.abc import Callable
from typing import Any

import panel as pn
from panel.custom import JSComponent

from swampwatch.server.session import send_without_delay
from swampwatch.shell.markup import static


class PageFrame(JSComponent):
    """It may be on show in several places. Each of those views has a name of its own, which its messages carry."""

    _esm = str(static("checked/host.mjs"))

    def __init__(self, receive: Callable[[dict[str, Any]], None], on_unseen: Callable[[], None]) -> None:
        super().__init__(sizing_mode=None)  # any layout of its own would override that of the Explorer
        self._receive, self._on_unseen = receive, on_unseen

    def post(self, view: str, **parts: Any) -> None:
        self._send_msg({"view": view, **parts})

    def _handle_msg(self, data: dict[str, Any]) -> None:
        if "opens" in data and pn.state.curdoc and pn.state.curdoc.session_context:
            send_without_delay(pn.state.curdoc)
        self._receive(data)

    def _cleanup(self, root: Any = None) -> None:
        """Panel calls this when a session ends, an output is cleared, or a layout lets go of it."""
        super()._cleanup(root)
        if not self._models:
            self._on_unseen()
