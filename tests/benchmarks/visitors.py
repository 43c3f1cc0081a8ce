"""A browser without the browser: it loads a page and speaks Bokeh's protocol, on loopback."""

import json
import re
import time
from itertools import count

from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import websocket_connect


class Visitor:
    def __init__(self, server):
        self._server, self.shown, self._counter = server, {}, count()

    async def open(self, query=""):
        page = await AsyncHTTPClient(max_clients=200).fetch(f"{self._server.url}?{query}", request_timeout=120)
        token = re.search(rb'"token":"([^"]+)"', page.body)[1].decode()
        self._socket = await websocket_connect(
            f"ws://127.0.0.1:{self._server.port}/app/ws", subprotocols=["bokeh", token]
        )
        await self._read()
        self._write("PULL-DOC-REQ", {})
        self._bridge = (await self._read())["doc"]["roots"][0]["id"]
        await self.ask({"action": "hello"})
        return self

    async def ask(self, message):
        """The seconds until the answer."""
        began = time.perf_counter()
        self._tell(message)
        while not (await self._frame()).get("answered"):
            pass
        return time.perf_counter() - began

    async def settle(self):
        while self.shown["busy"]:
            await self._frame()

    def close(self, politely=True):
        if politely:
            self._tell({"action": "leave"})
        self._socket.close()

    def _tell(self, message):
        text = json.dumps(message | {"count": next(self._counter)})
        change = {"kind": "ModelChanged", "model": {"id": self._bridge}, "attr": "to_server", "new": text}
        self._write("PATCH-DOC", {"events": [change]})

    def _write(self, kind, content):
        self._socket.protocol.set_nodelay(True)
        for piece in ({"msgid": "1", "msgtype": kind}, {}, content):
            self._socket.write_message(json.dumps(piece))

    async def _read(self):
        pieces = [await self._socket.read_message() for _ in range(3)]
        if None in pieces:
            raise ConnectionError("dropped")
        return json.loads(pieces[2])

    async def _frame(self):
        events = [event for event in (await self._read()).get("events", []) if event.get("attr") == "to_browser"]
        frame = json.loads(events[0]["new"])[1] if events else {}
        self.shown |= frame
        return frame
