"""What Explore says and shows of the run in front: the answer, the fit over the truth, and the close-up."""

from dataclasses import dataclass

from cp_engine.rules.rule import Usual
from cp_engine.store.error_curves import ErrorCurves
from cp_engine.store.film import Film
from cp_engine.store.grid import STARTS
from swampwatch.common.substances import substances
from swampwatch.explore.answer import Run, at_the_stop, by_frame, onward_words, stop_words
from swampwatch.explore.close_up import CloseUp, close_up
from swampwatch.explore.state import ExploreState
from swampwatch.shell.frame import Html, Parts, ShownFit, Signal
from swampwatch.shell.markup import part


@dataclass(slots=True)
class FrontRun(Parts):
    caption: Html
    onward: Html
    answers: Signal
    """Each distinct answer, with the sweep from which playback shows it."""
    span: Signal
    """The sweeps of its stop and its end."""
    fit: ShownFit
    fit_words: Html
    restarts: Html
    close_up: CloseUp


def front_run(state: ExploreState, runs: ErrorCurves, film: Film | None) -> FrontRun:
    """Without a film there is no picture of the fit, and the answer rests on the error alone."""
    rule, start = state.shown_rule, state.front(runs)
    run = Run(runs, start, state.rank, state.setting, substances(film) if film else None)
    answers = by_frame(run)
    turns = [frame for frame, answer in enumerate(answers) if not frame or answer != answers[frame - 1]]
    return FrontRun(
        part("explore.answer", at_the_stop(run, rule), stop_words(run, rule, state.rule_name)),
        part("explore.onward", onward_words(run, rule)),
        Signal([[int(film.sweeps[frame]), *answers[frame]] for frame in turns] if film else []),
        Signal([runs.cuts(each)[start].sweep for each in (rule, Usual())]),
        ShownFit(run.substances.reel if run.substances else None, f"start {start + 1}, {state.curves_setting}"),
        part("explore.fit_words", state.family == "swamp", bool(film)),
        part("explore.restarts", _next_start(state, start), state.start == "pencil"),
        close_up(run, rule, state.curves_setting),
    )


def _next_start(state: ExploreState, start: int) -> dict[str, object]:
    """Return the settings that bring another random start forward. After the last, five fresh ones are drawn."""
    if state.start != "random":
        return {"start": "random", "run": 1}
    return {"run": start + 2} if start + 1 < STARTS else {"run": 1, "batch": state.batch + 1}
