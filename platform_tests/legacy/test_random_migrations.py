"""Seeded stays crowded around each property's cutoff, against a plain reading of the rule, night by night."""

from collections import Counter
from random import Random
from typing import NamedTuple

import pytest

from platform_tests.legacy.export import SECTION, Export
from platform_tests.stays.staged import OPERA, START, Staged, day, hotel

CUTOFFS = {"A": 5, "B": 9, "C": 14}
SETTINGS = "".join(
    [f"start_date = {START}\n", *(hotel(id, 999, cutoff_date=day(c)) for id, c in CUTOFFS.items()), OPERA, SECTION]
)
MODELS = "reports.legacy_unmatched", "reports.daily_performance", "processed.reservations"


class Stay(NamedTuple):
    id: str
    arrival: int
    departure: int
    rate: int
    status: str

    @property
    def is_live(self):
        return self.status in ("confirmed", "checked_in", "checked_out")

    @property
    def paid_days(self):
        return range(self.arrival, max(self.departure, self.arrival + 1)) if self.is_live else ()


class Case(NamedTuple):
    property_id: str
    old: Stay
    new: list[Stay]
    is_mapped: bool


def random_case(random, number):
    def status():
        return random.choice(["confirmed", "checked_in", "checked_out", "checked_out", "cancelled", "no_show"])

    property_id = random.choice(list(CUTOFFS))
    cutoff = CUTOFFS[property_id]
    arrival = cutoff + random.randint(-4, 2)
    old = Stay(f"L{number}", arrival, arrival + random.randint(0, 5), random.randint(1, 500), status())
    new = []
    for part in range(random.choice([0, 1, 1, 1, 2])):
        start = random.choice([old.arrival, max(old.arrival, cutoff), old.arrival + random.randint(-1, 4)])
        end = max(start, old.departure + random.choice([0, 0, -2, -1, 1, 3]))
        new.append(Stay(f"{number}{part}", start, end, random.randint(1, 500), status()))
    return Case(property_id, old, new, bool(new) and random.random() < 0.7)


def expected_of(cases):
    """Rooms and revenue for each booking, under the id it should end with, and date; and who should be listed."""
    rooms, revenue, listed = Counter(), Counter(), set()
    for property_id, old, new, is_mapped in cases:
        cutoff = CUTOFFS[property_id]
        for stay in (old, *new):
            counted = [each for each in stay.paid_days if (each < cutoff) == (stay is old)]
            for each in counted:
                key = property_id, old.id if is_mapped else stay.id, day(each)
                rooms[key] += each < stay.departure
                revenue[key] += stay.rate
            if not is_mapped and len(counted) < len(stay.paid_days):
                listed.add(stay.id)
    return {key: (rooms[key], amount) for key, amount in revenue.items()}, listed


def write_export(home, cases):
    export = Export(home)
    for property_id, (id, arrival, departure, rate, status), new, is_mapped in cases:
        export.stay(id, arrival, departure, rate, property_id, status, [each.id for each in new if is_mapped])
    return export


def assert_merged(home, cases):
    nights, listed = expected_of(cases)
    counted = home.rows("""
        select rooms.property_id, res_id_og, room_stay_date, sum(room_count), sum(room_stay_date_total_net) as amount
        from processed.rooms as rooms join processed.reservations using (res_id)
        group by all having amount <> 0 or sum(room_count) <> 0
    """)
    assert {row[:3]: row[3:] for row in counted} == nights
    assert {id for (id,) in home.rows("select res_id_og from reports.legacy_unmatched")} == listed
    reservations = sum(len(case.new) + (not case.is_mapped) for case in cases)
    assert home.rows("select count(*) from processed.reservations") == [(reservations,)]
    assert not home.rows("""
        select res_id from processed.rooms join processed.reservations using (res_id) group by res_id
        having count_if(room_stay_date_is_check_in_day) <> 1 or count_if(room_stay_date_is_check_out_day) <> 1
            or count_if(room_stay_date_is_stay_day and room_stay_date not between check_in_date and check_out_date) > 0
    """)


@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_every_night_counts_once_before_and_after_the_mapping_is_completed(home, seed):
    home.configure(SETTINGS)
    random = Random(seed)
    cases = [random_case(random, number) for number in range(1, 1500)]
    staged = Staged(home)
    for case in cases:
        for id, arrival, departure, rate, status in case.new:
            staged.stay(id, arrival, departure, rate, case.property_id, status=status)
    write_export(home, cases).write().load()
    staged.build(*MODELS)
    assert_merged(home, cases)

    cases = [case._replace(is_mapped=bool(case.new)) for case in cases]
    assert list(write_export(home, cases).write("id_mapping").load().rows) == ["legacy.id_mapping"]
    staged.build(*MODELS)
    assert {each.how for each in staged.built if each.name.startswith("processed.")} == {"changes"}
    assert_merged(home, cases)
