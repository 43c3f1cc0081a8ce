import re
from argparse import Namespace
from pathlib import Path

from cp_engine.store.cache import Store
from cp_engine.support.plain_text import csv_text, json_text
from cp_engine.support.saving import check_target, opening_of, write_file
from swampwatch.commands import progress_bar
from swampwatch.findings.samples import Sample
from swampwatch.findings.studies import NAMES, StudySpec, study


def run(options: Namespace) -> None:
    if options.list:
        questions = {name: study(name).__doc__ for name in NAMES}
        print(json_text(questions) if options.json else "\n".join(f"{n:<14}{q}" for n, q in questions.items()))
        return
    if options.out:
        check_target(options.out, (), "a study's table", lambda path: options.overwrite or _holds_a_study(path))
    spec = StudySpec(options.name, Sample(options.seed, options.size, options.tensors))
    with progress_bar(options.name) as progress:
        table = spec.result(spec.compute(progress))
    as_json = options.json or (options.out and options.out.suffix.lower() == ".json")
    text = json_text(table) + "\n" if as_json else csv_text([table[0], *(row.values() for row in table)])
    if options.out:
        write_file(options.out, text.encode())
    else:
        print(text, end="")


def _holds_a_study(path: Path) -> bool:
    """Whether its first line, or its first JSON object, names the columns of one of the studies."""
    text = opening_of(path).decode(errors="replace")
    columns = (
        re.findall(r'"(\w+)":', text.partition("}")[0]) if text.startswith("[") else text.splitlines()[0].split(",")
    )
    tables = (Store().load(StudySpec(name)) for name in NAMES)
    return any(table and columns == list(table[0]) for table in tables)
