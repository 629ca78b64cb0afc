import csv
import gzip
import io
from dataclasses import replace
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nightaudit.files import FileError, Layout, fingerprint, list_files, read_bytes, read_file

LAYOUT = Layout(required=["id", "name"], optional=["city"], setting="feed.columns", encoding_setting="feed.encoding")
CLEAN = "id|name|city\n007|Zoë|Bath\n8|Al|\n"


def read(text, **changes):
    return read_bytes(text if isinstance(text, bytes) else text.encode(), "feed.csv", replace(LAYOUT, **changes))


def rows(sheet):
    return [tuple(row.values()) for row in sheet.rows.to_pylist()]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("|", ";"),
        CLEAN.replace("|", "\t"),
        CLEAN.replace("\n", "|\n"),
        'id, name, city\n"007", "Zoë" , "Bath"\n8, Al, NULL\n',
        " City ,NAME,I_D,notes\nBath,Zoë,007,x\n,Al,8,y\n",
        "Guests, by name\n\n" + CLEAN + "\n||\n  \n",
        "id|name|city\n007|Zoë|Bath\nid|name|city\n8|Al|\n",
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    sheet = read(saved)
    assert [row[1:] for row in rows(sheet)] == [("007", "Zoë", "Bath"), ("8", "Al", None)]
    assert not sheet.set_aside


def test_lines_are_counted_as_an_editor_shows_them():
    sheet = read('Title\nid|name|city\n1|"a|\nb"|x\n\n2|short\n3|too|many|fields\n4|d|y\n')
    assert rows(sheet) == [(3, "1", "a|\nb", "x"), (8, "4", "d", "y")]
    assert sheet.set_aside.to_pylist() == [
        {"file_line": 6, "reason": "2 fields where the header has 3", "text": "2|short"},
        {"file_line": 7, "reason": "4 fields where the header has 3", "text": "3|too|many|fields"},
    ]


def test_stray_quotes_stay_in_the_name_and_swallow_no_rows():
    names = ['"Bob', "Al", 'Ann"', 'O"Brien', '"Doc" Jones', 'Jo "Red" Li', '"']
    sheet = read("id|name|city\n" + "".join(f"{n}|{name}|x\n" for n, name in enumerate(names)))
    assert sheet.rows["name"].to_pylist() == names


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.lists(st.text('a é"|,\n', max_size=4), min_size=5, max_size=5), max_size=5),
    st.sampled_from("|,"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_what_a_csv_writer_wrote_comes_back(records, separator, quoting):
    written = io.StringIO()
    numbered = [[str(number), *record] for number, record in enumerate(records)]
    csv.writer(written, delimiter=separator, quoting=quoting).writerows([["id", "name", "city", *"xyz"], *numbered])
    sheet = read(written.getvalue(), keep_others=True)
    assert [row[1:] for row in rows(sheet)] == [tuple(v.strip() or None for v in row) for row in numbered]


@pytest.mark.parametrize("text", ["id|name\n", "id|name"])
def test_a_header_alone_is_a_file_without_rows(text):
    sheet = read(text)
    assert (sheet.rows.column_names, len(sheet.rows)) == (["file_line", "id", "name", "city"], 0)
    assert sheet.found == {"id", "name"}


def test_settings_map_headers_and_name_the_encoding():
    data = "id|name|Guest\n1|other|Zoë\n".encode("cp1252")
    sheet = read(data, headers={"NAME": "guest"}, encoding="cp1252", keep_others=True)
    assert sheet.rows.to_pylist() == [{"file_line": 2, "id": "1", "name": "Zoë", "city": None, "name_2": "other"}]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("", "is empty"),
        ("id|city\n1|x\n", "has no column name. .* feed.columns.name"),
        ("1|Al|x\n", "has no header"),
        ("id|name|NAME\n", "more than one column name"),
        (CLEAN.encode("cp1252"), "line 2, is not utf-8 text.* feed.encoding"),
        (CLEAN.encode("utf-16-le").replace(b"\xeb", b"e"), "zero bytes"),
        (CLEAN + "9|Cu", "cut off.* line 4"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cut off"),
        (b"PK\x03\x04...", "Excel workbook"),
        (b"PAR1...", "not a whole, readable Parquet file"),
        pytest.param(CLEAN * 99, "larger than the limit", id="large"),
        pytest.param(gzip.compress(CLEAN.encode() * 99), "larger than the limit", id="large when unpacked"),
    ],
)
def test_an_unreadable_file_is_refused_with_the_cause(saved, message):
    with pytest.raises(FileError, match=f"^feed.csv.*{message}"):
        read(saved, max_bytes=1000)


def test_ids_that_a_spreadsheet_formatted_get_their_digits_back():
    ids = {"1234.0": "1234", "1,234,000": "1234000", "12\u00a0345": "12345", "007": "007", "1234.1": "1234.1"}
    sheet = read("id|name\n" + "".join(f"{id}|{id}\n" for id in ids), ids=["id"])
    assert dict(zip(sheet.rows["name"].to_pylist(), sheet.rows["id"].to_pylist(), strict=True)) == ids


def test_an_overlong_field_sets_its_row_aside():
    sheet = read(CLEAN, max_field=3)
    assert rows(sheet) == [(3, "8", "Al", None)]
    assert sheet.set_aside["reason"].to_pylist() == ["city is longer than the limit of 3 characters"]


def test_a_folder_written_by_spark_is_read_with_its_partition_columns(tmp_path):
    (tmp_path / "city=St%20Ives").mkdir()
    (tmp_path / "_SUCCESS").touch()
    typed = pa.table({"ID": [7.0, float("nan")], "name": [date(2025, 3, 4), None], "tags": [["a"], []]})
    pq.write_table(typed, tmp_path / "city=St%20Ives" / "part-0.parquet")
    (file,) = list_files(tmp_path)
    assert rows(read_file(file, replace(LAYOUT, keep_others=True))) == [
        (1, "7", "2025-03-04", "St Ives", "[a]"),
        (2, None, None, "St Ives", "[]"),
    ]


def test_the_fingerprint_follows_the_files(tmp_path):
    (tmp_path / "a.csv").write_text("id|name\n")
    before = fingerprint(list_files(tmp_path))
    assert fingerprint(list_files(tmp_path / "a.csv")) == before
    (tmp_path / "a.csv").write_text("id|name\n1|Al\n")
    assert fingerprint(list_files(tmp_path)) != before
    with pytest.raises(FileError, match="no file or folder"):
        list_files(tmp_path / "absent")


def test_long_ids_that_pandas_stored_as_floats_keep_their_digits():
    file = io.BytesIO()
    pq.write_table(pa.table({"id": [12345678901.0, float("nan"), 0.5], "name": ["a", "b", "c"]}), file)
    assert read(file.getvalue()).rows["id"].to_pylist() == ["12345678901", None, "0.5"]
