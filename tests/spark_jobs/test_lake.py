from spark_jobs.core.delta_log import DeltaLog
from spark_jobs.core.runner import run_jobs
from spark_jobs.tables import BLOCKS, PROFILE_HISTORY, PROFILES, SWIPES


def test_the_private_classes_of_delta_agree_with_its_public_api(spark, lake):
    def log():
        return DeltaLog(spark, lake.path(BLOCKS))

    assert (log().version(), log().table_id(), log().columns()) == (None, None, [])
    lake.overwrite(BLOCKS, lake.empty(BLOCKS), metadata={"batch": 7})
    lake.append(BLOCKS, spark.createDataFrame([(1, 2, True)], BLOCKS.schema))

    table = lake.delta(BLOCKS)
    history = {row.version: row.userMetadata for row in table.history().collect()}
    assert history == {0: log().user_metadata(0), 1: log().user_metadata(1)}
    assert history == {0: '{"batch": 7}', 1: None}
    assert log().version() == max(history)
    assert log().table_id() == table.detail().first().id
    assert log().columns() == table.toDF().columns


def test_a_new_column_is_added_to_a_filled_lake_and_filled(settings, db, world, lake):
    def rows(table, *columns):
        return sorted(map(tuple, lake.read(table).select(*columns).collect()))

    def store_without(column, table, rows):
        writer = rows.drop(column).write.format("delta").option("overwriteSchema", "true")
        writer.save(lake.path(table), mode="overwrite")

    ann, bob = world.person(bio="Hello"), world.person(bio="Hi")
    world.swipe(ann, bob, client_time=1234)
    run_jobs(settings, ["ingest"])
    profiles = lake.read(PROFILES)
    store_without("client_time", SWIPES, lake.read(SWIPES))
    store_without("bio_length", PROFILES, profiles)
    older = profiles.withColumn("revision", profiles.revision - 1)
    store_without("bio_length", PROFILE_HISTORY, profiles.union(older))
    identities = [lake.identity(table) for table in (SWIPES, PROFILES, PROFILE_HISTORY)]
    assert rows(SWIPES, "client_time") == [(None,)]

    db.execute("UPDATE profiles SET paused = true WHERE id = %s", [bob.id])
    world.swipe(bob, ann)
    run_jobs(settings, ["ingest"])

    assert rows(SWIPES, "batch", "client_time") == [(0, 1234), (lake.version(SWIPES), None)]
    assert rows(PROFILES, "bio_length", "visible") == [(2, False), (5, True)]
    assert rows(PROFILE_HISTORY, "bio_length", "revision", "visible") == [
        *((2, 0, True), (2, 1, True), (2, 2, False)),
        *((5, 0, True), (5, 1, True)),
    ]
    assert identities == [lake.identity(table) for table in (SWIPES, PROFILES, PROFILE_HISTORY)]
    assert not any(run_jobs(settings, ["ingest"])["ingest"].values())
