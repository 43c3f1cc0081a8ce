"""What the two essays claim or reject, each with the evidence that it gives and the measurement that tests it."""

from dataclasses import dataclass

from cp_engine.support.notation import percent
from cp_engine.trace import DEFAULT_CAP
from swampwatch.findings.evidence import Count, EssayResult, Happens, Seldom, Value

STILL_ERROR, DEADLINE = "A still error is not a settled one", "The test that is a deadline"

_OVERFIT, _NOISY, _SWAMPS = "noise=0.01&cosine=random&rank=4", "noise=0.03&cosine=random&cap=1500", "page=swamps"
_AS_A_RULE = Happens("as a rule", 0.5)
"""For what an essay says in general, with no count."""


@dataclass(frozen=True)
class EssayClaim:
    claim: str
    measure: str
    """A row of the `essays` study."""
    report: EssayResult
    link: str
    """Where to see it. The spread and a typical tensor are added."""
    stance: str = "made"
    """Or "refused", if the essay states a claim in order to reject it. What is graded is then the rejection."""

    @property
    def is_about_some(self) -> bool:
        """Whether it says that a thing can happen. Its link then shows a case where it does."""
        match self.report:
            case Happens(share=0):
                return True
            case Count(hits, of):
                return 0 < hits < of / 2
        return False


CLAIMS = {
    STILL_ERROR: [
        EssayClaim(
            "With one term too many on a noisy tensor, the usual test does not fire.",
            "overfit: endless",
            _AS_A_RULE,
            f"{_OVERFIT}&column=usual",
        ),
        EssayClaim(
            "Such a fit is within 5% of its final error by sweep 150.", "overfit: settled", _AS_A_RULE, _OVERFIT
        ),
        EssayClaim(
            "At 1% noise, its error ends a little under the noise.",
            "overfit: error",
            Value(0.0085, write=percent),
            _OVERFIT,
        ),
        EssayClaim("δ = 10⁻² stops it after a couple of dozen sweeps.", "overfit: loose stop", Value(19), _OVERFIT),
        EssayClaim(
            "At 3% noise, δ = 10⁻⁵ can let it crawl for thousands of sweeps.",
            "noisiest: tight stop",
            Value(5914),
            "noise=0.03&cosine=random&rank=4&delta=1e-05",
        ),
        EssayClaim(
            "On random tensors with up to 3% noise, every δ from 10⁻² to 10⁻⁵ names the usual test's rank.",
            "noisy: every δ keeps it",
            Count(24, 24),
            _NOISY,
        ),
        EssayClaim(
            "There, δ = 10⁻² takes about a tenth of the usual test's sweeps.",
            "noisy: cost of 0.01",
            Value(0.097),
            _NOISY,
        ),
        EssayClaim(
            "There, the best start stops within 8.5% of the usual test's error, at every rank and δ.",
            "noisy: errors within 8.5%",
            Count(24, 24),
            _NOISY,
        ),
        EssayClaim(
            "At cosine 0.9, the slow fits do converge within the budget.", "slow: finishes", Count(6, 6), "column=usual"
        ),
        EssayClaim(
            "An error that fell by under 1% in ten sweeps need not be within a tenth of its end.",
            "slow: not within a tenth",
            Happens("5 of 6 were not"),
            "",
            "refused",
        ),
        EssayClaim(
            "δ = 10⁻² stops most of the slow fits that converge over ten times above where they end.",
            "slow: early at 0.01",
            Count(5, 6, or_more=True),
            "",
        ),
        EssayClaim("δ = 10⁻³ still stops some of them that way.", "slow: early at 0.001", Count(2, 6), "delta=0.001"),
        EssayClaim("δ = 10⁻⁴ can spare all of six such fits.", "slow: early at 0.0001", Count(0, 6), "delta=0.0001"),
        EssayClaim(
            "At cosine 0.99, even δ = 10⁻⁴ stops the odd start that way.",
            "stalled: early at 0.0001, finished or not",
            Count(1, 6),
            "cosine=0.99&delta=0.0001",
        ),
        EssayClaim(
            "The usual test names the right rank for nearly all slow tensors.",
            "slow: usual is right",
            Count(5, 6, or_more=True),
            "column=usual",
        ),
        EssayClaim(
            "δ = 10⁻² changes the rank named for most slow tensors.",
            "slow: 0.01 changes it",
            Count(4, 6, or_more=True),
            "",
        ),
        EssayClaim(
            "δ = 10⁻³ can keep all of six decisions on slow tensors. The essay does not call that margin universal.",
            "slow: 0.001 keeps it",
            Count(6, 6),
            "delta=0.001",
        ),
        EssayClaim(
            "There, δ = 10⁻³ takes about half of the usual test's sweeps.",
            "slow: cost of 0.001",
            Value(0.49),
            "delta=0.001",
        ),
        EssayClaim(
            "A plateau's error falls by 10⁻⁴ to 10⁻³ of itself in ten sweeps.",
            "slow: plateau's fall",
            Value(5.5e-4, within=4.5e-4),
            "marks=deltas",
        ),
        EssayClaim(
            "Terms should be more aligned on a plateau than after it. The essay suggests this without measuring it.",
            "slow: more aligned",
            _AS_A_RULE,
            f"{_SWAMPS}&more=1",
        ),
        EssayClaim(
            "A ridge stops a swamp's terms from growing.",
            "ridged: rests",
            _AS_A_RULE,
            f"{_SWAMPS}&ridge=0.001",
        ),
    ],
    DEADLINE: [
        EssayClaim(
            "In a swamp, the elasticity settles near a half.",
            "border: last elasticity",
            Value(0.49, within=0.005),
            _SWAMPS,
        ),
        EssayClaim("The test fires by sweep 50 on the border-rank tensor.", "border: in time", Count(6, 6), _SWAMPS),
        EssayClaim("It typically does so just after its window ends.", "border: firing sweep", Value(21), _SWAMPS),
        EssayClaim(
            "A handful of ordinary fits can all pass without its firing.",
            "ordinary: fires",
            Count(0, 6),
            f"{_SWAMPS}&more=1",
        ),
        EssayClaim(
            "At cosine 0.8, it does not usually fire.",
            "mild: fires",
            Seldom(),
            f"{_SWAMPS}&cosine=0.8&deadline={DEFAULT_CAP}",
        ),
        EssayClaim(
            "At cosine 0.9 it fires, sooner or later, on fits that have an answer.",
            "slow: fires",
            Count(6, 6),
            f"{_SWAMPS}&deadline={DEFAULT_CAP}",
        ),
        EssayClaim(
            "On those fits, it fires only after several hundred sweeps, at a median of 758.",
            "slow: fires after 300",
            Count(6, 6),
            _SWAMPS,
        ),
        EssayClaim(
            "So a slow fit does not fire by sweep 50. The essay warns that this deadline was read off six runs.",
            "slow: in time",
            Count(0, 6),
            _SWAMPS,
        ),
        EssayClaim("A fit that fires late goes on to converge.", "slow: finishes if late", _AS_A_RULE, _SWAMPS),
        EssayClaim(
            "Terms that grow while the error falls do not prove a boundary: some fits fire and then finish.",
            "slow: finishes after firing",
            Happens("at least 1 of 6"),
            f"{_SWAMPS}&deadline={DEFAULT_CAP}",
            "refused",
        ),
        EssayClaim(
            "False alarms do not make the test useless, since it fires on nearly every swamp.",
            "border: fires",
            Count(6, 6),
            _SWAMPS,
            "refused",
        ),
        EssayClaim(
            "Raising the threshold from 0.1 to 0.4 does not remove false alarms: those that fired still fire.",
            "slow: still fires at 0.4",
            Count(6, 6),
            f"{_SWAMPS}&threshold=0.4&deadline={DEFAULT_CAP}",
            "refused",
        ),
        EssayClaim(
            "No threshold up to 0.4 keeps every slow fit from firing.",
            "slow: fires at 0.4",
            Happens("6 of 6 fired"),
            f"{_SWAMPS}&threshold=0.4&deadline={DEFAULT_CAP}",
        ),
        EssayClaim(
            "Any window from 10 to 50 fires on the same swamps.",
            "border: same for any window",
            Count(6, 6),
            f"{_SWAMPS}&window=50&deadline={DEFAULT_CAP}",
        ),
        EssayClaim(
            "Any such window fires on the same slow fits.",
            "slow: same for any window",
            Count(6, 6),
            f"{_SWAMPS}&window=50&deadline={DEFAULT_CAP}",
        ),
        EssayClaim(
            "At cosine 0.99, a fit does not usually finish in 4,000 sweeps.",
            "stalled: finishes in budget",
            Seldom(),
            f"{_SWAMPS}&more=1",
        ),
        EssayClaim(
            "Late in such a stall, the terms shrink as the error falls.",
            "stalled: shrinking",
            _AS_A_RULE,
            f"{_SWAMPS}&more=1",
        ),
    ],
}
