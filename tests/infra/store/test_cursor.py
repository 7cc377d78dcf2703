from infra.store.cursor import advance, open_window
from infra.store.postgres import connect


def read(db):
    window = open_window(db, "test")
    rows = db.execute(f"SELECT blocker FROM {window.rows_of('blocks')} changed").fetchall()
    advance(db, window)
    return sorted(blocker for (blocker,) in rows)


def write(db, blocker):
    db.execute("INSERT INTO blocks (blocker, blocked) VALUES (%s, 0)", [blocker])


def test_an_open_transaction_neither_stalls_the_cursor_nor_loses_its_row(settings, db):
    assert read(db) == []
    with connect(settings) as slow, slow.transaction():
        write(slow, 1)
        write(db, 2)
        assert read(db) == [2]
        write(db, 3)
        assert read(db) == [3]
    assert read(db) == [1]
    assert read(db) == []


def test_an_update_is_a_change(db):
    write(db, 1)
    read(db)
    db.execute("UPDATE blocks SET active = false")
    assert read(db) == [1]


def test_a_snapshot_from_another_cluster_leads_to_a_full_pass(db):
    write(db, 1)
    read(db)
    db.execute("UPDATE cursors SET system_identifier = 1")
    assert read(db) == [1]
    assert read(db) == []
