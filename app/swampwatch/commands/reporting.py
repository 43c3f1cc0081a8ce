"""What the commands that read a file share."""

import textwrap
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from cp_engine.readers import Ambiguous, LabelledTensor, read_tensor
from cp_engine.summaries import Rows, aligned
from cp_engine.verdicts.evidence import Evidence
from swampwatch.captions.your_data import tensor_summary
from swampwatch.rendering.plain_text import json_text, printable


@contextmanager
def naming_the_flag() -> Iterator[None]:
    try:
        yield
    except Ambiguous as question:
        raise ValueError(
            f"{question.problem}: {', '.join(question.choices)}. Choose one with --variable NAME."
        ) from None


def source_name(paths: list[Path]) -> str:
    return paths[0].resolve().name if len(paths) == 1 else f"{len(paths):,} files"


def tensor_of(options: Namespace) -> tuple[LabelledTensor, str, dict[str, Any]]:
    """The tensor, and what was read as a sentence and as JSON fields."""
    with naming_the_flag():
        tensor = read_tensor(options.file, options.variable, options.modes, options.max_entries)
    read = {
        "variable": tensor.variable,
        "shape": tensor.values.shape,
        "modes": tensor.modes,
        "missing": tensor.missing,
        "notes": tensor.notes,
    }
    return tensor, tensor_summary(source_name(options.file), tensor), read


def evidence_fields(evidence: Evidence) -> dict[str, Any]:
    return {
        f.name: getattr(evidence, f.name)
        for f in fields(evidence)
        if f.name not in ("weights", "factors", "modes", "labels")
    }


def report(options: Namespace, values: dict[str, Any], verdict: str, summary: str, rows: Rows, key: str) -> None:
    if options.json:
        print(json_text(values))
        return
    verdict, summary, key = (textwrap.fill(printable(text), 100) for text in (verdict, summary, key))
    print(*filter(None, (verdict, summary, aligned(rows), key)), sep="\n\n")
