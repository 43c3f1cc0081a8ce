from dataclasses import dataclass

import cp_engine as cp
from cp_engine.rules import OFFERED
from cp_engine.store.survey import dial_rules


@dataclass(frozen=True)
class GoodEnough(cp.Rule):
    threshold: float = 0.1


@dataclass(frozen=True)
class SlowWindow(cp.Window):
    pass


def test_no_two_rules_or_solvers_share_a_label():
    others = [cp.Budget(), cp.CollinearityWindow(strictness=10), cp.Window(0.0010001), GoodEnough(), GoodEnough(0.2)]
    others += [SlowWindow(), cp.Deadline(), cp.Deadline(0.3), cp.Als(), cp.LineSearch(), cp.GaussNewton()]
    labels = [each.label for each in (*dial_rules(*OFFERED.values()), *others)]
    assert len(set(labels)) == len(labels)


def test_labels_read_as_words():
    assert cp.Window(1e-2).label == "δ = 10⁻²"
    assert cp.Agreement(5e-3, 20).label == "δ = 5×10⁻³ over 20 sweeps with the agreement test"
    assert GoodEnough().label == "Good enough (threshold = 0.1)"
