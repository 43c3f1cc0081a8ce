"""What a page's URL holds. Links, dials and typed values all arrive as text, and pass the same bounds."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple
from urllib.parse import urlencode

import param

from cp_engine.store import grid
from cp_engine.support.notation import counted, number, power, typed_number
from swampwatch.lessons.file_format import MOST_STEPS

LAST_SEED = 999_999
FLAGS = {"1": True, "true": True, "0": False, "false": False}
"""Yes and no, as a link may write them."""
LOOKS = ("theme", "projector", "embed")


@dataclass(frozen=True)
class Dial:
    """A slider's positions. A link or a typed value may lie between them."""

    positions: Sequence[Any]
    label: Callable[[Any], str]

    def nearest(self, value: float | None) -> int:
        if value in self.positions:
            return self.positions.index(value)
        gaps = [abs(position - (value or 0)) for position in self.positions]
        return gaps.index(min(gaps))


class Reset(NamedTuple):
    """A value that goes back to its default when one of some others changes, unless it is given with them."""

    name: str
    by: Sequence[str]
    only: Sequence[str] = ()
    """The texts that it gives up. If none are named, it gives up any."""


def choice(default: str, label: str, options: Mapping[str, str]) -> param.Selector:
    """One of the keys of `options`, whose values are what the reader sees."""
    return param.Selector(default=default, label=label, objects={text: key for key, text in options.items()})


def declared(
    parameter: param.Parameter, dial: Dial | None = None, behind_more: bool = False, fits: bool = False
) -> Any:
    """Say, in one place, all that a page needs to know of one of its values.

    `dial` gives it a slider. With `behind_more`, its control is out of sight until More is pressed, and a link that
    changes it opens with More pressed. With `fits`, it is a field of the engine's `Setting`, so that it changes the
    fits, is named in saved files, is kept by a pin and is reset by a scene.
    """
    parameter.metadata = {"dial": dial, "behind_more": behind_more, "fits": fits}
    return parameter


def as_text(value: object) -> str:
    if value is None:
        return "random"
    if isinstance(value, bool):
        return str(int(value))
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


class State(param.Parameterized):
    theme = choice("auto", "Theme", {"auto": "Auto", "light": "Light", "dark": "Dark"})
    projector = param.Boolean(False, label="Projector")
    embed = param.String("", regex="^[a-z,]{0,200}$", doc="The only controls to show, in a page without its header.")
    lesson = param.String("none", regex="^[a-z0-9_-]{1,40}$")
    step = param.Integer(1, bounds=(1, MOST_STEPS))
    guess = param.Integer(0, bounds=(0, 9), doc="The option chosen; 0 until the step is revealed.")

    dials: ClassVar[dict[str, Dial]] = {}
    behind_more: ClassVar[tuple[str, ...]] = ()
    of_the_fits: ClassVar[tuple[str, ...]] = ()
    """These three are gathered from what is `declared`."""
    private: ClassVar[tuple[str, ...]] = ()
    """Values that a reload keeps and a link never holds."""

    def __init_subclass__(cls) -> None:
        own = {name: value.metadata for name, value in vars(cls).items() if isinstance(value, param.Parameter)}
        own = {name: about for name, about in own.items() if about}
        cls.dials = cls.dials | {name: about["dial"] for name, about in own.items() if about["dial"]}
        cls.behind_more += tuple(name for name, about in own.items() if about["behind_more"])
        cls.of_the_fits += tuple(name for name, about in own.items() if about["fits"])

    def texts(self) -> dict[str, str]:
        return {name: as_text(getattr(self, name)) for name in self.defaults()}

    @classmethod
    def defaults(cls) -> dict[str, str]:
        return {name: as_text(p.default) for name, p in cls.param.objects(False).items() if name != "name"}

    @classmethod
    def resets(cls) -> Sequence[Reset]:
        """Return them in the order in which they are applied, since one may set off the next."""
        return ()

    def query(self, base: Mapping[str, str] | None = None, **first: str) -> str:
        """Whatever differs from `base`, or else from the defaults."""
        base = base or self.defaults()
        changed = {name: text for name, text in self.texts().items() if text != base[name] and name not in self.private}
        return urlencode(first | changed, safe=",")

    def implied(self) -> dict[str, str]:
        """The defaults, given the other values."""
        texts, defaults = self.texts(), self.defaults()
        return defaults | ({"more": "1"} if any(texts[name] != defaults[name] for name in self.behind_more) else {})

    def looks(self) -> dict[str, str]:
        """What carries over from one page or step to the next."""
        texts, defaults = self.texts(), self.defaults()
        return {name: texts[name] for name in LOOKS if texts[name] != defaults[name]}

    def link(self, **where: str) -> str:
        return f"?{urlencode(where | self.looks())}"

    def apply(self, texts: Mapping[str, str]) -> list[str]:
        """Take every good value. Returns a notice for each bad one, which changes nothing."""
        notices, parameters, before = [], type(self).param.objects(False), self.texts()
        for name, text in texts.items():
            if name in parameters and name != "name":
                try:
                    setattr(self, name, _parse(parameters[name], text.strip().lower()))
                except (ValueError, KeyError):
                    kept = as_text(getattr(self, name))
                    notices.append(f"{name} cannot be “{text[:40]}”: give {_allowed(parameters[name])}. Using {kept}.")
        for name, by, only in self.resets():
            has_cause = any(as_text(getattr(self, other)) != before[other] for other in by)
            if has_cause and name not in texts and (not only or before[name] in only):
                setattr(self, name, parameters[name].default)
        return notices

    def described(self, *names: str) -> str:
        """These values in words, as "noise 1%, seed 3"."""
        writers = (self.dials[name].label if name in self.dials else as_text for name in names)
        return ", ".join(f"{name} {write(getattr(self, name))}" for name, write in zip(names, writers))

    def readings(self) -> dict[str, tuple[int, str]]:
        """Each dial's position and label."""
        values = {name: getattr(self, name) for name in self.dials}
        return {name: (dial.nearest(values[name]), dial.label(values[name])) for name, dial in self.dials.items()}


def _parse(parameter: param.Parameter, text: str) -> object:
    if isinstance(parameter, param.Boolean):
        return FLAGS[text]
    if not isinstance(parameter, param.Number):
        return text
    if text == "random" and parameter.allow_None:
        return None
    value = typed_number(text)
    if not math.isfinite(value):
        raise ValueError(text)
    return int(value) if isinstance(parameter, param.Integer) and value.is_integer() else value


def grammar(parameter: param.Parameter) -> dict[str, Any]:
    """Return what `apply` accepts for this parameter, as JSON values for a copy with no server."""
    rules: dict[str, Any] = {"allowed": _allowed(parameter)}
    if isinstance(parameter, param.Boolean):
        return rules | {"words": {text: as_text(flag) for text, flag in FLAGS.items()}}
    if isinstance(parameter, param.Number):
        words = {"random": "random"} if parameter.allow_None else {}
        return rules | {"words": words, "bounds": parameter.bounds, "isWhole": isinstance(parameter, param.Integer)}
    if isinstance(parameter, param.Selector):
        return rules | {"words": {option: option for option in parameter.objects}}
    return rules | {"words": {}, "pattern": parameter.regex}


def _allowed(parameter: param.Parameter) -> str:
    if isinstance(parameter, param.Number):
        low, high = (number(bound, 7) for bound in parameter.bounds)
        kind = "a whole number" if isinstance(parameter, param.Integer) else "a number"
        return f"{'“random” or ' if parameter.allow_None else ''}{kind} from {low} to {high}"
    if isinstance(parameter, param.Selector):
        return "one of " + ", ".join(parameter.objects)
    return "0 or 1" if isinstance(parameter, param.Boolean) else "a value as the page writes it"


SWEEPS_LABEL = partial(counted, noun="sweep")
RIDGE_DIAL = Dial(grid.RIDGES, lambda ridge: power(ridge, 3) if ridge else "none")


class SeededState(State):
    """A page of generated runs, which can be played back."""

    seed = declared(
        param.Integer(0, bounds=(0, LAST_SEED), label="Seed", doc="Chooses the tensors and starts."), fits=True
    )
    sweep = param.Integer(0, bounds=(0, 20_000), doc="Where playback is paused; 0 shows the whole run.")


class WindowState(SeededState):
    """The window test's two dials."""

    delta = declared(
        param.Number(1e-2, bounds=(1e-12, 1), label="δ", doc="Stop if the error falls by under this share…"),
        Dial(grid.DELTAS, lambda delta: power(delta, 3)),
    )
    window = declared(
        param.Integer(10, bounds=(1, 1000), label="Window", doc="…over this many sweeps."),
        Dial(grid.WINDOWS, SWEEPS_LABEL),
    )
    marks = choice("none", "Also mark", {"none": "nothing else", "deltas": "four δ at once", "tools": "other tools"})
