from serving.auth import tokens
from tests.support.api import bearer, problem, read_all
from tests.support.chat import Side
from tests.support.photos import fetch, upload
from tests.support.profiles import PROFILE, sign_up
from tests.support.safety import ban, report, unban
from tests.support.waiting import eventually

BANNED = (403, "banned")


def actions(api, admin):
    return [entry["action"] for entry in read_all(api, "/admin/audit", "entries", admin)][::-1]


def test_the_queue_is_oldest_first_and_resolved_reports_leave_it(api, world, admin):
    bob = world.person()
    filed = [report(api, world.person(), bob).json()["report_id"] for _ in range(5)]
    verdict = {"resolution": "dismissed"}
    api.post(f"/admin/reports/{filed[1]}/resolve", json=verdict, headers=admin)

    queue = read_all(api, "/admin/reports", "reports", admin)
    assert [entry["report_id"] for entry in queue] == [filed[0], *filed[2:]]
    about = api.get("/admin/reports", params={"user_id": bob.id}, headers=admin).json()["reports"]
    assert [entry["resolution"] for entry in about] == [None, "dismissed", None, None, None]
    (entry,) = api.get("/admin/audit", params={"user_id": bob.id}, headers=admin).json()["entries"]
    assert (entry["admin"], entry["details"]) == ("admin", {"report_id": filed[1], **verdict})


def test_evidence_outlives_an_unmatch_and_both_accounts(api, world, admin):
    ada, bob = world.person(), world.person(bio="an offensive bio")
    match = world.match(ada, bob)
    upload(api, bob)
    Side(api, ada, match).post("hello")
    Side(api, bob, match).post("a threat")
    api.post(f"/matches/{match}/unmatch", headers=bob.headers)
    report(api, ada, bob)
    for person in (ada, bob):
        api.delete("/profile", headers=person.headers)
    eventually(lambda: world.value("SELECT count(swept_at) FROM erasures") == 2)
    eventually(lambda: world.value("SELECT due_at > now() FROM loose_photos"))

    (entry,) = api.get("/admin/reports", headers=admin).json()["reports"]
    evidence = entry["evidence"]
    assert (entry["reporter_id"], evidence["bio"]) == (None, "an offensive bio")
    said = [(message["sender"], message["text"]) for message in evidence["messages"]]
    assert said == [("reporter", "hello"), ("reported", "a threat")]
    assert fetch(api, evidence["photos"][0]["url"]).status_code == 200


def test_a_ban_takes_effect_at_once_and_can_be_lifted(api, settings, world, admin):
    ada, bob = world.person(), sign_up(api, settings, "bob")
    world.match(ada, bob)
    ban(api, admin, bob)
    assert problem(api.get("/profile", headers=bob.headers)) == BANNED
    assert api.get("/matches", headers=ada.headers).json()["matches"] == []
    as_admin = bearer(tokens.issue(settings, "bob", admin=True))
    assert problem(api.delete(f"/admin/users/{bob.id}/ban", headers=as_admin)) == BANNED
    assert [entry["subject"] for entry in read_all(api, "/admin/bans", "bans", admin)] == ["bob"]

    unban(api, admin, bob)
    assert api.get("/profile", headers=bob.headers).status_code == 200
    assert actions(api, admin) == ["ban", "unban"]


def test_a_banned_person_can_export_and_delete_but_stays_banned(api, settings, admin):
    bob = sign_up(api, settings, "bob")
    ban(api, admin, bob)
    assert api.get("/profile/export", headers=bob.headers).json()["account"]["banned_at"]
    assert api.delete("/profile", headers=bob.headers).status_code == 204
    assert problem(api.put("/profile", json=PROFILE, headers=bob.headers)) == BANNED

    unban(api, admin, bob)
    assert sign_up(api, settings, "bob").id != bob.id


def test_a_ban_follows_someone_who_deleted_the_reported_account(api, settings, world, admin):
    bob = sign_up(api, settings, "bob")
    report(api, world.person(), bob)
    api.delete("/profile", headers=bob.headers)
    again = sign_up(api, settings, "bob")
    ban(api, admin, bob)
    assert problem(api.get("/profile", headers=again.headers)) == BANNED
    assert not world.value("SELECT visible FROM profiles WHERE id = %s", again.id)


def test_a_boost_replaces_the_last_and_can_be_ended(api, world, admin):
    ada = world.person()
    found = api.get("/admin/users", params={"subject": ada.subject}, headers=admin).json()
    path = f"/admin/users/{found['user_id']}/boost"
    for factor in (2, 3):
        assert api.post(path, json={"factor": factor}, headers=admin).json()["factor"] == factor
    running = "SELECT array_agg(factor) FROM boosts WHERE person = %s AND expires_at > now()"
    assert world.value(running, ada.id) == [3]

    assert api.delete(path, headers=admin).status_code == 204
    assert world.value(running, ada.id) is None
    assert api.post(f"/admin/users/{10**18}/boost", json={}, headers=admin).status_code == 404
    assert actions(api, admin) == ["boost", "boost", "end_boost"]
