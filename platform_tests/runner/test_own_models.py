"""The runner, through models that a user drops into a folder."""

from datetime import date
from decimal import Decimal

import pytest

from nightaudit.errors import NightauditError, SettingsError
from nightaudit.lake import findings


@pytest.fixture
def write(home):
    def write(name, text):
        (path := home.path / "models" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    home.configure('[models]\npath = "models"')
    return write


def how(built):
    return {each.name: each.how for each in built}


def test_a_query_alone_becomes_a_table_and_is_skipped_until_something_changes(home, write):
    write("first.sql", "select min(day) as day, sum(1) as days, 1.50 as rate from {{ ref('settings.calendar') }};")
    write("Finance/second.sql", "select day from {{ ref('custom.first') }} -- the first day")

    assert set(how(home.build("finance.second")).values()) == {"whole"}
    assert home.rows("select * from custom.first") == [(date(1990, 1, 1), 25933, Decimal("1.5"))]
    assert set(how(home.build("finance.second")).values()) == {"unchanged"}

    write("first.sql", "select max(day) as day from {{ ref('settings.calendar') }}")
    home.build("finance.second")
    assert home.rows("select * from custom.first, finance.second") == [(date(2060, 12, 31),) * 2]


def test_a_failed_check_keeps_the_last_good_rows_and_holds_up_only_what_reads_them(home, write):
    write("stays.sql", "select 'A' as property_id")
    write("stays.yml", "key: [property_id]")
    write("reader.sql", "select count(*) as stays from {{ ref('custom.stays') }}")
    write("other.sql", "select 1 as version")
    home.build("custom.reader", "custom.other")

    write("stays.sql", "select 'B' as property_id union all select 'B'")
    write("other.sql", "select 2 as version")
    with pytest.raises(NightauditError, match=r"custom.stays was not published.*key_is_unique.*: B"):
        home.build("custom.reader", "custom.other")
    assert home.rows("select * from custom.stays, custom.reader, custom.other") == [("A", 1, 2)]
    assert {each.check for each in findings.failing(home.lake)} == {"key_is_unique", "builds"}

    write("stays.sql", "select 'B' as property_id")
    home.build("custom.reader")
    assert findings.failing(home.lake) == []


def test_a_warning_publishes_and_shows_no_guest_details(home, write):
    write("guests.sql", "select 'A' as property_id, 'marker@example.com' as email")
    write("guests.yml", "tests: {known: {accepted_values: {column: email, values: [x]}, severity: warn}}")
    home.build("custom.guests")

    (finding,) = findings.failing(home.lake)
    assert finding.failures == 1
    assert "marker" not in finding.detail
    assert home.rows("select property_id from custom.guests") == [("A",)]


def test_an_engines_error_does_not_quote_the_value(home, write):
    write("bad.sql", "select cast(name as integer) as number from (values ('Marker O''Name')) as given(name)")
    with pytest.raises(NightauditError, match=r"bad\.sql.*Could not convert") as raised:
        home.build("custom.bad")
    assert "Name" not in str(raised.value)


def test_a_model_whose_file_is_gone_is_dropped_with_its_rows(home, write):
    write("copy.sql", "select 1 as one")
    home.build("custom.copy")
    (home.path / "models" / "copy.sql").unlink()
    home.build("settings.calendar")

    assert "custom.copy" not in home.lake.names()
    assert not list(home.lake.folder.glob("warehouse/custom*/**/*.parquet"))


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"a.sql": "select * from {{ ref('settings.calender') }}"}, r"a\.sql.*did you mean 'settings.calendar'"),
        ({"a.sql": "select dya from {{ ref('settings.calendar') }}"}, r"a\.sql.*dya"),
        ({"a.sql": "selec 1"}, r"a\.sql.*syntax error"),
        ({"a.sql": "select 1;\nselect {{ 2"}, r"a\.sql, line 2"),
        ({"a.sql": "select 1; select 2"}, r"a\.sql.*one select"),
        ({"a.sql": "from {{ ref('custom.b') }}", "b.sql": "from {{ ref('custom.a') }}"}, r"circle.*a\.sql.*b\.sql"),
        ({"a.sql": "select 1 as one", "a.yml": "keys: [one]"}, r"(?s)a\.yml.*did you mean 'key'"),
        ({"a.sql": "select 1 as one", "a.yml": "key: [ones]"}, r"a\.sql.*'ones'"),
        ({"a.sql": "select 1 as one", "a.yml": "columns: {one: {type: txet}}"}, r"a\.sql.*unknown type 'txet'"),
        ({"a.sql": "select 1 as n", "a.yml": "rebuild: {by: [n], inputs: {clean.room: [n]}}"}, r"a\.sql.*clean\.room"),
        ({"a.sql": "select 1 as one, 2 as One"}, r"a\.sql.*2 columns called 'one'"),
        ({"a.sql": "select {{ 1 / 0 }}"}, r"a\.sql.*by zero"),
        ({"my model.sql": "select 1"}, r"my model\.sql.*letters"),
        ({"settings/calendar.sql": "select 1"}, r"calendar\.sql.*already"),
    ],
)
def test_a_mistake_names_the_file(home, write, written, message):
    for name, text in written.items():
        write(name, text)
    with pytest.raises(SettingsError, match=message):
        home.build()
