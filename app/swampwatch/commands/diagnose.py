from argparse import Namespace

from cp_engine.verdicts.diagnosis import diagnose
from swampwatch.captions.your_data import EVIDENCE_KEY
from swampwatch.commands import progress_bar
from swampwatch.commands.reporting import evidence_fields, report, tensor_of


def run(options: Namespace) -> None:
    tensor, summary, fields = tensor_of(options)
    with progress_bar("diagnose") as progress:
        found = diagnose(tensor.values, options.rank, progress)
    verdict, rows = found.summary()
    report(options, fields | evidence_fields(found), verdict, summary, rows, EVIDENCE_KEY)
