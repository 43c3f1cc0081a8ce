"""A real JupyterLab on loopback, and a user's own Panel app, each with explorers in it."""

import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat

from tests.driving import answers, serving, settle

APP = """
import panel as pn
import cp_engine as cp
import swampwatch

first, second = swampwatch.Explorer(), swampwatch.Explorer(data=cp.Peaks(noise=0.01, spread=2).tensor())
strict = pn.widgets.Button(name="Be strict", on_click=lambda _: setattr(first, "delta", 1e-4))
noise = pn.bind(lambda noise: f"The noise is {noise}.", first.param.noise)
rank = pn.bind(lambda model: f"The rank is {model and model.rank}!", second.param.model)
pn.Column(strict, noise, rank, first, second, sizing_mode="stretch_width").servable()
"""


@contextmanager
def own_app(folder):
    (folder / "app.py").write_text(APP)
    with serving(
        ("panel", "serve", "app.py", "--liveness", "--allow-websocket-origin", "127.0.0.1:{port}"), folder
    ) as app:
        yield app


@contextmanager
def jupyter_lab(folder, *cells):
    """Yields the address of a notebook of these cells. All of Jupyter's own files stay in the folder."""
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)], metadata=kernel)
    nbformat.write(notebook, folder / "week.ipynb")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, token = probe.getsockname()[1], secrets.token_hex()
    options = [
        "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", f"--IdentityProvider.token={token}",
        "--expose-app-in-browser", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]  # fmt: skip
    own = {f"JUPYTER_{kind}_DIR": str(folder / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    with (folder / "lab.log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options], cwd=folder, stdout=log, stderr=log, env=os.environ | own
        )
    try:
        while not answers(f"http://127.0.0.1:{port}/api"):
            assert process.poll() is None, (folder / "lab.log").read_text()
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/doc/tree/week.ipynb?token={token}"
    finally:
        process.terminate()
        process.wait()


def run_cell(page, number):
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'", timeout=45_000
    )
    page.evaluate(
        """(number) => {
            jupyterapp.shell.currentWidget.content.activeCellIndex = number
            return jupyterapp.commands.execute("notebook:run-cell")
        }""",
        number,
    )


def explorer_in(page, number=0):
    """The frame of one explorer, once it has drawn itself."""
    holder = page.locator("iframe[title=Swampwatch]").nth(number)
    holder.scroll_into_view_if_needed(timeout=60_000)
    holder.content_frame.locator("body[data-drawn]").wait_for(timeout=45_000)
    return settle(holder.element_handle().content_frame())
