"""The `swampwatch` command. Each command imports what it needs, so that `--help` is quick."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path


def _serve(options: argparse.Namespace) -> None:
    from swampwatch.server import serve

    serve(options.address, options.port, options.origin, options.processes)


def _precompute(options: argparse.Namespace) -> None:
    from tqdm import tqdm

    from cp_engine.shipped import SHIPPED
    from cp_engine.store import FOLDER, Store

    store = Store(options.out or FOLDER)
    store.save(tqdm(SHIPPED, unit="file"))
    print(f"Wrote {len(SHIPPED)} files and their manifest to {store.folder}")


def _warm(options: argparse.Namespace) -> None:
    from cp_engine.warming import warm

    warm()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="swampwatch", description="See when a CP tensor fit has really finished.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    serve = commands.add_parser("serve", help="serve the explorer")
    serve.add_argument("--address", default="127.0.0.1", help="where to listen (default: this machine only)")
    serve.add_argument("--port", type=int, default=5006, help="default: %(default)s")
    serve.add_argument(
        "--origin", action="append", default=[], metavar="HOST:PORT", help="another name that browsers reach it by"
    )
    serve.add_argument("--processes", type=int, default=1, help="server processes (default: 1; not on Windows)")
    serve.set_defaults(run=_serve)

    precompute = commands.add_parser("precompute", help="rebuild the precomputed results")
    precompute.add_argument("--out", type=Path, metavar="FOLDER", help="default: where the app reads them")
    precompute.set_defaults(run=_precompute)

    commands.add_parser("warm", help="compile the kernels ahead of the first fit").set_defaults(run=_warm)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        options.run(options)
    except (ValueError, OSError) as problem:
        print(f"swampwatch: {problem}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("swampwatch: interrupted", file=sys.stderr)
        return 130
    return 0
