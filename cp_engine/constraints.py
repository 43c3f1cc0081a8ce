"""What a fit's loadings must keep to. A constraint is one value, which gives its solver, its reorderings and its words.

`verdicts/scan.py` holds the search that goes with each kind.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cp_engine.inputs.labelled import LabelledTensor
from cp_engine.inputs.questions import Refusal
from cp_engine.inputs.slices import Slices
from cp_engine.solvers.als import Als
from cp_engine.solvers.hals import Hals
from cp_engine.solvers.line_search import LineSearch
from cp_engine.solvers.solver import Solver
from cp_engine.tensors import Array, Factors

Modes = bool | str | Sequence[int | str]
"""All modes, none, or some by name or by number from 0."""


@dataclass(frozen=True)
class Constraint:
    """The base of all constraints, which itself leaves every loading free."""

    order: int = 0
    modes: tuple[int, ...] = ()
    """Those that it binds."""

    als = "plain ALS"

    @property
    def may_cancel(self) -> bool:
        """Whether one term can undo another."""
        return True

    def solver(self, asked: Solver | None) -> Solver:
        """The default, or the counterpart of this solver that keeps to the constraint."""
        return asked or Als()

    def may_mix(self, mode: int) -> bool:
        """Whether a mode's slices may be replaced by mixtures of them."""
        return mode not in self.modes

    def needs(self, mode: int) -> bool:
        """Whether a mode matters even if it has just one slice."""
        return False

    def reordered(self, modes: Sequence[int]) -> "Constraint":
        """For the tensor that has only these modes, in this order."""
        own = tuple(place for place, mode in enumerate(modes) if mode in self.modes)
        return replace(self, order=len(modes), modes=own) if own else FREE

    def signs(self, factors: Factors) -> list[Array]:
        """Return a sign for each vector that makes its loadings mostly positive, and leaves its term as it was.

        The first free mode takes whatever sign is left over.
        """
        signs = [np.where(factor.sum(axis=0, where=~np.isnan(factor)) < 0, -1.0, 1.0) for factor in factors]
        signed = next(filter(self.may_mix, range(len(factors))), 0)
        signs[signed] *= np.prod(signs, axis=0)
        return signs

    def tidied(self, weights: Array, factors: Factors) -> tuple[Array, Factors]:
        """Return the terms as every result shows them: largest first, and with mostly positive loadings."""
        order = np.argsort(-weights, kind="stable")
        factors = [factor[:, order] for factor in factors]
        for factor, sign in zip(factors, self.signs(factors)):
            factor *= sign
        return weights[order], factors

    def nearest(self, factors: Factors, least: float) -> Factors:
        """Factors that keep to it, close to these. `least` stands in for zero."""
        positive = (factor * sign for factor, sign in zip(factors, self.signs(factors)))
        return [f if self.may_mix(mode) else np.maximum(f, least) for mode, f in enumerate(positive)]

    def cure(self, is_data_nonnegative: bool) -> str:
        """Return the advice for terms that grow and cancel."""
        return "fit it non-negatively" if is_data_nonnegative else "add a ridge"


@dataclass(frozen=True)
class NonNegative(Constraint):
    als = "non-negative ALS"

    @property
    def may_cancel(self) -> bool:
        return len(self.modes) < self.order

    def solver(self, asked: Solver | None) -> Solver:
        modes = self.modes if self.may_cancel else None
        if isinstance(asked, Hals):
            return replace(asked, modes=modes)
        if asked is None or isinstance(asked, Als):
            return Hals(asked is None or isinstance(asked, LineSearch), modes)
        raise ValueError(f"{asked!r} cannot keep a fit non-negative. Give Als(), LineSearch() or no solver.")

    def needs(self, mode: int) -> bool:
        return self.may_mix(mode)  # it gives each term a sign

    def cure(self, is_data_nonnegative: bool) -> str:
        return "make every mode non-negative" if is_data_nonnegative else "add a ridge"


FREE = Constraint()


def constraint_of(nonnegative: object, tensor: LabelledTensor | Slices, solver: Solver | None = None) -> Constraint:
    """Return the constraint that `nonnegative` asks for. If it asks for none, a non-negative solver's own holds.

    Raise ValueError if it names a mode that the tensor lacks, or is neither a flag nor modes.
    """
    if nonnegative is False and isinstance(solver, Hals):
        nonnegative = True if solver.modes is None else solver.modes
    order = len(tensor.modes)
    if isinstance(nonnegative, bool | np.bool_):
        return NonNegative(order, tuple(range(order))) if nonnegative else FREE
    modes = tuple(sorted({tensor.axis(mode) for mode in named_modes(nonnegative)}))
    return NonNegative(order, modes) if modes else FREE


def named_modes(nonnegative: Any) -> list[Any]:
    """Return the modes as they were given, or raise ValueError if that is neither a name nor a list."""
    if isinstance(nonnegative, str):
        return [nonnegative]
    is_a_vector = isinstance(nonnegative, np.ndarray) and nonnegative.ndim == 1
    is_a_list = is_a_vector or isinstance(nonnegative, list | tuple | range | set | frozenset)
    if not is_a_list or any(isinstance(mode, bool | np.bool_) for mode in nonnegative):
        raise Refusal(
            f"nonnegative is {nonnegative!r}. Give True, False, or a list of modes by name or by number from 0, "
            "such as [1, 2]."
        )
    return list(nonnegative)
