"""What Explore says of a run is held against longer runs and other fits, which know nothing of its judge."""

import html
import re
from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np
import pytest

import cp_engine as cp
from cp_engine.store.best_fits import BestFitsSpec
from cp_engine.store.grid import DELTAS, WINDOWS
from cp_engine.store.substances import Status
from cp_engine.support.notation import typed_number
from swampwatch.explore.answer import WORDS
from swampwatch.explore.endings import Kind, judge_of
from swampwatch.explore.fit import filmed, reply
from swampwatch.explore.markers import marker
from swampwatch.explore.state import ExploreState

EXACT, LONGER = 1e-9, 3
FIGURE = r"([\d.,]+(?:×10\S+?)?%?|10\S+?%?)"


class Case:
    """One link: the page's words, and the same run made with the public functions alone."""

    def __init__(self, query):
        self.state = state = ExploreState()
        assert state.apply({name: str(value) for name, value in query.items()}) == []
        specs = state.shown_spec, BestFitsSpec(state.setting, (state.tensor - 1,), (state.rank,))
        judge = judge_of(*(spec.result(spec.compute()) for spec in specs), state.tensor - 1, state.rank)
        spec = state.film_spec(judge.runs)
        self.ending = judge.endings(state.shown_rule)[spec.start]
        caption = html.unescape(reply(state, judge).caption)
        self.headline, self.detail = re.fullmatch("<h2.*?>(.*)</h2><p>(.*)</p>", caption).groups()
        self.onward = html.unescape(filmed(state, judge, spec.result(spec.compute())).onward)
        self.problem, self.data = spec.problem, spec.problem.tensor()
        self.start = state.setting.starts(self.problem, state.rank)[spec.start]
        self.stopped = self.run(stop=state.shown_rule, max_sweeps=state.cap)
        self.long = self.run(max_sweeps=LONGER * state.cap).trace

    def __repr__(self):
        return f"?{self.state.query()} says: {self.headline} {self.detail} {self.onward}"

    def run(self, **options):
        return cp.run(self.data, self.state.rank, **{"init": self.start, "ridge": self.state.setting.ridge} | options)

    def error_at(self, sweep):
        return self.long.error[min(sweep, len(self.long)) - 1]

    def rivals(self):
        """Gauss-Newton, from the stop, from a fresh start and from the true terms."""
        inits = [self.stopped, "random", *[self.problem.factors()] * (self.state.rank == 3)]
        return [self.run(init=init, solver=cp.GaussNewton(), max_sweeps=60, stop=cp.Window(1e-6, 3)) for init in inits]

    def cosine_within(self, share):
        """That of a term which lies this share of the way from one substance to the nearest other."""
        units = [factor / np.linalg.norm(factor, axis=0) for factor in self.problem.factors()]
        nearest = np.abs(np.prod([unit.T @ unit for unit in units], axis=0) - np.eye(3)).max()
        return np.cos(share * np.arccos(nearest))

    def lacks(self, fit, cosine, share):
        """Whether some true term has no fitted one within this cosine of it, and this share of its size."""
        for term in range(3):
            true = np.einsum("i,j,k", *(factor[:, term] for factor in self.problem.factors()))
            terms = np.einsum("r,ir,jr,kr->rijk", fit.weights, *fit.factors)
            cosines = np.tensordot(terms, true, 3) / fit.weights / np.linalg.norm(true)
            if not np.any((cosines > cosine) & (np.abs(fit.weights / np.linalg.norm(true) - 1) < share)):
                return True
        return False


def figures(pattern, text):
    found = re.search(pattern.replace("#", FIGURE) + r"(?=[.,]?(?: |$))", text)
    return [typed_number(each.rstrip(".,")) for each in found.groups()] if found else None


def drawn_query(seed):
    rng = np.random.default_rng(seed)
    family = rng.choice(["peaks", "leaning", "swamp"], p=[0.5, 0.35, 0.15])
    query = {
        "family": family,
        "noise": 0 if rng.random() < 0.2 else round(10 ** rng.uniform(-4, 0), 5),
        "cosine": "random" if rng.random() < 0.1 else round(1 - 10 ** rng.uniform(-2, 0), 3),
        "spread": round(10 ** rng.uniform(0, 1.6), 1),
        "size": rng.choice([3, 4, 5, 6, 6, 6, 8, 12]),
        "rank": rng.choice([2, 2, 3, 4] if family == "swamp" else [2, 3, 3, 3, 3, 4, 5]),
        "cap": rng.choice([10, 100, 1000, 1000, 2000, 6000]),
        "delta": rng.choice([0.01, rng.choice(DELTAS)]),
        "window": rng.choice([10, rng.choice(WINDOWS)]),
        "rule": rng.choice(["window", "settled", "ridge"], p=[0.8, 0.1, 0.1]),
        "start": rng.choice(["random", "svd", "pencil"], p=[0.8, 0.1, 0.1]),
    }
    if family == "swamp" and not query["noise"]:
        query["start"] = "random"  # the others begin on a saddle there, and rounding decides where they go
    return query | {"seed": seed, "tensor": rng.integers(1, 7), "run": rng.integers(6)}


def check_the_stop(case):
    stopped, says = case.stopped, f"{case.headline} {case.detail}"
    (sweep,) = figures("stopped it at sweep #", says) or figures("Its # sweeps ran out", says)
    if stopped.error <= EXACT:  # rounding decides the last sweep
        assert "with an exact fit" in says
        return
    assert ("ran out" in says) == (sweep == case.state.cap)
    assert sweep == pytest.approx(stopped.stop.sweep, rel=0 if stopped.stop.reason is cp.Reason.RULE else 0.3)
    assert figures("(?:with an error of|on a plateau at) #", says) == [pytest.approx(stopped.error, rel=0.006)]


def check_the_verdict(case):
    error, headline, ridge = case.stopped.error, case.headline, case.state.setting.ridge
    if headline.startswith("Yes") and error > EXACT and not ridge:
        assert error < 1.02 * case.long.error[-1]
        assert error < (1.02 if case.state.rank <= 3 else 1.1) * min(rival.error for rival in case.rivals())
    if "All three substances are found" in f"{headline} {case.detail}":
        assert not case.lacks(case.stopped, 0.89, 0.5)
    if re.search("missing|distorted|drown", headline):
        assert case.lacks(case.stopped, max(0.98, case.cosine_within(0.3)), 0.2)
    if "missing" in headline:
        assert case.lacks(case.stopped, max(0.9, case.cosine_within(0.45)), 1)
    if "drown" in headline:
        best = min((cp.fit(case.data, 3, init=init) for init in (None, case.problem.factors())), key=error_of)
        assert case.state.noise > 0 and case.lacks(best, max(0.98, case.cosine_within(0.3)), 0.2)
    if "noise hides" in headline:
        assert case.state.noise > 0 and error < 1.5 * figures("best fit leaves #", case.detail)[0] * 1.006
    if "better fit exists" in headline or "still falling" in headline:
        fits = [cp.fit(case.data, case.state.rank, ridge=ridge), *case.rivals()]
        others = [case.run(init=start, max_sweeps=case.state.cap) for start in starts_of(case)]
        lowest = min(np.linalg.norm(case.data - fit.to_tensor()) for fit in fits + others) / np.linalg.norm(case.data)
        assert lowest < error
    if "never will" in headline:
        assert max(rival.trace.largest_term[-1] for rival in case.rivals()) > 2


def error_of(fit):
    return fit.error


def starts_of(case):
    return case.state.setting.starts(case.problem, case.state.rank)


def check_the_course(case):
    stop, cap = case.stopped.stop.sweep, case.state.cap
    if "on a plateau" in case.detail and 2 * stop <= cap:
        assert case.error_at(2 * stop) > case.stopped.error / 2.1
    if "still falling" in case.headline and not case.state.setting.ridge:
        assert case.error_at(stop + 1) < case.stopped.error
    if "slow fit" in case.headline and not case.state.setting.ridge:
        assert case.error_at(450) > max(1.001 * case.long.error[-1], EXACT)


def check_keep_going(case):
    onward, cap, last = case.onward, case.state.cap, case.error_at(case.state.cap)
    if found := figures("finishes at about sweep #", onward):
        assert case.error_at(int(found[0])) <= max(1.02 * case.long.error[-1], EXACT) or case.state.setting.ridge
        assert found[0] > case.stopped.stop.sweep
    if "lost little" in onward:
        assert case.stopped.error <= max(1.011 * last, EXACT)
    if (found := figures("the error is #", onward)) and last > EXACT:
        assert found == [pytest.approx(last, rel=0.006)]
    if "still falling" in onward:
        assert last < case.error_at(int(0.95 * cap))
        assert case.long.error[-1] < last or case.state.setting.ridge
    if "hardly moves" in onward:
        assert case.error_at(int(0.9 * cap)) < 1.025 * last
    if (found := figures("times the data's size at sweep [\\d,]+, and # at #", onward)) and found[0] < 1000:
        assert found[0] == pytest.approx(case.long.largest_term[int(found[1]) - 1], rel=0.08)


CHECKS = (check_the_stop, check_the_verdict, check_the_course, check_keep_going)


@pytest.mark.parametrize("first", range(0, 300, 30))
def test_every_sentence_holds_at_drawn_settings(first):
    for seed in range(first, first + 30):
        case = Case(drawn_query(seed))
        for check in CHECKS:
            check(case)


@pytest.mark.parametrize(
    ("link", "kind", "words"),
    [
        ("family=swamp&noise=0.003&tensor=3&rank=3", Kind.NEARLY, "A slightly better fit exists"),
        ("family=peaks&noise=0.0001&cosine=0.99&spread=1&tensor=2&rank=2", Kind.SLOW, "This is a slow fit"),
        ("noise=0&cosine=0.98&spread=1&tensor=6", Kind.SLOW, "sweeps run out at 6,000, while the error is"),
        ("size=3&rank=5&noise=1&cap=10", Kind.FALLING, "Its 10 sweeps ran out"),
        ("spread=1&tensor=5", Kind.SLOW_FLOOR, "Yes, at last. This was a slow fit."),
        ("noise=0.01&cosine=0.5&spread=1&rank=2", Kind.TOO_FEW, "two terms cannot hold three substances"),
        ("rule=ridge&ridge=0.01&delta=1e-6&cosine=0.5&spread=1", Kind.RIDGED, "Without the ridge, an exact fit exists"),
    ],
)
def test_endings_that_are_easily_mistaken(link, kind, words):
    case = Case(dict(parse_qsl(link)))
    assert (case.ending.standing.kind, words in repr(case)) == (kind, True), case
    for check in CHECKS:
        check(case)


def test_a_run_comes_to_rest_where_its_error_does_and_not_where_its_labels_do():
    case = Case({"noise": 0.001, "cosine": 0.99, "tensor": 1})
    found = figures("finishes at about sweep #", case.onward)
    assert not found or case.error_at(int(found[0])) < 1.01 * case.long.error[-1]
    assert "sweep 43." not in case.onward


def test_terms_that_shrink_in_a_swamp_are_not_said_to_grow():
    case = Case({"family": "swamp", "tensor": 1, "rank": 2, "start": "pencil"})
    assert "that breaks down in a swamp" in case.detail and "grow" not in case.headline + case.onward
    assert figures("Its largest term is # times", case.onward)[0] > 1000


def test_a_stop_at_eight_times_the_floor_is_not_a_little_too_high():
    cases = [Case({"noise": 0.01, "cosine": 0.7, "spread": 3, "tensor": 1, "run": run}) for run in range(1, 6)]
    worst = max(cases, key=lambda case: case.stopped.error)
    assert worst.stopped.error > 7 * worst.ending.best.error
    assert (marker(worst.ending).tone, marker(worst.ending).text) == ("bad", "on a plateau")


def test_an_early_stop_that_misses_everything_is_not_blamed_on_the_noise():
    case = Case({"noise": 0.03, "rank": 4})
    assert set(case.ending.stop.statuses) == {Status.MISSING} and case.headline.startswith("No.")


def test_a_run_that_beats_the_search_becomes_the_best_known_fit():
    state = ExploreState()
    state.apply({"noise": "0.01", "cosine": "0.5", "spread": "1"})
    survey, found = (
        spec.result(spec.compute()) for spec in (state.shown_spec, BestFitsSpec(state.setting, (4,), (3,)))
    )
    missed = {(4, 3): replace(found[4, 3], error=0.5, statuses=(2, 2, 2), noise_allows=(2, 2, 2))}
    best = judge_of(survey, missed, 4, 3).best
    assert (best.error, best.noise_allows) == (pytest.approx(found[4, 3].error, rel=1e-4), (0, 0, 0))


def test_every_kind_has_its_words():
    assert set(WORDS) == set(Kind)
