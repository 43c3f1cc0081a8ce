"""A tensor -> its rank, or candidates, with the evidence at each rank."""

from dataclasses import dataclass, replace

from cp_engine.constraints import Modes
from cp_engine.preparing.scatter import CutScatter
from cp_engine.preparing.suggestions import Suggestion, suggestions
from cp_engine.support.blas_threads import one_thread
from cp_engine.support.metering import Meter, metered
from cp_engine.support.notation import counted, listed
from cp_engine.support.progress import Progress, silent
from cp_engine.support.summaries import Rows, Summarised
from cp_engine.tensors import checked_count
from cp_engine.verdicts.evidence import Evidence, evidence_rows
from cp_engine.verdicts.judging import judge
from cp_engine.verdicts.scan import Scan, scan_of
from cp_engine.verdicts.verdict import Verdict


@dataclass(frozen=True, eq=False, repr=False)
class RankChoice(Summarised):
    """What `choose_rank` found.

    Attributes
    ----------
    rank : int or None
        None if undecided, or if nothing stands above the noise.
    candidates : tuple of int
        The rank, or up to three to choose from. It is empty for pure noise.
    best : int or None
        The rank, or else the candidate to look at first: a sound one, if any is.
    explanation : str
        The reasons, in words.
    evidence : dict of int to Evidence
        The best fit at every rank that was fitted.
    missing : int
        How many entries are missing.
    steps : int
        The Gauss-Newton steps spent.
    cost : float
        All the arithmetic spent, in plain ALS sweeps.
    suggestions : tuple
        Steps of preparation that the data calls for. The explanation gives their reasons.

    Examples
    --------
    >>> choice = cp.choose_rank(cp.Peaks(noise=0.001).tensor())
    >>> choice.candidates, choice.evidence[choice.best].factors[0].shape
    ((3,), (12, 3))
    """

    rank: int | None
    candidates: tuple[int, ...]
    best: int | None
    explanation: str
    evidence: dict[int, Evidence]
    missing: int
    steps: int
    cost: float
    suggestions: tuple[Suggestion, ...] = ()

    def summary(self) -> tuple[str, Rows]:
        """The table runs from two ranks under the candidates to two past them."""
        low, high = min(self.candidates, default=1) - 2, max(self.candidates, default=1) + 2
        return self.explanation, evidence_rows(each for rank, each in self.evidence.items() if low <= rank <= high)


@one_thread()
def choose_rank(
    tensor: object,
    max_rank: int | None = None,
    progress: Progress = silent,
    nonnegative: Modes = False,
    keep_suspects: bool = False,
) -> RankChoice:
    """Say how many terms the data holds, by looking ahead to the best fit at each rank.

    Parameters
    ----------
    tensor : array_like or LabelledTensor
        The data, with NaN where an entry is missing.
    max_rank : int, optional
        Fit up to this rank, and name no higher rank. Without it, the scan goes on while terms gain, up to rank 20.
    progress : callable, optional
        Called often with the share that is done. Whatever it raises ends the work.
    nonnegative : bool or sequence of modes, default False
        The modes whose loadings may not be negative. True is all of them.
    keep_suspects : bool, default False
        Whether to keep the entries that look like faults, such as spikes and clipped values.

    Returns
    -------
    RankChoice
        `best` is the one rank to look at first.
        Its `rank` is None where the data does not decide, and `candidates` then lists the ranks that stand.
        `explanation` says why, and `evidence` holds the best fit at each rank.

    Examples
    --------
    >>> cp.choose_rank(cp.Peaks(noise=0.001).tensor()).rank
    3
    """
    limit = None if max_rank is None else checked_count("max_rank", max_rank)
    scan = scan_of(tensor, progress, nonnegative)
    choice = judged(scan, limit, keep_suspects)[1]
    progress(1.0)
    return choice


def judged(scan: Scan, max_rank: int | None, keep_suspects: bool = False) -> tuple[Verdict, RankChoice, Scan]:
    """Return the verdict, the choice that reports it, and the scan whose fits it describes."""
    with metered(scan.values.shape) as meter:
        verdict, described = judge(scan, max_rank, keep_suspects)
        return verdict, _choice(described, verdict, max_rank, meter), described


def _choice(scan: Scan, verdict: Verdict, max_rank: int | None, meter: Meter) -> RankChoice:
    if max_rank and any(rank > max_rank for rank in verdict.candidates):
        allowed = tuple(rank for rank in verdict.candidates if rank <= max_rank) or (max_rank,)
        pointed = listed(sorted(verdict.candidates), "or")
        beyond = f"the evidence points to {pointed}, but the largest rank allowed is {max_rank}"
        text = f"Undecided: {beyond}. Raise it."
        if not verdict.clear:  # its own doubts still hold
            text = f"{verdict.explanation} The largest rank allowed is {max_rank}, so raise it to see them all."
        verdict = replace(verdict, candidates=allowed, explanation=text, clear=False)
    missing = scan.data.given.missing
    notes = [f"{counted(missing, 'entry is', 'entries are')} missing and left out."] if missing else []
    # An exact fit leaves no noise to even out, but its terms may still be scatter.
    suggested = [
        one for one in suggestions(scan.data.given) if not verdict.is_exact or isinstance(one.step, CutScatter)
    ]
    return RankChoice(
        verdict.rank,
        tuple(sorted(verdict.candidates)),
        next(iter(verdict.candidates), None),
        " ".join([verdict.explanation, *(each.reason for each in suggested), *notes, *scan.data.notes]),
        {rank: scan.evidence(rank) for rank in range(1, scan.top + 1)},
        missing,
        scan.search.effort.steps,
        meter.sweeps,
        (*verdict.suggestions, *suggested),
    )
