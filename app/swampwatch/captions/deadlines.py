"""What the deadline test says of the runs on the Swamps page."""

from collections.abc import Sequence

from cp_engine.experiments.gallery import Gallery, Kind
from cp_engine.notation import counted, number
from cp_engine.rules.deadline import Deadline

_MEANINGS = {
    Kind.ORDINARY: "Unlike terms, no noise.",
    Kind.OVERFIT: "One term too many, 1% noise.",
    Kind.PLATEAU: "Alike terms, one of them weak.",
    Kind.SWAMP: "No best two-term fit exists.",
    Kind.STALL: "Nearly equal terms, cosine 0.99.",
}


def run_caption(gallery: Gallery, test: Deadline) -> tuple[str, str]:
    trace, fired = gallery.trace, int(gallery.fired(test)[gallery.shown])
    says = "boundary" if test.says_boundary(fired) else "badly conditioned"
    verdict = f"Fires at {fired:,}: “{says}”." if fired else "The test never fires."
    return gallery.spec.kind.title(), f"{_MEANINGS[gallery.spec.kind]} Ends at {number(trace.error[-1], 1)}. {verdict}"


def strip_caption(galleries: Sequence[Gallery], test: Deadline) -> tuple[str, str]:
    flagged = {gallery.spec.kind: test.says_boundary(gallery.fired(test)) for gallery in galleries}
    hits = flagged.pop(Kind.SWAMP)
    alarms, others = (sum(map(count, flagged.values())) for count in (sum, len))
    each = ", ".join(f"{kind} {flags.sum()}" for kind, flags in flagged.items())
    return (
        f"{counted(int(hits.sum()), 'hit')}, {counted(int(alarms), 'false alarm')}",
        f"By sweep {test.deadline:,} the test flags {hits.sum()} of {len(hits)} swamp runs, and {alarms} of {others} "
        f"other runs: {each}.",
    )
