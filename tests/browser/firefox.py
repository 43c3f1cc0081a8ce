"""Just enough WebDriver BiDi to drive a stock Firefox, which Playwright cannot."""

import json
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids, self.errors = socket, count(), []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._tab = self._call("browsingContext.getTree")["contexts"][0]["context"]
        self._call("browsingContext.setViewport", context=self._tab, viewport={"width": 1366, "height": 768})

    def open(self, url):
        self._call("browsingContext.navigate", context=self._tab, url=url, wait="complete")
        self.until("document.querySelector('body[data-settled=true][data-drawn]')")

    def value(self, expression):
        script = {"expression": f"JSON.stringify(({expression}) ?? null)", "awaitPromise": False}
        return json.loads(self._call("script.evaluate", target={"context": self._tab}, **script)["result"]["value"])

    def until(self, expression):
        for _ in range(600):
            if self.value(f"Boolean({expression})"):
                return
            time.sleep(0.1)
        raise TimeoutError(expression)

    def drag(self, selector, *points):
        """Press at the first of these shares of an element's width and height, and let go at the last."""
        self.value(f"document.querySelector('{selector}').scrollIntoView({{block: 'center'}})")
        box = self.value(f"document.querySelector('{selector}').getBoundingClientRect()")
        first, *rest = (
            {"type": "pointerMove", "x": round(box["x"] + x * box["width"]), "y": round(box["y"] + y * box["height"])}
            for x, y in points
        )
        steps = [first, {"type": "pointerDown", "button": 0}, *rest, {"type": "pointerUp", "button": 0}]
        self._call(
            "input.performActions", context=self._tab, actions=[{"type": "pointer", "id": "mouse", "actions": steps}]
        )

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": (number := next(self._ids)), "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(120))).get("id") != number:
            if reply["params"].get("level") == "error":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]


@contextmanager
def firefox(folder):
    """Its profile and its downloads go in this folder."""
    preferences = {"browser.download.folderList": 2, "browser.download.dir": str(folder), "network.proxy.type": 0}
    (folder / "user.js").write_text(
        "".join(f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    )
    command = [FIREFOX, "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", "0"]
    with (folder / "firefox.log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            while not (address := re.search(r"ws://\S+", (folder / "firefox.log").read_text())):
                assert process.poll() is None, (folder / "firefox.log").read_text()
                time.sleep(0.1)
            with connect(f"{address[0]}/session", proxy=None, max_size=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()
