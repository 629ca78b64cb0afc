"""Rows put straight into staging, so that a test says in a few lines what a property system knew."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from hashlib import md5

import pyarrow as pa

from nightaudit.clock import DateRange, ManualClock
from nightaudit.lake.progress import DATASETS, mark_loaded
from nightaudit.models.project import load_project
from nightaudit.models.runner import Build, raise_problems
from nightaudit.tables import declared

START = date(2025, 3, 1)
TODAY = 20
CLOCK = ManualClock(datetime(2025, 3, 1, 12, tzinfo=UTC) + timedelta(days=TODAY))
OPERA = """
[opera]
gateway_url = "http://127.0.0.1:9"
enterprise_id = "TEST"
app_key = "key"
client_id = "id"
client_secret = "secret"
"""
STAGING = [f"staging.opera_{name}" for name in ("reservations", "nights", "guests", "rejected")]


def day(number):
    return START + timedelta(days=number)


def hotel(id, rooms=10, **more):
    keys = "".join(f"{key} = {value}\n" for key, value in more.items())
    return f'[[properties]]\nid = "{id}"\nsource = "opera"\ncurrency = "GBP"\nrooms = {rooms}\n{keys}'


def res_id(property_id, id, system="opera"):
    return md5(f"{system}|{property_id}|{id}".encode()).hexdigest()


class Staged:
    def __init__(self, home):
        self.home = home
        self.reservations, self.nights = {}, {}

    def stay(self, id, arrival, departure, rate=100, property_id="A", **fields):
        key = {"res_id": res_id(property_id, id), "property_id": property_id}
        self.reservations[key["res_id"]] = key | {
            "res_id_og": id,
            "source_system": "opera",
            "status": "checked_out",
            "booking_date": day(-10),
            "check_in_date": day(arrival),
            "check_out_date": day(departure),
            "has_postings": False,
            **fields,
        }
        if rate is not None:
            for night in range(arrival, max(departure, arrival + 1)):
                self.night(id, night, property_id, booked_rate_net=rate)

    def night(self, id, number, property_id="A", **fields):
        key = {"res_id": res_id(property_id, id), "room_stay_date": day(number)}
        amounts = {name: Decimal(value) for name, value in fields.items() if name.endswith("_net")}
        self.nights.setdefault(tuple(key.values()), key | {"property_id": property_id}).update(fields | amounts)

    def close(self, but=()):
        """Marks the closed days as loaded."""
        days = [each for each in DateRange(START, day(TODAY - 1)) if each not in map(day, but)]
        hotels = self.home.settings.properties
        loaded = [(dataset, hotel.id, each) for dataset in DATASETS["opera"] for hotel in hotels for each in days]
        mark_loaded(self.home.lake, "opera", loaded, CLOCK.now())

    def build(self, *names, full=False):
        """Builds these models and all between them and staging. Returns the failures of each check."""
        for name, rows in zip(STAGING, (self.reservations, self.nights), strict=False):
            table = declared(name)
            self.home.lake.replace(table, pa.Table.from_pylist(list(rows.values()), table.arrow_schema))
        project = load_project(self.home.settings)
        selected = project.with_ancestors(set(names)) - {name for name in project.models if "opera_" in name}
        self.built = list(Build(self.home.settings, self.home.lake, project, CLOCK).run(selected, full))
        raise_problems(self.built)
        return {found.check: found for each in self.built for found in each.findings if found.failures}
