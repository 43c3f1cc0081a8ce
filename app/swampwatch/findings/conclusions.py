"""What the Findings page opens with."""

from collections import Counter
from collections.abc import Sequence

from cp_engine.support.notation import percent
from swampwatch.findings import Tables
from swampwatch.findings.claims import Grade, GradedClaim

STUDIES = ("cost", "map", "essays")


def conclusions(tables: Tables, graded: Sequence[GradedClaim]) -> list[tuple[str, str]]:
    """Each is a sentence, and the figures behind it."""
    usual, loose = (
        tables["cost"].one(family="noisy", **rule) for rule in ({"rule": "usual"}, {"rule": "window", "delta": 1e-2})
    )
    grades = Counter(claim.verdict for claim in graded)

    def right(spread: float, delta: float) -> str:
        return percent(tables["map"].one(noise=0, cosine="0.9", spread=spread, delta=delta)["right"])

    def flagged(family: str, spread: float) -> str:
        return percent(tables["essays"].one(measure=f"{family}: in time", spread=spread)["value"])

    return [
        (
            "On a noisy floor, stopping early is safe and cheap.",
            f"δ = 10⁻² names the right rank for {percent(loose['right'])} of noisy random tensors, in "
            f"{percent(loose['sweeps'] / usual['sweeps'])} of the usual test's sweeps.",
        ),
        (
            "With a weak term, no δ is safe.",
            f"At cosine 0.9, δ = 10⁻² is right for {right(1, 1e-2)} of tensors with equal terms, and for "
            f"{right(20, 1e-2)} if one is 20 times weaker. Even the usual test is then right for only {right(20, 0)}.",
        ),
        (
            "Growing terms catch swamps, but do not prove them.",
            f"The deadline test flags {flagged('border', 0)} of swamps. It also flags {flagged('slow', 1)} of slow "
            f"fits with equal terms, and {flagged('slow', 20)} of those with a weak one.",
        ),
        (
            "The essays' claims mostly hold, on the right tensors.",
            f"Of {len(graded)} claims, {grades[Grade.REPLICATES]} replicate and {grades[Grade.DEPENDS]} depend on how "
            f"weak the weakest term is. We contradict {grades[Grade.CONTRADICTED] or 'none'}.",
        ),
    ]
