import sys
from argparse import Namespace

from cp_engine import load, project
from cp_engine.constraints import Modes
from cp_engine.inputs.questions import naming_the_file
from cp_engine.models.files import term_names
from cp_engine.models.projecting import named_after
from cp_engine.support.plain_text import csv_text, json_text, printable
from swampwatch.commands.fitting import CommandInput, asked_modes
from swampwatch.commands.reporting import naming_the_flag


def run(options: Namespace) -> None:
    model = load(options.factors)
    new = CommandInput(options)
    slices = named_after(model, new.tensor.modes).slices
    held: Modes | None = False if options.signed else asked_modes(slices, options.nonnegative) or None
    with naming_the_flag(), naming_the_file(new.name):
        found = project(model, new.tensor, slices.typed_axis(options.mode), held, options.prepared, options.label_order)
    if options.json:
        fitted = {"errors": found.errors.tolist(), "unlike": found.is_unlike.tolist(), "explanation": found.explanation}
        print(json_text({"mode": found.mode, "labels": found.labels, "loadings": found.tolist(), **fitted}))
        return
    rows = ([label, *row] for label, row in zip(found.labels, found.tolist()))
    print(csv_text([[found.mode, *term_names(len(model.weights))], *rows]), end="")
    print(printable(found.explanation), file=sys.stderr)
