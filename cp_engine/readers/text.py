"""Bytes -> text. A byte-order mark says which Unicode it is, and what is not UTF-8 is as Excel saves it in the West."""

import codecs
from collections.abc import Iterable
from typing import TypeVar

from bs4 import UnicodeDammit

from cp_engine.inputs.labelled import LabelledTensor
from cp_engine.inputs.questions import Answer, Refusal
from cp_engine.readers.offers import Offer
from cp_engine.support.notation import listed

Noted = TypeVar("Noted", Offer, LabelledTensor)
_OTHERS = {"windows-1250": "Central European", "windows-1251": "Cyrillic"}


def decoded(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """Return the text, and the encoding that it was read in. One that the user names must fit."""
    found = UnicodeDammit(data, [encoding] if encoding else [], user_encodings=["utf-8", "windows-1252"])
    if encoding and codecs.lookup(found.original_encoding or "utf-8").name != codecs.lookup(encoding).name:
        raise Refusal(f"The text is not in {encoding}. Name another encoding, or none.")
    return found.unicode_markup or "", found.original_encoding or "utf-8"


def with_encodings(read: Noted, encodings: Iterable[str]) -> Noted:
    """Add a note on those that are not UTF-8, since a wrong one garbles the labels."""
    if not (used := sorted({*encodings} - {"utf-8"})):
        return read
    is_a_guess = not all(name.startswith("utf") for name in used)
    others = [Answer(f"Read it as {title}", "encoding", name) for name, title in _OTHERS.items() if name not in used]
    advice = " If its labels look wrong, name another encoding." if is_a_guess else ""
    return read.noted(f"The text was read as {listed(used)}.{advice}", alternatives=others if is_a_guess else [])
