"""Explore has too many settings to draw one by one, so each of its parts is stored by only what it depends on."""

from functools import lru_cache
from itertools import product
from typing import Any

from cp_engine.problems import PLANTED_RANK
from cp_engine.rules.window import Window
from cp_engine.store import grid
from cp_engine.store.cache import Store
from cp_engine.store.film import Film, FilmSpec
from cp_engine.store.look_ahead import LookAheadSpec
from swampwatch.explore.cells import cells, reason
from swampwatch.explore.curves import curves
from swampwatch.explore.fit import front_run
from swampwatch.explore.page import Explore
from swampwatch.explore.scenes import SCENES
from swampwatch.explore.state import COLUMNS, ExploreState
from swampwatch.export.offer import ExportedPage, Values
from swampwatch.export.parcels import pieces
from swampwatch.shell.frame import Pieces
from swampwatch.shell.page import OPENING
from swampwatch.shell.state import as_text
from swampwatch.site.rehearsal import Unwatched

_OF_NO_STOP = ("marks:curves:whole", "marks:curves:slope")
_WINDOW = as_text(Window.window)
"""The one window at which the settled test's curves are held."""
_DATA = ("noise", "cosine", "spread", "family")
_SCENE_TEXTS = {name: scene.texts for name, scene in SCENES.items()}
_CASES = {name: (int(texts["tensor"]), int(texts["rank"])) for name, texts in _SCENE_TEXTS.items()}


def _frames(offer: ExportedPage, key: Values) -> dict[str, Pieces]:
    shown = Unwatched({**key, "more": "1"})
    frame, page = pieces(shown.frame()), shown.page
    assert isinstance(page, Explore)
    table, state, texts = {"0 ": {name: frame[name] for name in ("idle", "last_sweep")}}, page.state, offer.texts
    table["0 "] |= {"html:source": frame["html:source"], "mark:stale": [], **page.extras()}
    survey, verdicts = page.results.get(state.spec), page.results.get(LookAheadSpec(state.setting))
    assert survey
    rules = [("yours", *dials) for dials in product(texts["delta"], texts["window"])]
    rules += [("settled", delta, _WINDOW) for delta in texts["delta"]]
    rules += [(column, texts["delta"][0], _WINDOW) for column in ("usual", "opinion")]
    cases = [*product(range(1, grid.TENSORS + 1), grid.RANKS)] if key["run"] == "0" else _cases_of_scenes(key)
    for column, delta, window in rules:
        dials = {"delta": delta, "window": window, "column": column, "opinion": str(int(column == "opinion"))}
        state.apply(dials | {"run": key["run"]})
        stop, why = _rule_keys(column, delta, window)
        table[f"3 {delta},{window}"] = cells(state, survey, verdicts).pieces()
        for tensor, rank in cases:
            state.param.update(tensor=tensor, rank=rank)
            if (name := f"4 {tensor},{why}") not in table:
                table[name] = reason(state, survey, verdicts).pieces()
            if column != "opinion":
                runs = state.runs(survey)
                film = _film(state.film_spec(runs)) if _is_filmed(key, tensor, rank) else None
                drawn = curves(state, runs).pieces() | front_run(state, runs, film).pieces()
                table[f"1 {tensor},{rank}"] = {name: drawn.pop(name) for name in _OF_NO_STOP if name in drawn}
                table[f"2 {tensor},{rank},{stop}"] = drawn
    page.close()
    return table


@lru_cache(maxsize=64)
def _film(spec: FilmSpec) -> Film:
    return Store().load(spec) or spec.result(spec.compute())


def _is_filmed(key: Values, tensor: int, rank: int) -> bool:
    """Whether to export the picture of this fit, which is large.

    It is there for the opening's tensor and rank at every setting, and for any case that has a scene's data and
    either its tensor or its rank.
    """
    if "size" in key:  # a lesson's own table
        return rank == PLANTED_RANK
    followed = _CASES["swamp" if key["family"] == "swamp" else "plateau"]
    return (tensor, rank) == followed or any(tensor == own or rank == fitted for own, fitted in _cases_of_scenes(key))


def _cases_of_scenes(key: Values) -> list[tuple[int, int]]:
    """Return the tensor and the rank of each scene that has this data."""
    return [_CASES[name] for name, texts in _SCENE_TEXTS.items() if all(key[dial] == texts[dial] for dial in _DATA)]


def _rule_keys(column: str, delta: str, window: str) -> tuple[str, str]:
    """Under which key the stops are kept, and under which the reason for the rank."""
    stops = {"usual": "usual", "settled": f"settled {delta}"}.get(
        column, f"{column if COLUMNS.get(column) else delta}/{window}"
    )
    return stops, "opinion" if column == "opinion" else stops


def _table_for(key: Values) -> Values | None:
    """Only the scenes have every start and run. A dial that does nothing has one table for all its positions."""
    state = ExploreState()
    state.apply(key)
    own = dict(key) | {name: ExploreState.defaults()[name] for name in state.idle}
    is_plain = key["start"] == "random", key["run"] == "0"
    return own if all(is_plain) or (any(is_plain) and _cases_of_scenes(own)) else None


def _extras() -> dict[str, Any]:
    settings = OFFER.settings(("column", "delta", "window"))
    return {
        "rules": {",".join(each.values()): _rule_keys(**each) for each in settings},
        "opening": OPENING,
        "withRuns": [
            {name: texts[name] for name in ("noise", "family", "tensor", "rank")} for texts in _SCENE_TEXTS.values()
        ],
    }


OFFER = ExportedPage(
    "explore",
    {
        "noise": (0.0, 1e-4, 1e-3, 1e-2, 3e-2),
        "cosine": (None, 0.5, 0.7, 0.8, 0.9, 0.99),
        "spread": (1.0, 3.0, 20.0),
        "family": ("leaning", "swamp"),
        "start": ("random", "svd", "pencil"),
        "run": range(grid.STARTS + 1),
        "delta": (0.1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6),
        "window": (2, 10, 50),
        "tensor": range(1, grid.TENSORS + 1),
        "rank": grid.RANKS,
        "column": (*COLUMNS, "opinion"),
    },
    groups=[(), ("tensor", "rank"), ("tensor", "rank", "stop"), ("delta", "window"), ("tensor", "reason")],
    split_by=(*_DATA, "start", "run"),
    table_for=_table_for,
    free=("more", "slope"),
    frames=_frames,
    extras=_extras,
)
