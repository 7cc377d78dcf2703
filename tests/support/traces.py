"""Searching whole stores for anything that is left of a person."""

from psycopg import sql
from pyarrow import parquet


def forms(person_id, *texts):
    """The bytes that an id can be stored as, and those of any other telling texts."""
    as_integer = [person_id.to_bytes(8, order) for order in ("little", "big")]
    return [str(person_id).encode(), *as_integer, *(text.encode() for text in texts)]


def in_postgres(db, needles):
    """The tables that hold any of them, in any column. A row's text shows bytea as hex."""
    texts = [needle.decode() for needle in needles if needle.isascii() and 0 not in needle]
    patterns = [f"%{text}%" for text in texts + [needle.hex() for needle in needles]]
    tables = db.execute(
        "SELECT relname FROM pg_class WHERE relkind IN ('r', 'p', 'm') AND NOT relispartition"
        " AND relnamespace = 'public'::regnamespace"
    ).fetchall()
    query = sql.SQL("SELECT 1 FROM {} whole_row WHERE whole_row::text LIKE ANY(%s)")
    return {
        table
        for (table,) in tables
        if db.execute(query.format(sql.Identifier(table)), [patterns]).fetchone()
    }


def in_redis(redis, needles):
    """The keys whose name or value holds any of them."""
    readers = {
        b"string": lambda key: [redis.get(key)],
        b"hash": lambda key: [part for item in redis.hgetall(key).items() for part in item],
        b"set": redis.smembers,
        b"none": lambda key: [],
    }
    return {
        key
        for key in redis.scan_iter()
        for part in [key, *readers[redis.type(key)](key)]
        if any(needle in (part or b"") for needle in needles)
    }


def in_files(folder, needles):
    """The files that hold any of them, whether or not a Delta table still uses the file."""
    return {
        str(path.relative_to(folder))
        for path in folder.rglob("*")
        if path.is_file() and any(needle in _contents(path) for needle in needles)
    }


def _contents(path):
    if path.suffix != ".parquet":
        return path.read_bytes()
    columns = (
        parquet.ParquetFile(path).read().columns
    )  # uncompressed, with lists and blobs as bytes
    buffers = (
        buffer for column in columns for chunk in column.chunks for buffer in chunk.buffers()
    )
    return b"".join(buffer.to_pybytes() for buffer in buffers if buffer)
