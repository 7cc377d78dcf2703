import json
import shlex

import httpx
import pytest
from playwright.sync_api import expect

from tests.support import commands


@pytest.fixture(scope="module")
def whole(new_installation, running_demo):
    """The one run of the whole demo, Spark and all."""
    settings = new_installation()
    with running_demo(settings, users=1500) as (url, curl):
        yield settings, url, curl


def test_it_ends_with_a_curl_line_that_gets_a_deck(whole):
    _, _, header, url = shlex.split(whole[2])
    reply = httpx.get(url, headers=[header.split(": ")], timeout=30)
    assert len(reply.json()["cards"]) == 3


def test_it_trains_and_loads_decks_once_and_a_second_run_changes_nothing(whole):
    settings = whole[0]
    before = json.loads(commands.run(settings, "status", "--json").stdout)
    assert before["model"]["version"] == 1
    assert {run["job"]: run["state"] for run in before["runs"]}["load"] == "succeeded"
    again = commands.run(settings, "demo", "--no-serve", "--users", "99")
    assert "Keeping the 1,500 people" in again.stdout
    assert "curl -H" in again.stdout
    assert json.loads(commands.run(settings, "status", "--json").stdout) == before


def test_the_tiles_page_draws_the_run(whole, tabs):
    page = tabs.new_page()
    page.goto(f"{whole[1]}/demo/tiles")
    expect(page.locator("#figures")).to_contain_text("v1")
    expect(page.locator("#runs")).to_contain_text("allocate")
    assert page.locator("#map polygon").count() > 20


def test_a_job_prints_only_json_when_asked_whatever_delta_has_to_say(whole):
    printed = commands.run(whole[0], "run", "maintain", "--json").stdout
    assert json.loads(printed)["maintain"]["tables"] > 0
