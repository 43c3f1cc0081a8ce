import random
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from swampwatch.explore.state import ExploreState
from swampwatch.lessons import order, step_at
from swampwatch.shell.page import OPENING
from swampwatch.shell.state import as_text
from tests.driving import click_on, picture, settle, unfolded

MORE = f"{urlencode(OPENING)}&more=1"


@pytest.fixture
def both(visit, exported):
    """The same link, in the exported file with no network and on the server."""

    def open_both(query):
        options = {"reduced_motion": "reduce"}
        return unfolded(visit(query, url=exported.as_uri(), offline=True, **options)), unfolded(visit(query, **options))

    return open_both


@contextmanager
def hosting(folder, handler=SimpleHTTPRequestHandler):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=folder)) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        yield host.server_address[1]
        host.shutdown()


def same(copy, served):
    assert picture(settle(copy)) == picture(settle(served))
    in_view = "[...Fit.all.values()].filter(({ node }) => node.checkVisibility())"
    fits = f"{in_view}.map((fit) => [fit.frame, fit.row?.place, fit.reel?.owners.length])"
    assert copy.evaluate(fits) == served.evaluate(fits)
    assert copy.evaluate("Swampwatch.shown.url") == served.evaluate("Swampwatch.shown.url")


def test_it_is_small(exported):
    assert exported.stat().st_size < 25e6


@pytest.mark.parametrize("query", [MORE, "page=swamps", "page=findings", "page=story"])
def test_a_random_walk_shows_what_the_server_does(both, query):
    (copy, served), rng = both(query), random.Random(query)
    for step in range(15):
        if step % 3 == 0 and query == MORE:
            targets = copy.locator(rng.choice([".cells button:enabled", "#restarts button", ".scenes button"]))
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
    same(unfolded(settle(copy)), served)


def test_a_clicker_walks_the_same_lessons(both):
    pages = both("lesson=stakes&projector=1")
    for lesson, number in order():
        for page in pages:
            expect(page.locator("#lesson")).to_contain_text(f"step {number} of")
            page.wait_for_function("lesson => window.Swampwatch?.shown.values?.lesson === lesson", arg=lesson)
            if step_at(lesson, number).question:
                settle(page).locator("#option-2").click()
        same(*pages)
        assert click_on(pages[0]) == click_on(pages[1])
    expect(pages[0].locator("#caption")).to_contain_text("Floor, plateau or swamp?")


@pytest.mark.parametrize(
    "query", ["", "start=pencil&noise=0,01&tensor=1", "noise=10⁻³&slope=true&run=4", "page=swamps&run=plateau-7&pair=5"]
)
def test_the_opening_a_start_and_a_chosen_run_are_as_on_the_server(both, query):
    same(*both(query))


def test_whatever_is_offered_works(visit, exported):
    """A walk that presses any control in view meets no notice, and never lacks the picture of the fit."""
    page, rng = visit(MORE, url=exported.as_uri(), reduced_motion="reduce"), random.Random(0)
    kinds = [".dial input", ".dial input", "#restarts button", "#restarts button", ".scenes button", ".kinds button"]
    kinds += [".cells button", ".pills input"]
    for _ in range(60):
        controls = page.locator(f"{rng.choice(kinds)}:enabled:visible")
        control = controls.nth(rng.randrange(controls.count()))
        if control.get_attribute("type") == "range":
            control.fill(notch := str(rng.randint(0, int(control.get_attribute("max")))))
            assert settle(page) and control.input_value() == notch
        else:
            control.dispatch_event("click")
        assert settle(page).locator("#notices").inner_text() == ""
        assert page.locator("[data-part=terms] [data-tag=fitted]").first.is_visible()
    assert page.locator("main select:visible, main input[type=text]:visible, [name=rank]:visible").count() == 0


def test_every_link_in_it_leads_to_something_that_it_holds(visit, exported):
    links = set()
    for name in ("story", "findings&more=1"):
        anchors = visit(f"page={name}", url=exported.as_uri()).locator("main a[href*='?']:not(.live)")
        links |= set(anchors.evaluate_all("links => links.map((link) => link.search.slice(1))"))
    assert len(links) > 3
    for link in links:
        assert visit(link, url=exported.as_uri()).locator("#notices").inner_text() == "", link


def test_it_reads_every_value_as_the_server_does(visit, exported):
    typed = ["0,01", "1%", " 1 %", "10⁻³", "2×10⁻³", "2.5x10⁻²", "1e-2", ".5", "1,000", "1k", "12 sweeps", "−0", "3.0"]
    typed += ["", "RANDOM", "True", "0x10", "1_0", "1 0", "2³", "nan", "infinity", "1e999", "dark", "peaks", "a,b", "<"]
    cases = [(name, text) for name in ExploreState.defaults() for text in typed if name != "pin"]
    read = visit(url=exported.as_uri()).evaluate(
        "cases => cases.map(([name, text]) => Grammar.read(name, text, Parcels.index) ?? null)", cases
    )
    for (name, text), ours in zip(cases, read):
        state = ExploreState()
        theirs = None if state.apply({name: text}) else getattr(state, name)
        if isinstance(theirs, float):
            assert float(ours) == theirs, (name, text)
        else:
            assert ours == (None if ExploreState().apply({name: text}) else as_text(theirs)), (name, text)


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
        ("cosine=0.6", "cosine = “0.6” needs the Swampwatch server. This copy shows 0.9"),
        ("noise=7", "noise cannot be “7”: give a number from 0 to 1. Using 0."),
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
    pause = whole.index(b'data-parcel="explore at leaning,0.01,') + 1000

    class Pausing(SimpleHTTPRequestHandler):
        def copyfile(self, _, out):
            out.write(whole[:pause])
            may_go_on.wait(60)
            out.write(whole[pause:])

    with hosting(exported.parent, Pausing) as port, browser.new_page() as page:
        page.goto(f"http://127.0.0.1:{port}/{exported.name}?noise=0.01", wait_until="commit")
        page.locator('[data-parcel^="explore at leaning,0.01,"]').first.wait_for(state="attached")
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
        expect(frame.locator("#dial-delta")).to_have_attribute("aria-valuetext", "10⁻⁶")
        frame.get_by_role("link", name="Story", exact=True).click()
        expect(frame.locator("#wall-says")).to_contain_text("Below the wall")
