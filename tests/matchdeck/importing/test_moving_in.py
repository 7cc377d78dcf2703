"""A small app with every kind of row moves in, and is looked at through the API."""

import random
from io import BytesIO

import pytest
from PIL import Image

from infra.store.postgres import connect
from serving.auth import tokens
from tests.support.api import bearer, serve
from tests.support.app_files import with_app_file
from tests.support.commands import failure, finish, run, start
from tests.support.files import everything, import_file, people_csv, write
from tests.support.photos import encode, fetch
from tests.support.stage import WAITING
from tests.support.waiting import eventually

MEN = "partner quiet ex bare_ex blocker banned paused admirer changed stranger".split()  # noqa: SIM905
FILES = {
    "profiles": people_csv(
        {"paused": "", "plan": "gold", "goal": "serious", "filter_goal": ""},
        *(
            {"subject": man, "name": man, "gender": "man", "interested_in": "woman"}
            | {"paused": man == "paused"}
            for man in MEN
        ),
    ),
    "bans": "subject,reason\nbanned,Spam\nnever joined,\n",
    "blocks": "blocker,blocked,blocked_at\nblocker,ada,2024-03-01\n",
    "matches": """one,other,matched_at,closed_at
        ada,partner,2024-01-03T09:00Z,
        quiet,ada,2024-01-20,
        ex,ada,2024-01-04,2024-02-01
        ada,bare_ex,2024-01-04,2024-02-01""",
    "swipes": "swiper,target,decision,swiped_at\n"
    + "".join(
        f"ada,{man},like,2024-01-02\n{man},ada,like,2024-01-03\n"
        for man in ("partner", "ex", "blocker", "banned", "changed")
    )
    + "ada,changed,pass,2024-01-01\nadmirer,ada,super,2024-01-05\nbare_ex,ada,like,2024-01-01\n",
    "messages": "sender,recipient,text,sent_at\n"
    + "".join(f"partner,ada,Number {n},2024-02-01T10:0{n // 60}:{n % 60:02}Z\n" for n in range(130))
    + 'ada,partner,"Hello,\n""you""",2024-01-10\nex,ada,Goodbye,2024-01-31\n'
    + "blocker,ada,Hm,2024-01-31\nbanned,ada,Buy this,2024-01-31\n",
    "photos": "subject,path,position\nada,photos/blue.png,2\nada,photos/red.png,1\n",
    "vectors": "subject,vector\nada,0.5|1\npartner,[1 2]\n",
}
PAIRS = """
    SELECT greatest(a.subject, b.subject), state, matched_at::date::text, last_seq,
        CASE WHEN closed_at < '2025-01-01' THEN closed_at::date::text END
    FROM pairs JOIN profiles a ON a.id = low JOIN profiles b ON b.id = high
"""
TOTALS = """
    SELECT figure, sum(amount) FROM daily_totals
    WHERE figure IN ('swipes', 'likes', 'matches', 'conversations') AND day < '2025-01-01'
        AND area = 0
    GROUP BY figure
"""


@pytest.fixture
def settings(settings):
    return with_app_file(settings)


@pytest.fixture
def folder(tmp_path):
    for name, content in FILES.items():
        write(tmp_path, content, f"{name}.csv")
    (tmp_path / "photos").mkdir()
    for colour in ("red", "blue"):
        write(tmp_path, encode(Image.new("RGB", (8, 8), colour), "PNG"), f"photos/{colour}.png")
    return tmp_path


def check_the_app(settings, db):
    db.execute("SET timezone = UTC")
    assert db.execute("TABLE outbox").fetchall() == []
    assert sorted(db.execute(PAIRS)) == [
        ("banned", "closed", "2024-01-03", 1, None),
        ("bare_ex", "closed", "2024-01-04", 0, "2024-02-01"),
        ("blocker", "closed", "2024-01-03", 1, "2024-03-01"),
        ("changed", "active", "2024-01-03", 0, None),
        ("ex", "closed", "2024-01-04", 1, "2024-02-01"),
        ("partner", "active", "2024-01-03", 131, None),
        ("quiet", "active", "2024-01-20", 0, None),
    ]
    assert dict(db.execute(TOTALS).fetchall()) == {
        "swipes": 12, "likes": 12, "matches": 7, "conversations": 1
    }  # fmt: skip
    assert db.execute("SELECT count(vector) FROM profiles").fetchone() == (2,)
    with serve(settings, worker=False) as api:

        def get(path, subject="ada", **query):
            return api.get(path, params=query, headers=bearer(tokens.issue(settings, subject)))

        assert {card["name"] for card in get("/deck").json()["cards"]} == {"admirer", "stranger"}
        for man in ("quiet", "ex", "bare_ex", "blocker"):
            assert get("/deck", man).json()["cards"] == []
        assert get("/likes").json()["total"] == 1
        assert get("/badges").json() == {"unread_messages": 0, "new_matches": 0, "likes": 1}
        assert get("/entitlements").json()["plan"] == "gold"
        assert [get("/profile", who).status_code for who in ("banned", "never joined")] == [403] * 2
        (block,) = get("/blocks", "blocker").json()["blocks"]
        assert (block["name"], block["blocked_at"][:10]) == ("Ada", "2024-03-01")

        inbox = get("/matches").json()["matches"]
        assert [match["user"]["name"] for match in inbox] == ["partner", "quiet", "changed"]
        talk = inbox[0]
        assert (talk["matched_at"][:13], talk["unread"]) == ("2024-01-03T09", 0)
        assert (talk["last_message"]["text"], talk["their_read_seq"]) == ("Number 129", 131)
        path = f"/matches/{talk['match_id']}/messages"
        first, second = get(path, after=0, limit=2).json()["messages"]
        assert (first["text"], first["sent_at"][:10]) == ('Hello,\n"you"', "2024-01-10")
        assert (second["seq"], second["text"]) == (2, "Number 0")

        profile = get("/profile").json()
        assert profile["attributes"] == {"goal": "serious"}
        shown = [Image.open(BytesIO(fetch(api, p["url"]).content)) for p in profile["photos"]]
        assert [image.getpixel((0, 0))[0] > 200 for image in shown] == [True, False]


@pytest.mark.parametrize(
    "order",
    [
        "profiles swipes messages matches blocks bans photos vectors",
        "bans profiles blocks messages matches swipes vectors photos",
        "profiles messages photos vectors swipes blocks bans matches",
        *(
            pytest.param(
                " ".join(["profiles", *random.Random(seed).sample(list(FILES)[1:], 7)]),
                marks=pytest.mark.long,
            )
            for seed in range(10)
        ),
    ],
)
def test_every_order_gives_the_same_app(settings, db, folder, order):
    for name in order.split():
        import_file(db, settings, name, folder / f"{name}.csv")
    before = everything(db)
    for name in order.split():
        again = import_file(db, settings, name, folder / f"{name}.csv")
        assert not again.rows.keys() & {"added", "updated"}
    assert everything(db) == before
    check_the_app(settings, db)


def test_an_import_that_is_killed_is_finished_by_the_next(settings, db, folder, stage):
    holder = stage.hold("LOCK messages IN SHARE MODE")
    process = start(settings, "import", "all", folder)
    eventually(lambda: db.execute(WAITING).fetchone()[0] or process.poll(), 120)
    process.kill()
    assert "Swipes: 12 added" in finish(process).stdout
    holder.rollback()

    write(folder, "", "notes.txt")
    done = run(settings, "import", "all", folder)
    assert done.stderr == "Ignored files: 'notes.txt'.\n"
    assert done.stdout.splitlines()[-3:] == [
        "Messages: 134 added, 0 unchanged.",
        "Photos: 2 added, 0 unchanged.",
        "Vectors: 2 added, 0 unchanged.",
    ]
    check_the_app(settings, db)


def test_a_folder_with_a_bad_header_changes_nothing(settings, db, folder):
    write(folder, "one,other,matched_at,unmatched\n", "matches.csv")
    assert "matches.csv: its column 'unmatched'" in failure(run(settings, "import", "all", folder))
    assert not any(everything(db))


def test_real_people_are_kept_out_of_a_demo(settings, folder):
    with connect(settings) as db:
        db.execute("INSERT INTO demo (people) VALUES (10)")
        assert "MATCHDECK_HOME" in failure(run(settings, "import", "all", folder))
        assert not any(everything(db))
