from argparse import Namespace
from dataclasses import asdict

from cp_engine.support.plain_text import json_text
from swampwatch.commands import stored_or_computed
from swampwatch.findings.claims import claims
from swampwatch.findings.studies import StudySpec


def run(options: Namespace) -> None:
    graded = claims(stored_or_computed(StudySpec("essays")))
    if options.json:
        print(json_text([asdict(claim) for claim in graded]))
        return
    for claim in graded:
        figures = f"The essay: {claim.essay_found}. Ours: {claim.measurement}. {claim.depends_on}".strip()
        print(f"{claim.verdict:<13}{claim.claim}", figures, claim.link, sep="\n" + " " * 13)
