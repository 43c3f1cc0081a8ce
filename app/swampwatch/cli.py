"""The `swampwatch` command line. A command's module is imported only when it runs, so that `--help` is quick."""

import argparse
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from swampwatch import streams

_NUMBERS = re.compile(r"[-+−]?[\d.,]+([eE][-+]?\d+)?")


def _number(text: str) -> float:
    from cp_engine.support.notation import typed_number  # which loads the engine, and so only if a number is given

    try:
        return typed_number(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"“{text}” is not a number") from None


def _whole(text: str) -> int:
    if not (value := _number(text)).is_integer():
        raise argparse.ArgumentTypeError(f"“{text}” is not a whole number")
    return int(value)


class _AddStep(argparse.Action):
    """Steps are kept in the order given, each with its words under the names in `const`."""

    def __call__(
        self, parser: argparse.ArgumentParser, options: argparse.Namespace, words: Any, flag: Any = None
    ) -> None:
        names, words = self.const, [word.strip() for word in words]
        if "offset" in names or "shift" in names:  # their numbers may be left out, so what follows may be the data
            least = names.count("mode")
            files = [word for word in words[least:] if not _NUMBERS.fullmatch(word) and Path(word).exists()]
            options.file, words = [*options.file, *map(Path, files)], [word for word in words if word not in files]
        if "slices" in names:
            words = [words[0], words[1:]]
        elif "labels" in names:
            words = [words]
        elif len(words) > len(names):
            parser.error(f"{flag} got “{words[len(names)]}”, which is one word too many. Put FILE before the steps.")
        given = {name: word for name, word in zip(names, words) if word != "-"}
        options.steps = [*options.steps, (self.option_strings[0].removeprefix("--"), given)]


class _NonNegative(argparse.Action):
    """Its modes may be left out, so what follows may be the data."""

    def __call__(
        self, parser: argparse.ArgumentParser, options: argparse.Namespace, words: Any, flag: Any = None
    ) -> None:
        files = [word for word in words if not word.isdecimal() and Path(word).exists()]
        options.file = [*options.file, *map(Path, files)]
        options.nonnegative = [mode for word in words if word not in files for mode in word.split(",")] or True


def _add_constraint(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--nonnegative", action=_NonNegative, nargs="*", default=False, metavar="MODE",
        help="keep these modes non-negative; all, if none is named",
    )  # fmt: skip


def _add_model_options(parser: argparse.ArgumentParser) -> None:
    _add_constraint(parser)
    parser.add_argument("--keep-suspects", action="store_true", help="keep the entries that look like faults")
    parser.add_argument("--split-half", metavar="MODE", help="see whether two halves of this mode find the same terms")
    parser.add_argument("--loadings", action="store_true", help="put the loadings in the JSON; implies --json")
    parser.add_argument("--save-factors", type=Path, metavar="FILE", help="as .npz or .csv")
    parser.add_argument("--save-report", type=Path, metavar="FILE.html", help="the Your data page as one file")


def _add_steps(parser: argparse.ArgumentParser) -> None:
    steps = parser.add_argument_group("preparation, in the order given; a MODE is a name, or a number from 1")

    def step(flag: str, count: int | str, names: str, shown: Any, summary: str) -> None:
        steps.add_argument(
            flag,
            action=_AddStep,
            nargs=count,
            const=names.split(),
            metavar=shown,
            dest="steps",
            default=[],
            help=summary,
        )

    step("--centre", 1, "mode", "MODE", "subtract the mean across this mode")
    step("--scale", 1, "mode", "MODE", "give each slice of this mode a root mean square of 1")
    step("--sqrt", 0, "", None, "take square roots")
    step("--log", "*", "offset", "OFFSET", "take logarithms, after adding the offset")
    step("--log-ratio", "+", "mode offset", ("MODE", "OFFSET"), "take centred log-ratios across this mode")
    step("--drop", "+", "mode slices", ("MODE", "LABEL"), "leave out these slices")
    step("--mark-missing", 1, "value", "VALUE", "treat the entries with this value as missing")
    step("--mark-diagonal", 2, "first second", ("MODE", "MODE"), "treat the diagonal of these two modes as missing")
    step("--mark-entry", "+", "labels", "LABEL", "treat one entry as missing; give its label in each mode")
    step("--keep", 3, "mode low high", ("MODE", "LOW", "HIGH"), "keep this range of labels; - leaves an end open")
    step(
        "--cut-scatter",
        "*",
        "rayleigh raman shift",
        "NUMBER",
        "optionally: Rayleigh's and Raman's widths in nm, and the shift",
    )
    for name in ("emission", "excitation"):
        steps.add_argument(f"--{name}", metavar="MODE", help=f"the mode that --cut-scatter takes for {name}")


def _add_reading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        nargs="*",
        action="extend",
        default=[],
        metavar="FILE",
        help="or a folder, or a file for each sample",
    )
    parser.add_argument("--max-entries", type=_whole, default=10_000_000, metavar="N", help="default: %(default)s")
    add = parser.add_argument_group("answers, where a file reads two ways").add_argument
    add(
        "--modes",
        type=lambda text: text.split(","),
        default=(),
        metavar="A,B,C",
        help="a table's key columns, or the vector that labels each mode",
    )
    add("--decimal", choices=["point", "comma"], help="the decimal mark in 1.234 and 1,234")
    add("--fold", choices=["first", "last"], help="the index that runs fastest in an unfolded array")
    add("--spellings", choices=["same", "different"], help="whether labels such as s2 and S2 are one")
    add("--missing", action="append", default=[], metavar="WORD", help="a word, such as ND, for a missing value")
    add("--leave-out", action="append", default=[], metavar="COLUMN", help="a column of a wide table that is no data")
    add("--encoding", metavar="NAME", help="of a text file that is not UTF-8, such as windows-1250")
    add("--keep-all", action="store_true", help="take in totals, hidden sheets and whatever else a note leaves out")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="swampwatch", description="See when a CP tensor fit has really finished.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND", dest="command")

    def command(name: str, summary: str, reports: bool = False) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        if reports:
            added.add_argument("--json", action="store_true", help="print JSON")
        return added

    serve = command("serve", "serve the explorer")
    serve.add_argument("--address", default="127.0.0.1", help="where to listen (default: this machine only)")
    serve.add_argument("--port", type=_whole, default=5006, help="default: %(default)s")
    serve.add_argument(
        "--origin", action="append", default=[], metavar="HOST:PORT", help="another name that browsers reach it by"
    )
    serve.add_argument("--processes", type=_whole, default=1, help="server processes (default: 1; not on Windows)")

    def reading(name: str, summary: str) -> argparse.ArgumentParser:
        added = command(name, summary, reports=True)
        added.add_argument("--variable", metavar="NAME", help="the array or column to read, if there are several")
        return added

    rank, diagnose = reading("rank", "name a tensor's rank"), reading("diagnose", "say how a fit of one rank ends")
    rank.add_argument("--max-rank", type=_whole, metavar="R", help="the largest rank to name (default: 20)")
    diagnose.add_argument("--rank", type=_whole, required=True, metavar="R")
    for added in (rank, diagnose):
        _add_reading_options(added)
        _add_model_options(added)
        _add_steps(added)

    project = reading("project", "give new samples' loadings under saved factors, as CSV")
    project.add_argument("--factors", type=Path, required=True, metavar="FILE", help="as --save-factors wrote it")
    project.add_argument("--mode", default="1", help="the model's mode that holds the samples (default: 1)")
    constraint = project.add_mutually_exclusive_group()
    _add_constraint(constraint)
    constraint.add_argument("--signed", action="store_true", help="allow negative loadings, whatever the model did")
    project.add_argument("--prepared", action="store_true", help="the file has been through the model's steps already")
    project.add_argument("--standard-errors", action="store_true", help="add a column of them for each term")
    project.add_argument("--label-order", choices=["sorted", "given"], help="for an early file that holds no labels")
    _add_reading_options(project)
    _add_steps(project)

    trace = reading("trace", "show where each rule stops an error trace; - reads standard input")
    trace.add_argument("file", type=Path, metavar="FILE")
    trace.add_argument("--delta", type=_number, default=1e-3, help="default: %(default)s")
    trace.add_argument("--window", type=_whole, default=10, help="default: %(default)s")

    study = command("study", "rerun a study, and print its table as CSV", reports=True)
    which = study.add_mutually_exclusive_group(required=True)
    which.add_argument("name", nargs="?", metavar="NAME")
    which.add_argument("--list", action="store_true", help="name the studies")
    study.add_argument("--seed", type=_whole, default=0, help="default: %(default)s")
    study.add_argument("--size", type=_whole, default=6, help="entries along each side of a tensor (default: 6)")
    study.add_argument("--tensors", type=_whole, default=60, help="tensors at each point (default: 60)")
    study.add_argument("--out", type=Path, metavar="FILE", help="write to this .csv or .json file")

    command("claims", "grade the essays' claims against the precomputed studies", reports=True)

    export = command("export", "write the story, lessons, pages and quizzes as one file that needs no server")
    export.add_argument("--out", type=Path, required=True, metavar="FILE.html")
    for added in (serve, export):
        added.add_argument("--lessons", type=Path, metavar="FILE", help="present these lessons in place of ours")
    for added in (rank, diagnose, study, export):
        added.add_argument("--overwrite", action="store_true", help="replace even a file of another kind")
    command("lessons", "print our lessons, as a start for your own")

    precompute = command("precompute", "rebuild the precomputed results")
    precompute.add_argument("--out", type=Path, metavar="FOLDER", help="default: where the app reads them")
    precompute.add_argument("--missing", action="store_true", help="only those that are absent or damaged")
    precompute.add_argument("--only", metavar="TEXT", help="those, and the ones with this text in their key")

    command("warm", "compile the kernels ahead of the first fit")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        with streams.checked():
            options = _options(arguments)
            import_module(f"swampwatch.commands.{options.command}").run(options)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        return 0
    except (ValueError, OSError) as problem:
        from cp_engine.support.plain_text import printable  # which loads the engine

        print(f"swampwatch: {printable(str(problem))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("swampwatch: interrupted", file=sys.stderr)
        return 130
    return 0


def _options(arguments: Sequence[str] | None) -> argparse.Namespace:
    # argparse takes -1e30 and -1,000 for flags, but no word that begins with a space.
    given = sys.argv[1:] if arguments is None else arguments
    parser = _parser()
    options = parser.parse_args(
        [f" {word}" if word[:1] == "-" and _NUMBERS.fullmatch(word) else word for word in given]
    )
    if getattr(options, "file", None) == []:
        parser.error("no FILE was found. Check its name, and put it before the steps.")
    return options
