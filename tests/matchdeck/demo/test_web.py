"""The web client in Chromium, against a real `matchdeck demo` whose decks are built live."""

import httpx
import pytest
from playwright.sync_api import expect

from infra.store.postgres import connect
from tests.support.waiting import eventually
from tests.support.world import World

TOP = '.card[data-depth="0"]:not(.leaving)'
MARKUP = '<img src=x onerror="document.title=1"> & <b>bold</b>'


@pytest.fixture(scope="module")
def market(new_installation):
    settings = new_installation()
    with connect(settings) as db:
        db.execute(  # with decks that look fresh, the demo does not start Spark
            "INSERT INTO job_runs (job, state, as_of, finished_at)"
            " VALUES ('load', 'succeeded', now(), now())"
        )
        yield World(settings, db)


@pytest.fixture(scope="module")
def url(market, running_demo):
    with running_demo(market.settings, users=1500) as (url, _):
        yield url


def sign_in(tabs, url, place):
    page = tabs.new_page()
    page.goto(url)
    page.locator("#cast a").nth(place).click()
    expect(page.locator(TOP)).to_be_visible()
    return page, int(page.url.rpartition("=")[2])


def decision(market, swiper, target):
    query = "SELECT max(decision) FROM swipes WHERE (swiper, target) = (%s, %s)"
    return market.value(query, swiper, int(target))


def test_cards_are_swiped_by_key_and_by_drag_and_come_back_by_undo(tabs, url, market):
    page, me = sign_in(tabs, url, 0)
    first = page.locator(TOP).get_attribute("data-id")
    page.keyboard.press("ArrowLeft")
    page.get_by_label("Undo").click()
    expect(page.locator(TOP)).to_have_attribute("data-id", first)
    assert decision(market, me, first) == 0

    box = page.locator(TOP).bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 3
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 220, y, steps=3)
    page.mouse.up()
    eventually(lambda: decision(market, me, first) == 2)


def test_the_deck_goes_on_past_its_first_page_without_a_repeat(tabs, url):
    page, _ = sign_in(tabs, url, 2)
    seen = []
    for _ in range(30):
        seen.append(page.locator(TOP).get_attribute("data-id"))
        page.keyboard.press("ArrowLeft")
    assert len(set(seen)) == 30


def test_a_match_and_a_live_chat_in_two_tabs_where_text_stays_text(tabs, url):
    page, _ = sign_in(tabs, url, 1)
    page.get_by_role("button", name="Likes you").click()
    page.locator('#likes [data-decision="like"]').first.click()
    page.locator("#celebration").get_by_role("button", name="Say hello").click()
    with tabs.expect_page() as opened:
        page.get_by_role("link", name="Reply as").click()
    other = opened.value

    other.get_by_label("Message").fill(MARKUP)
    other.keyboard.press("Enter")
    expect(page.locator(".bubble.theirs")).to_have_text(MARKUP)
    expect(other.locator("#chat-state")).to_have_text("Seen")
    assert not page.locator("#messages img, #messages b").count()

    other.on("dialog", lambda dialog: dialog.accept())
    other.get_by_role("button", name="Unmatch").click()
    expect(page.locator("#chat")).to_be_hidden()


def test_it_fits_a_phone(tabs, url):
    page, _ = sign_in(tabs, url, 0)
    page.set_viewport_size({"width": 360, "height": 640})
    for part in (TOP, "#actions", "#tabs"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_only_its_own_pages_get_a_token_and_only_for_a_made_up_person(url, market):
    with httpx.Client(base_url=url, timeout=30) as client:
        wanted = {"user_id": client.get("/demo/people").json()[0]["user_id"]}
        assert client.post("/demo/tokens", json=wanted, headers={"Origin": url}).json()["token"]
        for foreign in ({"Origin": "http://elsewhere.example"}, {"Host": "elsewhere.example"}):
            assert client.post("/demo/tokens", json=wanted, headers=foreign).status_code == 403
            assert client.get("/demo/people", headers=foreign).status_code == 403
        for subject in ("visitor", "demo-007"):
            visitor = {"user_id": str(market.person(subject=subject).id)}
            assert client.post("/demo/tokens", json=visitor).status_code == 404
        assert client.get("/demo/web/..%2Fsite.py").status_code == 404


def test_the_plain_api_has_no_demo(api):
    assert api.get(api.base_url.copy_with(path="/demo/people")).status_code == 404
