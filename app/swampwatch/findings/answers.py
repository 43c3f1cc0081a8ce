"""A headline and its figures for each study."""

import math
from collections.abc import Callable, Iterable

from cp_engine.experiments.studies.pencil import FITS, HARDER, NEAR_THE_WALL, SWAMPS
from cp_engine.experiments.studies.tables import Row, Table
from cp_engine.notation import counted, number, percent, power, thousands
from cp_engine.rules.deadline import Deadline
from cp_engine.rules.tool_defaults import TOOL_DEFAULTS
from cp_engine.trace import DEFAULT_CAP
from swampwatch.findings import clearly_above, share, tally

Answer = tuple[str, str]

_ESSAYS_DECADES = -math.log10(2.78e-13)
"""From an error of 1 to where the run of its Figure 3 ends."""


def scoreboard(table: Table) -> Answer:
    ours = table.one(kind="look-ahead")
    others = [
        f"For “{row['method']}”, {share(row, 'right')} are right and {percent(row['wrong'])} wrong."
        for row in table
        if row is not ours
    ]
    return (
        f"The look-ahead is right for {tally(ours, 'right')} flawed tensors, in {number(ours['seconds'])} s each.",
        " ".join([f"It names a wrong rank for {tally(ours, 'wrong')}.", *others]),
    )


def cost(table: Table) -> Answer:
    usual, started = table.one(rule="usual"), table.one(rule="settled, from the pencil")
    window, waits = (table.one(rule=rule, delta=1e-3) for rule in ("window", "settled"))
    tool = max((table.one(rule=each.name) for each in TOOL_DEFAULTS), key=lambda row: row["right"])
    return (
        f"The settled test is right for {percent(waits['right'])} of these tensors at {thousands(waits['sweeps'])} "
        f"sweeps each, and the usual test for {percent(usual['right'])} at {thousands(usual['sweeps'])}.",
        f"From the pencil, it is right for {share(started, 'right')} in {thousands(started['sweeps'])} sweeps. "
        f"With the same δ of 10⁻³, the window test is right for {share(window, 'right')}. Each other tool's "
        f"stop runs from that tool's own kind of start. The best is {tool['rule']}'s, right for {share(tool, 'right')} "
        f"in {thousands(tool['sweeps'])} sweeps.",
    )


def settled(table: Table) -> Answer:
    def both(case: str) -> list[Row]:
        return [table.one(case=case, rule=rule, delta=1e-2) for rule in ("window", "settled")]

    def times(case: str) -> str:
        ratio = both(case)[1]["floor_sweeps"] / both(case)[0]["floor_sweeps"]
        return f"{ratio:.1f}" if ratio < 10 else number(ratio)

    (window, waits), (noisy_window, noisy_waits) = both("a plateau"), both("a plateau, 1% noise")
    return (
        "The settled test refuses to stop on a deep plateau, but it does not get a run off one.",
        f"It stops {tally(waits, 'far')} such runs far too high, where the window test stops {tally(window, 'far')}. "
        f"But {tally(waits, 'ends_far')} are still far too high when the budget ends, and a run takes "
        f"{waits['sweeps']:,.0f} sweeps on average, against {window['sweeps']:,.0f}. At 1% noise the plateau lies near "
        f"the floor, and the two tests stop much alike: {percent(noisy_waits['ends_short'])} and "
        f"{percent(noisy_window['ends_short'])} of runs end too high. On a noisy floor it takes "
        f"{times('a noisy floor')} times the window test's sweeps, or {times('a floor of smooth noise')} times if the "
        "noise is smooth in every mode.",
    )


def pencil(table: Table) -> Answer:
    def count(kinds: Iterable[str], column: str) -> int:
        return sum(round(row[column] * row["tensors"]) for kind in kinds for row in table.where(kind=kind))

    swamps, fits = (sum(table.one(kind=kind)["tensors"] for kind in kinds) for kinds in (SWAMPS, FITS))
    alarms, deadline_alarms = (
        fits - count(FITS, "right") - count(FITS, "undecided"),
        fits - count(FITS, "deadline_right"),
    )
    harder = sum(table.one(kind=kind)["tensors"] for kind in HARDER)
    right, undecided = count(HARDER, "right"), count(HARDER, "undecided")
    sure = [
        min(r["distance"] for r in table.where(kind=NEAR_THE_WALL, noise=n) if r["right"] > 0.95) for n in (0, 1e-2)
    ]
    return (
        "The pencil test can, where the terms stand clear of the noise. Elsewhere it says that it cannot tell."
        if alarms < deadline_alarms
        else "No.",
        f"On clear cases it catches {count(SWAMPS, 'right')} of {swamps} swamps, and raises "
        f"{counted(alarms, 'false alarm')} among {fits} fits. The deadline test catches "
        f"{count(SWAMPS, 'deadline_right')} of those swamps, and raises {deadline_alarms} false alarms. Of {harder:,} "
        f"noisy tensors and underfits, the pencil test is right for {right}, cannot tell for {undecided}, and is wrong "
        f"for {harder - right - undecided}. It tells the two sides of the wall apart down to a distance of "
        f"{power(sure[0])}, and under 1% noise only to {power(sure[1])}.",
    )


def rate(table: Table) -> Answer:
    worst = max(abs(row["measured"] / row["predicted"] - 1) for row in table)
    slow, stall = (table.one(cosine=cosine)["predicted"] for cosine in (0.9, 0.99))
    return (
        f"{'Yes' if worst < 0.05 else 'No'}: the cosine alone gives it to within {percent(worst, 1)}.",
        f"At a cosine of 0.9 a tenfold fall takes {number(slow, 3)} sweeps. The first essay's run falls "
        f"{number(_ESSAYS_DECADES, 3)} decades, which makes {number(slow * _ESSAYS_DECADES)} sweeps, and it took "
        f"3,456. At 0.99 a single decade takes {number(stall, 3)}, so {DEFAULT_CAP:,} sweeps never finish.",
    )


def overshoot(table: Table) -> Answer:
    loose, tight = (table.one(kind="cosine 0.9", delta=delta) for delta in (1e-2, 1e-5))
    return (
        f"At cosine 0.9, δ = 10⁻² stops {percent(loose['far'])} of runs over ten times too high.",
        f"δ = 10⁻⁵ still stops {share(tight, 'far')} that way. Of noisy overfits, δ = 10⁻² stops "
        f"{share(table.one(kind='noisy overfit', delta=1e-2), 'close')} within a tenth of their final error.",
    )


def collinearity(table: Table) -> Answer:
    plain, same, strictest = (table.one(family="slow", strictness=s) for s in (0, 1, max(table.column("strictness"))))
    return (
        "Yes." if min(table.where(strictness=1).column("kept")) == 1 else "No.",
        f"On slow tensors it names the usual test's rank for {share(same, 'kept')}; the plain window does for "
        f"{share(plain, 'kept')}. Holding the cosine {strictest['strictness']:,.0f} times stiller gives "
        f"{share(strictest, 'kept')}, for {number(strictest['sweeps'] / plain['sweeps'])} times the sweeps.",
    )


def agreement(table: Table) -> Answer:
    verdicts, details = [], []
    for family in table.distinct("family"):
        waits = table.one(family=family, rule="agreement", delta=1e-2)
        tight = table.one(family=family, rule="window", delta=1e-3)
        more, less = clearly_above(waits, tight, "sweeps"), clearly_above(tight, waits, "sweeps")
        verdicts.append(f"{'less' if less else 'more' if more else 'about the same'} on {family} tensors")
        details.append(
            f"On {family} tensors, agreement at 10⁻² takes {thousands(waits['sweeps'])} sweeps and is right for "
            f"{share(waits, 'right')}; the window at 10⁻³ takes {thousands(tight['sweeps'])} for "
            f"{share(tight, 'right')}."
        )
    return f"It costs {' and '.join(verdicts)}.", " ".join(details)


def depth(table: Table) -> Answer:
    worst = max(table, key=lambda row: row["stopped_1e-6"])
    even, uneven = (table.one(cosine=0.9, spread=spread) for spread in (1, 20))
    apart, close = (table.one(cosine=cosine, spread=20) for cosine in (0.5, 0.99))
    return (
        f"{'No δ down to 10⁻⁶ serves' if worst['stopped_1e-6_low'] > 0.01 else 'δ = 10⁻⁶ serves'} everywhere.",
        f"To spare 19 runs in 20 at cosine 0.9, δ must be {number(even['safe_delta'], 1)} with equal terms and "
        f"{number(uneven['safe_delta'], 1)} at spread 20. At that spread a plateau lies at an error of "
        f"{number(apart['height'], 1)} for cosine 0.5 and {number(close['height'], 1)} for 0.99. At cosine "
        f"{worst['cosine']:g} and spread {worst['spread']:g}, even 10⁻⁶ stops {share(worst, 'stopped_1e-6')} too high.",
    )


def ridge(table: Table) -> Answer:
    plain, best = table.one(ridge=0), max(table, key=lambda row: row["left_by_1000"])
    shortens = clearly_above(best, plain, "left_by_1000")
    helps = any(clearly_above(row, plain, "right") for row in table)
    return (
        "Yes." if helps else "It shortens the plateau, but the rank is no better." if shortens else "No.",
        f"With a ridge of {power(best['ridge'])}, {share(best, 'left_by_1000')} of runs leave the plateau by sweep "
        f"1,000; with none, {share(plain, 'left_by_1000')}. The ridge holds the error at {number(best['error'])}, "
        f"and δ = 10⁻² is right for {share(best, 'right')} against {share(plain, 'right')}.",
    )


def windows(table: Table) -> Answer:
    short, long, tight = (
        table.one(family="slow", delta=delta, window=window) for delta, window in ((1e-2, 2), (1e-2, 100), (1e-3, 10))
    )
    noisy = table.where(family="noisy").column("right")
    alike = not (clearly_above(long, tight, "right") or clearly_above(tight, long, "right"))
    return (
        ("Yes" + ": a longer window acts like a tighter δ" * alike if clearly_above(long, short, "right") else "No")
        + ".",
        f"On slow tensors δ = 10⁻² is right for {share(short, 'right')} with a window of 2 and {share(long, 'right')} "
        f"with 100; δ = 10⁻³ with 10 gives {share(tight, 'right')}. On noisy ones every choice lies between "
        f"{percent(min(noisy))} and {percent(max(noisy))}.",
    )


def overlap(table: Table) -> Answer:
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


def conditioning(table: Table) -> Answer:
    separations = [value for value in table.column("separation") if not math.isnan(value)]
    stalled, done = table[0], table[-1]
    crossed = done["done"] > stalled["stalled"]
    verdict = "Only among runs on like tensors." if crossed else "Yes."
    return (
        verdict if min(separations) > 0.8 else "No.",
        f"At any one cosine, a stalled run has the higher condition number in {percent(min(separations))} to "
        f"{percent(max(separations))} of pairs. A finished run at cosine {done['cosine']:g} reads "
        f"{number(done['done'])}, and a stalled one at {stalled['cosine']:g} reads {number(stalled['stalled'])}"
        f"{', so no one threshold serves' * crossed}.",
    )


ANSWERS: dict[str, Callable[[Table], Answer]] = {
    answer.__name__: answer
    for answer in (
        scoreboard,
        cost,
        settled,
        pencil,
        rate,
        overshoot,
        collinearity,
        agreement,
        depth,
        ridge,
        windows,
        overlap,
        conditioning,
    )
}
