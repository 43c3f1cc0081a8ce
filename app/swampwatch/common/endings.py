"""The ways in which a run can go."""

from enum import StrEnum


class Ending(StrEnum):
    ORDINARY = "ordinary"
    """It falls straight to an exact fit."""
    FLOOR = "floor"
    """Its error is still, and only noise is left."""
    PLATEAU = "plateau"
    """Its error is still, and the answer lies far below."""
    STALL = "stall"
    """A plateau that outlasts the budget."""
    SWAMP = "swamp"
    """No best fit exists."""

    @property
    def words(self) -> str:
        """What the pages call it. Its value is what links and files call it."""
        return "long plateau" if self is Ending.STALL else self.value


STILL = (Ending.FLOOR, Ending.PLATEAU, Ending.SWAMP)
"""Those that a still error may be."""
