"""Reading files as people have them, and saying on which line they go wrong."""

import csv
import gzip
import io

import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infra.errors import MatchdeckError
from matchdeck.importing.reading import delimited
from matchdeck.importing.reading.columns import optional, text
from matchdeck.importing.reading.rows import Column
from matchdeck.importing.reading.source import Options, Source
from tests.support.files import write

COLUMNS = {"subject": Column(), "birth_date": Column(), "bio": optional(text(100))}
PLAIN = "subject,birth_date,bio\n007,1990-06-15,Zoé\n8,1991-01-01,\n"
EXPECTED = [("007", "1990-06-15", "Zoé"), ("8", "1991-01-01", None)]


def read(path, **options):
    source = Source(path, COLUMNS, Options(**options))
    found = {}
    for rows in source.read():
        cells = zip(
            *(rows[name].to_pylist() for name in ("subject", "birth_date", "bio")), strict=True
        )
        found.update(zip(rows.lines.tolist(), cells, strict=True))
    source.accept()
    return found


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", " , "),
        PLAIN.replace(",", ", ").replace("Zoé", '"Zoé"').replace("01, ", '01,  ""'),
        PLAIN.replace("01,", "01,NA"),
        PLAIN.replace("01,", "01,NaN"),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", ",\n"),
        PLAIN.replace("\n8", "\n\n  \n,,\n8") + "\n,,\n",
        PLAIN.replace("subject,birth_date,bio", '"SUBJECT",Date of birth, Bio'),
        PLAIN.removesuffix(",\n"),
        "\ufeff" + PLAIN,
        'Members, 2024;"all\n\nsep=,\n' + PLAIN,
        gzip.compress(PLAIN.encode(), mtime=0),
    ],
)
def test_one_table_in_many_forms(tmp_path, content):
    assert list(read(write(tmp_path, content)).values()) == EXPECTED


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_by_the_user_and_never_guessed(tmp_path, encoding):
    path = write(tmp_path, PLAIN.encode(encoding))
    with pytest.raises(MatchdeckError, match="--encoding"):
        read(path)
    assert list(read(path, encoding=encoding).values()) == EXPECTED


def test_parquet_is_known_by_its_content_and_counts_rows(tmp_path):
    table = pa.table({"Subject": [7, None], "birth_date": ["x", "y"], "bio": ["a", ""]})
    pyarrow.parquet.write_table(table, tmp_path / "export")
    assert read(tmp_path / "export", skip_bad_rows=True)[1] == ("7", "x", "a")
    with pytest.raises(MatchdeckError, match="row 2: subject is empty"):
        read(tmp_path / "export")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        ("a,b\n1,2\n", "no header with the columns subject, birth_date"),
        ("subject,bio\n1,2\n", "no column named birth_date"),
        ("subject,birth_date,Birth Date\n", "two columns for birth_date"),
        (b"PK\3\4rest", "Save the table as CSV"),
        (b"PAR1 and no more", "cannot be read"),
        (gzip.compress(PLAIN.encode(), mtime=0)[:-12], "cannot be read"),
        (PLAIN + '9,x,"open\n10,y,z\n', "a quote on line 4 is never closed"),
        (PLAIN + '9,x,"open', "a quote on line 4 is never closed"),
        (PLAIN + "9,x,a,b\n,y\n", "line 4: it has more fields.*line 5: subject is empty"),
        (PLAIN + "9,x,a,b\n" * 2000, "more fields than the header"),
        (PLAIN + "9,x," + "long" * 3_000_000, "longer than 4 MB"),
        (PLAIN + "9\n" * 8, "line 4, .*line 8 and 3 more: birth_date is empty"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_refusal_is_one_line_with_the_cause(tmp_path, content, cause):
    with pytest.raises(MatchdeckError, match=cause) as refusal:
        read(write(tmp_path, content))
    assert "\n" not in str(refusal.value)


def test_where_text_is_quoted_only_a_bare_na_is_missing(tmp_path):
    as_r_writes = '"subject","birth_date","bio"\n"NA",1990-06-15,"NA"\n"8",1991-01-01,NA\n'
    assert read(write(tmp_path, as_r_writes)) == {2: ("NA", "1990-06-15", "NA"), 3: EXPECTED[1]}
    with pytest.raises(MatchdeckError, match="line 4: subject is empty"):
        read(write(tmp_path, as_r_writes + "NA,1991-01-01,NA\n"))


cell = st.text('ab,;"\n é', min_size=1, max_size=8).map(lambda text: f"x{text}x")


@given(
    rows=st.lists(st.lists(cell, min_size=3, max_size=4) | st.just([]), max_size=40),
    delimiter=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n"]),
)
def test_every_row_keeps_its_text_and_its_line(tmp_path, monkeypatch, rows, delimiter, ending):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 128)
    file = io.StringIO()
    writer = csv.writer(file, delimiter=delimiter, lineterminator=ending)
    writer.writerow(["subject", "birth_date", "bio"])
    expected, overlong = {}, []
    for row in rows:
        line = file.getvalue().count("\n") + 1
        writer.writerow(row)
        if len(row) == 3:
            expected[line] = tuple(row)
        elif row:
            overlong.append(line)
    path = write(tmp_path, file.getvalue())
    assert read(path, skip_bad_rows=True) == expected
    if overlong:
        with pytest.raises(MatchdeckError, match=", ".join(f"line {n}" for n in overlong[:5])):
            read(path)


@given(rows=st.lists(st.lists(cell, min_size=3, max_size=3), max_size=40), pad=st.integers(1, 3))
def test_spaces_before_quotes_are_not_text(tmp_path, monkeypatch, rows, pad):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 256)
    quoted = [['"{}"'.format(cell.replace('"', '""')) for cell in row] for row in rows]
    lines = [f",{' ' * pad}".join(row) for row in [[*COLUMNS], *quoted]]
    assert list(read(write(tmp_path, "\n".join(lines))).values()) == list(map(tuple, rows))
