"""Grades the essays' claims. They give no generator, so a claim about leaning terms is tried at three spreads."""

from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import parse_qsl, urlencode

from cp_engine.support.notation import listed
from swampwatch.findings.essay_claims import CLAIMS, EssayClaim
from swampwatch.findings.tables import Row, StudyTable


class Grade(StrEnum):
    REPLICATES = "replicates"
    DEPENDS = "depends"
    CONTRADICTED = "contradicted"


@dataclass(frozen=True)
class Trial:
    spread: float | None
    """None for a family that has none."""
    ours: str
    agrees: bool | None
    """None if no run of this family was of the kind that the claim is about."""
    link: str


@dataclass(frozen=True)
class GradedClaim:
    essay: str
    claim: str
    stance: str
    essay_found: str
    measurement: str
    verdict: Grade
    depends_on: str
    link: str
    trials: list[Trial]


def claims(table: StudyTable) -> list[GradedClaim]:
    """`table` is the `essays` study's."""
    return [_graded(essay, claim, table) for essay, made in CLAIMS.items() for claim in made]


def claim_rows(graded: list[GradedClaim]) -> list[tuple[object, ...]]:
    """Return the claims for a spreadsheet, with a row for each trial."""
    rows = [(c.essay, c.claim, c.verdict, c.essay_found, t.spread, t.ours, t.agrees) for c in graded for t in c.trials]
    return [("essay", "claim", "verdict", "the essay found", "spread", "ours", "agrees"), *rows]


def _graded(essay: str, claim: EssayClaim, table: StudyTable) -> GradedClaim:
    trials = [_trial(claim, row) for row in table.where(measure=claim.measure)]
    held, failed = ([trial for trial in trials if trial.agrees is side] for side in (True, False))
    verdict, depends_on = Grade.REPLICATES if held else Grade.CONTRADICTED, ""
    if held and failed:
        holds, fails = (listed([f"{trial.spread:g}" for trial in side], "or") for side in (held, failed))
        verdict, depends_on = Grade.DEPENDS, f"It holds at a spread of {holds}, and not at {fails}."
    measurement = "; ".join(f"{t.ours} at spread {t.spread:g}" if t.spread else t.ours for t in trials)
    link = (held or failed or trials)[-1 if claim.is_about_some else 0].link
    return GradedClaim(
        essay, claim.claim, claim.stance, claim.report.text, measurement, verdict, depends_on, link, trials
    )


def _trial(claim: EssayClaim, row: Row) -> Trial:
    values = dict(parse_qsl(claim.link))
    if row["spread"]:
        values["spread"] = f"{row['spread']:g}"
    if "page" not in values:  # Swamps shows all of its runs at once
        values["tensor"] = str(row["clearest" if claim.is_about_some else "typical"])
    ours, agrees = (claim.report.ours(row), claim.report.agrees(row)) if row["count"] else ("no such runs", None)
    return Trial(row["spread"] or None, ours, agrees, f"?{urlencode(values)}")
