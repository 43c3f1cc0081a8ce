"""How an ending is marked: on the chart, in its key, and in the count over all the mixtures."""

from collections.abc import Sequence
from itertools import groupby
from typing import Literal

from cp_engine.support.notation import listed
from swampwatch.explore.answer import WORDS
from swampwatch.explore.endings import Ending
from swampwatch.figure.marks import Shape, Tone
from swampwatch.figure.plot import Key
from swampwatch.shell.frame import Html
from swampwatch.shell.markup import part


def marker(ending: Ending) -> Key:
    """A triangle has lost a substance, a circle has finished, and a diamond has done neither."""
    words = WORDS[ending.standing.kind]
    shape: Shape = "inverted_triangle" if ending.loses_a_substance else "circle" if ending.has_finished else "diamond"
    if ending.has_fired:
        return Key(words.tone, shape, words.marker)
    return Key(words.tone, shape, f"out of sweeps, {words.marker}", hollow=True)


def marker_keys(endings: Sequence[Ending]) -> list[Key]:
    """Return one key for each look that these endings have."""
    looks = groupby(sorted(set(map(marker, endings)), key=_look), _look)
    texts = {look: listed(sorted(key.text for key in keys), "or") for look, keys in looks}
    return [Key(tone, shape, text, is_hollow) for (tone, shape, is_hollow), text in texts.items()]


def _look(key: Key) -> tuple[Tone, Shape | Literal["line"], bool]:
    return key.tone, key.shape, key.hollow


def tally(by_tensor: Sequence[Sequence[Ending]], shown: int) -> Html:
    """Return every run's marker, and how many of them lose a substance. A swamp has none to lose."""
    endings = [ending for of_tensor in by_tensor for ending in of_tensor]
    if not endings[0].stop.statuses:
        return ""
    markers = [[*map(marker, of_tensor)] for of_tensor in by_tensor]
    return part("explore.tally", markers, shown, sum(ending.loses_a_substance for ending in endings), len(endings))
