from argparse import Namespace

from swampwatch.lessons import OURS


def run(options: Namespace) -> None:
    print(OURS, end="")
