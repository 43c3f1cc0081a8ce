import cp_engine as cp
from cp_engine.experiments.gallery import GallerySpec, Kind


def test_the_count_matches_independent_fits(visit):
    test, flagged = cp.Deadline(0.33, 15, 40), {}
    for kind in (Kind.ORDINARY, Kind.PLATEAU, Kind.SWAMP, Kind.STALL):
        spec = GallerySpec(kind, cosine=0.8)
        fits = [cp.fit(p.tensor(), spec.rank, init=start, max_sweeps=40) for p, start in map(spec.run, range(30))]
        flagged[kind] = sum(test.fires(fit.trace) > 0 for fit in fits)
    frame = visit(page="swamps", threshold=0.33, window=15, deadline=40, cosine=0.8).settle()
    assert f"{flagged.pop(Kind.SWAMP)} hits, {sum(flagged.values())} false alarms" in frame["html:count"]
    assert len(frame["data:strip-runs"]["x"]) == 120


def test_a_ridge_keeps_the_swamps_terms_small(visit):
    plain, ridged = (visit(page="swamps", ridge=ridge).settle()["data:term-2-line"]["ys"][0] for ridge in (0, 0.01))
    assert max(ridged) < max(plain) / 3


def test_the_second_opinion_names_each_regime(visit):
    frame = visit(page="swamps", opinion=1).settle()
    for slot, regime in enumerate(["converged", "slow", "boundary", "slow"]):
        assert f"<b>{regime}</b>" in frame[f"html:opinion-{slot}"]
