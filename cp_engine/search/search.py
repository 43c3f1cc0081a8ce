"""The loop over starts. A space says what the tensor is, a descent how to go downhill, and an effort how far."""

from collections.abc import Callable, Iterable
from itertools import count

from cp_engine.constraints import FREE, Constraint, NonNegative
from cp_engine.search.candidates import Candidate, Core
from cp_engine.search.descents import STEPS, Descent
from cp_engine.search.effort import Effort
from cp_engine.search.fate import RUNAWAY
from cp_engine.search.nonnegative import NonNegativeDescent
from cp_engine.search.spaces import Space
from cp_engine.solvers.gauss_newton_steps import LARGEST_SYSTEM

DESCENTS: dict[type[Constraint], type[Descent]] = {Constraint: Descent, NonNegative: NonNegativeDescent}
IsEnough = Callable[[Space, Core, Candidate, list[float]], bool]
"""From where the starts ran, the best of them so far, and the errors of all."""


def is_exact(space: Space, core: Core, best: Candidate, errors: list[float]) -> bool:
    return best.is_exact and best.strain < RUNAWAY


class Search:
    """Remembers its fits, so that one rank's can start its neighbours'. The same calls give the same fits."""

    def __init__(self, space: Space, effort: Effort, constraint: Constraint = FREE) -> None:
        self.space, self.effort, self.constraint = space, effort, constraint
        self.descent = DESCENTS[type(constraint)](space, effort, constraint)
        self.best: dict[int, Candidate] = {}

    def attempt(
        self, rank: int, tolerance: float, random_starts: int, limit: int = STEPS, is_enough: IsEnough = is_exact
    ) -> Candidate:
        """Look at one start after another, until more could hardly help. Finish the best, and keep it."""
        descent, best, errors = self.descent, None, []
        core, starts = descent.starts(rank, self.best, random_starts)
        for start in starts:  # one at a time, since a long mode makes each of them large
            model = descent.look(core, start, tolerance, limit)
            errors.append(model.error)
            best = model if best is None or model.merit < best.merit else best
            if is_enough(self.space, core, best, errors):
                break
        assert best is not None
        best = self.keep(descent.finish(core, best, tolerance, limit))
        if not best.is_exact and self.space.may_mislead(best):
            return self.challenge(best, descent.eased(rank, random_starts + 1), tolerance, limit)
        return best

    def challenge(
        self, best: Candidate, rivals: Iterable[Candidate], tolerance: float, limit: int = STEPS
    ) -> Candidate:
        """Finish the lowest of the rivals if it is below the best fit already, and return the better."""
        rival = min(rivals, key=lambda model: model.error, default=best)
        return self.keep(self.descent.refine(rival, tolerance, limit)) if rival.error < best.error else best

    def keep(self, model: Candidate) -> Candidate:
        """Return the better of this fit and the best so far."""
        rank = model.factors[0].shape[1]
        self.best[rank] = min(model, self.best.get(rank, model), key=lambda one: one.merit)
        return self.best[rank]

    def free_fall(self, rank: int) -> float | None:
        """Return what one more term would take from the squared error with the constraint lifted, if there is one."""
        if not self.constraint.modes:
            return None
        free = Search(self.space, self.effort.again())
        before = free.keep(self.best[rank]).error if rank else 1.0
        return before**2 - free.attempt(rank + 1, 1e-3, 1, limit=20).error ** 2

    def can_fit(self, rank: int) -> bool:
        """Whether the evidence at this rank can be worked out, which takes the whole matrix of a step."""
        return rank * sum(min(size, 2 * rank) for size in self.space.unit.shape) <= LARGEST_SYSTEM

    def check_rank(self, rank: int) -> None:
        if not self.can_fit(rank):
            highest = next(r for r in count() if not self.can_fit(r + 1))
            raise ValueError(
                f"Rank {rank} is too high to look ahead on a tensor of this shape. Give {highest} or less."
            )
