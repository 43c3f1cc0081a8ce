"""What a page's URL holds. Links, dials and typed values all arrive as text, and pass the same bounds."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar
from urllib.parse import urlencode

import param

from cp_engine import grid
from swampwatch.notation import number, percent, power


@dataclass(frozen=True)
class Dial:
    """A slider's positions. A link or a typed value may lie between them."""

    positions: Sequence[Any]
    label: Callable[[Any], str]

    def nearest(self, value: float | None) -> int:
        if value in self.positions:
            return self.positions.index(value)
        gaps = [math.inf if p is None else abs(p - value) for p in self.positions]
        return gaps.index(min(gaps))


def choice(default: str, label: str, options: Mapping[str, str]) -> param.Selector:
    """One of the keys of `options`, whose values are what the reader sees."""
    return param.Selector(default=default, label=label, objects={text: key for key, text in options.items()})


def as_text(value: object) -> str:
    if value is None:
        return "random"
    if isinstance(value, bool):
        return str(int(value))
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


class State(param.Parameterized):
    theme = choice("auto", "Theme", {"auto": "Auto", "light": "Light", "dark": "Dark"})

    dials: ClassVar[dict[str, Dial]] = {}

    def texts(self) -> dict[str, str]:
        return {name: as_text(getattr(self, name)) for name in self.defaults()}

    @classmethod
    def defaults(cls) -> dict[str, str]:
        return {name: as_text(p.default) for name, p in cls.param.objects(False).items() if name != "name"}

    def query(self, **first: str) -> str:
        """Whatever differs from the defaults."""
        defaults = self.defaults()
        return urlencode(first | {name: text for name, text in self.texts().items() if text != defaults[name]})

    def apply(self, texts: Mapping[str, str]) -> list[str]:
        """Take every good value. Returns a notice for each bad one, which changes nothing."""
        notices, parameters = [], type(self).param.objects(False)
        for name, text in texts.items():
            if name in parameters and name != "name":
                try:
                    setattr(self, name, _parse(parameters[name], text.strip().lower()))
                except (ValueError, KeyError):
                    kept = as_text(getattr(self, name))
                    notices.append(f"{name} cannot be “{text[:40]}”: give {_allowed(parameters[name])}. Using {kept}.")
        return notices

    def readings(self) -> dict[str, tuple[int, str]]:
        """Each dial's position and label."""
        values = {name: getattr(self, name) for name in self.dials}
        return {name: (dial.nearest(values[name]), dial.label(values[name])) for name, dial in self.dials.items()}


def _parse(parameter: param.Parameter, text: str) -> object:
    if isinstance(parameter, param.Boolean):
        return {"1": True, "true": True, "0": False, "false": False}[text]
    if not isinstance(parameter, param.Number):
        return text
    if text == "random" and parameter.allow_None:
        return None
    value = float(f"{float(text[:-1]) / 100:.12g}") if text.endswith("%") else float(text)
    if not math.isfinite(value):
        raise ValueError(text)
    return int(value) if isinstance(parameter, param.Integer) and value.is_integer() else value


def _allowed(parameter: param.Parameter) -> str:
    if isinstance(parameter, param.Number):
        low, high = (number(bound, 7) for bound in parameter.bounds)
        kind = "a whole number" if isinstance(parameter, param.Integer) else "a number"
        return f"{'“random” or ' if parameter.allow_None else ''}{kind} from {low} to {high}"
    if isinstance(parameter, param.Selector):
        return "one of " + ", ".join(parameter.objects)
    return "0 or 1" if isinstance(parameter, param.Boolean) else "a value as the page writes it"


class WindowState(State):
    """The window test's two dials."""

    delta = param.Number(1e-2, bounds=(1e-12, 1), label="δ", doc="Stop once the error falls by less than this share…")
    window = param.Integer(10, bounds=(1, 1000), label="Window", doc="…over this many sweeps.")
    marks = choice("none", "Also mark", {"none": "nothing else", "deltas": "four δ at once", "tools": "other tools"})

    dials: ClassVar[dict[str, Dial]] = {
        "delta": Dial(grid.DELTAS, lambda delta: power(delta, 3)),
        "window": Dial(grid.WINDOWS, lambda window: f"{window} sweep{'s' * (window > 1)}"),
    }


COLUMNS = {"usual": None, "yours": None} | {as_text(delta): delta for delta in grid.FIXED_DELTAS}


class ExploreState(WindowState):
    noise = param.Number(0.0, bounds=(0, 1), label="Noise", doc="Random error added to the data.")
    cosine = param.Number(
        0.9, bounds=(0, 0.999), allow_None=True, label="Cosine", doc="How alike the true terms are: 1 is identical."
    )
    spread = param.Number(20.0, bounds=(1, 1000), label="Spread", doc="Strongest true term over the weakest.")
    size = param.Integer(6, bounds=(3, 12), label="Tensor size", doc="Entries along each side.")
    seed = param.Integer(0, bounds=(0, 999_999), label="Seed", doc="Chooses the tensors and starts.")
    cap = param.Integer(6000, bounds=(10, 20_000), label="Sweep cap", doc="The budget of each fit.")
    tensor = param.Integer(5, bounds=(1, grid.TENSORS), label="Tensor")
    rank = param.Integer(3, bounds=(min(grid.RANKS), max(grid.RANKS)), label="Rank")
    column = param.Selector(default="yours", objects=list(COLUMNS))
    zoom = param.Boolean(False, label="Zoom in")

    dials: ClassVar[dict[str, Dial]] = {
        "noise": Dial(grid.NOISES, lambda noise: percent(noise, 3) if noise else "none"),
        "cosine": Dial(grid.COSINES, as_text),
        **WindowState.dials,
    }

    def apply(self, texts: Mapping[str, str]) -> list[str]:
        # Turning the δ dial while another column is shown would seem to do nothing.
        return super().apply({"column": "yours", **texts} if "delta" in texts else texts)

    @property
    def setting(self) -> grid.Setting:
        return grid.Setting(
            noise=self.noise, cosine=self.cosine, spread=self.spread, size=self.size, seed=self.seed, cap=self.cap
        )
