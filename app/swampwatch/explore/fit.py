"""What Explore says and shows of the run in front: the answer, the fit over the truth, and the close-up."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from cp_engine.problems import Problem
from cp_engine.store.film import Film
from cp_engine.store.grid import STARTS
from swampwatch.common.fit_picture import missed_row, reel_of
from swampwatch.explore.answer import answer, onward_words, stop_words
from swampwatch.explore.close_up import CloseUp, close_up
from swampwatch.explore.endings import Judge
from swampwatch.explore.state import ExploreState
from swampwatch.figure.plot import Cube, face_peak
from swampwatch.shell.frame import Html, Parts, ShownFit, Signal
from swampwatch.shell.markup import part


@dataclass(slots=True)
class Reply(Parts):
    """All that can be said from the survey, before the run's film is ready."""

    caption: Html
    answers: Signal
    """Each distinct answer, with the sweep after which playback shows it."""
    span: Signal
    """The sweeps of its stop and its end."""
    restarts: Html
    cube: Cube


@dataclass(slots=True)
class Filmed(Parts):
    onward: Html
    fit: ShownFit
    close_up: CloseUp


def reply(state: ExploreState, judge: Judge, has_more_starts: bool = True) -> Reply:
    """Unless it `has_more_starts`, New start goes round the same five."""
    start, endings, setting = state.front(judge.runs), judge.endings(state.shown_rule), judge.setting
    ending = endings[start]
    figures = stop_words(ending, endings, setting, state.rank, state.rule_name)
    return Reply(
        part("explore.answer", answer(ending.standing, setting), figures),
        Signal(_answers(judge, start)),
        Signal([ending.stop.sweep, ending.end.sweep]),
        part("explore.restarts", _next_start(state, start, has_more_starts), state.start == "pencil"),
        _cube(setting.problem(state.tensor - 1)),
    )


def filmed(state: ExploreState, judge: Judge, film: Film) -> Filmed:
    rule, start, setting = state.shown_rule, film.spec.start, state.curves_setting
    ending = judge.endings(rule)[start]
    largest = (float(film.sizes[frame].max()) for frame in (film.frame_at(ending.stop.sweep), -1))
    return Filmed(
        "" if film.spec.until else part("explore.onward", onward_words(ending, *largest)),
        ShownFit(reel_of(film), missed_row(film, ending.stop.sweep), f"start {start + 1}, {setting}"),
        close_up(film, ending, rule, setting),
    )


@lru_cache(maxsize=64)
def _answers(judge: Judge, start: int) -> list[list[object]]:
    answers, after = list[list[object]](), 0
    for standing, moments in groupby(judge.moments(start), judge.standing):
        answers.append([after, *answer(standing, judge.setting)])
        after = max(moment.sweep for moment in moments)
    return answers


@lru_cache(maxsize=64)
def _cube(problem: Problem) -> Cube:
    tensor = problem.tensor()
    return Cube(tensor, face_peak(tensor))


def _next_start(state: ExploreState, start: int, has_more_starts: bool) -> dict[str, object]:
    """Return the settings that bring another random start forward. After the last, five fresh ones are drawn."""
    if state.start != "random":
        return {"start": "random", "run": 1}
    if start + 1 < STARTS:
        return {"run": start + 2}
    return {"run": 1, "batch": state.batch + 1} if has_more_starts else {"run": 1}
