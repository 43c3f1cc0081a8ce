"""`python -m tests.benchmarks [NAME ...]` prints speeds, as ratios where there is a peer."""

import argparse
from importlib import import_module

NAMES = (
    "race",
    "sweeps",
    "solvers",
    "nonnegative",
    "verdicts",
    "harder",
    "waits",
    "tables",
    "paint",
    "component",
    "launch",
    "load",
    "stress",
)

parser = argparse.ArgumentParser(prog="python -m tests.benchmarks")
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)} (default: all)")
for name in parser.parse_args().names or NAMES:
    for work, figure in import_module(f"tests.benchmarks.{name}").measure():
        print(f"{work:<50} {figure}", flush=True)
