"""What every reader shares: the limits, and the choice among a file's arrays."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from typing import NoReturn

from cp_engine import notation
from cp_engine.inputs.labelled import LabelledTensor, Refusal

MAX_ENTRIES = 10_000_000
MAX_ORDER = 6
DECOMPRESSED = " once it is decompressed"
ABSENT_ARE_ZERO = "Entries that the file does not list are zero."


class Ambiguous(Refusal):
    """The file holds several arrays or value columns."""

    def __init__(self, choices: Sequence[str], problem: str = "The file holds several candidates") -> None:
        super().__init__(choices, problem)
        self.choices, self.problem = tuple(choices), problem

    def __str__(self) -> str:
        return f"{self.problem}: choose {notation.listed(self.choices[:30], 'or')} as the variable."


class Claim(IntEnum):
    """How likely an offer is to be what the user means. Where the likeliest are equal, the user is asked."""

    NONE = 0
    ON_REQUEST = 1
    VECTOR = 2
    MATRIX = 3
    REFUSED = 4
    """What may well be the data, but cannot be read. Its refusal is better than a matrix read in its place."""
    STACK = 5
    """Matrices of one shape in a list, which a model's loadings may also be."""
    TENSOR = 6
    PLAIN = 7


class Offer:
    def __init__(self, shape: Sequence[int], load: Callable[[], LabelledTensor], claim: Claim | None = None) -> None:
        self.shape, self.load, order = tuple(shape), load, sum(size > 1 for size in shape)
        by_shape = Claim.TENSOR if order > 2 else Claim.MATRIX if order == 2 else Claim.VECTOR
        self.claim = claim if claim is not None else by_shape if len(shape) > 1 else Claim.NONE


def refused(message: str, claim: Claim = Claim.REFUSED) -> Offer:
    def refuse() -> NoReturn:
        raise Refusal(message)

    return Offer((), refuse, claim)


NO_ARRAY = refused("The file holds no array of numbers with two modes or more. A vector cannot be fitted.", Claim.NONE)
"""Stands for a variable of another kind, whose name may still say something of its neighbours."""


@dataclass(frozen=True)
class Limits:
    entries: int = MAX_ENTRIES
    files: int = 5000

    @property
    def bytes(self) -> int:
        return 10 * max(self.entries, MAX_ENTRIES)

    def check_bytes(self, count: int, state: str = "") -> None:
        if count > self.bytes:
            raise Refusal(
                f"The file is over the limit of {self.bytes / 1e6:,.0f} MB{state}. Save only the tensor, or raise the "
                "limit with the command's --max-entries."
            )

    def check_files(self, count: int) -> None:
        if count > self.files:
            raise Refusal(f"That is over the limit of {self.files:,} files. Give a part of them, or one table.")

    def check_shape(self, shape: Sequence[int]) -> None:
        if len(shape) > MAX_ORDER:
            raise Refusal(f"The tensor has {len(shape)} modes, and the limit is {MAX_ORDER}. Merge some of them.")
        if min(shape, default=1) < 1:
            raise Refusal(f"The tensor is empty: its shape is {notation.shape(shape)}. Give every mode an entry.")
        if (entries := math.prod(map(int, shape))) > self.entries:
            raise Refusal(
                f"The tensor is {notation.shape(shape)}, which is {entries:,} entries, and the limit is "
                f"{self.entries:,}. Use a part of it, or raise the limit with the command's --max-entries."
            )


def chosen(offers: Mapping[str, Offer], variable: str | None) -> str:
    """The one asked for; else the only one with the strongest claim."""
    strongest = max((offer.claim for offer in offers.values()), default=Claim.NONE)
    if strongest is Claim.NONE:
        NO_ARRAY.load()
    if variable is not None and any(offer.shape and offer.claim for offer in offers.values()):
        return named([name for name, offer in offers.items() if offer.shape and offer.claim], variable)
    best = [name for name, offer in offers.items() if offer.claim is strongest]
    if len(best) > 1 and strongest is not Claim.REFUSED:
        raise Ambiguous(best)
    return best[0]


def candidates(offers: Mapping[str, Offer]) -> tuple[str, ...]:
    """Those worth offering in place of the one that was read."""
    return tuple(name for name, offer in offers.items() if sum(size > 1 for size in offer.shape) > 1 and offer.claim)


def named(names: Sequence[str], wanted: str) -> str:
    """The name that was meant, whatever its letter case."""
    matches = [wanted] if wanted in names else [name for name in names if name.casefold() == wanted.strip().casefold()]
    if len(matches) != 1:
        raise Ambiguous(names, f"There is no “{wanted[:40]}” to read")
    return matches[0]


def decoded(data: bytes) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as problem:
        line = data.count(b"\n", 0, problem.start) + 1
        raise Refusal(f"Line {line} is not UTF-8 text. Save the file as UTF-8 (in Excel, “CSV UTF-8”).") from problem
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def as_damage(name: str) -> Iterator[None]:
    """The libraries raise all manner of errors on a broken file."""
    try:
        yield
    except Refusal:
        raise
    except MemoryError as problem:
        raise Refusal(f"{name} declares more data than there is memory for. Save a smaller part of it.") from problem
    except Exception as problem:
        cause = " ".join(str(problem).split())[:120] or type(problem).__name__
        raise Refusal(f"{name} is cut short, damaged or of another format ({cause}). Save it again.") from problem
