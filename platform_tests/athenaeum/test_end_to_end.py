import json
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import dagster as dg
import pytest

from nightaudit.athenaeum.sync import sync
from nightaudit.clock import Clock, ManualClock
from nightaudit.orchestration.platform import definitions
from nightaudit.sandbox.bookings_file import chain_from_file
from nightaudit.sandbox.ohip import gateway
from nightaudit.sandbox.sample import SampleHotel, sample_chain
from nightaudit.sandbox.sftp import athenaeum_server
from platform_tests.athenaeum.hotel import booking
from platform_tests.waiting import free_port

START = date(2025, 3, 20)
TIE = "reports.athenaeum_postings"


def by_the_books(hotel):
    """Rooms occupied and total revenue of each closed day."""
    rooms, revenue = Counter(), Counter()
    for stay in (each for each in hotel.bookings.values() if each.is_live):
        revenue.update({night.day: night.rate + night.food + night.other for night in stay.nights})
        if not any(sharer < stay.id for sharer in stay.sharers):
            rooms.update({night.day: stay.rooms for night in stay.nights[: stay.stay_nights]})
    return [(day, rooms[day], revenue[day]) for day in sorted(revenue) if day < hotel.today]


@pytest.mark.slow
@pytest.mark.parametrize("snapshots", [False, True], ids=["changes", "snapshots"])
def test_the_report_follows_the_hotels_books_from_day_to_day(home, snapshots):
    clock = ManualClock(datetime(2025, 3, 31, 9, tzinfo=UTC))
    chain = sample_chain(clock, START, [SampleHotel("ATH", rooms=25)])
    with athenaeum_server([chain.hotels["ATH"]], START, snapshots=snapshots) as server:
        home.configure(chain.properties_toml(START, "athenaeum") + server.toml())
        for _ in range(2):
            load = sync(home.settings, home.lake, None, clock)
            home.build(TIE, "clean.rejected", clock=clock)
            report = "select stay_date, rooms_occupied, total_revenue from reports.daily_performance order by 1"
            assert home.rows(report) == by_the_books(chain.hotels["ATH"])
            assert not (load.problems or home.rows("from clean.rejected") or any(f.failures for f in load.findings))
            clock.advance(days=3)


@pytest.mark.slow
@pytest.mark.timeout(1200)
def test_the_real_city_hotel_adds_up_to_the_reference_figures(home, shared):
    clock, start = ManualClock(datetime(2017, 9, 20, 12, tzinfo=UTC)), date(2015, 7, 1)
    chain = chain_from_file(shared / "data/hotel-bookings/hotel_bookings.csv.gz", clock)
    with athenaeum_server([chain.hotels["CITY"]], start) as server:
        home.configure(chain.properties_toml(start, "athenaeum", only=["CITY"]) + server.toml())
        assert not sync(home.settings, home.lake, None, clock).problems
    home.build(TIE, "clean.reservations", clock=clock)
    assert home.rows("select count(*) from clean.reservations") == [(79_330,)]
    totals = "select sum(rooms_occupied), sum(room_revenue) from reports.daily_performance"
    assert home.rows(totals) == [(135_153, Decimal("14394410.18"))]


@pytest.mark.slow
def test_opera_is_refreshed_while_athenaeum_is_down(home):
    start = Clock().today("Europe/London") - timedelta(days=3)
    chain = sample_chain(Clock(), start, [SampleHotel("LON", rooms=8), SampleHotel("ATH", rooms=8)])
    properties = chain.properties_toml(start, only=["LON"]) + chain.properties_toml(start, "athenaeum", only=["ATH"])
    down = f'[athenaeum]\nsource = "sftp://reports@127.0.0.1:{free_port()}/"\npassword = "secret"\n'
    with gateway(chain) as ohip:
        home.configure(f"start_date = {start}\n{properties}{down}{ohip.toml(requests_per_second=1000)}")
        run = home.run("sync")
    assert run.returncode == 1
    assert "Cannot connect to 127.0.0.1" in run.stderr and "Traceback" not in run.stderr
    report = "select property_id, is_complete, rooms_occupied from reports.daily_performance where stay_date = ?"
    _, occupied, _ = by_the_books(chain.hotels["LON"])[0]
    assert sorted(home.rows(report, start)) == [("ATH", False, None), ("LON", True, occupied)]


def test_the_sensor_asks_for_a_run_until_the_files_are_loaded(ath, server):
    repository = definitions(ath.home.settings).get_repository_def()
    opened = []
    server.on_open = opened.append

    def tick(cursor):
        with dg.build_sensor_context(instance, cursor, repository_def=repository) as context:
            result = repository.get_sensor_def("athenaeum_files").evaluate_tick(context)
        return len(result.run_requests), result.cursor

    with dg.DagsterInstance.ephemeral() as instance:
        runs, cursor = tick(None)
        assert (runs, tick(cursor)[0], opened) == (1, 0, [])
        assert tick(json.dumps(json.loads(cursor) | {"at": 0}))[0] == 1
        ath.sync()
        assert tick(None)[0] == 0
        ath.bookings(1, booking("RESENT"))
        assert tick(cursor)[0] == 1
