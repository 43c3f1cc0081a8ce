"""How long work reports, and how it is cancelled."""

from collections.abc import Callable

Progress = Callable[[float], object]
"""Called often with the share done, from 0 to 1. Whatever it raises ends the work."""


class Cancelled(Exception):
    """Raise this from a progress callback to end the work.

    Examples
    --------
    >>> def give_up(share):
    ...     raise cp.Cancelled
    >>> try:
    ...     cp.choose_rank(cp.Peaks().tensor(), progress=give_up)
    ... except cp.Cancelled:
    ...     print("ended")
    ended
    """


def silent(share: float) -> None:
    """The callback for work that nobody watches."""


def part(progress: Progress, index: int, count: int) -> Progress:
    """The callback for one of `count` equal steps."""
    return lambda share: progress((index + share) / count)
