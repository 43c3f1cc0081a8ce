"""Explore has too many settings to draw one by one, so each of its parts is stored by only what it depends on.

Whatever the page's controls can reach is held whole: every mixture and start, each with the picture of its fit.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any

from cp_engine.problems import PLANTED_RANK
from cp_engine.store import grid
from cp_engine.store.best_fits import BestFitsSpec
from cp_engine.store.film import Film, FilmSpec, arrays_of
from cp_engine.store.look_ahead import LookAheadSpec
from cp_engine.store.survey import films_by_tensor
from swampwatch.explore.cells import cells, reason
from swampwatch.explore.curves import curves
from swampwatch.explore.endings import judge_of
from swampwatch.explore.fit import filmed, reply
from swampwatch.explore.markers import tally
from swampwatch.explore.page import Explore
from swampwatch.explore.scenes import SCENES
from swampwatch.explore.state import COLUMNS, ExploreState
from swampwatch.export.offer import ExportedPage, Values
from swampwatch.export.parcels import pieces
from swampwatch.shell.frame import Pieces
from swampwatch.shell.page import OPENING
from swampwatch.site.rehearsal import Unwatched

_CLOSED_COLUMNS = ("settled", "opinion")
"""Their cells are shown. Their curves would double the file."""
_OF_NO_STOP = ("marks:curves:whole", "marks:curves:slope", "marks:curves:water", "cube:cube")
_DATA_DIALS = ("noise", "cosine", "spread")
_SHAPE = ("size", "cosine", "spread", "rank")
_OF_EACH_FAMILY = {
    "peaks": {name: SCENES["plateau"].texts[name] for name in ("size", "rank")},
    "leaning": {name: ExploreState.defaults()[name] for name in _SHAPE},
    "beyond": {name: SCENES["swamp"].texts[name] for name in _SHAPE},
    "swamp": {name: ExploreState.defaults()[name] for name in _SHAPE} | {"rank": SCENES["swamp"].texts["rank"]},
}
"""The values that the file holds only one of, for this family."""
_TENSORS = range(grid.TENSORS)


def _frames(offer: ExportedPage, key: Values) -> dict[str, Pieces]:
    shown = Unwatched({**key, "more": "1"})
    frame, page = pieces(shown.frame()), shown.page
    assert isinstance(page, Explore)
    state = page.state
    table = {"0 ": {name: frame[name] for name in ("idle", "last_sweep", "html:source")} | page.extras()}
    table["0 "] |= {"mark:stale": [], "held": _held_dials(offer, key)}
    survey, verdicts = page.results.get(state.spec), page.results.get(LookAheadSpec(state.setting))
    best_spec, films = BestFitsSpec(state.setting), _films(state)
    best = page.results.ready(best_spec) or best_spec.result(best_spec.compute())
    assert survey
    judges = [judge_of(survey, best, tensor, state.rank) for tensor in _TENSORS]
    for dials in _rules(offer):
        state.apply(dials)
        stop = _stop_key(**dials)
        table[f"3 {dials['delta']},{dials['window']}"] = cells(state, survey, verdicts, _CLOSED_COLUMNS).pieces()
        for tensor, judge in enumerate(judges):
            state.tensor = tensor + 1
            table[f"4 {state.tensor},{stop}"] = {
                **reason(state, survey, verdicts, judge_of(survey, best, tensor, PLANTED_RANK)).pieces(),
                "html:tally": tally([each.endings(state.shown_rule) for each in judges], state.tensor),
            }
            by_front: dict[int, Pieces] = {}
            for run in range(grid.STARTS + 1):
                state.run = run
                if (front := state.front(judge.runs)) not in by_front:
                    parts = curves(state, judge), reply(state, judge, False), filmed(state, judge, films[tensor][front])
                    by_front[front] = {name: piece for part in parts for name, piece in part.pieces().items()}
                drawn = dict(by_front[front])
                table[f"1 {state.tensor}"] = {name: drawn.pop(name) for name in _OF_NO_STOP if name in drawn}
                table[f"2 {state.tensor},{run},{stop}"] = drawn
    page.close()
    return table


def _films(state: ExploreState) -> list[list[Film]]:
    """Return them by tensor and start. Side by side, they take a quarter of the time."""
    films = []
    for tensor, runs in enumerate(films_by_tensor(state.setting, _TENSORS, state.rank)):
        specs = (FilmSpec(state.setting, tensor, state.rank, start) for start in range(len(runs)))
        films.append([spec.result(arrays_of(run)) for spec, run in zip(specs, runs)])
    return films


def _rules(offer: ExportedPage) -> Iterator[dict[str, str]]:
    """Yield the dials of each distinct rule. A row of a fixed δ is your rule at that δ."""
    for delta, window in product(offer.texts["delta"], offer.texts["window"]):
        yield {"column": "yours", "delta": delta, "window": window}
    yield {"column": "usual", "delta": delta, "window": window}


def _stop_key(column: str, delta: str, window: str) -> str:
    return "usual" if column == "usual" else f"{column if COLUMNS[column] else delta}/{window}"


def _held_dials(offer: ExportedPage, key: Values) -> list[str]:
    """Return the dials of the data that lead nowhere from this table. A lesson's own has no neighbours at all."""
    return [name for name in _DATA_DIALS if key not in offer.table_keys() or name in _OF_EACH_FAMILY[key["family"]]]


def _nearest(key: Values) -> Values:
    return {**key, **_OF_EACH_FAMILY[key["family"]]}


def _extras() -> dict[str, Any]:
    """`rules` gives the row of cells that the state settles on, and the key of its stops."""
    state, rules = ExploreState(), {}
    for dials in OFFER.settings(("column", "delta", "window")):
        state.apply(dials)
        rules[",".join(dials.values())] = {"column": state.column, "stop": _stop_key(**dials)}
    return {"rules": rules, "opening": OPENING}


OFFER = ExportedPage(
    "explore",
    {
        "noise": (0.0, 1e-3, 1e-2, 0.1, 0.2, 0.5),
        "cosine": (0.2, 0.6, 0.9),
        "spread": (1.0, 20.0),
        "family": tuple(_OF_EACH_FAMILY),
        "size": (6, 12),
        "rank": (2, 3),
        "start": ("random", "pencil"),
        "run": range(grid.STARTS + 1),
        "delta": (0.1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6),
        "window": (2, 10, 50),
        "tensor": range(1, grid.TENSORS + 1),
        "column": tuple(column for column in COLUMNS if column not in _CLOSED_COLUMNS),
    },
    groups=[(), ("tensor",), ("tensor", "run", "stop"), ("delta", "window"), ("tensor", "stop")],
    split_by=("family", *_DATA_DIALS, "size", "rank", "start"),
    nearest=_nearest,
    free=("more", "slope"),
    frames=_frames,
    extras=_extras,
)
