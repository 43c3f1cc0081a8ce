from argparse import Namespace

from swampwatch.server.start_up import warm


def run(options: Namespace) -> None:
    warm()
