"""What was read from an analyst's file, and what can be said of it. The page and the commands share these."""

from collections.abc import Iterable, Sequence

from cp_engine.readers import LabelledTensor
from cp_engine.support import notation
from cp_engine.support.notation import counted, percent
from cp_engine.verdicts.diagnosis import Diagnosis

EVIDENCE_KEY = (
    "No fit can go below the lower bound. Gain is what the last term explains over what it would take from noise. "
    "Core consistency is near 100 when the terms are distinct. "
    "Agreement is the share of the look-ahead's starts that found them. It tries far harder than plain ALS."
)


def tensor_summary(name: str, tensor: LabelledTensor) -> str:
    modes = ", ".join(f"{mode} ({size:,})" for mode, size in zip(tensor.modes, tensor.values.shape))
    count = tensor.missing
    missing = (
        f"{counted(count, 'entry', 'entries')} missing ({percent(count / tensor.values.size)})"
        if count
        else "None missing"
    )
    what = f"“{tensor.variable}” from {name}" if tensor.variable else name
    return " ".join([f"Read {what}, {notation.shape(tensor.values.shape)}: {modes}. {missing}.", *tensor.notes])


def evidence_numbers(found: Iterable[Diagnosis]) -> list[Sequence[object]]:
    """`evidence_rows` for a spreadsheet."""
    names = ("rank", "error", "error_floor", "gain", "core_consistency", "agreement", "regime", "explained")
    return [names, *([getattr(one, name) for name in names] for one in found)]
