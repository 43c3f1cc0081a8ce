"""What the judges of a scan return."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Verdict:
    candidates: tuple[int, ...]
    """The best first."""
    explanation: str
    clear: bool = True
    warning: str = ""
    """What bears on a fit of any rank."""
    spikes: tuple[tuple[int, ...], ...] = ()
    """The entries that it sets aside, by their places in the tensor that was fitted."""
