"""How a figure of the story is declared."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from cp_engine.store.cache import Spec
from swampwatch.figure.scene import Scene


@dataclass(frozen=True)
class Figure:
    """Its control is a dial, some buttons, or something to drag."""

    title: str
    specs: tuple[Spec[Any], ...]
    """What `swampwatch precompute` works out for it."""
    scene: Callable[..., Scene]
    """From the results of `specs`."""
    _: KW_ONLY
    dial: str = ""
    plays: str = ""
    """The words on a button that plays the dial through, if it has one."""
    switch: str = ""
    """The words on a button that plays the other of its scene's two `takes`."""
    choices: tuple[str, ...] = ()
    dragged: str = ""
    folded: bool = False
    """Whether it stands beside the main line, until a reader or a link opens it."""
    elsewhere: str = ""
    """The page that its positions link to."""
    former_parts: tuple[str, ...] = ()
    """Parts that it no longer draws. A lessons file may still hide or omit them."""
