import random
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import product

import pytest
from playwright.sync_api import expect

from swampwatch.lessons import order, step_at
from tests.driving import picture, settle


@pytest.fixture
def both(visit, exported):
    """The same link, in the exported file with no network and on the server."""

    def open_both(query):
        options = {"reduced_motion": "reduce"}
        return visit(query, url=exported.as_uri(), offline=True, **options), visit(query, **options)

    return open_both


@contextmanager
def hosting(folder, handler=SimpleHTTPRequestHandler):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=folder)) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        yield host.server_address[1]
        host.shutdown()


def same(copy, served):
    """Where the copy holds no film of the run, its words rest on the error alone."""
    ours, theirs = picture(settle(copy)), picture(settle(served))
    if copy.evaluate("Swampwatch.shown['reel:fit'] === null"):
        for name, shown in product(("caption", "fit-words", "close-up-says"), (ours, theirs)):
            shown["texts"].pop(name, None)
    assert ours == theirs
    assert copy.evaluate("Swampwatch.shown.url") == served.evaluate("Swampwatch.shown.url")


def test_it_is_small(exported):
    assert exported.stat().st_size < 25e6


@pytest.mark.parametrize("query", ["more=1", "page=swamps", "page=findings", "page=story"])
def test_a_random_walk_shows_what_the_server_does(both, query):
    (copy, served), rng = both(query), random.Random(query)
    for step in range(15):
        if step % 3 == 0 and query == "more=1":
            targets = copy.locator(rng.choice([".cells button:not([id$=opinion])", "[name=rank]", ".scenes button"]))
            targets.nth(rng.randrange(targets.count())).click()
        elif step % 3 == 0 and query == "page=findings":
            copy.locator("#map-panel select").nth(step % 2).select_option(index=rng.randrange(4))
        else:
            dials = copy.locator("input[type=range]:not(#playhead):enabled:visible")
            dial = dials.nth(rng.randrange(dials.count()))
            dial.fill(str(rng.randint(0, int(dial.get_attribute("max")))))
        served.evaluate("set => Swampwatch.send({ set })", settle(copy).evaluate("Swampwatch.shown.values"))
        same(copy, served)
    copy.wait_for_function("location.search.slice(1) === Swampwatch.shown.url")
    copy.reload()
    same(copy, served)


def test_a_clicker_walks_the_same_lessons(both):
    pages = both("lesson=stakes&projector=1")
    for lesson, number in order():
        for page in pages:
            expect(page.locator("#lesson")).to_contain_text(f"step {number} of")
            page.wait_for_function("lesson => window.Swampwatch?.shown.values?.lesson === lesson", arg=lesson)
            if step_at(lesson, number).question:
                settle(page).locator("#option-2").click()
        same(*pages)
        for page in pages:
            page.keyboard.press("PageDown")
    expect(pages[0].locator("#caption")).to_contain_text("Floor, plateau or swamp?")


@pytest.mark.parametrize(
    "query", ["", "start=pencil&noise=0.001&cosine=0.7&tensor=1", "spread=1&slope=1&run=4", "page=swamps&run=plateau-7"]
)
def test_the_opening_a_start_and_a_chosen_run_are_as_on_the_server(both, query):
    same(*both(query))


def test_every_scene_has_its_fit_and_its_runs(visit, exported):
    page = visit(url=exported.as_uri())
    for scene in page.locator(".scenes button").all():
        scene.click()
        for _ in range(5):
            expect(settle(page).locator(".term-sizes tr").first).to_be_visible()
            page.get_by_role("button", name="New start").click()
    assert settle(page).locator("#notices").inner_text() == ""


def test_a_dial_still_turns_after_a_reveal(both):
    pages = both("lesson=plateau&step=2&guess=9")
    for page in pages:
        page.locator("#dial-delta").press("End")
    same(*pages)


def test_a_quiz_plays_and_scores_as_on_the_server(both):
    pages, rng = both("page=quiz&seed=2"), random.Random(0)
    for _ in range(4):
        for button in (*rng.choices(["#option-floor", "#option-plateau", "#option-swamp"], k=2), "#quiz-next"):
            for page in pages:
                page.locator(button).click()
            same(*pages)
    pages[0].reload()
    same(*pages)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("noise=0.007", "noise = “0.007” needs the Swampwatch server. This copy shows 0.01"),
        ("start=svd&noise=0.03", "start = “svd” needs the Swampwatch server"),
        ("rule=agreement", "needs the Swampwatch server"),
        ("nosie=0.01", "no setting “nosie”"),
        ("page=quiz&seed=777", "needs the Swampwatch server"),
        ("page=data", "Your own data needs the Swampwatch server"),
        ("lesson=nothing", "no lesson “nothing”"),
    ],
)
def test_what_it_lacks_says_so(visit, exported, query, words):
    expect(visit(query, url=exported.as_uri()).locator("main")).to_contain_text(words)


def test_a_parcel_that_is_still_arriving_is_waited_for(browser, exported):
    whole, may_go_on = exported.read_bytes(), threading.Event()
    pause = whole.index(b'data-parcel="explore at 0.01,0.8') + 1000

    class Pausing(SimpleHTTPRequestHandler):
        def copyfile(self, _, out):
            out.write(whole[:pause])
            may_go_on.wait(60)
            out.write(whole[pause:])

    with hosting(exported.parent, Pausing) as port, browser.new_page() as page:
        page.goto(f"http://127.0.0.1:{port}/{exported.name}?noise=0.01&cosine=0.8&spread=1", wait_until="commit")
        page.locator('[data-parcel^="explore at 0.01,0.8"]').wait_for(state="attached")
        page.locator("#dial-noise").wait_for()
        page.evaluate("document.body.append(document.createElement('div'))")  # as a page's own scripts do
        page.wait_for_timeout(100)
        may_go_on.set()
        expect(page.locator("#caption")).to_contain_text("The rule", timeout=30_000)


def test_it_runs_from_a_static_host_in_a_frame_on_another_origin(browser, exported, tmp_path):
    with hosting(exported.parent) as ours, hosting(tmp_path) as course, browser.new_page() as page:
        link = f"http://127.0.0.1:{ours}/{exported.name}?noise=1%25"
        (tmp_path / "index.html").write_text(f'<iframe src="{link}" width="1200" height="700"></iframe>')
        page.goto(f"http://localhost:{course}/")
        frame = settle(page.frames[1])
        frame.locator("#dial-delta").press("End")
        expect(frame.locator("#dial-delta")).to_have_attribute("aria-valuetext", "10⁻⁴%")
        frame.get_by_role("link", name="Story", exact=True).click()
        expect(frame.locator("#wall-says")).to_contain_text("Below the wall")
