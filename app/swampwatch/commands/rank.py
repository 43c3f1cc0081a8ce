from argparse import Namespace

from cp_engine.verdicts.choosing import choose_rank
from cp_engine.verdicts.evidence import evidence_rows
from swampwatch.commands import progress_bar
from swampwatch.commands.fitting import Analysis, evidence_fields
from swampwatch.your_data.analysis import scan


def run(options: Namespace) -> None:
    analysis = Analysis(options)
    tensor, max_rank, nonnegative = analysis.tensor, options.max_rank, analysis.nonnegative
    with progress_bar("rank") as progress:
        scanned = scan(tensor, max_rank, nonnegative, options.keep_suspects, progress) if options.save_report else None
        choice = (
            scanned.choice if scanned else choose_rank(tensor, max_rank, progress, nonnegative, options.keep_suspects)
        )
    values = {name: getattr(choice, name) for name in ("rank", "candidates", "explanation", "best")}
    values["suggestions"] = [repr(each.step) for each in choice.suggestions]
    values["evidence"] = [*map(evidence_fields, choice.evidence.values())]
    fit = scanned.diagnoses[scanned.rank] if scanned else choice.evidence[choice.best or 1]
    analysis.finish(values, choice.explanation, evidence_rows(choice.evidence.values()), fit, scanned)
