"""The files that `rank` and `diagnose` can write."""

from argparse import Namespace

from cp_engine.models.files import check_model_target
from cp_engine.readers import LabelledTensor
from cp_engine.support.progress import silent
from cp_engine.support.saving import check_target, write_file
from cp_engine.verdicts.diagnosis import Diagnosis
from cp_engine.verdicts.verdict import HIGHEST_RANK
from swampwatch.commands import page_kind
from swampwatch.your_data import recipe
from swampwatch.your_data.analysis import Report
from swampwatch.your_data.desk import Subject
from swampwatch.your_data.state import modes_text


def check_targets(options: Namespace) -> None:
    """Before any fit, so that none is made in vain."""
    if options.save_factors:
        check_model_target(options.save_factors, options.overwrite, options.file)
    if options.save_report:
        if options.save_report.suffix.lower() not in (".html", ".htm"):
            raise ValueError(
                f"{options.save_report} cannot be written in that format. End its name with .html or .htm."
            )
        check_target(
            options.save_report, options.file, "a report", lambda path: options.overwrite or page_kind(path) == "report"
        )


def save_report(
    options: Namespace, subject: Subject, raw: LabelledTensor, report: Report, found: Diagnosis, axis: int
) -> None:
    """The Your data page as its Report button gives it."""
    from swampwatch.site.rehearsal import Unwatched
    from swampwatch.your_data.page import Data  # which loads Bokeh, and so only if it is needed

    settings = {"rank": found.rank, "mode": axis + 1, "nonnegative": modes_text(found.nonnegative, len(found.modes))}
    settings |= {"split": int(options.split_half is not None), "max_rank": report.max_rank or HIGHEST_RANK}
    settings["keep_suspects"] = int(options.keep_suspects)
    shown = Unwatched({name: str(value) for name, value in settings.items()}, Data)
    assert isinstance(shown.page, Data)
    if shown.page.notices:
        raise ValueError(f"The report has the page's limits. {shown.page.notices[0]}")
    shown.page.adopt(subject, recipe.prepared(raw, subject.steps, silent), report, found)
    shown.frame()
    write_file(options.save_report, shown.page.file("report.html"))
    shown.page.close()
