import json

from nightaudit.lake import erased
from nightaudit.resequencer.capture import drain
from nightaudit.resequencer.erasure import ErasedPeople, erase, held
from nightaudit.resequencer.systems import purge
from platform_tests.resequencer.parts import START, event, reply

ADA = {"NAME": "Lovelace", "NOTE": "Lovelace " * 2000}
HERS = [
    event(1, moduleName="Profile", primaryKey="77", details=ADA),
    event(2, primaryKey="900", details=ADA),
    event(3, primaryKey="901", details=ADA | {"GUEST NAME ID": "77"}),
    event(4, moduleName="Cashiering", details=ADA | {"RESV NAME ID": "900"}),
    event(5, moduleName=14, primaryKey="78", details=ADA | {"EMAIL": "Ada@Example.com"}),
]
OTHERS = [
    event(6, primaryKey="77", details={"NAME": "Babbage", "ROOM": "77"}),
    event(7, primaryKey="900", hotelId="NYC", details={"NAME": "Babbage"}),
]
WHO = ({"77"}, {("LON", "900")}, ["ada@example.com"])


def test_nothing_of_an_erased_guest_is_left_in_the_queue_or_the_spool(desk, target, tmp_path):
    desk.receive([event(0, primaryKey="900", details=ADA)])
    desk.dispatch()
    desk.clock.advance(days=8)
    purge(desk.queue)
    desk.receive(HERS[:3] + OTHERS, [event(8, primaryKey="900", createdDateTime="?", details=ADA)])
    drain(desk.queue, lambda feed: reply(*HERS[3:]), seconds=0, every_feed=True)

    assert erase(desk.queue.settings, *WHO) == 6
    assert erase(desk.queue.settings, *WHO) == 0
    on_disk = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert b"Lovelace" not in on_disk
    assert b"Babbage" in on_disk or not desk.queue.database.is_sqlite
    kept = [json.loads(bytes(data)) for data in desk.column("business_events_data") if data]
    assert [item for item in kept if item["businessEvent"]["details"]] == OTHERS
    assert len(kept) == 7


def test_what_is_held_can_be_listed(desk):
    desk.receive(HERS + OTHERS)
    assert sorted(item["businessEventId"]["id"] for item in held(desk.queue.settings, *WHO)) == list("12345")


def test_later_events_lose_their_details_on_arrival(desk, target, home):
    watch = ErasedPeople(home.settings)
    desk.receive(OTHERS, erased=watch)
    keys = [("guest", "opera", "default", "77"), ("reservation", "opera", "LON", "900")]
    erased.begin(home.lake, [*map(erased.Key._make, keys), erased.Key.of_email("ada@example.com")], "request", START)
    desk.receive(HERS, erased=watch)
    desk.dispatch()
    assert target.groups == [list("6712345")]
    assert b"Lovelace" not in target.bodies[0] and target.bodies[0].count(b"Babbage") == 2
