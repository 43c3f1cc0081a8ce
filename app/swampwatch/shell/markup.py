"""HTML from templates. Everything is escaped, so users' text stays text."""

import base64
import html
import re
import textwrap
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any
from xml.etree.ElementTree import tostring

from jinja2 import Environment, PackageLoader, StrictUndefined, UndefinedError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

from cp_engine.support import notation

_ENVIRONMENT = Environment(
    loader=PackageLoader("swampwatch", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_NOTATION = {name: getattr(notation, name) for name in ("number", "percent", "power", "thousands")}
_ENDINGS = {"converged": "a floor", "slow": "a plateau or a slow fit", "overfit": "an overfit", "boundary": "a swamp"}
"""The story's word for each regime. Python and JSON keep the regime's own name."""
_ENVIRONMENT.filters |= _NOTATION | {"ending": lambda regime: _ENDINGS.get(regime, regime)}
_SANDBOX = ImmutableSandboxedEnvironment(undefined=StrictUndefined)
_SANDBOX.filters |= _NOTATION
_MOST_FILLED_IN = 10_000
_BEYOND_TYPE = ("href", "style", "class", "id")
"""The attributes through which a formula could link elsewhere, or reach into the page."""
_STYLE_TAGS = re.compile(r"&lt;(/?(?:b|i|em|strong|sub|sup|code|br))&gt;")


@cache
def static(name: str, folder: str = "static") -> Markup:
    return Markup((files("swampwatch") / folder / name).read_text(encoding="utf-8"))


def math(source: str, block: bool = False) -> Markup:
    """Return TeX as MathML, which browsers typeset with no script. It may be a user's, so it can only typeset."""
    try:
        formula = convert_to_element(source.strip().strip("$"), display="block" if block else "inline")
    except Exception:  # the converter's errors have no common class, and no message
        raise ValueError(f"“{_opening(source)}” is not a whole TeX formula.") from None
    for element in formula.iter():
        element.text = html.unescape(element.text or "")
        element.attrib = {name: html.unescape(text) for name, text in element.items() if name not in _BEYOND_TYPE}
        if element.tag == "mi" and len(element.text) > 1:
            if element.text.startswith("\\"):
                raise ValueError(f"The TeX command {element.text} is not one that we can typeset.")
            element.set("mathvariant", "normal")
    return Markup(tostring(formula, encoding="unicode"))


@cache
def typeface(name: str) -> str:
    """Return the font `inter` or `math`, cut down to Latin, Greek and our signs, so that a page fetches nothing."""
    return base64.b64encode((files("swampwatch") / f"static/{name}/{name}.woff2").read_bytes()).decode()


_ENVIRONMENT.globals |= {"math": math, "static": static, "typeface": typeface, "plain_numbers": notation.PLAIN}


def render(template: str, **values: Any) -> Markup:
    return Markup(_ENVIRONMENT.get_template(template).render(values))


def macros(template: str) -> Any:
    return _ENVIRONMENT.get_template(template).module


def part(macro: str, *args: Any, **values: Any) -> str:
    """Call a macro, named as `folder.macro`, of that folder's `parts.html`."""
    folder, name = macro.split(".")
    return str(getattr(macros(f"{folder}/parts.html"), name)(*args, **values))


def prose(source: str, values: Mapping[str, Any]) -> Markup:
    """Fill in a lesson's text, in Jinja's sandbox. All of it stays text, but for a few tags that only style it."""
    try:
        text = _SANDBOX.from_string(source).render(values)
    except UndefinedError as mistake:
        raise ValueError(f"In “{_opening(source)}”, {mistake}. This step has: {', '.join(values)}.") from None
    except Exception as mistake:  # a text can hold any expression, and so fail in any way
        cause = "it runs out of memory" if isinstance(mistake, MemoryError) else str(mistake) or type(mistake).__name__
        raise ValueError(f"“{_opening(source)}” cannot be filled in: {cause.rstrip('.')}.") from None
    if len(text) > len(source) + _MOST_FILLED_IN:
        raise ValueError(f"“{_opening(source)}” grows by over {_MOST_FILLED_IN:,} characters when it is filled in.")
    paragraphs = re.sub(r"\n\s*\n", "<br><br>", str(escape(text.strip())))
    return Markup(_STYLE_TAGS.sub(r"<\1>", paragraphs))


def _opening(source: str) -> str:
    return textwrap.shorten(source, 50, placeholder="…")
