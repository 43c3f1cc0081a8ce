"""The results on a tensor -> the pieces of the Your data page that show them."""

from dataclasses import dataclass

from cp_engine.readers import LabelledTensor
from cp_engine.readers.label_order import is_sequence
from cp_engine.verdicts.diagnosis import Diagnosis, Regime
from cp_engine.verdicts.evidence import evidence_rows
from swampwatch.common.ranks import ranks_plot
from swampwatch.figure.plot import Plot
from swampwatch.shell.frame import Html, Parts, Table
from swampwatch.shell.markup import part
from swampwatch.your_data import captions
from swampwatch.your_data.analysis import Report
from swampwatch.your_data.loadings import loadings_legend, loadings_plot
from swampwatch.your_data.recipe import form_of
from swampwatch.your_data.state import MAX_RANK


@dataclass(slots=True)
class Fitted(Parts):
    """The evidence, and the terms of one rank."""

    ranks: Plot
    ranks_key: Html
    offers: Html
    other_rank: Html
    evidence: Table
    regime: Html
    terms: Html
    loadings_title: Html
    loadings: list[Plot]
    title: list[Html]


def fitted(tensor: LabelledTensor, report: Report, found: Diagnosis, setting: str) -> Fitted:
    choice, diagnoses = report.choice, dict(sorted((report.diagnoses | {found.rank: found}).items()))
    evidence = dict(sorted((choice.evidence | diagnoses).items()))
    errors = {rank: one.error for rank, one in evidence.items()}
    bounds = {rank: one.error_floor for rank, one in evidence.items() if one.error_floor}
    suggested = [(form_of(each.step), each.title) for each in choice.suggestions if each.step not in found.set_aside]
    is_all_held = len(found.nonnegative) == len(found.factors)
    cure = _diverging_rank(report, found) if report.has_nonnegative_data and not is_all_held else None
    table = part("your_data.evidence", evidence_rows(diagnoses.values()), found.rank)
    return Fitted(
        ranks=ranks_plot(errors, choice.rank, "ink", setting, ("lower bound", bounds)),
        ranks_key=part("your_data.ranks_key", choice.rank in errors, bool(bounds)),
        offers=part("your_data.offers", suggested, cure),
        other_rank=part("your_data.other_rank", found.rank, max(MAX_RANK, found.rank)),
        evidence=Table(table, captions.evidence_numbers(diagnoses.values()), setting),
        regime=part("your_data.regime", found),
        terms=part("shell.legend", loadings_legend(found.weights)),
        loadings_title=f"{'Non-negative loadings' if is_all_held else 'Loadings'} at rank {found.rank}",
        loadings=[
            loadings_plot(factor, tensor.labels[axis], tensor.numbers(axis), _is_ordered(tensor, axis), setting)
            for axis, factor in enumerate(found.factors)
        ],
        title=[part("your_data.read", mode) for mode in tensor.modes],
    )


def _diverging_rank(report: Report, shown: Diagnosis) -> int | None:
    """The one that is shown, or else the lowest in the table."""
    return next((one.rank for one in (shown, *report.diagnoses.values()) if one.regime is Regime.BOUNDARY), None)


def _is_ordered(tensor: LabelledTensor, axis: int) -> bool:
    """Whether a line may join a mode's slices. Names have no order, so theirs would mean nothing."""
    labels = tensor.labels[axis]
    return not labels or tensor.numbers(axis) is not None or is_sequence(labels)
