"""What the commands that read a file share."""

import shlex
import textwrap
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from cp_engine.inputs.questions import Answer, Question
from cp_engine.readers import LabelledTensor
from cp_engine.support.plain_text import json_text, printable
from cp_engine.support.summaries import Rows, aligned


def as_flags(answer: Answer) -> str:
    flag, value = f"--{answer.option.replace('_', '-')}", answer.value
    if answer == Answer(answer.title, "nonnegative", False):
        return "--signed"
    if isinstance(value, tuple):
        words = [",".join(value)] if answer.option == "modes" else value
        return " ".join(f"{flag}{'=' if word.startswith('-') else ' '}{shlex.quote(word)}" for word in words)
    return f"{flag} {shlex.quote(value)}" if isinstance(value, str) else flag


@contextmanager
def naming_the_flag(spelled: Callable[[Answer], str] = as_flags) -> Iterator[None]:
    try:
        yield
    except Question as question:
        raise ValueError(question.worded(spelled)) from None


def preview(tensor: LabelledTensor) -> str:
    where, corner = tensor.corner()
    modes, values = (aligned([[*map(printable, row)] for row in rows]) for rows in (tensor.mode_rows(), corner))
    return f"{modes}\n\n{printable(where)}:\n{values}"


def report(
    options: Namespace, values: dict[str, Any], verdict: str, summary: str, rows: Rows, key: str, read: str = ""
) -> None:
    if options.json or getattr(options, "loadings", False):
        print(json_text(values))
        return
    verdict, summary, key = (textwrap.fill(printable(text), 100) for text in (verdict, summary, key))
    print(*filter(None, (verdict, summary, read, aligned(rows), key)), sep="\n\n")
