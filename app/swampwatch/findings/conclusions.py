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
            "When only noise is left, it is safe to stop early.",
            f"On noisy tensors with unlike terms, a loose test (δ = 10⁻²) counts the terms correctly for "
            f"{percent(loose['right'])} of them. It takes {percent(loose['sweeps'] / usual['sweeps'])} of the sweeps "
            "that waiting for a frozen error takes.",
        ),
        (
            "When one substance is faint, patience is not enough.",
            f"With alike terms (cosine 0.9) of equal size, that loose test counts correctly for {right(1, 1e-2)} of "
            f"tensors. If one is 20 times fainter, it does so for {right(20, 1e-2)}. Waiting for a frozen error raises "
            f"that only to {right(20, 0)}.",
        ),
        (
            "Growing terms suggest a swamp, but do not prove one.",
            f"The deadline test watches for growing terms, and catches {flagged('border', 0)} of swamps. It also "
            f"raises a false alarm for {flagged('slow', 1)} of slow fits, and for {flagged('slow', 20)} of those with "
            "a faint substance.",
        ),
        (
            "The two essays that we grew from are mostly right.",
            f"We tested {len(graded)} of their claims. {grades[Grade.REPLICATES]} hold, and {grades[Grade.DEPENDS]} "
            f"depend on how faint the faintest term is. We contradict {grades[Grade.CONTRADICTED] or 'none'}.",
        ),
    ]
