"""Hotels split at a cutoff merge back to what their books held."""

from collections import Counter
from datetime import date, timedelta

import boto3
import pytest

from nightaudit.clock import Clock, DateRange
from nightaudit.files import FileError, list_files
from nightaudit.sandbox.bookings_file import chain_from_file
from nightaudit.sandbox.ohip import gateway
from nightaudit.sandbox.sample import SampleHotel, sample_chain
from platform_tests.legacy.migration import migrate_and_sync, split, totals
from platform_tests.sandbox.real_bookings import FILE

pytestmark = pytest.mark.slow


def test_a_slice_of_the_real_bookings_merges_back_exactly(home, shared):
    august = DateRange(date(2016, 8, 1), date(2016, 8, 31))
    chain = chain_from_file(shared / FILE, Clock(), august, every=10)
    expected = {
        hotel.id: (len(books), sum(each.stay_nights for each in books), sum(each.room_revenue for each in books))
        for hotel in chain.hotels.values()
        for books in [hotel.bookings.values()]
    }
    migrate_and_sync(home, chain, {"RESORT": date(2016, 8, 15), "CITY": date(2016, 8, 21)})
    assert totals(home) == expected
    classes = home.rows("select distinct legacy_class from processed.reservations order by 1")
    assert classes == [("future",), ("legacy",), ("overlap",), (None,)]


def test_sync_reads_an_export_on_s3_and_keeps_it_when_a_file_is_lost(home, s3):
    today = Clock().today("Europe/London")
    chain = sample_chain(Clock(), start=today - timedelta(days=30), hotels=[SampleHotel("LON", rooms=6)], seed=3)
    cutoff, until = today - timedelta(days=12), today - timedelta(days=2)
    revenue = Counter()
    for booking in chain.hotels["LON"].bookings.values():
        revenue.update({night.day: night.rate for night in booking.nights if booking.is_live and night.day <= until})
    settings = split(home, chain, {"LON": cutoff}).replace(str(home.path / "export"), "s3://old-system/export")
    client = boto3.client("s3")
    client.create_bucket(Bucket="old-system")
    for path in home.path.glob("export/*/*.csv"):
        client.upload_file(str(path), "old-system", path.relative_to(home.path).as_posix())

    def report():
        sql = "select stay_date, room_revenue from reports.daily_performance where room_revenue <> 0 and stay_date <= ?"
        return dict(home.rows(sql, until))

    with gateway(chain) as ohip:
        home.configure(settings + ohip.toml(requests_per_second=10_000))
        first = home.run("sync")
        assert first.returncode == 0, first.stderr
        assert report() == +revenue

        client.delete_object(Bucket="old-system", Key="export/rooms/LON.csv")
        second = home.run("sync")
    assert second.returncode == 1
    assert "s3://old-system/export/rooms" in second.stderr
    assert report() == +revenue


def test_a_location_on_s3_is_one_file_or_one_folder(s3):
    client = boto3.client("s3")
    client.create_bucket(Bucket="listing")
    for key in ("rooms/", "rooms/_SUCCESS", "rooms/property_id=A/0.csv", "rooms_old/0.csv", "rooms.csv"):
        client.put_object(Bucket="listing", Key=key, Body=key.encode())

    def listed(location):
        return [(file.name, file.read()) for file in list_files(location)]

    assert listed("s3://listing/rooms/") == [("property_id=A/0.csv", b"rooms/property_id=A/0.csv")]
    assert listed("s3://listing/rooms.csv") == [("rooms.csv", b"rooms.csv")]
    with pytest.raises(FileError, match="Cannot list s3://no-such-bucket/rooms"):
        listed("s3://no-such-bucket/rooms")
