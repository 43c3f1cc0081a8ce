from argparse import Namespace

from cp_engine.verdicts.choosing import choose_rank
from cp_engine.verdicts.evidence import evidence_rows
from swampwatch.captions.your_data import EVIDENCE_KEY
from swampwatch.commands import progress_bar
from swampwatch.commands.reporting import evidence_fields, report, tensor_of


def run(options: Namespace) -> None:
    tensor, summary, fields = tensor_of(options)
    with progress_bar("rank") as progress:
        choice = choose_rank(tensor.values, options.max_rank, progress)
    fields |= {"rank": choice.rank, "candidates": choice.candidates, "explanation": choice.explanation}
    fields["best"] = choice.best
    fields["evidence"] = [*map(evidence_fields, choice.evidence.values())]
    report(options, fields, choice.explanation, summary, evidence_rows(choice.evidence.values()), EVIDENCE_KEY)
