"""The dials' positions, and the setting that they make."""

from dataclasses import dataclass, replace

from scipy.special import ndtr

from cp_engine.problems import BeyondWall, BorderRank, Leaning, Peaks, Problem, Random
from cp_engine.solvers.starts import NAMED_STARTS
from cp_engine.store.keys import Keyed
from cp_engine.tensors import Factors
from cp_engine.trace import DEFAULT_CAP

NOISES = (0.0, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.2, 0.3, 0.5)
SPREADS = (1.0, 3.0, 10.0, 20.0)
COSINES = (0.05, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99)
LEANING_COSINES = (0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99)
"""Those at which the studies and the Swamps page take the essays' tensors."""
DELTAS = (0.1, *(float(f"{digit}e-{power}") for power in range(2, 7) for digit in (5, 2, 1)))
FIXED_DELTAS = (1e-2, 1e-3, 1e-4, 1e-5)
WINDOWS = (2, 3, 5, 10, 20, 30, 50, 100)
RIDGES = (0.0, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2)
DEFAULT_RIDGE = 1e-4
THRESHOLDS = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 1.0)
ELASTICITY_WINDOWS = (5, 10, 20, 30, 40, 50)
DEADLINES = (20, 25, 30, 40, 50, 75, 100, 200, 500, 1000, DEFAULT_CAP)
TENSORS = 6
RANKS = (2, 3, 4, 5)
STARTS = 5
FAMILIES = {"leaning": Leaning, "peaks": Peaks}
SWAMP_FAMILIES = ("swamp", "beyond")
"""The border-rank tensor, which lies on the wall, and the one beyond it."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Setting(Keyed):
    """A family of tensors, and how ALS is run on them."""

    noise: float = 0.0
    cosine: float | None = 0.9
    spread: float = 20.0
    family: str = "leaning"
    """Or "peaks", for the terms' shape where there is a cosine. Or one of `SWAMP_FAMILIES`, which have none."""
    size: int = 6
    seed: int = 0
    cap: int = DEFAULT_CAP
    ridge: float = 0.0
    start: str = "random"
    batch: int = 0
    """Which set of random starts."""
    depth: float = BeyondWall.depth
    """Of the swamp beyond the wall."""

    def __post_init__(self) -> None:
        # Equal settings must print alike, since the printed form names a precomputed file.
        for name in ("noise", "cosine", "spread", "ridge"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, abs(float(value)) if value == 0 else float(value))
        if self.is_swamp:
            object.__setattr__(self, "cosine", None)
        elif self.cosine is None:
            object.__setattr__(self, "family", Setting.family)
        if self.cosine is None:
            object.__setattr__(self, "spread", Setting.spread)

    @property
    def is_swamp(self) -> bool:
        return self.family in SWAMP_FAMILIES

    def without_als(self) -> "Setting":
        """Return the setting of the same tensors, with all that only changes how ALS runs at its default."""
        return replace(self, cap=Setting.cap, ridge=0.0, start="random", batch=0)

    def starts(self, problem: Problem, rank: int) -> list[Factors]:
        """A start that is worked out from the tensor needs no second try. Past the size, there is no pencil."""
        if self.start == "random":
            return [problem.start(rank, STARTS * self.batch + number) for number in range(STARTS)]
        if self.start == "uniform":  # from 0 to 1, as pyttb and the Tensor Toolbox draw them
            return [[ndtr(factor) for factor in problem.start(rank, number)] for number in range(STARTS)]
        return [NAMED_STARTS[self.start if rank <= self.size else "svd"](problem.tensor(), rank, self.seed)]

    def problem(self, index: int) -> Problem:
        if self.family == "beyond":
            return BeyondWall(noise=self.noise, size=self.size, seed=self.seed, index=index, depth=self.depth)
        if self.family == "swamp":
            return BorderRank(noise=self.noise, size=self.size, seed=self.seed, index=index)
        if self.cosine is None:
            return Random(noise=self.noise, size=self.size, seed=self.seed, index=index)
        return FAMILIES[self.family](
            noise=self.noise, size=self.size, seed=self.seed, index=index, cosine=self.cosine, spread=self.spread
        )


_MIXTURES = [
    Setting(family="peaks", size=Peaks.size, noise=noise, cosine=cosine, spread=spread)
    for noise in NOISES
    for cosine in COSINES
    for spread in SPREADS
]
_OF_THE_ESSAYS = [
    *(Setting(noise=noise) for noise in NOISES),
    *(Setting(noise=noise, cosine=None) for noise in (0, 1e-3, 1e-2, 3e-2)),
    *(Setting(cosine=cosine, spread=spread) for cosine in (0.8, 0.9, 0.99) for spread in (1, 3, 20)),
]
_SWAMPS = [
    *(Setting(family="beyond", size=BeyondWall.size, noise=noise) for noise in NOISES),
    *(Setting(family="swamp", noise=noise) for noise in NOISES),
]
GRID = tuple(dict.fromkeys([*_MIXTURES, *_OF_THE_ESSAYS, *_SWAMPS]))
"""The settings that are precomputed."""
ON_GRID = frozenset(GRID)
