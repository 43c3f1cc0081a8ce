"""What the export offers of the pages other than Explore."""

from itertools import product
from typing import Any

from cp_engine.store.grid import STARTS, TENSORS
from cp_engine.trace import DEFAULT_CAP
from swampwatch.common.endings import STILL, Ending
from swampwatch.export.offer import ExportedPage, Values
from swampwatch.export.parcels import pieces
from swampwatch.findings.state import FindingsState
from swampwatch.findings.studies import map as rank_map
from swampwatch.quiz.captions import scores
from swampwatch.quiz.rounds import LENGTH, question
from swampwatch.shell.frame import Pieces
from swampwatch.site.rehearsal import Unwatched
from swampwatch.story import FIGURES
from swampwatch.story.page import Story
from swampwatch.swamps.plateaus import PAIRS

_LETTERS = [ending[0] for ending in STILL]
_QUIZ_ACTIONS = [*product(("guess", "reguess"), STILL), *product(("next", "back", "restart"), [""])]


def _story_places() -> dict[str, Any]:
    shown = Unwatched({"page": "story"})
    shown.frame()
    assert isinstance(shown.page, Story)
    return {"places": {name: scene.places for name in FIGURES if (scene := shown.page.scene(name))}}


def _quiz_frames(offer: ExportedPage, key: Values) -> dict[str, Pieces]:
    """A frame for each question at each stage, with what its guesses add to the score, and where each action leads."""
    shown, table = Unwatched({"page": "quiz", **key}), {}
    stages = [("", "", ""), *((hunch, "", "") for hunch in _LETTERS), *product([""], _LETTERS, [*_LETTERS, "-"])]
    for number, (hunch, first, second) in product(range(1, LENGTH + 1), stages):
        earlier, state = _LETTERS[0] * (number - 1), shown.page.state
        stage = {"question": str(number), "answers": earlier + first, "second": earlier + second, "hunch": hunch}
        state.apply(stage)
        frame = pieces(shown.frame()) | {"html:score": ""}
        asked = shown.page.results.call(question, state.seed, number)
        assert asked
        frame["tally"] = scores([asked], state.guesses[number - 1 :])
        frame["moves"] = {
            f"{action} {value}": _quiz_move(shown, stage, action, value) for action, value in _QUIZ_ACTIONS
        }
        table[f"0 {number},{hunch}/{first}{second}"] = frame
    shown.page.close()
    return table


def _quiz_move(shown: Unwatched, stage: Values, action: str, value: str) -> dict[str, str]:
    """The values that an action changes. In a string of guesses, “…” stands for those at earlier questions."""
    state = shown.page.state
    state.apply({**stage, "sweep": "1"})
    shown.page.draw()  # an action counts only for a question that has been shown
    before = state.texts()
    shown.page.handle({"action": action, "value": value})
    return {
        name: f"…{text[-1]}" if name in ("answers", "second") and text else text
        for name, text in state.texts().items()
        if text != before[name] or (action == "restart" and name in state.private)
    }


STORY = ExportedPage("story", {}, [()], free=(*FIGURES, "start"), extras=_story_places)
SWAMPS = ExportedPage(
    "swamps",
    {
        "threshold": (0.1, 0.25, 0.4),
        "window": (10, 20, 50),
        "deadline": (30, 50, 100, 500, DEFAULT_CAP),
        "cosine": (0.8, 0.9, 0.99),
        "ridge": (0.0, 1e-3),
        "more": (False, True),
        "pair": range(1, PAIRS + 1),
    },
    groups=[("threshold", "window", "deadline", "more"), ("pair",)],
    split_by=("cosine", "ridge"),
    free=("conditioning",),
    aside={
        "run": [
            f"{ending}-{run + 1}" for ending in Ending if ending is not Ending.FLOOR for run in range(TENSORS * STARTS)
        ]
    },
)
QUIZ = ExportedPage(
    "quiz",
    {"seed": range(1, 6)},
    [("question", "stage")],
    ("seed",),
    ("question", "answers", "second", "hunch"),
    frames=_quiz_frames,
)
FINDINGS = ExportedPage(
    "findings",
    {
        "noise": rank_map.NOISES,
        "spread": rank_map.SPREADS,
        "essays": tuple(FindingsState.dials["essays"].positions),
        "family": ("mixed", "slow", "noisy"),
    },
    groups=[(), ("noise", "spread"), ("essays",), ("family",)],
    free=("more",),
)
DATA = ExportedPage("data", {}, [()])
