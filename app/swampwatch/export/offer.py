"""What the export holds of one page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from cp_engine import __version__
from cp_engine.support.notation import TYPING
from swampwatch.export.parcels import packed_frames, pieces
from swampwatch.shell.frame import Pieces
from swampwatch.shell.page import ADDED_BY_OTHERS
from swampwatch.shell.state import LOOKS, Dial, State, as_text, grammar
from swampwatch.site import page_class
from swampwatch.site.rehearsal import Unwatched

Values = Mapping[str, str]

_OF_THE_BROWSER = (*LOOKS, "sweep", "lesson", "step", "guess")
"""Values that change no piece, or that the lessons' own tables follow."""


@dataclass(frozen=True)
class ExportedPage:
    """A page's frame is the union of one stored frame for each group of values."""

    name: str
    offered: Mapping[str, Sequence[object]]
    """The values that the export has. Any other is left at its default."""
    groups: Sequence[tuple[str, ...]]
    """Names that decide some pieces together."""
    split_by: tuple[str, ...] = ()
    """Each setting of these has a table of its own, which is unpacked only when it is reached."""
    free: tuple[str, ...] = ()
    """Values that only show or hide what is already there."""
    nearest: Callable[[Values], Values] = dict
    """Maps a setting of `split_by` to the one that the file shows for it. Only those get a table."""
    aside: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """A value that is held only with the first group and `split_by` at their defaults, and its texts."""
    frames: Callable[["ExportedPage", Values], dict[str, Pieces]] | None = None
    """Builds a table, where drawing the page at every setting would take too long."""
    extras: Callable[[], Mapping[str, Any]] = field(default=dict)
    """What else `lookup.js` needs for this page."""

    @property
    def texts(self) -> dict[str, list[str]]:
        return {name: [*map(as_text, values)] for name, values in self.offered.items()}

    def table_keys(self) -> list[Values]:
        """The page's default comes first."""
        defaults = page_class(self.name).state_class.defaults()
        keys = [key for key in self.settings(self.split_by) if self.nearest(key) == key]
        return sorted(keys, key=lambda key: any(text != defaults[name] for name, text in key.items()))

    def settings(self, names: Sequence[str]) -> list[Values]:
        return [dict(zip(names, texts)) for texts in product(*(self.texts[name] for name in names))]

    def table_name(self, key: Values) -> str:
        return f"{self.name} at {','.join(key.values())}"

    def packed_table(self, key: Values) -> str:
        return packed_frames((self.frames or _drawn)(self, key))

    def packed_aside(self) -> str:
        shown, table = Unwatched({"page": self.name}), {}
        for name, texts in self.aside.items():
            for text, more in product(texts, "01"):
                shown.page.state.apply({name: text, "more": more})
                table[f"{text},{more}"] = pieces(shown.frame())
        shown.page.close()
        return packed_frames(table)

    def page_parcel(self) -> dict[str, Any]:
        """The page, with its dials cut down to the positions offered, and all that is known of its link."""
        page = page_class(self.name)({}, lambda: None)
        state = page.state
        state.dials = dials = self.dials(state)
        body = page.body({}, offline=f"Version {__version__}. This copy needs no server.", exported=True)
        index = {
            "name": self.name,
            "defaults": state.defaults(),
            "offered": self.texts,
            "groups": self.groups,
            "splitBy": self.split_by,
            "nearest": {",".join(key.values()): [*self.nearest(key).values()] for key in self.settings(self.split_by)},
            "aside": self.aside,
            "free": [name for name in (*_OF_THE_BROWSER, *self.free, *self.aside) if name in state.defaults()],
            "readings": {name: readings(dial, dial.positions) for name, dial in dials.items()},
        }
        return {"title": page.title, "html": body, "index": index | _rules_of(state) | dict(self.extras())}

    def dials(self, state: State) -> dict[str, Dial]:
        """Return the state's dials, each with only the positions that the file holds."""
        return {name: Dial(self.offered.get(name, dial.positions), dial.label) for name, dial in state.dials.items()}


def _rules_of(state: State) -> dict[str, Any]:
    """Return how the state reads a link and follows a change, for `lookup.js` to do the same."""
    return {
        "grammar": {name: grammar(state.param[name]) for name in state.defaults()},
        "typing": TYPING._asdict(),
        "resets": [reset._asdict() for reset in state.resets()],
        "addedByOthers": ADDED_BY_OTHERS.pattern,
        "looks": LOOKS,
        "behindMore": state.behind_more,
        "private": state.private,
    }


def readings(dial: Dial, values: Sequence[Any]) -> dict[str, tuple[int, str]]:
    return {as_text(value): (dial.nearest(value), dial.label(value)) for value in values}


def _drawn(offer: ExportedPage, key: Values) -> dict[str, Pieces]:
    """The first group's frames are whole, and each later group's hold only the pieces that it changes."""
    table: dict[str, Pieces] = {}
    shown = Unwatched({"page": offer.name, **key})
    defaults = shown.page.state.texts()
    for number, names in enumerate(offer.groups):
        frames = {}
        for setting in offer.settings(names):
            shown.page.state.apply(defaults | dict(setting))
            frames[f"{number} {','.join(setting.values())}"] = pieces(shown.frame())
        first = next(iter(frames.values()))
        changing = [
            name
            for name in {name: None for frame in frames.values() for name in frame}
            if not number or any(frame.get(name) != first.get(name) for frame in frames.values())
        ]
        table |= {label: {name: frame[name] for name in changing if name in frame} for label, frame in frames.items()}
    shown.page.close()
    return table
