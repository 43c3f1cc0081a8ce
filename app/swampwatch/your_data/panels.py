"""The results on a tensor -> the pieces of the Your data page that show them."""

from typing import Any

from cp_engine.readers import LabelledTensor
from cp_engine.readers.label_order import is_sequence
from cp_engine.verdicts.diagnosis import Diagnosis
from cp_engine.verdicts.evidence import evidence_rows
from swampwatch.captions import your_data as captions
from swampwatch.charts.loadings import loadings_frame, loadings_legend
from swampwatch.charts.ranks import ranks_frame
from swampwatch.rendering.markup import part
from swampwatch.rendering.plain_text import csv_text
from swampwatch.your_data.analysis import Report


def verdict_panels(report: Report, found: Diagnosis) -> dict[str, Any]:
    choice = report.choice
    evidence = choice.evidence | report.diagnoses
    errors = {rank: one.error for rank, one in evidence.items()}
    floors = {rank: one.error_floor for rank, one in evidence.items() if one.error_floor}
    return ranks_frame(errors, floors, choice.rank, True, zoom=True) | {
        "html:verdict": part("data.verdict", choice.explanation),
        "html:evidence": part("data.evidence", evidence_rows(report.diagnoses.values()), found.rank),
        "csv:evidence": csv_text(captions.evidence_numbers(report.diagnoses.values())),
        "html:regime": part("data.regime", found),
    }


def term_panels(tensor: LabelledTensor, found: Diagnosis) -> dict[str, Any]:
    frame = {
        "html:terms": part("common.legend", loadings_legend(found.weights)),
        "html:loadings-title": part("data.read", f"Loadings at rank {found.rank}"),
    }
    for axis, factor in enumerate(found.factors):
        frame |= loadings_frame(f"loadings-{axis}", factor, tensor.labels[axis], is_ordered(tensor, axis))
        frame[f"html:title-{axis}"] = part("data.read", tensor.modes[axis])
    return frame


def is_ordered(tensor: LabelledTensor, axis: int) -> bool:
    """Whether a line may join a mode's slices. Names have no order, so theirs would mean nothing."""
    labels = tensor.labels[axis]
    return not labels or tensor.numbers(axis) is not None or is_sequence(labels)
