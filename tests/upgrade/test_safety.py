"""The release's blocks, reports and bans follow their subjects after an upgrade."""

from infra.schema.migrate import migrate
from infra.store.postgres import connect
from tests.support import release, safety
from tests.support.api import problem, serve
from tests.support.profiles import PROFILE, sign_up
from tests.support.world import World


def test_nothing_that_the_release_stored_can_be_shed(new_release):
    released = new_release()
    with connect(released) as db:
        world = World(released, db)
        admin = world.admin_headers()
        with release.api(released, "--no-worker") as server, server.client() as api:
            ada, blocked, forgiven, reported, banned = (
                sign_up(api, released, subject, name=subject) for subject in "abcde"
            )
            for other in (blocked, forgiven):
                safety.block(api, ada, other)
            safety.unblock(api, ada, forgiven)
            safety.report(api, ada, reported)
            escaped = safety.come_back(api, world, reported)
            safety.ban(api, admin, banned)
            safety.leave(api, world, banned)
        migrate(db)

        with serve(released, worker=False) as api:
            assert safety.block_list(api, ada) == [(reported.id, ""), (blocked.id, "b")]
            returned = [safety.come_back(api, world, person) for person in (blocked, forgiven)]
            separated = (
                "SELECT array_agg(other) FROM separated WHERE person = %s AND other = ANY(%s)"
            )
            present = [person.id for person in (*returned, escaped)]
            assert set(world.value(separated, ada.id, present)) == {returned[0].id, escaped.id}
            assert len(safety.reports_about(api, admin, escaped)) == 1

            refused = api.put("/profile", json=PROFILE, headers=banned.headers)
            assert problem(refused) == (403, "banned")
            safety.unban(api, admin, banned)
            again = sign_up(api, released, banned.subject)
            log = api.get("/admin/audit", params={"user_id": again.id}, headers=admin).json()
            assert [entry["action"] for entry in log["entries"]] == ["unban", "ban"]
