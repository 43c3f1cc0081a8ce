import sys
from argparse import Namespace
from dataclasses import asdict

from cp_engine.inputs.questions import naming_the_file
from cp_engine.readers import Limits
from cp_engine.readers.archives import bounded_bytes
from cp_engine.readers.error_logs import MAX_BYTES, read_log
from cp_engine.readers.text import decoded
from cp_engine.rules.window import Window
from swampwatch.commands.reporting import naming_the_flag, report
from swampwatch.your_data import log_captions as captions


def run(options: Namespace) -> None:
    rules, piped = captions.trace_rules(Window(options.delta, options.window)), str(options.file) == "-"
    data = sys.stdin.buffer.read(MAX_BYTES + 1) if piped else bounded_bytes(options.file, Limits())
    name = "the input" if piped else options.file.name
    with naming_the_flag(), naming_the_file(name):
        log = read_log(decoded(data)[0], options.variable)
    trace = captions.best_trace(log)
    state, *verdict = captions.log_verdict(log)
    fields = {
        "source": log.source,
        "notes": log.notes,
        "runs": len(log.traces),
        "sweeps": len(trace),
        "last_error": trace.error[-1],
        "explained": captions.explained(log),
        "state": state,
        "explanation": " ".join(verdict),
        "stops": [
            {"rule": rule.label, **asdict(stop := rule.stop(trace)), "error": trace.error[stop.sweep - 1]}
            for rule in rules
        ],
    }
    summary = captions.log_summary(name, log)
    which = "The table is for the run that ends lowest." * (len(log.traces) > 1)
    report(options, fields, " ".join(verdict), summary, captions.stop_rows(trace, rules), which)
