"""`swampwatch serve`."""

import gc
from collections.abc import Sequence

import panel as pn

from swampwatch.pages.explore import Explore
from swampwatch.session import open_session


def serve(address: str, port: int, origins: Sequence[str], processes: int) -> None:
    Explore.embedded_charts()
    gc.freeze()  # Panel collects after every visit, and walking the libraries' objects would stall the dials
    hosts = dict.fromkeys(["localhost", "127.0.0.1", *([] if ":" in address else [address])])
    pn.serve(
        {"/": open_session, "/app": open_session},
        address=address,
        port=port,
        websocket_origin=[*(f"{host}:{port}" for host in hosts), *origins],
        num_procs=processes,
        liveness=True,
        show=False,
        check_unused_sessions_milliseconds=2000,
    )
