"""How does a fit with one term too many behave on a noisy tensor?"""

from cp_engine.fitting import run
from cp_engine.problems import Random
from cp_engine.rules.rule import Reason, Usual
from cp_engine.rules.window import Window
from swampwatch.findings.samples import Sample
from swampwatch.findings.tables import Row, rate, spread

POINTS = (1e-3, 1e-2, 3e-2)


def measure(noise: float, sample: Sample) -> list[Row]:
    like, loose, rank = Random(noise=noise), Window(1e-2), 4
    facts = [
        (
            Usual().stop(trace).reason is Reason.BUDGET,
            trace.excess(min(150, len(trace))) <= 1.05,
            run(problem.tensor(), rank, init=problem.start(rank, 0), stop=loose).stop == loose.stop(trace),
            loose.stop(trace).sweep,
            Window(1e-5).stop(trace).sweep,
            trace.error[-1],
        )
        for problem, trace in zip(sample.problems(like), sample.runs(like, rank))
    ]
    endless, settled, replayed, loose_stop, tight_stop, error = zip(*facts)
    free_share = max(0, 1 - rank * (3 * sample.size - 2) / sample.size**3)
    return [
        {"noise": noise, "tensors": len(facts), "predicted_error": noise * free_share**0.5}
        | rate("endless", endless)
        | rate("settled", settled)
        | rate("replayed", replayed)
        | spread("loose_stop", loose_stop)
        | spread("tight_stop", tight_stop)
        | spread("error", error)
    ]
