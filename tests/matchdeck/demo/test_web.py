"""The web client in Chromium, against a real `matchdeck demo` whose decks are built live."""

import itertools
import re
import signal

import httpx
import pytest
from playwright.sync_api import expect

from features.vocabulary import Decision
from infra.store.postgres import connect
from tests.support.servers import Service
from tests.support.waiting import eventually
from tests.support.world import World

TOP = '.card[data-depth="0"]:not(.leaving)'
MARKUP = '<img src=x onerror="document.title=1"> & <b>bold</b>'
LONGITUDES = itertools.count(-170, 5)


@pytest.fixture(scope="module")
def market(new_installation):
    """A demo that looks loaded and has fresh decks, so it makes up nobody and starts no Spark."""
    settings = new_installation(chat_hold_terms=["bitcoin"], chat_reject_terms=["scum"])
    with connect(settings) as db:
        db.execute("INSERT INTO demo (people, loaded) VALUES (1000, true)")
        db.execute(
            "INSERT INTO job_runs (job, state, as_of, finished_at)"
            " VALUES ('load', 'succeeded', now(), now())"
        )
        yield World(settings, db, prefix="demo")


@pytest.fixture(scope="module")
def server(market):
    with Service(market.settings, "matchdeck", "demo") as demo:
        yield demo


class Town:
    """People who are far from those of every other test."""

    def __init__(self, market, server, api, tabs):
        self.world, self.url, self.api, self.tabs = market, server.url, api, tabs
        self.at = 10, next(LONGITUDES)
        self.me = self.person()
        self.admin("PUT", f"/users/{self.me.id}/plan", plan="gold")

    def person(self, **columns):
        return self.world.person(at=self.at, imported_revision=1, **columns)

    def people(self, count):
        return {person.id: person for person in (self.person() for _ in range(count))}

    def call(self, person, method, path, **body):
        reply = self.api.request(method, path, json=body or None, headers=person.headers)
        return reply.raise_for_status()

    def admin(self, method, path, **body):
        headers = self.world.admin_headers()
        self.api.request(method, f"/admin{path}", json=body, headers=headers).raise_for_status()

    def write(self, sender, match, text):
        self.call(sender, "POST", f"/matches/{match}/messages", text=text, client_msg_id=text)

    def open(self, person=None, **place):
        page = self.tabs.new_page()
        page.goto(str(httpx.URL(self.url, params={"as": (person or self.me).id, **place})))
        expect(page.locator("#allowance")).not_to_be_empty()
        return page

    def chat(self, **columns):
        other = self.person(**columns)
        match = self.world.match(self.me, other)
        return self.open(match=match), other, match

    def decisions(self):
        query = "SELECT target, decision FROM swipes WHERE swiper = %s"
        return dict(self.world.db.execute(query, [self.me.id]).fetchall())

    def texts(self, match):
        query = "SELECT array_agg(text ORDER BY seq) FROM messages WHERE match_id = %s"
        return self.world.value(query, match)


@pytest.fixture
def town(market, server, tabs):
    with server.client() as api:
        yield Town(market, server, api, tabs)


def top(page):
    return int(page.locator(TOP).get_attribute("data-id"))


def press(page, key):
    """Returns whose card was on top."""
    card = top(page)
    page.keyboard.press(f"Arrow{key}")
    return card


def send(page, text):
    page.get_by_label("Message", exact=True).fill(text)
    page.keyboard.press("Enter")


def test_cards_are_swiped_by_key_and_by_drag_and_never_unseen(town):
    town.people(6)
    page = town.open()
    first = press(page, "Left")
    page.get_by_label("Undo").click()
    assert top(page) == first
    eventually(lambda: town.decisions() == {first: Decision.UNDONE})

    box = page.locator(TOP).bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 3
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 220, y, steps=3)
    page.mouse.up()
    second = top(page)
    for _ in range(4):
        page.keyboard.down("ArrowLeft")
    page.keyboard.up("ArrowLeft")
    third = top(page)
    page.get_by_label("Like", exact=True).dblclick()
    last = press(page, "Up")
    expected = Decision.LIKE, Decision.PASS, Decision.LIKE, Decision.SUPER
    eventually(lambda: last in town.decisions())
    assert town.decisions() == dict(zip((first, second, third, last), expected, strict=True))


def test_the_deck_goes_on_without_a_repeat_and_when_empty_can_be_widened(town):
    people, older = town.people(30), town.person(age=60)
    narrow = {"interested_in": ["woman"], "age_min": 20, "age_max": 40, "max_distance_km": 50}
    town.call(town.me, "PUT", "/profile/preferences", **narrow)
    page = town.open()
    assert {press(page, "Left") for _ in people} == set(people)

    page.get_by_role("button", name="Change your settings").click()
    page.locator('[data-name="age"]').get_by_label("To").fill("70")
    page.get_by_role("button", name="Save preferences").click()
    expect(page.locator("#preferences output")).to_have_text("Saved.")
    page.go_back()
    assert top(page) == older.id


def test_what_is_done_while_the_server_is_stopped_is_sent_even_after_a_reload(town, server):
    town.people(12)
    page, other, match = town.chat()
    expect(page.locator("#opening")).to_contain_text("You matched")
    expect(page.locator(TOP)).to_be_attached()
    server.kill()
    try:
        send(page, "Are you there?")
        page.get_by_role("button", name="Discover").click()
        liked = [press(page, "Right") for _ in range(10)]
        expect(page.locator("#notice")).to_contain_text("11 actions saved")
        page.close()
    finally:
        server.start()
    town.open()
    eventually(lambda: town.decisions() == dict.fromkeys([other.id, *liked], Decision.LIKE))
    assert town.texts(match) == ["Are you there?"]


def test_under_a_hung_server_undo_takes_back_the_latest_swipe_before_it_can_match(town, server):
    for admirer in town.people(4).values():
        town.world.swipe(admirer, town.me)
    page = town.open()
    top(page)
    server.process.send_signal(signal.SIGSTOP)
    try:
        passed, undone = press(page, "Left"), press(page, "Right")
        press(page, "Down")
        assert top(page) == undone
        expect(page.locator("#notice")).to_contain_text("Waiting for the server. 2 actions")
    finally:
        server.process.send_signal(signal.SIGCONT)
    eventually(lambda: town.decisions() == {passed: Decision.PASS, undone: Decision.UNDONE})
    expect(page.locator("#notice")).to_be_hidden()
    assert not town.call(town.me, "GET", "/matches").json()["matches"]


def test_after_a_lost_reply_both_messages_arrive_once_and_in_order(town):
    page, _, match = town.chat()
    expect(page.locator("#opening")).to_contain_text("You matched")
    stuck = []
    page.route("**/messages", lambda route: stuck.append(route), times=1)
    send(page, "first")
    send(page, "second")
    eventually(lambda: page.title() and stuck)  # a route is handled only during a call to the page
    stuck[0].fetch()
    expect(page.locator(".message.delivered .bubble")).to_have_text(["first"])
    expect(page.locator(".bubble")).to_have_text(["first", "second"])
    stuck[0].abort()
    expect(page.locator(".message.delivered .bubble")).to_have_text(["first", "second"])
    assert town.texts(match) == ["first", "second"]


def test_the_page_says_what_became_of_a_swipe(town):
    people = town.people(3)
    page = town.open()
    town.call(people[top(page)], "PUT", "/profile/visibility", paused=True)
    gone = press(page, "Right")
    expect(page.locator("#toast")).to_contain_text("no longer available")
    assert top(page) != gone

    town.call(town.me, "POST", "/swipes", target_id=str(top(page)), decision="pass")
    press(page, "Right")
    expect(page.locator("#toast")).to_contain_text("You had already passed")


def test_the_free_plan_shows_its_limits_and_a_refused_card_comes_back(town):
    admirer, *_ = town.people(3).values()
    town.world.swipe(admirer, town.me)
    town.admin("PUT", f"/users/{town.me.id}/plan", plan="free")
    page = town.open(view="likes")
    expect(page.locator("#likes-note")).to_contain_text("1 like. Your plan does not show")
    page.get_by_role("button", name="Discover").click()
    press(page, "Left")
    press(page, "Down")
    expect(page.locator("#toast")).to_have_text("Your plan has no undo.")

    town.call(town.me, "POST", "/swipes", target_id=str(town.person().id), decision="super")
    refused = press(page, "Up")
    expect(page.locator("#toast")).to_contain_text("You have used today")
    assert top(page) == refused


def test_a_match_and_a_live_chat_in_two_tabs_where_text_stays_text(town):
    page = town.open(view="likes")
    admirer = town.person(name=MARKUP)
    town.call(admirer, "POST", "/swipes", target_id=str(town.me.id), decision="super")
    page.locator('#likes [data-decision="like"]').click()
    page.locator("#celebration").get_by_role("button", name="Say hello").click()
    with town.tabs.expect_page() as opened:
        page.get_by_role("link", name="Reply as").click()
    other = opened.value
    expect(other.locator("#opening")).to_contain_text("You matched")

    send(other, MARKUP)
    expect(page.locator(".bubble.theirs")).to_have_text(MARKUP)
    expect(other.locator("#chat-state")).to_have_text("Seen")
    page.get_by_label("Message", exact=True).fill("مرحبا")
    expect(other.locator("#typing")).to_contain_text("is typing")
    assert other.locator("#chat-state").inner_text() == "Seen"
    page.keyboard.press("Enter")
    expect(other.locator(".bubble.theirs p")).to_have_css("direction", "rtl")
    assert not page.locator('img[src="x"], #messages b').count()


def test_an_unmatch_while_typing_gives_a_notice_and_no_swipe(town):
    town.people(2)
    page, other, match = town.chat()
    page.get_by_label("Message", exact=True).fill("I was just")
    town.call(other, "POST", f"/matches/{match}/unmatch")
    expect(page.locator("#ended")).to_be_visible()
    page.keyboard.press("ArrowLeft")
    page.get_by_role("button", name="Discover").click()
    swiped = press(page, "Right")
    eventually(lambda: swiped in town.decisions())
    assert set(town.decisions()) == {other.id, swiped}


def test_a_hidden_tab_reads_nothing_and_held_messages_follow_the_moderator(town):
    page, other, match = town.chat()
    page.evaluate("Object.defineProperty(document, 'hidden', {value: true, configurable: true})")
    town.write(other, match, "Hello")
    expect(page.locator(".match .badge")).to_have_text("1")
    send(page, "bitcoin?")
    send(page, "bitcoin!")
    expect(page.locator(".match")).to_contain_text("Held for review: bitcoin!")
    assert town.call(town.me, "GET", "/badges").json()["unread_messages"] == 1
    page.evaluate("delete document.hidden; document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator(".match .badge")).to_be_hidden()

    town.admin("POST", f"/held-messages/{match}/2/release")
    town.admin("POST", f"/held-messages/{match}/3/reject")
    expect(page.locator(".message.rejected")).to_contain_text("bitcoin!")
    expect(page.locator(".bubble")).to_have_text(["Hello", "bitcoin!", "bitcoin?"])
    send(page, "scum")
    expect(page.locator("#toast")).to_contain_text("breaks the rules")
    expect(page.get_by_label("Message", exact=True)).to_have_value("scum")


def test_every_match_and_message_can_be_reached_and_drafts_follow_the_address(town):
    matches = [town.world.match(town.me, other) for other in town.people(55).values()]
    write = "SELECT send_message(%s, %s, n::text, n::text, n, NULL) FROM generate_series(1, 60) n"
    town.world.db.execute(write, [matches[0], town.me.id])
    page = town.open(match=matches[0])
    expect(page.locator(".match")).to_have_count(55)
    expect(page.locator("#unread-count")).to_have_text("54")
    page.get_by_role("button", name="Show earlier messages").click()
    expect(page.locator(".bubble")).to_have_text([str(n) for n in range(1, 61)])

    draft = page.get_by_label("Message", exact=True)
    draft.fill("Half a thought")
    page.locator(f'.match[data-id="{matches[1]}"]').click()
    expect(page).to_have_url(re.compile(f"match={matches[1]}"))
    expect(draft).to_have_value("")
    page.go_back()
    expect(draft).to_have_value("Half a thought")


def test_a_resync_drops_what_the_database_has_lost(town):
    page, other, match = town.chat()
    town.write(other, match, "lost")
    expect(page.locator(".bubble")).to_have_text(["lost"])
    town.world.db.execute("UPDATE messages SET text = 'restored' WHERE match_id = %s", [match])
    anew = town.call(town.me, "GET", "/matches").json() | {"resync": True}
    page.route("**/matches?since=*", lambda route: route.fulfill(json=anew), times=1)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator(".bubble")).to_have_text(["restored"])


def test_the_profile_has_the_apps_attributes_and_says_what_is_held_or_wrong(town):
    town.person()
    page = town.open(view="profile")
    details, preferences = page.locator("#details"), page.locator("#preferences")
    details.get_by_label("Height (cm)").fill("171")
    details.get_by_label("Perfect sunday").fill("bitcoin")
    details.get_by_role("button").click()
    expect(details.locator('[data-name="perfect_sunday"] .held')).to_be_visible()

    preferences.get_by_label("serious").check()
    for box in preferences.locator('[data-name="interested_in"] input').all():
        box.uncheck()
    preferences.get_by_role("button").click()
    expect(preferences.locator(".error")).to_have_text("Choose at least one.")
    preferences.get_by_label("woman").check()
    preferences.get_by_role("button").click()
    expect(page.locator("#deck-note")).to_contain_text("fewer filters")
    saved = town.call(town.me, "GET", "/profile").json()
    assert saved["attributes"] == {"height_cm": 171, "perfect_sunday": "bitcoin"}
    assert saved["preferences"]["filters"] == {"goal": ["serious"]}


def test_a_card_can_be_blocked_and_a_match_reported(town):
    stranger = town.person()
    page, other, _ = town.chat()
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator("#about-partner").click()
    page.get_by_role("button", name="Report", exact=True).click()
    page.get_by_label("Reason").select_option("spam")
    page.get_by_role("button", name="Send report").click()
    expect(page.locator(".match")).to_have_count(0)
    assert town.world.value("SELECT reason FROM reports WHERE reported = %s", other.id) == "spam"

    page.locator(TOP).get_by_label("More about").click()
    page.get_by_role("button", name="Block", exact=True).click()
    expect(page.locator(TOP)).to_have_count(0)
    blocks = town.call(town.me, "GET", "/blocks").json()["blocks"]
    assert {int(block["user_id"]) for block in blocks} == {stranger.id, other.id}


def test_it_fits_a_phone_held_either_way(town):
    town.person(bio="A long story. " * 40)
    page, _, _ = town.chat(name="Anne-Charlotte")
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.locator("#partner h2").evaluate("name => name.scrollWidth <= name.clientWidth")
    page.get_by_role("button", name="Discover").click()
    for width, height in (360, 640), (640, 360), (932, 430):
        page.set_viewport_size({"width": width, "height": height})
        for part in (TOP, f"{TOP} h3", "#actions", "#tabs"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_the_map_can_be_read_on_a_phone(town):
    area = town.world.value("SELECT area FROM profiles WHERE id = %s", town.me.id)
    tile = {"tile": 7, "areas": [area], "viewers": 1, "candidates": 1, "work": 1}
    town.world.insert("tiles", tile, returning="tile")
    page = town.tabs.new_page()
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(f"{town.url}/demo/tiles")
    expect(page.locator("#figures")).to_contain_text("people")
    page.locator("#map").dispatch_event("pointerdown", {"pointerType": "touch"})
    expect(page.locator("#reading")).to_have_text("This area is in tile 7. People: 1.")
    eventually(lambda: page.locator("#map text").first.bounding_box()["height"] > 12)


def test_the_first_page_offers_people_to_be(town):
    page = town.tabs.new_page()
    page.goto(town.url)
    page.locator("#cast a").first.click()
    expect(page.locator("#tabs")).to_be_visible()


def test_only_its_own_pages_get_a_token_and_only_for_a_made_up_person(town, market):
    url = town.url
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
