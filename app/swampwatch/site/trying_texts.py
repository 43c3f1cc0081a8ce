"""Fill in an instructor's texts once, in a process of their own, where one that never ends can be stopped."""

from collections.abc import Sequence
from typing import NamedTuple

from cp_engine.store.cache import Store
from cp_engine.support.progress import Progress
from swampwatch.findings.studies import StudySpec
from swampwatch.findings.tables import Row
from swampwatch.jobs.isolation import OverLimit, isolated
from swampwatch.lessons.facts import Facts, study_row
from swampwatch.shell.markup import prose

SECONDS = 10
"""For all of a file's texts. Ours take under a tenth of one."""


class Text(NamedTuple):
    place: str
    source: str
    facts: Facts


def try_out(texts: Sequence[Text]) -> None:
    texts, reached = [text for text in texts if "{" in text.source], [0.0]
    try:
        if texts:
            isolated("Filling in its text", _fill_in, texts, progress=reached.append, seconds=SECONDS, cold=True)
    except OverLimit as problem:
        place = texts[round(reached[-1] * len(texts))].place
        raise ValueError(f"{place}: {problem} Look for a loop or a number that is far too large.") from None


def _fill_in(texts: Sequence[Text], progress: Progress) -> None:
    for index, text in enumerate(texts):
        progress(index / len(texts))
        try:
            prose(text.source, text.facts | {"study": _Studies().row})
        except ValueError as mistake:
            raise ValueError(f"{text.place}: {mistake}") from None


class _Studies(Store):
    def row(self, name: str, **columns: object) -> Row:
        if (table := self.load(StudySpec(name))) is None:
            raise ValueError(f"the study “{name}” is not precomputed. Run `swampwatch precompute --missing`")
        return study_row(table, name, columns)
