"""From the sandbox's OHIP to targets and the lake: through the flows, the command and the sensors."""

import json
import subprocess
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import dagster as dg
import pytest

from nightaudit.clock import Clock, ManualClock
from nightaudit.flows import events_lake
from nightaudit.flows.events import Poller, follow_now
from nightaudit.orchestration.platform import definitions
from nightaudit.resequencer.capture import capture
from nightaudit.resequencer.dispatch import dispatch
from nightaudit.resequencer.queue import Queue
from nightaudit.resequencer.systems import set_system
from nightaudit.sandbox.books import Chain
from nightaudit.sandbox.ohip import Fault, gateway
from platform_tests.home import BIN
from platform_tests.resequencer.parts import START, Desk, event
from platform_tests.waiting import eventually

POLL = "getBusinessEventsByExternalSystem"


@pytest.fixture
def clock():
    return ManualClock(START)


@pytest.fixture
def chain(clock):
    chain = Chain(clock)
    chain.add_hotel("LON", timezone="Europe/London", currency="GBP", rooms=9)
    chain.add_hotel("NYC", timezone="America/New_York", currency="USD", rooms=9)
    return chain


@pytest.fixture
def ohip(chain):
    with gateway(chain, external_systems=("CRM", "LAKE")) as served:
        yield served


@pytest.fixture
def queue(home, chain, ohip, clock):
    toml = chain.properties_toml(clock.today("UTC")) + ohip.toml(attempts=1)
    with Queue(home.configure(f"{toml}[events]\nretries = 0\n"), clock) as opened:
        yield opened


def take(queue):
    with Poller(queue.settings, queue.clock) as poll:
        return capture(queue, poll, seconds=600)


def deliver_to_lake(queue):
    take(queue)
    queue.clock.advance(seconds=30)
    return dispatch(queue, "LAKE", events_lake.LakeEndpoint(queue.settings, queue.clock))


def book(chain, hotel="LON", **more):
    return chain.hotels[hotel].book(chain.clock.today("UTC") + timedelta(days=3), nights=2, rate="100.00", **more)


def test_a_long_backlog_drains_within_the_gateways_limit(queue, ohip):
    set_system(queue, "CRM")
    for id in range(310 * 20):
        ohip.events.push("CRM", event(id))
    captured = take(queue)
    assert (captured.events, captured.problems, ohip.calls["getToken"]) == (6200, [], 1)


def test_named_hotels_are_polled_one_by_one(home, queue, chain, ohip, clock):
    book(chain, "LON"), book(chain, "NYC")
    settings = home.configure(home.file.read_text() + '[events.systems.CRM]\nhotels = ["NYC"]')
    with Queue(settings, clock) as by_hotel:
        take(by_hotel)
        assert Desk(by_hotel).column("hotel_id") == ["NYC"]
    assert (ohip.calls["getBusinessEvents"], ohip.calls[POLL]) == (2, 0)


@pytest.mark.parametrize(("fault", "gaps"), [("cut_off", 1), (504, 1), (429, 0)])
def test_a_failed_poll_is_not_repeated_and_is_a_gap_if_events_may_have_gone(queue, ohip, fault, gaps):
    set_system(queue, "CRM")
    ohip.events.push("CRM", event(1))
    ohip.inject(Fault(fault, operation=POLL))
    captured = take(queue)
    assert (captured.events, len(captured.problems), Desk(queue).status().gaps_today) == (0, 1, gaps)


def test_refused_credentials_are_not_tried_again_for_ten_minutes(queue, ohip, clock):
    set_system(queue, "CRM")
    ohip.inject(Fault(401, operation="getToken"))
    with Poller(queue.settings, clock) as poll:
        for minutes, is_refused in [(0, True), (9, True), (1, False)]:
            clock.advance(minutes=minutes)
            assert bool(capture(queue, poll).problems) == is_refused


def test_the_lake_gets_each_event_once_and_none_of_its_values(home, queue, chain):
    set_system(queue, "LAKE", endpoint="lake:")
    guest = chain.add_guest(first_name="Ada", last_name="Lovelace")
    booking = book(chain, guest_id=guest.id)
    deliver_to_lake(queue)
    Desk(queue).sql("update ohip_oic_business_events_q_tab set status = 'P'")
    assert deliver_to_lake(queue).events == 2
    assert home.rows(
        f"select action_type, reservation_ids, profile_ids from {events_lake.EVENTS} order by delivery, position"
    ) == [("NEW PROFILE", [], [guest.id]), ("NEW RESERVATION", [booking.id], [])]
    everything = str(home.rows(f"select * from {events_lake.EVENTS}"))
    assert "FIRST NAME" in everything and "Lovelace" not in everything


def test_the_lakes_table_is_compacted_as_it_grows(home, queue, ohip, monkeypatch):
    monkeypatch.setattr(events_lake, "DELIVERIES_PER_COMPACTION", 5)
    set_system(queue, "LAKE", endpoint="lake:", max_records=1)
    for id in range(5):
        ohip.events.push("LAKE", event(7, primaryKey=str(id)))
    assert deliver_to_lake(queue).events == 5
    assert home.rows(f"select primary_key from {events_lake.EVENTS} order by delivery") == [(id,) for id in "01234"]
    assert len(list(home.lake.find(events_lake.EVENTS).scan().plan_files())) == 1


def test_a_property_whose_refetch_fails_is_tried_again_later_and_alone(home, queue, chain, ohip, clock):
    set_system(queue, "LAKE", endpoint="lake:")
    london, york = book(chain, "LON"), book(chain, "NYC")
    deliver_to_lake(queue)
    ohip.inject(Fault(500, times=99, when=lambda request: request.headers.get("x-hotelid") == "NYC"))
    fetched = "select reservation_id from etl_gp_raw_opera.reservations order by property_id"
    assert events_lake.refetch_named(home.settings, home.lake, clock).problems
    assert home.rows(fetched) == [(london.id,)]
    assert not events_lake.is_refetch_due(home.settings, home.lake, clock)

    ohip.clear_faults()
    clock.advance(minutes=1)
    assert events_lake.is_refetch_due(home.settings, home.lake, clock)
    load = events_lake.refetch_named(home.settings, home.lake, clock)
    assert (load.problems, load.facts["reservations named"]) == ([], 1)
    assert home.rows(fetched) == [(london.id,), (york.id,)]
    assert not events_lake.is_refetch_due(home.settings, home.lake, clock)


class TestInRealTime:
    @pytest.fixture
    def clock(self):
        return Clock()

    @staticmethod
    def end_parking(queue):
        then = datetime.now(UTC) - timedelta(seconds=30)
        Desk(queue).sql(f"update ohip_oic_business_events_q_tab set creation_timestamp = '{then:%F %T}'")

    def test_the_demos_pass_needs_no_wait(self, home, queue, chain):
        set_system(queue, "LAKE", endpoint="lake:")
        book(chain)
        followed = follow_now(home.settings)
        assert (followed.captured, followed.delivered, followed.refetched, followed.problems) == (2, 2, 2, [])

    @pytest.mark.slow
    def test_an_operator_sets_runs_skips_and_purges(self, home, queue, ohip, target):
        assert home.run("events", "set", "CRM", "--parking-time", 5).returncode == 2
        assert home.run("events", "set", "CRM", "--endpoint", target.url).returncode == 0
        for id in (3, 1, 2):
            ohip.events.push("CRM", event(id, id))
        take(queue)
        self.end_parking(queue)
        target.answers += [(422, {"failedBusinessEventId": "2"})]
        halted = home.run("events", "run", "--until-idle")
        assert halted.returncode == 1 and "CRM has halted. Event 2 failed" in halted.stdout
        assert "s3cret" not in halted.stdout + halted.stderr

        assert "Event 2 of CRM is set aside" in home.run("events", "skip", "CRM").stdout
        done = home.run("events", "run", "--until-idle")
        assert done.returncode == 0 and "CLOSED" in done.stdout
        assert target.groups == [["1", "2", "3"], ["3"]]
        assert home.run("events", "purge").stdout == "Events purged: 0.\n"

    @pytest.mark.slow
    def test_run_serves_until_it_is_told_to_stop(self, home, queue, ohip, target):
        set_system(queue, "CRM", endpoint=target.url)
        ohip.events.push("CRM", event(1))
        command = [BIN / "nightaudit", "events", "run"]
        with subprocess.Popen(command, env=home.environment, stdout=subprocess.PIPE, text=True) as service:
            try:
                eventually(lambda: Desk(queue).status().pending)
                self.end_parking(queue)
                eventually(lambda: target.bodies)
                service.terminate()
                assert (service.communicate(timeout=120)[0], service.returncode) == ("Stopped.\n", 0)
            finally:
                service.kill()
        status = Desk(queue).status()
        assert (status.state, status.gaps_today, status.configuration.call_parent_int) == ("CLOSED", 0, "Y")

    @pytest.mark.slow
    def test_the_sensors_take_a_booking_from_ohip_to_the_models(self, home, queue, chain, ohip, target):
        set_system(queue, "LAKE", endpoint="lake:")
        set_system(queue, "CRM", endpoint=target.url)
        target.answers += [(500, None)]
        book(chain)
        found = definitions(home.settings).get_repository_def()
        with dg.instance_for_test() as instance:

            def tick(name):
                context = dg.build_sensor_context(instance=instance, repository_def=found)
                return found.get_sensor_def(name).evaluate_tick(context)

            def run(job, request):
                config = {"ops": request.run_config.get("ops", {})}
                return found.get_job(job).execute_in_process(config, instance, raise_on_error=False).success

            assert tick("events_capture").skip_message == "Events captured: 4"
            assert tick("events_capture").skip_message == "Events captured: 0"
            assert ohip.calls["getToken"] == 1
            self.end_parking(queue)
            crm, lake = tick("events_dispatch").run_requests
            assert not tick("events_refetch").run_requests
            assert (run("events_delivery", crm), run("events_delivery", lake)) == (False, True)
            assert not tick("events_dispatch").run_requests
            assert len(json.loads(target.bodies[0])["businessEventData"]) == 2
            failing = [each.check_name for each in tick("events_checks").asset_events if not each.passed]
            assert failing == ["no_system_is_halted"]

            (request,) = tick("events_refetch").run_requests
            assert run("events_follow_up", request)
            assert not tick("events_refetch").run_requests
            assert run("events_purge", dg.RunRequest())
        assert home.rows("select sum(room_stay_date_rate_net) from clean.rooms") == [(Decimal(200),)]
