"""Do the firing sweeps of boundaries and slow fits overlap? Are boundaries met after the deadline?"""

from dataclasses import replace
from itertools import product

import numpy as np

from cp_engine.problems import BorderRank, Leaning, Problem, Turning
from cp_engine.rules.deadline import Deadline
from cp_engine.support.notation import percent
from swampwatch.figure.marks import ANY, Guide
from swampwatch.figure.plot import Axis
from swampwatch.findings import Answer, share
from swampwatch.findings.samples import Sample
from swampwatch.findings.series import MIDDLE, Comparison, Series, categories
from swampwatch.findings.tables import Row, StudyTable, rate, spread

# Noise can give the border-rank tensor a best fit, so the noisy boundaries are of the turning kind.
_KINDS: list[tuple[str, Problem, int]] = [
    ("border rank", BorderRank(), 2),
    ("beside a strong term", BorderRank(beside=20), 3),
    *(("turning", Turning(noise=noise), 2) for noise in (0.0, 0.01)),
    *(("slow", Leaning(cosine=c, noise=noise), 3) for noise in (0.0, 0.01) for c in (0.5, 0.8, 0.9, 0.95, 0.99)),
]
POINTS = tuple((*kind, stretch) for stretch in (2 / 3, 1, 2) for kind in _KINDS)


def measure(point: tuple[str, Problem, int, float], sample: Sample) -> list[Row]:
    kind, like, rank, stretch = point
    test, size = Deadline(), max(3, round(stretch * sample.size))
    fired = np.array([test.fires(trace) for trace in replace(sample, size=size).runs(like, rank, cap=4000)])
    return [
        {"kind": kind, "cosine": getattr(like, "cosine", 0.0), "noise": like.noise, "size": size, "tensors": len(fired)}
        | rate("in_time", test.says_boundary(fired))
        | rate("late", fired > test.deadline)
        | rate("never", fired == 0)
        | spread("sweep", fired[fired > 0])
    ]


_SHORT_NAMES = {"border rank": "border", "beside a strong term": "beside", "turning": "turning"}


def answer(table: StudyTable) -> Answer:
    slow, boundaries = table.where(kind="slow"), [row for row in table if row["kind"] != "slow"]
    border = max(table.where(kind="border rank").column("sweep_high"))
    overlapping, latest = sum(row["sweep_low"] <= border for row in slow), max(boundaries, key=lambda row: row["late"])
    return (
        f"They overlap at {overlapping} of {len(slow)} settings, and boundaries "
        f"{'do' if latest['late'] else 'never'} come late.",
        f"From {percent(min(slow.column('in_time')))} to {percent(max(slow.column('in_time')))} of slow fits fire by "
        f"sweep {Deadline.deadline}. The kind “{latest['kind']}” at size {latest['size']} fires later in "
        f"{share(latest, 'late')} of runs, and never in {share(latest, 'never')}.",
    )


def chart(table: StudyTable) -> Comparison:
    cases = StudyTable(row | {"case": row["cosine"] or row["kind"]} for row in table)
    series = [
        Series.of(
            f"size {size}{', 1% noise' * bool(noise)}", cases.where(size=size, noise=noise), "case", "sweep", 1, False
        )
        for size, noise in product(table.distinct("size"), table.distinct("noise"))
    ]
    values = (*_SHORT_NAMES, *cases.where(kind="slow").distinct("case"))
    x = categories("kind of boundary, or cosine", values, lambda case: str(_SHORT_NAMES.get(case, case)))
    deadline = Guide(ANY, Deadline.deadline, "grey", text="deadline", side="above", width="thin", dashed=True)
    return Comparison(x, Axis("firing sweep", (15, 4000), True), series, [deadline])


KEY = f"{MIDDLE} Beside: the border-rank tensor plus a strong term. Turning: two slices a rotation apart."
