import re
from html import unescape
from urllib.parse import parse_qsl

import pytest

import cp_engine as cp
from cp_engine.experiments.quiz import RULE, Ending, question
from swampwatch.lessons import LESSONS, ORDER

# The option that each reveal's prose was written for. The page itself computes the right one.
WRITTEN_FOR = {"overfit": [2, 1, 1], "plateau": [3, 3, 2], "rank": [2, 3, 2], "swamp": [3, 3, 3], "ahead": [3, 2, 3]}


@pytest.mark.parametrize(("lesson", "number"), ORDER)
def test_a_step_asks_then_reveals_what_the_engine_finds(visit, lesson, number):
    visitor, step = visit(lesson=lesson, step=number), LESSONS[lesson].steps[number - 1]
    before = visitor.settle()["html:lesson"]
    assert visitor.page.state.apply(step.settings(True)) == visitor.page.notices == []
    assert step.question in unescape(before)
    assert "✓" not in before
    assert 2 <= len(re.findall(r"[.?](?:\s|$)", step.text)) <= 3
    visitor.send("guess", WRITTEN_FOR[lesson][number - 1])
    after = visitor.settle()["html:lesson"]
    assert "<b>Yes.</b>" in after
    assert not re.search(r"\de-\d|\.\d{7}|undefined|None\.\d", after)
    again = visit(**dict(parse_qsl(visitor.shown["url"]))).settle()
    assert (again["html:lesson"], again["values"]) == (after, visitor.shown["values"])


def test_a_dial_turned_during_a_step_survives_a_reload(visit):
    visitor = visit(lesson="overfit", step=2)
    visitor.send(noise=0, delta=0.001)
    assert visit(**dict(parse_qsl(visitor.settle()["url"]))).settle()["values"] == visitor.shown["values"]


def test_quiz_questions_are_cut_by_the_window_test_and_cover_every_ending():
    questions = [question(5, number) for number in range(1, 11)]
    assert {q.truth for q in questions} == set(Ending)
    for q in questions:
        assert (q.cut, cp.Reason.RULE) == (RULE.stop(q.trace).sweep, RULE.stop(q.trace).reason)
        if q.truth is Ending.FLOOR:
            assert q.trace.excess(q.cut) < 1.05
        if q.truth is Ending.PLATEAU:
            assert q.trace.excess(q.cut) >= 3


def test_the_quiz_withholds_the_rest_keeps_score_and_takes_one_answer(visit):
    first, visitor = question(7, 1), visit(page="quiz", seed=7)
    frame = visitor.settle()
    assert (frame["data:whole"]["xs"][0][-1], frame["data:terms-bars"]["xs"]) == (first.cut, [])
    for guess in (first.truth, "floor", "swamp"):
        visitor.send("guess", guess)
    frame = visitor.settle()
    assert frame["data:whole"]["xs"][0][-1] == len(first.trace)
    assert "You</th><td>1 of 1" in frame["html:score"]
    assert frame["url"] == f"page=quiz&seed=7&answers={first.truth[0]}"


def test_a_fresh_quiz_puts_its_seed_in_the_link(visit):
    assert len({dict(parse_qsl(visit(page="quiz").look()["url"]))["seed"] for _ in range(3)}) > 1
