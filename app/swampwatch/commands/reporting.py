"""What the commands that read a file share."""

import textwrap
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cp_engine.readers import Ambiguous
from cp_engine.summaries import Rows, aligned
from swampwatch.rendering.plain_text import json_text, printable


@contextmanager
def naming_the_flag() -> Iterator[None]:
    try:
        yield
    except Ambiguous as question:
        raise ValueError(
            f"{question.problem}: {', '.join(question.choices)}. Choose one with --variable NAME."
        ) from None


def report(options: Namespace, values: dict[str, Any], verdict: str, summary: str, rows: Rows, key: str) -> None:
    if options.json or getattr(options, "loadings", False):
        print(json_text(values))
        return
    verdict, summary, key = (textwrap.fill(printable(text), 100) for text in (verdict, summary, key))
    print(*filter(None, (verdict, summary, aligned(rows), key)), sep="\n\n")
