from argparse import Namespace
from dataclasses import asdict

from cp_engine.experiments.studies import StudySpec
from swampwatch.commands import stored_or_computed
from swampwatch.findings.claims import STUDIES, claims
from swampwatch.rendering.plain_text import json_text


def run(options: Namespace) -> None:
    checked = claims({name: stored_or_computed(StudySpec(name)) for name in STUDIES})
    if options.json:
        print(json_text([asdict(claim) for claim in checked]))
        return
    for claim in checked:
        refused = " (The essay refuses this too.)" * (claim.stance == "refused" and claim.verdict == "fails")
        print(f"{claim.verdict:<6} {claim.claim}{refused}\n       {claim.measurement}\n       {claim.link}")
