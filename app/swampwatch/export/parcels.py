"""Frames, packed small enough to post."""

import base64
import gzip
import json
from collections.abc import Mapping

from swampwatch.shell.frame import Pieces

_OF_THE_STATE = ("values", "dials", "url", "private", "busy", "progress", "html:notices")
"""The pieces that `lookup.js` writes itself, since they only repeat the link."""

_text = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, check_circular=False).encode


def pieces(frame: Pieces) -> Pieces:
    return {key: piece for key, piece in frame.items() if key not in _OF_THE_STATE}


def packed_frames(frames: Mapping[str, Pieces], **more: object) -> str:
    """Each distinct piece once, with its like beside it so that they compress well, and frames as lists of places."""
    distinct = {(name, id(piece)): (name, piece) for frame in frames.values() for name, piece in frame.items()}
    written = {identity: _text(item) for identity, item in distinct.items()}  # many frames share their large pieces
    texts = {key: [written[name, id(piece)] for name, piece in frame.items()] for key, frame in frames.items()}
    places = {text: place for place, text in enumerate(sorted({text for frame in texts.values() for text in frame}))}
    rest = _text({"frames": {key: [*map(places.get, frame)] for key, frame in texts.items()}, **more})
    return _compressed(f'{{"pieces":[{",".join(places)}],{rest.removeprefix("{")}')


def packed(value: object) -> str:
    return _compressed(_text(value))


def _compressed(text: str) -> str:
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()
