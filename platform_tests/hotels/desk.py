"""A folder of feeds and its lake, with short ways to send, run and look."""

import csv
from datetime import UTC, datetime

from nightaudit.clock import ManualClock
from nightaudit.config.hotels import OPTIONAL_COLUMNS, REQUIRED_COLUMNS
from nightaudit.hotels import checks, decisions, review
from nightaudit.hotels.consolidation import consolidate

HERON = {"name": "The Heron Hotel", "address": "12 Mill Lane", "city": "Wexcombe", "postal_code": "WX1 4AB"}
OTTER = {"name": "Otter Lodge", "address": "80 Quay Street", "city": "Wexcombe", "postal_code": "WX2 9ZZ"}


def hotel(key, details=(), **more):
    provider, hotel_id = key.split(":")
    return {"provider": provider, "provider_hotel_id": hotel_id, **dict(details), **more}


class Desk:
    def __init__(self, home):
        self.home, self.feeds, self.sent = home, home.path / "feeds", 0
        self.clock = ManualClock(datetime(2025, 3, 3, 9, tzinfo=UTC))
        self.feeds.mkdir()
        self.configure()

    def configure(self, more="", base="Expedia"):
        numbers = "provider_ids = { Galileo = 1, Sabre = 2, Expedia = 7 }"
        self.home.configure(f'[hotels]\nsource = "feeds"\nbase_provider = "{base}"\n{numbers}\n{more}')

    @property
    def settings(self):
        return self.home.settings.hotels

    def write(self, *rows, name=None, columns=REQUIRED_COLUMNS + OPTIONAL_COLUMNS):
        self.sent += 1
        with (self.feeds / (name or f"{self.sent:03}.csv")).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, columns)
            writer.writeheader()
            writer.writerows(rows)

    def run(self, **options):
        return consolidate(self.settings, self.home.lake, self.clock, **options)

    def send(self, *rows, **file):
        self.write(*rows, **file)
        return self.run()

    def decide(self, decision, one, other):
        pair = review.pair_named(self.settings, self.home.lake, one, other)
        decisions.decide(self.settings, self.home.lake, self.clock, decision, *pair)

    def ids(self):
        rows = self.home.rows("select provider, provider_hotel_id, consolidated_id from hotels.hotel_crossreference")
        return {f"{provider}:{hotel_id}": consolidated_id for provider, hotel_id, consolidated_id in rows}

    def consolidated(self, columns="provider, name"):
        rows = self.home.rows(f"select consolidated_id, {columns} from hotels.hotel_consolidated")
        return {row[0]: row[1:] for row in rows}

    def failing(self):
        return [each.check for each in checks.check(self.settings, self.home.lake) if each.failures]

    def versions(self):
        return {name: self.home.lake.find(name).metadata_location for name in self.home.lake.names()}
