"""Each condition on naming a rank, with a case that it alone decides."""

import runpy

import numpy as np
import pytest

import cp_engine as cp
from cp_engine.inputs.observed import observed
from cp_engine.search.fate import Fate
from cp_engine.support.progress import silent
from cp_engine.tensors import compose
from cp_engine.verdicts import diagnosis, judging, reading
from cp_engine.verdicts.elbows import Elbows
from cp_engine.verdicts.naming import by_elbow
from cp_engine.verdicts.scan import Scan
from cp_engine.verdicts.suspects import suspect_in
from cp_engine.verdicts.verdict import Verdict
from swampwatch.findings.flawed import flawed
from tests.reference import planted


def scanned(tensor, top=8):
    scan = Scan(observed(tensor), silent)
    while scan.top < top:
        scan.extend()
    return scan


def peaks(size, centres, width=0.12):
    return np.exp(-0.5 * ((np.linspace(0, 1, size)[:, None] - centres) / width) ** 2)


def spectra(noise=0.01):
    rng, centres = np.random.default_rng(0), np.array([0.25, 0.5, 0.75])
    signal = compose([rng.uniform(0.1, 1, (12, 3)), peaks(24, centres), peaks(16, centres[[1, 2, 0]])])
    return signal + noise * signal.std() * rng.standard_normal(signal.shape)


class Stated(Elbows):
    """A scan whose terms take these shares of the squared error, in units of what one takes from noise."""

    def __init__(self, gains, flawed=(), sharing=(), cancelling=(), ended=False, matrix=False, found=0, tested=99):
        self._flawed, self._sharing, self._cancelling, self._gains = flawed, sharing, cancelling, gains
        self.top, self.search, self.space, self.is_matrix = len(gains), self, self, matrix
        self._found, self._tested = found, tested
        super().__init__(self, ended)

    def falls(self):
        return dict(enumerate(self._gains, 1))

    def is_saturated(self, rank):
        return False

    def gain(self, rank):
        return self._gains[rank - 1] if rank <= self._tested else None

    def agreement(self, rank, finish):
        return self._found

    def error(self, rank):
        return (sum(self._gains[rank:]) + 100) ** 0.5

    def flaw(self, rank):
        return "is flawed" if rank in self._flawed else None

    def shares_vectors(self, rank):
        return rank in self._sharing

    def cancels(self, rank):
        return rank in self._cancelling

    def is_proven(self, rank):
        return True

    def grows_unseen(self, rank):
        return False


WHITE, MURKY = [1] * 4, [4] * 4
LATER = range(3, 20)


@pytest.mark.parametrize(
    ("gains", "facts", "ranks"),
    [
        pytest.param([9e4, 9e4, 30, *WHITE], {}, (3,), id="white noise follows a trace"),
        pytest.param([900, 900, 2.2, *WHITE], {"flawed": LATER}, (2,), id="a bend too slight is no elbow"),
        pytest.param([900, 900, 30, *WHITE], {"flawed": [3]}, (2,), id="the last elbow must be sound"),
        pytest.param([90, 90, 30, 4, *WHITE], {"flawed": [4], "sharing": [4]}, (3, 4), id="a mild elbow has a rival"),
        pytest.param([900, 900, 20, *WHITE], {"sharing": [3]}, (2, 3), id="the last term only reshapes the others"),
        pytest.param([9e4, 9e4, 20, *WHITE], {"sharing": [3]}, (2, 3), id="however faint it is, if it is sound"),
        pytest.param([900, 900, 900, *WHITE], {"flawed": [3]}, (3,), id="a decisive elbow counts loose terms"),
        pytest.param([900, 900, 900, *WHITE], {"flawed": [3], "cancelling": [3]}, (), id="but not cancelling ones"),
        pytest.param([9e4, 9e4, 90, *WHITE], {"flawed": [3]}, (2,), id="nor after another decisive one"),
        pytest.param([2e3, 2e3, 99, *WHITE], {"flawed": [3]}, (), id="or a sharp one"),
        pytest.param([30, 30, 30, *WHITE], {"flawed": [3]}, (), id="nor does a mild one"),
        pytest.param([50, 6, 1.5, *WHITE], {}, (2, 3), id="the next term may count too"),
        pytest.param([500, 60, 1.5, *WHITE], {}, (2,), id="but not after a strong one"),
        pytest.param([500, 60, 1.5, 0.7, 0.7, 0.7], {}, (2, 3), id="unless it stands alone"),
        pytest.param([3e4, 3e4, 40, *MURKY], {}, (2,), id="the sharpest elbow is named and not the last"),
        pytest.param([3e4, 3e4, 160, *MURKY], {}, (2, 3), id="unless the last comes near it"),
        pytest.param([3e4, 3e4, 160, *MURKY], {"flawed": [3]}, (2,), id="and is sound"),
        pytest.param([400, 400, *MURKY], {"flawed": [2]}, (), id="the sharpest elbow must be sound"),
        pytest.param([12, 12, *MURKY], {"flawed": LATER}, (), id="and sharper than noise that is not white"),
        pytest.param([24, 24, *MURKY], {"flawed": LATER}, (2,), id="a mild elbow is named if flaws follow"),
        pytest.param([24, 24, *MURKY], {}, (), id="but not if sound terms do"),
        pytest.param([24, 24, *MURKY], {"flawed": LATER, "sharing": [2]}, (), id="or its own terms reshape others"),
        pytest.param([900, 2, 2, 2], {"flawed": range(2, 9)}, (1,), id="one term can be the rank"),
        pytest.param([900, 1, 3, 1, 1], {"flawed": range(2, 9)}, (1,), id="whatever chance makes after it"),
        pytest.param([900, *MURKY], {"flawed": range(2, 9)}, (), id="but may be the mean of more"),
        pytest.param([40, 2, 2, 2], {"flawed": range(2, 9)}, (), id="as it may if it is not decisive"),
        pytest.param([8, 8, *WHITE], {"matrix": True}, (), id="a matrix needs a plainer elbow"),
        pytest.param([3, 3, 1], {"ended": True}, (), id="and so does a tiny tensor"),
        pytest.param([90, 90, 1, 0.5, 0.001, 0.001], {"ended": True, "tested": 3}, (), id="where none may be sharper"),
    ],
)
def test_which_elbow_is_named(monkeypatch, gains, facts, ranks):
    monkeypatch.setattr("cp_engine.verdicts.naming.spikes", lambda *_: [])
    verdict = by_elbow(Stated(gains, **facts), is_long=True)
    assert (verdict.candidates if verdict else ()) == ranks
    assert not verdict or verdict.clear == (len(ranks) == 1)


def test_a_decisive_elbow_does_not_count_a_spike(monkeypatch):
    monkeypatch.setattr("cp_engine.verdicts.naming.spikes", lambda *_: [(0, 0, 0)])
    assert by_elbow(Stated([900, 900, 900, *WHITE], flawed=[3]), is_long=True) is None


def test_an_elbow_that_a_missed_fit_could_have_made_is_tried_again(monkeypatch):
    elbows, pressed = Stated([900, 900, 900, *WHITE]), []
    monkeypatch.setattr("cp_engine.verdicts.naming.spikes", lambda *_: [])
    elbows.is_proven, elbows.press = lambda rank: False, pressed.append
    by_elbow(elbows, is_long=True)
    assert pressed == [2]


FADING = [*np.linspace(9, 5, 12)]


@pytest.mark.parametrize(
    ("gains", "facts", "sharpness", "max_rank", "goes_on"),
    [
        pytest.param(FADING, {}, None, None, False, id="gains that fade end it"),
        pytest.param(FADING, {}, None, 15, True, id="unless more is asked for"),
        pytest.param(FADING, {"found": 1}, None, None, True, id="or the terms are found again"),
        pytest.param(FADING[::-1], {}, None, None, True, id="or they gain ever more"),
        pytest.param([*FADING[:11], 1], {}, None, None, True, id="or an elbow needs more terms after it"),
        pytest.param(FADING[::-1], {}, 99, None, False, id="after a decisive elbow, gaining is not enough"),
        pytest.param(FADING, {"found": 1}, 99, None, True, id="but sound terms are"),
    ],
)
def test_whether_the_long_scan_goes_on(gains, facts, sharpness, max_rank, goes_on):
    verdict = sharpness and Verdict((2,), "", sharpness=sharpness)
    assert reading._goes_on(Stated(gains, **facts), verdict, max_rank) == goes_on


def test_a_fit_that_spends_a_term_on_one_entry_is_not_sound():
    (tensor := spectra())[3, 4, 5] = 9
    assert Elbows(scanned(tensor), False).flaw(4) == "spends a term on one entry"


def test_terms_cancel_if_they_diverge_or_are_far_larger_than_their_sum(monkeypatch):
    scan = scanned(spectra(), 3)
    assert not scan.cancels(3)
    with monkeypatch.context() as patch:
        patch.setattr(scan, "fate", lambda rank: Fate.DIVERGES)
        assert scan.cancels(3)
    monkeypatch.setattr(scan, "_largest_seen", lambda rank: 6)
    assert scan.cancels(3)


@pytest.mark.parametrize(("share", "is_sound"), [(1 / 8, False), (2 / 8, True)])
def test_one_lucky_start_does_not_make_a_fit_sound(monkeypatch, share, is_sound):
    scan = scanned(spectra())
    monkeypatch.setattr(scan, "agreement", lambda rank: share)
    assert Elbows(scan, False).flaw(3) == (None if is_sound else "has terms that other starts do not find")


@pytest.mark.parametrize(("bound", "is_sound"), [(0.9, True), (1.1, False)])
def test_terms_whose_cramer_rao_bound_passes_their_size_are_not_sound(monkeypatch, bound, is_sound):
    elbows = Elbows(scanned(planted(0, (10, 11, 12), 2, 0.01)), False)
    monkeypatch.setattr("cp_engine.verdicts.elbows.cramer_rao_bound", lambda *_: bound)
    assert elbows.flaw(2) == (None if is_sound else "has terms that the data does not pin down")


def test_terms_that_grow_and_cancel_are_not_sound(monkeypatch):
    scan = scanned(cp.Turning(noise=0.001).tensor())
    monkeypatch.setattr(Elbows, "_is_pinned", lambda *_: True)
    monkeypatch.setattr(scan, "agreement", lambda rank: 1)
    assert Elbows(scan, False).flaw(2) == "has terms that grow and cancel"


def test_terms_that_share_a_vector_are_counted_and_loose_ones_called_so(monkeypatch):
    rng = np.random.default_rng(0)
    factors = [rng.standard_normal((size, 3)) for size in (10, 11, 12)]
    factors[0][:, 2] = factors[0][:, 1]
    scan = scanned(tensor := compose(factors) + 0.01 * rng.standard_normal((10, 11, 12)))
    assert [Elbows(each, False).shares_vectors(3) for each in (scan, scanned(spectra()))] == [True, False]
    assert cp.choose_rank(tensor).rank == 3
    monkeypatch.setattr("cp_engine.verdicts.naming.spikes", lambda *_: [])
    assert "the best fit is flawed" in by_elbow(Stated([900, 900, 900, *WHITE], flawed=[3]), True).explanation


def test_terms_that_lean_closely_may_have_a_larger_bound_if_only_white_noise_follows():
    ranks = [cp.choose_rank(cp.Leaning(cosine=0.99, noise=3e-4, index=index).tensor()).rank for index in range(6)]
    assert (None in ranks, ranks.count(3) > 3) == (False, True)  # in the others, the weak term is under the noise


@pytest.mark.parametrize(("arrivals", "regime"), [(2, "slow"), (3, "converged")])
def test_plain_als_must_arrive_from_three_starts(monkeypatch, arrivals, regime):
    monkeypatch.setattr(diagnosis, "_als_arrivals", lambda *_: arrivals)
    assert cp.diagnose(cp.Random(noise=0.01).tensor(), 3).regime == regime


@pytest.mark.parametrize("sign", [1, -1])
def test_clipped_values_are_set_aside_and_offered(sign):
    tensor = sign * np.minimum(spectra(), limit := np.quantile(spectra(), 0.98))
    choice = cp.choose_rank(tensor)
    assert (choice.rank, [each.step for each in choice.suggestions]) == (3, [cp.MarkMissing(sign * limit)])
    assert not cp.choose_rank(cp.prepare(tensor, choice.suggestions[0].step)).suggestions


def test_rounded_values_and_zero_counts_are_not_clipped():
    rng = np.random.default_rng(0)
    counts = rng.poisson(50, (9, 9, 9)) * (rng.random((9, 9, 9)) < 0.7)
    assert [suspect_in(observed(each)) for each in (rng.uniform(0, 3, (9, 9, 9)).round(1), counts)] == [None, None]
    assert suspect_in(observed(counts / 7)).suggestion.step == cp.MarkMissing(0)


@pytest.mark.parametrize("filling", [0, 1])
def test_a_blanked_diagonal_is_set_aside_and_offered(filling):
    rng = np.random.default_rng(0)
    nodes = rng.standard_normal((12, 4))
    tensor = compose([rng.random((9, 4)), nodes, nodes]) + 0.05 * rng.standard_normal((9, 12, 12))
    choice = cp.choose_rank(tensor := np.where(np.eye(12), filling, tensor))
    assert (choice.rank, choice.suggestions[0].step) == (4, cp.MarkDiagonal("mode 2", "mode 3"))
    assert (np.isnan(cp.prepare(tensor, choice.suggestions[0].step).values) == np.eye(12)).all()


def test_terms_under_the_noise_of_a_few_slices_are_found_by_scaling(monkeypatch):
    monkeypatch.setattr(reading, "HIGHEST_RANK", 10)  # for speed
    rng, tensor = np.random.default_rng(0), planted(0, (14, 12, 10), 3)
    noise = rng.standard_normal(tensor.shape) * np.where(np.arange(14) < 3, 4, 0.1)[:, None, None]
    choice = cp.choose_rank(tensor + tensor.std() * noise)
    assert (choice.best, "scaled to equal noise" in choice.explanation) == (3, True)
    assert "scaled" not in cp.choose_rank(flawed("loud", 0)[0]).explanation


@pytest.mark.parametrize(
    ("first", "second", "ranks"),
    [
        (Verdict((6,), "", sharpness=9), Verdict((3,), "", sharpness=99), (3,)),
        (Verdict((2,), "", sharpness=4), Verdict((3,), "", sharpness=4, is_white=True), (3, 2)),
        (Verdict((2, 4), "", False), Verdict((3,), "", sharpness=4, is_white=True), (3,)),
        (Verdict((2, 4), "", False), Verdict((3,), "", sharpness=11), (3, 2, 4)),
        (Verdict((2,), "", sharpness=20), Verdict((2, 3), "", False), (2,)),
        (Verdict((2,), "", sharpness=4), Verdict((2, 3), "", False), (2, 3)),
    ],
)
def test_only_a_plain_second_reading_overrules_the_first(first, second, ranks):
    assert judging._weighed(first, second, "scaled").candidates == ranks


@pytest.mark.parametrize("weights", [[1] * 11, [1] * 14, [3] * 3 + [1] * 11])
def test_the_scan_goes_on_while_terms_gain(weights):
    rng = np.random.default_rng(0)
    factors = [np.linalg.qr(rng.standard_normal((15, len(weights)))).Q + 0.05 for _ in range(3)]
    tensor = compose(factors, np.array(weights, dtype=float)) + 1e-3 * rng.standard_normal((15, 15, 15))
    assert cp.choose_rank(tensor).rank == len(weights)


def test_but_only_within_its_bound(monkeypatch):
    monkeypatch.setattr(reading, "HIGHEST_RANK", 11)
    choice = cp.choose_rank(planted(0, (16, 16, 16), 16, 1e-3))
    assert (choice.rank, max(choice.evidence), "look at a higher rank" in choice.explanation) == (None, 13, True)


def test_a_term_that_grows_where_nothing_was_observed_is_not_said_to_cancel():
    rng = np.random.default_rng(0)
    tensor = compose([rng.standard_normal((24, 2)), rng.standard_normal((15, 2)), peaks(8, [0.15, 0.85], 0.1)])
    tensor += 0.1 * tensor.std() * rng.standard_normal(tensor.shape)
    tensor[:8, :, 3:] = np.nan
    choice, found = cp.examine(tensor)
    assert choice.rank == 2
    assert "growing where nothing was observed" in choice.explanation
    assert found[2].agreement >= 0.25
    assert "cancel" not in choice.explanation + found[2].explanation


def test_core_consistency_spreads_each_terms_size_evenly():
    found = cp.diagnose(tensor := spectra(), 4)
    factors = [factor * found.weights ** (1 / 3) for factor in found.factors]
    core = np.linalg.lstsq(np.kron(np.kron(*factors[:2]), factors[2]), tensor.ravel())[0].reshape(4, 4, 4)
    assert found.core_consistency == pytest.approx(100 * (1 - ((core - compose([np.eye(4)] * 3)) ** 2).sum() / 4))


def test_amino_without_its_scatter(shared):
    band = np.abs(np.linspace(250, 450, 201)[:, None] - np.linspace(240, 300, 61)) <= 16
    assert cp.choose_rank(np.where(band, np.nan, np.load(shared / "data/amino.npy"))).rank == 3


@pytest.mark.parametrize(
    ("kind", "number", "ranks", "said"),
    [
        ("saturated", 3, (3,), "82 entries"),
        ("symmetric", 2, (4,), "diagonal"),
        ("warped_trials", 4, (3, 6), "model shifts"),
    ],
)
def test_draws_of_the_varied_population(shared, kind, number, ranks, said):
    population = runpy.run_path(shared / "acceptance/varied.py")
    choice = cp.choose_rank(population["draw"](population[kind], number)[0])
    assert (choice.candidates, said in choice.explanation) == (ranks, True)


@pytest.mark.parametrize("seed", range(4))
def test_overdispersed_counts_get_no_wrong_rank(seed):
    rng = np.random.default_rng(seed)
    mean = compose([rng.gamma(1, size=(size, 3)) for size in (25, 20, 8)])
    assert 3 in cp.choose_rank(rng.poisson(20 * mean / mean.mean() * rng.gamma(5, 0.2, mean.shape))).candidates
