"""HTML from templates. Everything is escaped, so users' text stays text."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from latex2mathml.converter import convert
from markupsafe import Markup

from cp_engine import notation

_ENVIRONMENT = Environment(
    loader=PackageLoader("swampwatch"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_ENVIRONMENT.filters |= {name: getattr(notation, name) for name in ("number", "percent", "power", "thousands")}


@cache
def static(name: str) -> Markup:
    return Markup((files("swampwatch") / "static" / name).read_text(encoding="utf-8"))


def math(source: str, block: bool = False) -> Markup:
    """TeX as MathML, which browsers typeset with no script or font of ours."""
    return Markup(convert(source, display="block" if block else "inline"))


_ENVIRONMENT.globals |= {"math": math, "static": static, "plain_numbers": notation.PLAIN}


def render(template: str, **values: Any) -> Markup:
    return Markup(_ENVIRONMENT.get_template(template).render(values))


def part(macro: str, *args: Any, **values: Any) -> str:
    """Call a macro, named as `file.macro`, of a template in `parts/`."""
    file, name = macro.split(".")
    return str(getattr(_ENVIRONMENT.get_template(f"parts/{file}.html").module, name)(*args, **values))


def prose(source: str, values: Mapping[str, Any]) -> Markup:
    """Fill in text that is part of the product, such as a lesson's. Never give it a user's text as `source`."""
    return Markup(_ENVIRONMENT.from_string(source).render(values))
