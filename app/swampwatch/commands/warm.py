from argparse import Namespace

from cp_engine.warming import warm


def run(options: Namespace) -> None:
    warm()
