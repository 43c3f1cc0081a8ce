"""The lessons in the export. Each state of each step is drawn whole, since its dials may lie anywhere."""

from collections.abc import Sequence

from swampwatch.export.offer import ExportedPage, Values, readings
from swampwatch.export.parcels import packed_frames, pieces
from swampwatch.lessons import LESSONS, order
from swampwatch.shell.frame import Pieces
from swampwatch.shell.teaching import SKIPPED
from swampwatch.site import open_page
from swampwatch.site.rehearsal import Unwatched

_OF_THE_FITS = ("seed", "cap")
"""Values that the file holds only at their defaults, unless a step needs another."""


def own_table(offer: ExportedPage, lesson: str, number: int) -> Values | None:
    """The setting of a step whose fits the file would lack. It gets a table, so that the rule's dials still turn."""
    if LESSONS[lesson].steps[number - 1].page != offer.name or not offer.split_by:
        return None
    state = open_page({"lesson": lesson, "step": str(number), "guess": str(SKIPPED)}, lambda: None).state
    texts, defaults = state.texts(), state.defaults()
    key = {name: texts[name] for name in offer.split_by}
    others = {name: texts[name] for name in _OF_THE_FITS if name in texts and texts[name] != defaults[name]}
    return key | others if others or key not in offer.table_keys() else None


def packed_table(offer: ExportedPage) -> str:
    frames: dict[str, Pieces] = {}
    states = {}
    for lesson, number in order():
        step = LESSONS[lesson].steps[number - 1]
        options = range(1, len(step.options) + 1)
        own = own_table(offer, lesson, number)
        for guess in (0, *options, SKIPPED) if step.page == offer.name else ():
            query, key = {"lesson": lesson, "step": str(number), "guess": str(guess)}, f"{lesson},{number},{guess}"
            shown = Unwatched(query)
            frame, state = shown.frame(), shown.page.state
            frames[key], frames[f"{key} words"] = pieces(frame), shown.page.extras()
            shown.page.close()
            dials = offer.dials(state)
            actions = [("next", ""), ("back", ""), *(("guess", str(option)) for option in options)]
            states[key] = {
                "values": frame["values"],
                "own": {"table": offer.table_name(own), "names": [*own]} if own else None,
                "readings": {name: readings(dial, [getattr(state, name)]) for name, dial in dials.items()},
                "moves": {f"{action} {value}": _move(query, action, value) for action, value in actions},
            }
    return packed_frames(frames, states=states)


def _move(query: dict[str, str], action: str, value: str) -> dict[str, str]:
    """Where an action leads: to a state on this page, or by a link to another."""
    page = open_page(query, lambda: None)
    return page.handle({"action": action, "value": value}) or {
        "to": "{lesson},{step},{guess}".format(**page.state.texts())
    }


def off_the_grid(offers: Sequence[ExportedPage]) -> list[str]:
    """A line for each step whose dials will jump when a reader turns one, since the file lacks their positions."""
    lines = []
    for lesson, number in order():
        step = LESSONS[lesson].steps[number - 1]
        page = open_page({"lesson": lesson, "step": str(number), "guess": str(SKIPPED)}, lambda: None)
        offer = next(offer for offer in offers if offer.name == step.page)
        offered = {name: positions for name, positions in offer.offered.items() if name not in offer.split_by}
        if lacking := [name for name, positions in offered.items() if getattr(page.state, name) not in positions]:
            lines.append(
                f"{step.place}: the file holds this picture, but no others at {page.state.described(*lacking)}."
            )
    return lines
