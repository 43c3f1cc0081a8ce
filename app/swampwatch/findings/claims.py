"""What the two essays claim or refuse, checked over a population.

"Every" and "no" are read strictly: one counterexample fails them. "Most" needs the whole interval above a half.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from cp_engine.notation import number, percent, thousands
from cp_engine.trace import DEFAULT_CAP
from swampwatch.findings import Tables, share, tally

STUDIES = ("overfit", "cost", "overshoot", "depth", "ridge", "thresholds")
_OVERFIT = "?noise=0.01&cosine=random&tensor=1&rank=4&zoom=1"
_SWAMPS = "?page=swamps"


class _Check(NamedTuple):
    claim: str
    holds: bool
    measurement: str
    link: str
    stance: str = "made"


@dataclass(frozen=True)
class Claim:
    essay: str
    claim: str
    stance: str
    """Whether the essay "made" or "refused" it."""
    measurement: str
    verdict: str
    """Whether the claim "holds" or "fails" here."""
    link: str


def claims(tables: Tables) -> list[Claim]:
    essays = {
        "A still error is not a settled one": (*_on_overfits(tables), *_on_plateaus(tables)),
        "The test that is a deadline": _on_deadlines(tables),
    }
    return [
        Claim(essay, check.claim, check.stance, check.measurement, "holds" if check.holds else "fails", check.link)
        for essay, checks in essays.items()
        for check in checks
    ]


def _on_overfits(tables: Tables) -> Iterator[_Check]:
    row, noisiest = tables["overfit"].one(noise=0.01), tables["overfit"].one(noise=0.03)
    windows, usual = (
        tables["cost"].where(family="noisy", rule="window"),
        tables["cost"].one(family="noisy", rule="usual"),
    )
    loose, least = windows.one(delta=1e-2), min(windows, key=lambda window: window["kept"])
    yield _Check(
        "With one term too many on a noisy tensor, the usual test hardly ever fires.",
        row["endless_low"] > 0.9,
        f"At 1% noise, {tally(row, 'endless')} runs use all {DEFAULT_CAP:,} sweeps.",
        f"{_OVERFIT}&column=usual",
    )
    yield _Check(
        "Most such fits are within 5% of their final error by sweep 150.",
        row["settled_low"] > 0.5,
        f"{share(row, 'settled')} are.",
        _OVERFIT,
    )
    yield _Check(
        "The spare term removes just its share of the noise.",
        abs(row["error"] / row["predicted_error"] - 1) < 0.03,
        f"The median error is {number(row['error'], 3)}; theory gives {number(row['predicted_error'], 3)}.",
        _OVERFIT,
    )
    yield _Check(
        "δ = 10⁻² ends a typical one by sweep 25.",
        row["loose_stop"] <= 25,
        f"The median stop is sweep {row['loose_stop']:.0f}; one in twenty passes {row['loose_stop_high']:.0f}.",
        _OVERFIT,
    )
    yield _Check(
        "At 3% noise, δ = 10⁻⁵ lets it crawl on for a thousand sweeps or more.",
        noisiest["tight_stop"] >= 1000,
        f"The median stop is sweep {noisiest['tight_stop']:,.0f}.",
        "?noise=0.03&cosine=random&tensor=1&rank=4&zoom=1&delta=1e-05",
    )
    yield _Check(
        "Cutting a stored run gives what a live window test would.",
        row["replayed"] == 1,
        f"The two agree in {tally(row, 'replayed')} runs.",
        _OVERFIT,
    )
    yield _Check(
        "On noisy random tensors, every δ from 10⁻² to 10⁻⁵ keeps every decision.",
        least["kept"] == 1,
        f"δ = {number(least['delta'])} names the usual test's rank for {tally(least, 'kept')}.",
        _OVERFIT,
    )
    yield _Check(
        "There, δ = 10⁻² costs about a tenth of the usual test.",
        0.05 < loose["sweeps"] / usual["sweeps"] < 0.15,
        f"{thousands(loose['sweeps'])} sweeps a tensor against {thousands(usual['sweeps'])}.",
        _OVERFIT,
    )
    yield _Check(
        "There, the best start always stops within 8.5% of the usual test's error.",
        loose["worst_excess"] <= 1.085,
        f"The worst case stops {number(loose['worst_excess'])} times higher.",
        "?cosine=random&marks=deltas",
    )


def _on_plateaus(tables: Tables) -> Iterator[_Check]:
    slow, stops = tables["cost"].where(family="slow"), tables["overshoot"]
    usual, loose, tight = (
        slow.one(rule="usual"),
        slow.one(rule="window", delta=1e-2),
        slow.one(rule="window", delta=1e-3),
    )
    early, late = (stops.one(kind="cosine 0.9", delta=delta) for delta in (1e-2, 1e-4))
    stalled, depth = stops.one(kind="cosine 0.99", delta=1e-4), tables["depth"].one(cosine=0.9, spread=20)
    ridge = tables["ridge"].one(ridge=1e-3)
    yield _Check(
        "An error that fell by under 1% in ten sweeps is within a tenth of its end.",
        early["own_close"] == 1,
        f"At cosine 0.9, {share(early, 'own_close')} are.",
        "?",
        stance="refused",
    )
    yield _Check(
        "At cosine 0.9, δ = 10⁻² stops most starts ten times above where they end.",
        early["far_low"] > 0.5,
        f"It stops {share(early, 'far')} that way.",
        "?",
    )
    yield _Check(
        "There, δ = 10⁻² leads to the wrong rank for most tensors.",
        loose["right_high"] < 0.5,
        f"It is right for {share(loose, 'right')}.",
        "?",
    )
    yield _Check(
        "δ = 10⁻³ keeps every decision, on slow tensors too.",
        tight["kept"] == 1,
        f"It names the usual test's rank for {tally(tight, 'kept')} slow tensors.",
        "?delta=0.001",
    )
    yield _Check(
        "On slow tensors, δ = 10⁻³ costs at most half of the usual test.",
        tight["sweeps"] <= usual["sweeps"] / 2,
        f"{thousands(tight['sweeps'])} sweeps a tensor against {thousands(usual['sweeps'])}.",
        "?delta=0.001",
    )
    yield _Check(
        "At cosine 0.9, δ = 10⁻⁴ stops no start early.",
        late["far"] == 0,
        f"It stops {tally(late, 'far')} ten times too high.",
        "?delta=0.0001&tensor=2",
    )
    yield _Check(
        "At cosine 0.99, even δ = 10⁻⁴ stops some starts early.",
        stalled["far"] > 0,
        f"It stops {tally(stalled, 'far')} ten times too high.",
        "?cosine=0.99&delta=0.0001",
    )
    yield _Check(
        "A typical plateau falls by 10⁻⁴ to 10⁻³ of itself in ten sweeps.",
        1e-4 <= depth["fall"] <= 1e-3,
        f"The median is {number(depth['fall'], 1)}; one in twenty is under {number(depth['fall_low'], 1)}.",
        "?marks=deltas",
    )
    yield _Check(
        "Terms are mostly more aligned on a plateau than after it.",
        depth["more_aligned"] > depth["left"] / 2,
        f"They are in {depth['more_aligned']} of {depth['left']} runs that leave one.",
        _SWAMPS,
    )
    yield _Check(
        "A ridge stops a swamp's terms from growing.",
        ridge["swamp_ended_low"] > 0.9,
        f"With 10⁻³, they are still in {share(ridge, 'swamp_ended')} of runs.",
        f"{_SWAMPS}&ridge=0.001",
    )


def _on_deadlines(tables: Tables) -> Iterator[_Check]:
    table = tables["thresholds"]
    kinds = ("border rank", "ordinary", "cosine 0.8", "cosine 0.9", "cosine 0.99")
    border, ordinary, mild, slow, stall = (table.one(kind=kind, threshold=0.25, window=20) for kind in kinds)
    low, high = (table.one(kind="cosine 0.9", threshold=threshold) for threshold in (0.1, 0.4))
    short, long = (table.one(kind="border rank", window=window) for window in (10, 50))
    yield _Check(
        "In a swamp the elasticity settles near a half.",
        abs(border["last_elasticity"] - 0.5) < 0.03,
        f"Its median at sweep 4,000 is {number(border['last_elasticity'])}.",
        _SWAMPS,
    )
    yield _Check(
        "The test fires by sweep 50 on every border-rank run.",
        border["in_time"] == 1,
        f"It does on {tally(border, 'in_time')}, at a median of sweep {border['sweep']:.0f}.",
        _SWAMPS,
    )
    yield _Check(
        "It fires on no ordinary fit.",
        ordinary["fired"] == 0,
        f"It fires on {share(ordinary, 'fired')}.",
        _SWAMPS,
    )
    yield _Check(
        "It is silent at cosine 0.8.",
        mild["fired"] == 0,
        f"It fires on {share(mild, 'fired')}.",
        f"{_SWAMPS}&cosine=0.8",
    )
    yield _Check(
        "It fires, sooner or later, on every fit at cosine 0.9.",
        slow["fired"] == 1,
        f"It fires on {share(slow, 'fired')}.",
        f"{_SWAMPS}&deadline={DEFAULT_CAP}",
    )
    yield _Check(
        "Firing by sweep 50 means a boundary.",
        slow["in_time"] == 0,
        f"At cosine 0.9, where an exact fit exists, {share(slow, 'in_time')} fire by then.",
        _SWAMPS,
    )
    yield _Check(
        "A run that fires late goes on to converge.",
        slow["late_and_finished"] == slow["late"],
        f"Of those at cosine 0.9, {percent(slow['late_and_finished'] / slow['late'])} do within 4,000 sweeps.",
        _SWAMPS,
    )
    yield _Check(
        "Terms that grow while the error falls prove a boundary.",
        slow["fired_and_finished"] == 0,
        f"At cosine 0.9, {tally(slow, 'fired_and_finished')} runs fire and then reach an exact fit.",
        _SWAMPS,
        stance="refused",
    )
    yield _Check(
        "Its false alarms make the test useless.",
        border["in_time_low"] <= slow["in_time_high"],
        f"It flags {percent(border['in_time'])} of swamps and {percent(slow['in_time'])} of slow fits.",
        _SWAMPS,
        stance="refused",
    )
    yield _Check(
        "A higher threshold gives fewer false alarms.",
        high["fired_high"] < low["fired_low"],
        f"At cosine 0.9, 0.1 fires on {share(low, 'fired')} and 0.4 on {share(high, 'fired')}.",
        f"{_SWAMPS}&threshold=0.4",
        stance="refused",
    )
    yield _Check(
        "No threshold from 0.1 to 0.4 separates swamps from slow fits.",
        high["fired"] > 0,
        f"At 0.4 it still fires on {tally(high, 'fired')} slow fits.",
        f"{_SWAMPS}&threshold=0.4",
    )
    yield _Check(
        "Any window from 10 to 50 gives the same verdicts.",
        short["in_time"] == long["in_time"],
        f"Swamps flagged by sweep 50: {percent(short['in_time'])} with 10, {percent(long['in_time'])} with 50.",
        f"{_SWAMPS}&window=50",
    )
    yield _Check(
        "At cosine 0.99, no fit finishes in 4,000 sweeps.",
        stall["finished"] == 0,
        f"{tally(stall, 'finished')} do.",
        _SWAMPS,
    )
    yield _Check(
        "Most such stalls end with their terms shrinking.",
        stall["shrinking_low"] > 0.5,
        f"The last elasticity is negative in {share(stall, 'shrinking')}.",
        _SWAMPS,
    )
