"""Explore has too many settings to draw one by one, so each of its parts is stored by only what it depends on."""

from itertools import product
from typing import Any

from cp_engine.rules.window import Window
from cp_engine.store import grid
from cp_engine.store.look_ahead import LookAheadSpec
from cp_engine.store.term_misses import TermMissesSpec
from swampwatch.explore.cells import cells, reason
from swampwatch.explore.close_up import close_up
from swampwatch.explore.curves import curves
from swampwatch.explore.page import Explore
from swampwatch.explore.scenes import SCENES
from swampwatch.explore.state import COLUMNS, ExploreState
from swampwatch.explore.terms import terms
from swampwatch.export.offer import ExportedPage, Values
from swampwatch.export.parcels import pieces
from swampwatch.shell.frame import Pieces
from swampwatch.shell.page import OPENING
from swampwatch.shell.state import as_text
from swampwatch.site.rehearsal import Unwatched

_OF_NO_STOP = ("marks:curves:whole", "marks:curves:slope", "marks:curves:floor", "marks:fitted:misses")
_WINDOW = as_text(Window.window)
"""The one window at which the settled test's curves are held."""
_DATA = ("noise", "cosine", "spread", "family")


def _frames(offer: ExportedPage, key: Values) -> dict[str, Pieces]:
    shown = Unwatched({**key, "more": "1"})
    table, page = {"0 ": pieces(shown.frame())}, shown.page
    assert isinstance(page, Explore)
    state, texts = page.state, offer.texts
    survey, verdicts = page.results.get(state.spec), page.results.get(LookAheadSpec(state.setting))
    spec = TermMissesSpec(state.setting)
    misses = page.results.ready(spec) or spec.result(spec.compute())
    assert survey
    rules = [("yours", *dials) for dials in product(texts["delta"], texts["window"])]
    rules += [("settled", delta, _WINDOW) for delta in texts["delta"]]
    rules += [(column, texts["delta"][0], _WINDOW) for column in ("usual", "opinion")]
    for column, delta, window in rules:
        state.apply({"delta": delta, "window": window, "column": column, "opinion": str(int(column == "opinion"))})
        (stop, why), rule = _rule_keys(column, delta, window), state.shown_rule
        table[f"3 {delta},{window}"] = cells(state, survey, verdicts).pieces()
        for tensor in range(1, grid.TENSORS + 1):
            state.tensor = tensor
            table[f"4 {tensor},{why}"] = reason(state, survey, verdicts).pieces()
            for rank in grid.RANKS if column != "opinion" else ():
                state.rank = rank
                runs = state.runs(survey)
                setting = (main := curves(state, runs)).curves.setting
                parts = main, terms(misses[tensor - 1, rank], runs, rule, setting), close_up(runs, rule, setting)
                drawn = table[f"2 {tensor},{rank},{stop}"] = {
                    key: piece for part in parts for key, piece in part.pieces().items()
                }
                table[f"1 {tensor},{rank}"] = {name: drawn.pop(name) for name in _OF_NO_STOP if name in drawn}
    page.close()
    return table


def _rule_keys(column: str, delta: str, window: str) -> tuple[str, str]:
    """Under which key the stops are kept, and under which the reason for the rank."""
    stops = {"usual": "usual", "settled": f"settled {delta}"}.get(
        column, f"{column if COLUMNS.get(column) else delta}/{window}"
    )
    return stops, "opinion" if column == "opinion" else stops


def _table_for(key: Values) -> Values | None:
    """Only the scenes have every start. A dial that does nothing has one table for all its positions."""
    state = ExploreState()
    state.apply(key)
    own = dict(key) | {name: ExploreState.defaults()[name] for name in state.idle}
    is_scene = any(all(own[name] == scene.texts[name] for name in _DATA) for scene in SCENES.values())
    return own if is_scene or key["start"] == "random" else None


def _extras() -> dict[str, Any]:
    settings = OFFER.settings(("column", "delta", "window"))
    return {"rules": {",".join(each.values()): _rule_keys(**each) for each in settings}, "opening": OPENING}


OFFER = ExportedPage(
    "explore",
    {
        "noise": (0.0, 1e-4, 1e-3, 1e-2, 3e-2),
        "cosine": (None, 0.5, 0.8, 0.9, 0.99),
        "spread": (1.0, 3.0, 20.0),
        "family": ("leaning", "swamp"),
        "start": ("random", "svd", "pencil"),
        "delta": (0.1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6),
        "window": (2, 10, 50),
        "tensor": range(1, grid.TENSORS + 1),
        "rank": grid.RANKS,
        "column": (*COLUMNS, "opinion"),
    },
    groups=[(), ("tensor", "rank"), ("tensor", "rank", "stop"), ("delta", "window"), ("tensor", "reason")],
    split_by=(*_DATA, "start"),
    table_for=_table_for,
    free=("more", "slope"),
    frames=_frames,
    extras=_extras,
)
