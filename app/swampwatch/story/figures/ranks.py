"""The rank that a stop leads to."""

from types import SimpleNamespace

import numpy as np

from cp_engine.problems import PLANTED_RANK
from cp_engine.rules.ratio import WORTHWHILE, ratio_rule
from cp_engine.store.error_curves import Cut, Outcome, has_fired
from cp_engine.store.grid import DELTAS, RANKS
from cp_engine.support.notation import power
from cp_engine.trace import LOWEST
from swampwatch.common.captions import rank_caption
from swampwatch.common.curves import LOOKS, error_axis, sweep_axis
from swampwatch.figure.marks import Bars, Dots, Label, Line, Mark, Tone
from swampwatch.figure.plot import Axis, Plot
from swampwatch.figure.scene import Position, Scene
from swampwatch.shell.state import as_text
from swampwatch.story import example
from swampwatch.story.computing import StorySpec, mixture
from swampwatch.story.figure import Figure


def scene(found: SimpleNamespace) -> Scene:
    """Column 0 of the stops is the usual test's, and the others follow the δ dial."""
    row, errors, positions = RANKS.index(PLANTED_RANK), np.maximum(found.stop_error, LOWEST), []
    curves, finished = np.maximum(found.curves[row], LOWEST), errors[:, :, 0].min(axis=1)
    for column, (delta, right) in enumerate(zip(DELTAS, found.right.tolist()), 1):
        best = dict(zip(RANKS, errors[:, :, column].min(axis=1).tolist()))
        named, marks, ends = ratio_rule(best), list[Mark](), []
        for start, (sweep, error) in enumerate(zip(found.stop_sweep[row, :, column], errors[row, :, column]), 1):
            ends.append(Cut.of(sweep, error, has_fired(sweep), finished[row]).outcome)
            (tone, shape), before = LOOKS[ends[-1]], found.sweeps < sweep
            marks.append(
                Line([*found.sweeps[before], sweep], [*curves[start - 1][before], error], tone, f"start {start}")
            )
            marks.append(
                Dots(
                    sweep,
                    error,
                    tone,
                    f"start {start}: {ends[-1]}",
                    tag="stops",
                    shape=shape,
                    counted=True,
                    hollow=ends[-1] is Outcome.UNSTOPPED,
                )
            )
        early, capped = ends.count(Outcome.EARLY), ends.count(Outcome.UNSTOPPED)
        ringed = named or RANKS[-1]
        caption = (
            f"This δ stops {early or 'none'} of the {len(curves)} three-term fits far too high (▼). "
            + (f"It lets {capped} of them run to the last sweep (hollow squares). " if capped else "")
            + f"{rank_caption(best)} {'That is right.' if named == PLANTED_RANK else f'There are {PLANTED_RANK}.'}"
        )
        facts = {"delta": delta, "named": ringed, "right": right, "early": early, "errors": best}
        link = example.explore_link(mixture.WEAK, delta=delta)
        drawn = {"error": marks, "ranks": _tried(best, ringed)}
        positions.append(Position(as_text(delta), power(delta), caption, drawn, link=link, facts=facts))
    ahead = [
        Line(found.sweeps, curve, "grey", "left running", tag="ahead", width="thin", faint=True) for curve in curves
    ]
    by_rank = Plot(
        Axis("terms fitted", (1.5, 5.5), ticks=RANKS),
        Axis("error", (0, 1.3 * errors[0].min()), shows="ticks", percent=True),
    )
    panels = {"error": Plot(sweep_axis(), error_axis(LOWEST, 3), ahead), "ranks": by_rank}
    named_places = {
        "": DELTAS.index(mixture.RULE.delta),
        "loose": DELTAS.index(mixture.RULE.delta),
        "strict": len(DELTAS) - 1,
    }
    facts = {name: positions[named_places[name]].facts for name in ("loose", "strict")}
    setting = example.described(mixture.WEAK, "cosine", "spread")
    return Scene(panels, positions, named_places, setting, facts | {"many": mixture.MANY, "worthwhile": 1 - WORTHWHILE})


def _tried(best: dict[int, float], named: int) -> list[Mark]:
    """The rule looks one rank past the one that it names, and no further."""
    tone: Tone = "good" if named == PLANTED_RANK else "bad"
    tried, needed = [rank for rank in RANKS if rank <= named + 1], WORTHWHILE * best[RANKS[0]]
    return [
        Bars(tried, [best[rank] for rank in tried], "ink", "best start"),
        Line((2.3, 3.5), (needed, needed), "theory", "what a third term must reach", dashed=True),
        Label(3.5, needed, "theory", text="a third term counts if it gets under this", side="right"),
        Dots(named, best[named], tone, "the rank named", tag="named", shape="diamond"),
        Label(named, best[named], tone, tag="named", text=f"we report {named}"),
    ]


FIGURE = Figure("The wrong rank", (StorySpec(mixture.named_ranks),), scene, dial="δ", elsewhere="Explore")
