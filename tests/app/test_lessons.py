import re
from html import unescape
from urllib.parse import parse_qsl

import numpy as np
import pytest

from cp_engine.store.cache import Store
from cp_engine.store.grid import DELTAS
from cp_engine.support.notation import percent
from swampwatch.findings.studies import StudySpec
from swampwatch.lessons import LESSONS, order
from tests.driving import ROOT, drawn

# The option that each reveal's prose was written for. The page itself computes the right one.
WRITTEN_FOR = {("plateau", 1): 3, ("rank", 2): 1, ("rate", 2): 2, ("swamp", 2): 3, ("apart", 1): 1}
POLLS = [(lesson, number) for lesson, number in order() if LESSONS[lesson].steps[number - 1].question]


@pytest.mark.parametrize(("lesson", "number"), POLLS)
def test_a_step_asks_then_reveals_what_the_engine_finds(visit, lesson, number):
    visitor, step = visit(lesson=lesson, step=number), LESSONS[lesson].steps[number - 1]
    before = visitor.settle()["html:lesson"]
    assert visitor.page.state.apply(step.settings(True)) == visitor.page.notices == []
    assert step.question in unescape(before)
    assert "✓" not in before
    assert 2 <= len(re.findall(r"[.?](?:\s|$)", step.text)) <= 3
    visitor.send("guess", WRITTEN_FOR[lesson, number])
    after = visitor.settle()["html:lesson"]
    assert "<b>Right.</b>" in after
    assert not re.search(r"\de-\d|\.\d{7}|undefined|None\.\d", after)
    again = visit(**dict(parse_qsl(visitor.shown["url"]))).settle()
    assert (again["html:lesson"], again["values"]) == (after, visitor.shown["values"])


def test_the_screen_says_what_the_patient_step_means_when_its_instruction_is_followed(visit):
    visitor = visit(lesson="plateau", step=2)
    visitor.send(delta=min(DELTAS))
    frame = visitor.settle()
    assert re.search(r"<h2.*?>\s*No\b", frame["html:caption"], re.DOTALL) and "plateau" in frame["html:caption"]
    assert "inverted_triangle" in drawn(frame, "stops")["shape"]


def test_the_lessons_teach_the_quizs_evidence_and_end_on_the_plans_quiz(visit):
    taught = " ".join(step.text for lesson in LESSONS.values() for step in lesson.steps)
    assert "<b>expected floor</b>" in taught and "<b>eigenvalues</b>" in taught
    lesson, step = order()[-1]
    visitor = visit(lesson=lesson, step=step)
    visitor.settle()
    assert f"5006/{visitor.send('next')['go']})" in (ROOT / "docs/teaching.md").read_text("utf-8")


def test_a_dial_turned_during_a_step_survives_a_reload(visit):
    visitor = visit(lesson="plateau", step=2, guess=1)
    visitor.send(noise=0.01, delta=0.001)
    assert visit(**dict(parse_qsl(visitor.settle()["url"]))).settle()["values"] == visitor.shown["values"]


@pytest.mark.parametrize(("lesson", "number"), POLLS)
def test_nothing_draws_a_conclusion_before_the_reveal(visit, lesson, number):
    visitor = visit(lesson=lesson, step=number)
    frame = visitor.settle()
    assert frame["withholding"]
    assert not any(frame.get(f"html:{piece}") for piece in ("caption", "legend", "opinion"))


@pytest.mark.parametrize(("lesson", "number"), order())
def test_all_that_a_step_holds_back_exists(visit, lesson, number):
    visitor, step = visit(lesson=lesson, step=number), LESSONS[lesson].steps[number - 1]
    frame = visitor.settle()
    everything = str(visitor.page.body(frame)) + "".join(piece for piece in frame.values() if isinstance(piece, str))
    names = {word for words in re.findall(r'(?:id=|class=|"tag":)"([^"]+)"', everything) for word in words.split()}
    assert {*step.hide, *step.omit} <= names | {"ahead"}


def test_only_the_first_guess_counts(visit):
    visitor = visit(lesson="plateau")
    for option in (1, 3):
        visitor.send("guess", option)
    assert "Not quite." in visitor.settle()["html:lesson"]


@pytest.mark.parametrize("delta", [1e-2, 1e-5])
def test_a_quoted_rate_counts_the_markers_of_its_picture(visit, delta):
    pictures = [visit(delta=delta, seed=seed, tensor=tensor).settle() for seed in (0, 1) for tensor in range(1, 7)]
    share = np.mean([marker == "inverted_triangle" for frame in pictures for marker in drawn(frame, "stops")["shape"]])
    rate = Store().load(StudySpec("overshoot")).one(kind="cosine 0.9", delta=delta)["far"]
    assert percent(rate) in visit(page="findings").settle()["html:overshoot-answer"]
    assert abs(share - rate) < 0.2  # three standard errors, for five starts on each of twelve tensors


def test_a_version_1_lesson_link_with_turned_dials_opens_its_picture(visit):
    values = visit(lesson="overfit", step=2, guess=1, noise=0.03, theme="dark").settle()["values"]
    expected = {"noise": "0.03", "cosine": "random", "rank": "4", "column": "usual", "sweep": "0", "theme": "dark"}
    assert {name: values[name] for name in expected} == expected
    assert visit(lesson="swamp", step=3, deadline=100).settle()["url"] == "page=swamps&deadline=100"


@pytest.mark.parametrize(
    ("link", "url"),
    [
        ("lesson=plateau&step=3&guess=1", "column=usual&marks=tools"),
        ("lesson=ahead&step=4", "page=story&cure=swamp"),
        ("lesson=swamp&step=3&guess=3&apart=100", "page=story&apart=100"),
    ],
)
def test_a_link_to_a_step_that_is_gone_opens_its_picture(visit, link, url):
    frame = visit(**dict(parse_qsl(link))).settle()
    assert (dict(parse_qsl(frame["url"])), frame["html:notices"].strip()) == (dict(parse_qsl(url)), "")


def test_every_link_to_a_step_of_version_1_opens(visit):
    for lesson, steps in {"overfit": 3, "plateau": 3, "rank": 3, "swamp": 3, "ahead": 4}.items():
        assert all(visit(lesson=lesson, step=step).page.notices == [] for step in range(1, steps + 1))


def test_the_plans_minutes_are_those_of_the_lessons_in_their_order():
    plan = re.findall(r"^\| (\d+) \| .*?\?(?:lesson|page)=(\w+)", (ROOT / "docs/teaching.md").read_text("utf-8"), re.M)
    minutes = [sum(4 if step.question else 2 for step in lesson.steps) for lesson in LESSONS.values()]
    assert plan == list(zip(map(str, np.cumsum([0, *minutes])), [*LESSONS, "quiz"]))
    assert sum(minutes) < 50
