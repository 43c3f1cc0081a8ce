"""What a file offers, and the choice among its arrays."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import IntEnum
from typing import NoReturn

from cp_engine.inputs.labelled import LabelledTensor, label_text
from cp_engine.inputs.questions import Answer, Question, Refusal
from cp_engine.support import notation

ABSENT_ARE_ZERO = "Entries that the file does not list are zero."


class NoTable(Refusal):
    """The cells have no key columns, so they may be one sample's matrix."""


class Ambiguous(Question):
    """The file holds several arrays or value columns."""

    def __init__(self, choices: Sequence[str], problem: str = "The file holds several candidates.") -> None:
        super().__init__(problem, [Answer(choice, "variable", choice) for choice in choices])
        self.args, self.choices = (choices, problem), tuple(choices)

    def worded(self, spelled: Callable[[Answer], str]) -> str:
        example = f", as in {spelled(self.answers[0])}" if self.answers else ""
        return f"{self.problem} Choose {notation.listed(self.choices[:30] or ['another'], 'or')}{example}."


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

    def noted(self, *notes: str, alternatives: Iterable[Answer] = ()) -> "Offer":
        return Offer(self.shape, lambda: self.load().noted(*notes, alternatives=alternatives), self.claim)


class Names(Offer):
    """A vector of words. It is no data, but it may label a mode of an array beside it."""

    def __init__(self, count: int, read: Callable[[], Iterable[object]]) -> None:
        super().__init__((count,), NO_ARRAY.load, Claim.NONE)
        self._read = read

    def texts(self) -> tuple[str, ...]:
        return tuple(map(label_text, self._read()))


def refused(message: str, claim: Claim = Claim.REFUSED) -> Offer:
    def refuse() -> NoReturn:
        raise Refusal(message)

    return Offer((), refuse, claim)


NO_ARRAY = refused("The file holds no array of numbers with two modes or more. A vector cannot be fitted.", Claim.NONE)
"""Stands for a variable of another kind, whose name may still say something of its neighbours."""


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
        raise Ambiguous(names, f"There is no “{wanted[:40]}” to read.")
    return matches[0]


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
