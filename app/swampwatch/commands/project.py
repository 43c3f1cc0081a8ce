import sys
import warnings
from argparse import Namespace

import numpy as np

from cp_engine import ConvergenceWarning, load, project
from cp_engine.constraints import Modes
from cp_engine.inputs.questions import naming_the_file
from cp_engine.models.contents import term_names
from cp_engine.models.seeing import named_after
from cp_engine.support.plain_text import csv_text, json_text, printable
from swampwatch.commands.fitting import CommandInput, asked_modes
from swampwatch.commands.reporting import naming_the_flag


def run(options: Namespace) -> None:
    model = load(options.factors)
    new = CommandInput(options)
    slices = named_after(model, new.tensor.modes).slices
    held: Modes | None = False if options.signed else asked_modes(slices, options.nonnegative) or None
    said_below = warnings.catch_warnings(action="ignore", category=ConvergenceWarning)
    with naming_the_flag(), naming_the_file(new.name), said_below:
        found = project(model, new.tensor, slices.typed_axis(options.mode), held, options.prepared, options.label_order)
    if options.json:
        fitted = {"errors": found.errors.tolist(), "unlike": found.is_unlike.tolist(), "explanation": found.explanation}
        loadings = {"loadings": found.tolist(), "standard_errors": found.standard_errors.tolist()}
        print(json_text({"mode": found.mode, "labels": found.labels, **loadings, **fitted}))
        return
    names, numbers = term_names(len(model.weights)), np.asarray(found)
    if options.standard_errors:
        names += [f"standard error of {name}" for name in names]
        numbers = np.hstack([numbers, found.standard_errors])
    rows = ([label, *row] for label, row in zip(found.labels, numbers.tolist()))
    print(csv_text([[found.mode, *names], *rows]), end="")
    print(printable(found.explanation), file=sys.stderr)
