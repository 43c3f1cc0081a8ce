"""How a rule or a solver names itself, when it has no better words of its own."""

import re
from dataclasses import fields, is_dataclass


def class_words(kind: type) -> str:
    """LineSearch -> "line search"."""
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])", " ", kind.__name__).lower()


def spelled_out(value: object) -> str:
    """The class's name with the settings of this value: "Patience (sweeps = 20)"."""
    names = [field.name for field in fields(value)] if is_dataclass(value) else list(vars(value))
    settings = ", ".join(f"{name} = {getattr(value, name)}" for name in names)
    title = class_words(type(value)).capitalize()
    return f"{title} ({settings})" if settings else title
