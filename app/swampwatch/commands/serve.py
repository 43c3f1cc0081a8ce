from argparse import Namespace

import panel as pn

from swampwatch.pages import page_class
from swampwatch.session import open_session


def run(options: Namespace) -> None:
    address, port = options.address, options.port
    page_class("explore")
    hosts = dict.fromkeys(["localhost", "127.0.0.1", *([] if ":" in address else [address])])
    pn.serve(
        {"/": open_session, "/app": open_session},
        address=address,
        port=port,
        websocket_origin=[*(f"{host}:{port}" for host in hosts), *options.origin],
        num_procs=options.processes,
        liveness=True,
        show=False,
        check_unused_sessions_milliseconds=2000,
    )
