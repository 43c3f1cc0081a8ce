"""Has this fit really finished? The answer in words, at the stop and at every frame of the run."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from cp_engine.problems import PLANTED_RANK
from cp_engine.rules.rule import Rule, Usual
from cp_engine.store.error_curves import SAME_ERROR, ErrorCurves, Outcome, outcome
from cp_engine.store.grid import Setting
from cp_engine.support.notation import counted, listed, number
from cp_engine.tensors import EXACT
from cp_engine.trace import excess
from swampwatch.common.captions import ridge_caption
from swampwatch.common.curves import error_share
from swampwatch.common.substances import Status, Substances


class Answer(NamedTuple):
    tone: Literal["good", "bad", "swamp", "ink"]
    headline: str


class Run(NamedTuple):
    """The run in front. Without its `substances`, only its error is judged."""

    runs: ErrorCurves
    start: int
    rank: int
    setting: Setting
    substances: Substances | None


def at_the_stop(run: Run, rule: Rule) -> Answer:
    cut, found = run.runs.cuts(rule)[run.start], run.substances
    return _answer(run, cut.error, found.statuses[found.film.frame_at(cut.sweep)].tolist() if found else ())


@lru_cache(maxsize=64)
def by_frame(run: Run) -> list[Answer]:
    if not (found := run.substances):
        return []
    errors = found.film.errors[found.film.sweeps - 1].tolist()
    return [_answer(run, error, statuses) for error, statuses in zip(errors, found.statuses.tolist())]


def _answer(run: Run, error: float, statuses: Sequence[int]) -> Answer:
    """The fit has finished if no run is known to go lower, and this one has nothing left to find."""
    runs, is_low = run.runs, outcome(error, run.runs.answer) is Outcome.SETTLED
    if runs.is_swamp:
        return Answer("swamp", "No, and it never will. Two terms grow and cancel.")
    is_lowest = excess(error, runs.answer) <= SAME_ERROR
    if run.rank < PLANTED_RANK and run.setting.family == "swamp" and not runs.ridge:
        has_ended = runs.cuts(Usual())[run.start].outcome is not Outcome.UNSTOPPED
        if runs.is_swamp is None:
            return Answer("ink", "Undecided. A best fit may not exist.")
        if not (is_lowest and has_ended):
            return Answer(
                "ink" if is_low else "bad", "Not yet. The noise has given it a best fit, but that is far off."
            )
    elif is_low and run.rank < PLANTED_RANK and run.setting.family != "swamp":
        return Answer("ink", "Yes, but two terms cannot hold three substances.")
    if not statuses or not run.substances or run.rank < PLANTED_RANK:
        if is_lowest:
            return Answer("good", "Yes. No fit is known with a lower error.")
        return (
            Answer("ink", "Nearly. Its error can fall a little.")
            if is_low
            else Answer("bad", "No. Its error can fall.")
        )
    worst = Status(max(statuses))
    if worst is Status.FOUND:
        spare = run.rank - PLANTED_RANK
        if not is_low:
            return Answer("bad", "Nearly. All three are found, but the error can still fall.")
        if spare:
            return Answer("good", f"Yes. All three are found, and {counted(spare, 'term is', 'terms are')} spare.")
        return Answer("good", "Yes. All three substances are found.")
    which = _subject([name for name, status in zip(run.substances.names, statuses) if status == worst])
    stays_so = run.substances.statuses[-1].max() >= worst
    if is_low and stays_so and run.rank > PLANTED_RANK:
        return Answer("ink", f"Its error has settled, but it has too many terms, and {which} {worst.word}.")
    if is_lowest and stays_so:
        return Answer("ink", f"Yes, but {which} {worst.word}.")
    opening = "Not quite." if is_low else "No."
    return Answer("ink" if is_low else "bad", f"{opening} {which.capitalize()} still {worst.word}.")


def _subject(names: list[str]) -> str:
    if len(names) == PLANTED_RANK:
        return "all three substances are"
    return f"the {listed(names)} {'substance is' if len(names) == 1 else 'substances are'}"


def stop_words(run: Run, rule: Rule, stopper: str) -> str:
    """Return the figures behind the answer at the stop. `stopper` is what the page calls the rule."""
    runs, cuts = run.runs, run.runs.cuts(rule)
    cut = cuts[run.start]
    error = "an exact fit" if cut.error <= EXACT else f"an error of {error_share(cut.error, 3)}"
    if cut.outcome is Outcome.UNSTOPPED:
        words = [f"{stopper} never stops it, and {cut.sweep:,} sweeps leave {error}."]
    else:
        words = [f"{stopper} stopped it at sweep {cut.sweep:,}, with {error}."]
    if runs.is_swamp:
        words.append("No best fit exists.")
    elif outcome(cut.error, runs.answer) is not Outcome.SETTLED:
        words.append(_best_known(runs, run.rank))
    if run.setting.family == "swamp" and (floor := runs.expected_floor or 0) > EXACT:
        words.append(f"Noise alone would leave {error_share(floor)}.")
    if not runs.is_swamp and outcome(cut.error, min(other.error for other in cuts)) is not Outcome.SETTLED:
        words.append("Another start did better.")
    if run.setting.start == "pencil" and run.setting.family == "swamp":
        words.append("This start is worked out from the data, and that breaks down in a swamp.")
    elif run.setting.start == "pencil":
        words.append("This start was worked out from two slices of the data, called a pencil.")
    return " ".join([*words, ridge_caption(runs)]).strip()


def _best_known(runs: ErrorCurves, rank: int) -> str:
    """With too few terms, the lowest error known is only that of the runs on show."""
    if runs.answer <= EXACT:
        return "An exact fit exists."
    return f"{'A finished fit leaves' if rank >= PLANTED_RANK else 'More sweeps reach'} {error_share(runs.answer)}."


def onward_words(run: Run, rule: Rule) -> str:
    """Return what becomes of the run if it keeps going."""
    cut, end = (run.runs.cuts(each)[run.start] for each in (rule, Usual()))
    answers, stop = by_frame(run), f"The stop was at sweep {cut.sweep:,}."
    if not run.substances:
        return stop
    film = run.substances.film
    if run.runs.is_swamp:
        before, after = (number(np.abs(film.sizes[frame]).max()) for frame in (film.frame_at(cut.sweep), -1))
        grown = f"from {before} to {after}" if before != after else f"to {after}"
        return f"{stop} By sweep {end.sweep:,} the larger term grows {grown} times the data's size."
    if outcome(end.error, run.runs.answer) is not Outcome.SETTLED:
        return f"It never finishes: {end.sweep:,} sweeps leave {error_share(end.error)}. Try another start."
    if answers[-1] == at_the_stop(run, rule):
        ending = f"By sweep {end.sweep:,} the error is {error_share(end.error, 3)}."
        return f"{stop} {ending}" if cut != end else "The run ends here."
    arrival = max((frame + 1 for frame, answer in enumerate(answers) if answer != answers[-1]), default=0)
    return f"{stop} Left running, it comes to rest at about sweep {film.sweeps[arrival]:,}."
