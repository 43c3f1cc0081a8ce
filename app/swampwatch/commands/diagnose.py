from argparse import Namespace
from dataclasses import replace

from cp_engine.verdicts.diagnosis import diagnose
from swampwatch.commands import progress_bar
from swampwatch.commands.fitting import Analysis, evidence_fields
from swampwatch.your_data.analysis import scan


def run(options: Namespace) -> None:
    analysis, scanned = Analysis(options), None
    with progress_bar("diagnose") as progress:
        found = diagnose(analysis.tensor, options.rank, progress, analysis.nonnegative, options.keep_suspects)
    if options.save_report:
        with progress_bar("report") as progress:
            scanned = scan(analysis.tensor, None, analysis.nonnegative, options.keep_suspects, progress)
        scanned = replace(
            scanned, diagnoses={rank: one for rank, one in scanned.diagnoses.items() if rank != found.rank}
        )
    analysis.finish(evidence_fields(found), *found.summary(), found, scanned)
