"""The Explore page over a coarser grid, as one file. The page's own methods compute every piece."""

import base64
import gzip
import json
from argparse import Namespace
from itertools import product
from typing import Any, ClassVar

from cp_engine.experiments import grid
from cp_engine.experiments.look_ahead import LookAheadSpec
from cp_engine.experiments.term_films import TermFilmsSpec
from swampwatch.commands import progress_bar, stored_or_computed
from swampwatch.pages.explore import Explore
from swampwatch.rendering.standalone import VERSION, standalone
from swampwatch.state.base import Dial, as_text
from swampwatch.state.explore import COLUMNS, ExploreState

_POSITIONS = {
    "noise": (0.0, 1e-3, 1e-2, 3e-2),
    "cosine": (None, 0.5, 0.8, 0.9, 0.99),
    "spread": (1.0, 20.0),
    "delta": tuple(delta for delta in grid.DELTAS if not f"{delta:e}".startswith("5")),
    "window": (2, 10, 50),
}
_TEXTS = {name: [*map(as_text, positions)] for name, positions in _POSITIONS.items()} | {
    "tensor": [str(tensor + 1) for tensor in range(grid.TENSORS)],
    "rank": [*map(str, grid.RANKS)],
    "column": [*COLUMNS, "opinion"],
    "more": ["0", "1"],
    "projector": ["0", "1"],
    "theme": ["auto", "light", "dark"],
}


class _State(ExploreState):
    dials: ClassVar[dict[str, Dial]] = ExploreState.dials | {
        name: Dial(positions, ExploreState.dials[name].label) for name, positions in _POSITIONS.items()
    }


class _Exported(Explore):
    state_class = _State


def run(options: Namespace) -> None:
    options.out.touch()  # fail now if it cannot be written
    settings, tables = list(product(_TEXTS["noise"], _TEXTS["cosine"], _TEXTS["spread"])), {}
    with progress_bar("export") as progress:
        for noise, cosine, spread in settings:
            packed = gzip.compress(
                json.dumps(_interned(_table(noise, cosine, spread)), separators=(",", ":")).encode(), mtime=0
            )
            tables[f"{noise},{cosine},{spread}"] = base64.b64encode(packed).decode()
            progress(len(tables) / len(settings))
    lookup = {
        "settings": tables,
        "rules": {
            ",".join(key): _rule_keys(*key) for key in product(_TEXTS["column"], _TEXTS["delta"], _TEXTS["window"])
        },
        "allowed": _TEXTS,
        "defaults": _State.defaults(),
        "readings": {
            name: {as_text(p): (place, _State.dials[name].label(p)) for place, p in enumerate(positions)}
            for name, positions in _POSITIONS.items()
        },
    }
    page = _Exported({}, lambda: None)
    frame = page.frame() | {"busy": False, "mark:stale": []}
    page.close()
    body = page.body(frame, offline=f"Version {VERSION}. This copy needs no server.", lookup=lookup)
    options.out.write_bytes(standalone(page, body))
    print(f"Wrote {options.out} ({options.out.stat().st_size / 1e6:.1f} MB).")


def _interned(table: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """Each distinct piece once, with its like beside it so that they compress well, and frames as lists of places."""
    frames = {
        f"{group} {key}": [*map(json.dumps, frame.items())] for group in table for key, frame in table[group].items()
    }
    places = {
        piece: place for place, piece in enumerate(sorted({piece for frame in frames.values() for piece in frame}))
    }
    return {
        "pieces": [*map(json.loads, places)],
        "frames": {key: [places[piece] for piece in frame] for key, frame in frames.items()},
    }


def _rule_keys(column: str, delta: str, window: str) -> tuple[str, str]:
    """Under which key the stops are kept, and under which the reason for the rank."""
    stops = "usual" if column == "usual" else f"{column if COLUMNS.get(column) else delta}/{window}"
    return stops, "opinion" if column == "opinion" else stops


def _table(noise: str, cosine: str, spread: str) -> dict[str, dict[str, Any]]:
    page = _Exported({"noise": noise, "cosine": cosine, "spread": spread}, lambda: None)
    state = page.state
    survey, verdicts = stored_or_computed(state.spec), stored_or_computed(LookAheadSpec(state.setting))
    films = stored_or_computed(TermFilmsSpec(state.setting))
    table: dict[str, dict[str, Any]] = {name: {} for name in ("runs", "stops", "cells", "ranks")}
    rules = [("yours", *key) for key in product(_TEXTS["delta"], _TEXTS["window"])]
    for column, delta, window in [*rules, ("usual", *rules[0][1:]), ("opinion", *rules[0][1:])]:
        state.apply({"delta": delta, "window": window, "column": column, "opinion": str(int(column == "opinion"))})
        stop, reason = _rule_keys(column, delta, window)
        table["cells"][f"{delta},{window}"] = page.cells(survey, verdicts)
        for state.tensor in range(1, grid.TENSORS + 1):
            table["ranks"][f"{state.tensor},{reason}"] = page.reason(survey, verdicts)
            for state.rank in grid.RANKS if column != "opinion" else ():
                runs, film = state.runs(survey), films[state.tensor - 1, state.rank]
                key, y_range = f"{state.tensor},{state.rank}", page.y_range(runs)
                table["stops"][f"{key},{stop}"] = page.stops(runs, y_range) | page.stopped_terms(film, runs)
                if key not in table["runs"]:
                    table["runs"][key] = page.curves(runs, y_range) | page.terms(film)
    return table
