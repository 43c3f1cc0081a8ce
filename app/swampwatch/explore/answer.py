"""The words for each ending. Nothing is judged here: a sentence is looked up, and filled in with its figures."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from cp_engine.problems import PLANTED_RANK
from cp_engine.store.grid import Setting
from cp_engine.store.substances import Status
from cp_engine.support.notation import counted, listed, number, percent, power
from cp_engine.tensors import EXACT
from swampwatch.explore.endings import Ending, Kind, Sequel, Standing


class Words(NamedTuple):
    tone: Literal["good", "bad", "swamp", "ink"]
    marker: str
    """What the chart's key calls such a stop."""
    headline: str
    detail: str = "{stopped}, with {an_error}. {best}"
    naming: str = ""
    """The headline if the ending names some substances, and `headline` is for those that name none."""


class Answer(NamedTuple):
    tone: str
    headline: str


_STILL_LOST = "No. {The_lost} still {status}."
WORDS = {
    Kind.FLOOR: Words("good", "finished", "Yes. {All_is_found}."),
    Kind.SLOW_FLOOR: Words(
        "good", "finished", "Yes, at last. This was a slow fit.", "{stopped}, with {an_error}. {All_is_found}."
    ),
    Kind.SPARE: Words("good", "finished", "Yes, with more terms than it needs. {All_is_found}."),
    Kind.TOO_FEW: Words("ink", "finished", "Yes, but two terms cannot hold three substances."),
    Kind.SHARED_OUT: Words("ink", "finished", "Yes, but with too many terms {the_lost} {status}."),
    Kind.FLAWED: Words("ink", "finished", "Yes, but {the_lost} {status}."),
    Kind.RIDGED: Words(
        "ink",
        "held up by the ridge",
        "Yes, but the ridge of {ridge} holds its error up.",
        "{stopped}, with {an_error}. Without the ridge, {unridged}.",
        naming="Yes, but the ridge of {ridge} holds its error up, and {the_lost} {status}.",
    ),
    Kind.DROWNED: Words("ink", "drowned in noise", "Noise {drowns} {lost}. Even the best fit {loses} {them}."),
    Kind.SWAMP: Words(
        "swamp",
        "stopped in a swamp",
        "No, and it never will. No best fit exists.",
        "{stopped}, with {an_error}. The lowest errors come from terms that grow and cancel.",
    ),
    Kind.UNDECIDED: Words(
        "swamp",
        "perhaps in a swamp",
        "Undecided. A best fit may not exist.",
        "{stopped}, with {an_error}. The lowest error known comes from large terms that cancel.",
    ),
    Kind.NEARLY: Words(
        "ink",
        "stopped a little too high",
        "Nearly. A slightly better fit exists.",
        naming="Its error is nearly the lowest, but {the_lost} {status}.",
    ),
    Kind.UNFINISHED: Words("bad", "unfinished", "Not yet. A better fit exists.", naming=_STILL_LOST),
    Kind.PLATEAU: Words(
        "bad",
        "on a plateau",
        "No. Its error is flat, but a better fit exists.",
        "{stopped}, on a plateau at {error}. {best}",
        naming=_STILL_LOST,
    ),
    Kind.HIDDEN_PLATEAU: Words(
        "bad",
        "on a plateau",
        "No. A better fit exists, but the noise hides that.",
        "{stopped}, on a plateau at {error}. That looks finished, since even the best fit leaves {best_error}.",
        naming="No. {The_lost} still {status}, but now the noise hides that.",
    ),
    Kind.SLOW: Words("bad", "still falling slowly", "Not yet. This is a slow fit, and its error is still falling."),
    Kind.FALLING: Words("bad", "still falling", "Not yet. Its error is still falling."),
}
_SEQUELS = {
    Sequel.NOTHING: "The run ends here.",
    Sequel.RESTS: "The stop was at sweep {stop:,}, and lost little: by sweep {end:,} the error is {end_error}.",
    Sequel.ARRIVES: "The stop was at sweep {stop:,}. Left running, it finishes at about sweep {arrival:,}.",
    Sequel.RUNS_OUT: "The sweeps run out at {end:,}, while the error is {end_error} and still falling. {best}",
    Sequel.STAYS: "At sweep {end:,} the error is {end_error}, and hardly moves. {best}",
    Sequel.ENDLESS: "Its largest term is {term} times the data's size at sweep {stop:,}, and {end_term} at {end:,}.",
}
_DROWNING = {Status.MISSING: ("has drowned", "misses"), Status.DISTORTED: ("is drowning", "distorts")}
_PENCIL = "This start was worked out from two slices of the data, called a pencil."
_PENCIL_IN_A_SWAMP = "This start was worked out from the data, and that breaks down in a swamp."


def answer(standing: Standing, setting: Setting) -> Answer:
    words = WORDS[standing.kind]
    headline = (standing.lost and words.naming) or words.headline
    return Answer(words.tone, headline.format_map(_subjects(standing, setting)))


def stop_words(ending: Ending, others: Sequence[Ending], setting: Setting, rank: int, stopper: str) -> str:
    """Return the figures behind the answer at the stop. `stopper` is what the page calls the rule."""
    sweep, kind = ending.stop.sweep, ending.standing.kind
    stopped = f"{stopper} stopped it at sweep {sweep:,}" if ending.has_fired else f"Its {sweep:,} sweeps ran out"
    sentences = [WORDS[kind].detail.format(stopped=stopped, **_subjects(ending.standing, setting), **_figures(ending))]
    if WORDS[kind].tone == "bad" and any(other.has_finished for other in others):
        sentences.append("Another start finished.")
    if kind is Kind.DROWNED and not ending.has_finished:
        sentences.append("This stop is early too.")
    if rank > PLANTED_RANK and ending.loses_a_substance and kind is not Kind.SHARED_OUT:
        sentences.append(f"It has {counted(rank - PLANTED_RANK, 'term')} too many.")
    if setting.start == "pencil":
        sentences.append(_PENCIL_IN_A_SWAMP if kind is Kind.SWAMP else _PENCIL)
    return " ".join(map(str.strip, sentences))


def onward_words(ending: Ending, term: float, end_term: float) -> str:
    """Return what becomes of the run if it keeps going, given its largest term at the stop and at the end."""
    sweeps = {"stop": ending.stop.sweep, "arrival": ending.arrival, "end": ending.end.sweep}
    return _SEQUELS[ending.sequel].format(term=number(term), end_term=number(end_term), **sweeps, **_figures(ending))


def _subjects(standing: Standing, setting: Setting) -> dict[str, str]:
    is_one = len(standing.lost) == 1
    all_is_found = "Its error is as low as it goes" if setting.is_swamp else "All three substances are found"
    lost = f"the {listed(standing.lost or [''])} {'substance' if is_one else 'substances'}"
    if len(standing.lost) == PLANTED_RANK:
        lost = "all three substances"
    the_lost, (drowns, loses) = f"{lost} {'is' if is_one else 'are'}", _DROWNING.get(standing.status, ("", ""))
    return {
        "lost": lost,
        "the_lost": the_lost,
        "The_lost": the_lost.capitalize(),
        "them": "it" if is_one else "them",
        "status": standing.status.word,
        "drowns": drowns,
        "loses": loses,
        "All_is_found": all_is_found,
        "ridge": power(setting.ridge, 3),
    }


def _figures(ending: Ending) -> dict[str, str]:
    error, best, unridged = ending.stop.error, ending.best.error, ending.best.unridged_error
    beside_best = "An exact fit exists." if best <= EXACT else f"The best known fit leaves {percent(best, 3)}."
    return {
        "error": percent(error, 3),
        "an_error": "an exact fit" if error <= EXACT else f"an error of {percent(error, 3)}",
        "end_error": percent(ending.end.error, 3),
        "best_error": percent(best, 3),
        "best": "" if error <= EXACT else beside_best,
        "unridged": "an exact fit exists" if unridged <= EXACT else f"the best fit leaves {percent(unridged, 3)}",
    }
