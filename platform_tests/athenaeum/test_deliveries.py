import hashlib
import json

import pytest

from nightaudit.athenaeum.deliveries import Feed
from nightaudit.athenaeum.doctor import diagnose
from nightaudit.clock import DateRange
from nightaudit.errors import SettingsError
from platform_tests.athenaeum.hotel import BOOKINGS, FOLDER, booking, charge, march


def test_every_line_is_kept_as_text_with_its_origin(ath):
    path = ath.bookings(2, booking("007") + "|late's", "8|too short", header=BOOKINGS.lower() + "|Note")
    load = ath.sync()

    good, bad = ath.home.lake.query("from etl_gp_raw_athenaeum.reservations order by file_line").to_pylist()
    assert (good["confirmationnumber"], good["arrivaldate"], good["file_line"]) == ("007", "10/03/2025", 2)
    assert (good["file_name"], good["file_hash"]) == (path.name, hashlib.sha256(path.read_bytes()).hexdigest())
    assert json.loads(good["other_columns"]) == {"note": "late's"}
    assert (bad["file_line"], bad["confirmationnumber"], bad["line_text"]) == (3, None, "8|too short")
    assert not load.problems
    assert "Expected 48 fields" in load.findings[0].detail
    assert ath.complete() == ath.complete("revenues") == [1, 2, 3]


def test_a_missing_or_broken_day_fails_alone_and_is_retried(ath):
    ath.bookings(1).unlink()
    ath.bookings(2, header="CONFIRMATIONNUMBER|STATUS|ARRIVALDATE|DEPARTUREDATE|RESVDATE|UPDATEDON")
    ath.bookings(3, booking("C"))

    missing, broken = ath.sync().problems
    assert missing == "2025-03-01: ATH/ATHdailyBookings/ATH_dailyBookings_20250301.csv is missing."
    assert "20250302.csv has no column STATUSCODE" in broken
    assert "athenaeum.bookings.columns.STATUSCODE" in broken
    assert (ath.complete(), ath.complete("revenues")) == ([3], [1, 2, 3])

    ath.bookings(1, booking("A"))
    ath.bookings(2, booking("B"))
    load = ath.sync()
    assert (load.problems, load.facts["files loaded"]) == ([], 2)
    assert (ath.loaded(), ath.complete()) == ([(1, "A"), (2, "B"), (3, "C")], [1, 2, 3])


def test_a_resent_file_replaces_its_day_unless_it_is_broken_or_gone(ath):
    ath.bookings(1, booking("A"), booking("B"))
    ath.bookings(2, booking("C"))
    gone = ath.bookings(3, booking("D"))
    ath.sync()
    first_load = ath.clock.now()

    ath.clock.advance(hours=1)
    ath.bookings(1, booking("E"))
    ath.upload(ath.bookings(2), f"{BOOKINGS}\n{booking('F')}\nG|CONF".encode())
    gone.unlink()
    (problem,) = ath.sync().problems
    assert "is cut off" in problem and "loaded earlier for that day are kept" in problem
    assert ath.loaded() == [(1, "E"), (2, "C"), (3, "D")]
    assert ath.home.rows("select distinct synced_timestamp from etl_gp_raw_athenaeum.reservations") == [(first_load,)]

    ath.bookings(2)
    assert not ath.sync().problems
    assert ath.loaded() == [(1, "E"), (3, "D")]


def test_only_a_range_or_a_new_mapping_reads_a_loaded_file_again(ath):
    ath.bookings(2, booking("A") + "|Acme", header=BOOKINGS + "|Firm")
    ath.sync()
    version = ath.home.lake.version("etl_gp_raw_athenaeum.reservations")
    assert ath.sync().facts["files loaded"] == 0
    assert ath.home.lake.version("etl_gp_raw_athenaeum.reservations") == version
    assert ath.sync(DateRange(march(2), march(2))).facts["files loaded"] == 2

    ath.configure(FOLDER + 'bookings.columns = { companyname = "firm" }')
    assert ath.sync().facts["files loaded"] == 3
    assert ath.home.rows("select companyname from etl_gp_raw_athenaeum.reservations") == [("Acme",)]


def test_a_day_is_neither_missed_nor_complete_before_its_time(ath):
    ath.bookings(4, booking("A"))
    assert not ath.sync().problems
    assert (ath.loaded(), ath.complete()) == ([(4, "A")], [1, 2, 3])

    ath.clock.advance(hours=17)  # 05:00, an hour after the night audit
    assert not ath.sync().problems
    assert (ath.complete(), ath.complete("revenues")) == ([1, 2, 3, 4], [1, 2, 3])

    ath.clock.advance(hours=4)
    assert ath.sync().problems == ["2025-03-04: ATH/ATHdailyRevenue/ATH_dailyRevenue_20250304.csv is missing."]


def test_a_file_that_grows_while_we_wait_is_not_loaded(ath):
    path = ath.bookings(3, booking("A"))
    path.touch()
    ath.clock.sleep = lambda seconds: seconds > 0 and ath.bookings(3, booking("A"), booking("B"))
    (problem,) = ath.sync().problems
    assert "still being uploaded" in problem
    assert (ath.loaded(), ath.complete()) == ([], [1, 2])


def test_files_that_cannot_be_trusted_are_refused(ath):
    ath.clock.advance(days=3)
    ath.upload(ath.bookings(4), f"{BOOKINGS}\n{booking('A', email='ada@example.or')}".encode())
    ath.bookings(5, "A|CHKIN|03/04/2025|03/25/2025|03/01/2025|03/01/2025||")
    ath.bookings(6, "A|CHKIN", "B|CHKIN")
    ath.revenue(4, charge(1, "A", 4, "12,50"), charge(2, "A", 4, "1.200"))
    ath.upload(ath.revenue(5), b"")
    ath.upload(ath.revenue(6), b"x" * (2**20 + 1))
    ath.configure(FOLDER + "max_file_mb = 1")

    causes = ["looks cut off", "day_first = false", "No row of", 'decimal_mark = ","', "is empty", "limit of 1 MB"]
    for problem, cause in zip(ath.sync().problems, causes, strict=True):
        assert cause in problem
    assert ath.complete() == ath.complete("revenues") == [1, 2, 3]


def test_a_run_that_dies_between_its_commits_is_made_good_by_the_next(ath, monkeypatch):
    ath.bookings(1, booking("A"))
    ath.bookings(2, booking("B"))
    monkeypatch.setattr("nightaudit.athenaeum.loader.BATCH_BYTES", 0)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Feed, "keep_receipts", lambda *_: 1 / 0)
        ath.sync()
    assert (ath.loaded(), ath.complete()) == ([(1, "A")], [])
    ath.sync()
    assert (ath.loaded(), ath.complete()) == ([(1, "A"), (2, "B")], [1, 2, 3])


def test_the_doctor_names_what_to_fix(ath):
    assert [remedy for _, remedy in diagnose(ath.home.settings)] == [None, None, None]
    ath.bookings(3, header="CONFIRMATIONNUMBER|STATUSCODE")
    ath.configure(FOLDER + 'revenue.path = "elsewhere/{date}.csv"')
    _, bookings, revenue = (remedy for _, remedy in diagnose(ath.home.settings))
    assert "no column ARRIVALDATE" in bookings
    assert "Cannot list elsewhere" in revenue


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('source = "sftp://me@127.0.0.1/"', "either `password` or `private_key`"),
        ('source = "sftp://me:hunter2@127.0.0.1/"', "must not hold the password"),
        ('source = "ftp://me@127.0.0.1/"', "sftp://user@host"),
        ('source = "drop"\nhost_key = "yes"', "ssh-ed25519"),
        ('source = "drop"\nrevenue.columns.NETAMMOUNT = "Net"', "did you mean 'NETAMOUNT'"),
        ('source = "drop"\nbookings.path = "today.csv"', "must hold {date}"),
    ],
)
def test_wrong_settings_are_explained(home, keys, message):
    with pytest.raises(SettingsError) as error:
        home.configure(f"[athenaeum]\n{keys}")
    assert message in str(error.value) and "hunter2" not in str(error.value)
