from urllib.parse import parse_qsl

import cp_engine as cp
from cp_engine.support.notation import number
from swampwatch.common.endings import STILL, Ending
from swampwatch.quiz.rounds import RULE, endings, question
from tests.driving import drawn


def answer(visitor, first, second):
    for action, ending in (("guess", first), ("reguess", second)):
        visitor.settle()
        visitor.send(action, ending)
    return visitor.settle()


def test_questions_are_cut_by_the_window_test_and_cover_every_ending():
    questions = [question(5, place) for place in range(1, 11)]
    assert [q.truth for q in questions] == endings(5)
    for q in questions:
        assert (q.cut, cp.Reason.RULE) == (RULE.stop(q.trace).sweep, RULE.stop(q.trace).reason)
        if q.truth is Ending.FLOOR:
            assert q.trace.excess(q.cut) < 1.05
        if q.truth is Ending.PLATEAU:
            assert q.trace.excess(q.cut) >= 3


def test_every_quiz_has_a_fair_mix_in_an_order_of_its_own():
    quizzes = [tuple(endings(seed)) for seed in (119858, *range(200))]
    assert all(sorted(map(quiz.count, STILL)) == [3, 3, 4] for quiz in quizzes)
    assert len(set(quizzes)) > 150


def test_the_evidence_is_described_in_words_that_give_no_verdict(visit):
    visitor, first = visit(page="quiz", seed=7), question(7, 1)
    assert "eigenvalue" not in visitor.settle()["html:in-words"]
    visitor.send("guess", "floor")
    words = visitor.settle()["html:in-words"]
    assert all(f"{value.real:.3g}" in words for value in first.pencil.eigenvalues)
    assert all(number(size) in words for size in first.sizes[first.sweeps <= first.in_view][-1])
    assert not any(ending in words for ending in STILL)


def test_the_terms_come_after_the_first_guess_and_the_rest_after_the_second(visit):
    first, visitor = question(7, 1), visit(page="quiz", seed=7)
    frame = visitor.settle()
    assert (drawn(frame, "whole")["xs"][0][-1], drawn(frame, "sizes", "sizes")["xs"]) == (first.cut, [])
    visitor.send("guess", next(ending for ending in STILL if ending is not first.truth))
    frame = visitor.settle()
    assert (drawn(frame, "whole")["xs"][0][-1], drawn(frame, "sizes", "sizes")["xs"][0][-1]) == (
        first.cut,
        first.in_view,
    )
    for guess in (first.truth, "floor", "plateau"):
        visitor.send("reguess", guess)
    frame = visitor.settle()
    assert drawn(frame, "whole")["xs"][0][-1] == len(first.trace)
    assert "error alone</th><td>0 of 1" in frame["html:score"]
    assert "evidence in view</th><td>1 of 1" in frame["html:score"]


def test_a_link_never_carries_answers_and_the_same_quiz_can_be_restarted(visit):
    visitor = visit(page="quiz", seed=7)
    before = dict(visitor.settle())
    assert answer(visitor, "floor", "swamp")["url"] == "page=quiz&seed=7"
    visitor.send("restart")
    assert [visitor.settle()[key] for key in ("values", "marks:curves:whole")] == [
        before["values"],
        before["marks:curves:whole"],
    ]


def test_a_tap_counts_only_for_a_question_that_has_been_shown(visit):
    visitor = visit(page="quiz", seed=8)
    answer(visitor, "floor", "floor")
    visitor.send("next")
    visitor.send("guess", "swamp")
    assert visitor.settle()["private"] == {"question": "2", "answers": "f", "second": "f", "hunch": ""}
    for _ in range(2):
        visitor.send("guess", "swamp")
    assert "guess again" in visitor.settle()["html:caption"]


def test_a_version_1_link_keeps_its_answers(visit):
    visitor = visit(page="quiz", seed=7, answers=question(7, 1).truth[0], question=2)
    assert "error alone</th><td>1 of 1" in visitor.settle()["html:score"]
    assert answer(visitor, "floor", "swamp")["private"]["second"] == "-s"


def test_a_fresh_quiz_puts_its_seed_in_the_link(visit):
    assert len({dict(parse_qsl(visit(page="quiz").look()["url"]))["seed"] for _ in range(3)}) > 1
