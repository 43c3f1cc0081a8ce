"""What the judges of a scan return."""

from dataclasses import dataclass

from cp_engine.preparing.suggestions import Suggestion

HIGHEST_RANK = 20
"""That is named unless more is asked for. A scan needs two more, to see that it is an elbow."""


@dataclass(frozen=True)
class Verdict:
    candidates: tuple[int, ...]
    """The best first."""
    explanation: str
    clear: bool = True
    warning: str = ""
    """What bears on a fit of any rank."""
    is_held_back: bool = False
    """Whether terms with no constraint would fit far better."""
    suggestions: tuple[Suggestion, ...] = ()
    """Steps that mark the entries which it set aside."""
    is_exact: bool = False
    """Whether it rests on an exact fit that says something of the tensor, and not just of its shape."""
    sharpness: float = 0
    """Of its elbow, if it rests on one."""
    is_white: bool = False
    """Whether only white noise is left."""

    @property
    def rank(self) -> int | None:
        return self.candidates[0] if self.clear and self.candidates else None
