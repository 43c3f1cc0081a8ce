"""What the export holds of one page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from swampwatch.export.parcels import packed_frames, pieces
from swampwatch.shell.frame import Pieces
from swampwatch.shell.standalone import VERSION
from swampwatch.shell.state import Dial, as_text
from swampwatch.site import page_class
from swampwatch.site.rehearsal import Unwatched

Values = Mapping[str, str]

_OF_THE_BROWSER = ("theme", "projector", "embed", "sweep", "lesson", "step", "guess")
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
    table_for: Callable[[Values], Values | None] = dict
    """Maps a setting to the one whose table it shares. On None, the browser resets `split_by` until a table exists."""
    aside: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """A value that is held only with all the others at their defaults, and its texts."""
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
        keys = [key for key in self.settings(self.split_by) if self.table_for(key) == key]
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
        dials = {name: Dial(self.offered.get(name, dial.positions), dial.label) for name, dial in state.dials.items()}
        state.dials = dials
        body = page.body({}, offline=f"Version {VERSION}. This copy needs no server.", exported=True)
        index = {
            "name": self.name,
            "defaults": state.defaults(),
            "offered": self.texts,
            "groups": self.groups,
            "splitBy": self.split_by,
            "tables": {
                ",".join(key.values()): self.table_name(own)
                for key in self.settings(self.split_by)
                if (own := self.table_for(key)) is not None
            },
            "aside": self.aside,
            "free": [name for name in (*_OF_THE_BROWSER, *self.free, *self.aside) if name in state.defaults()],
            "behindMore": state.behind_more,
            "private": state.private,
            "readings": {name: readings(dial, dial.positions) for name, dial in dials.items()},
        }
        return {"title": page.title, "html": body, "index": index | dict(self.extras())}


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
