"""The `lake:` endpoint, and the re-fetch of the reservations and profiles that its events name.

An event is only a cue. Which values it carries is each hotel's choice, so none of them is kept, and
the numbers come from asking OPERA again.
"""

from collections import Counter
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import pyarrow as pa
from filelock import Timeout

from nightaudit.clock import Clock
from nightaudit.config import Settings
from nightaudit.errors import NightauditError
from nightaudit.lake import Lake
from nightaudit.lake.maintenance import maintain
from nightaudit.models.runner import Built, build
from nightaudit.opera.client import Client
from nightaudit.opera.sync import refetch
from nightaudit.outcome import Load
from nightaudit.resequencer.groups import Group
from nightaudit.resequencer.replies import Event, stored
from nightaudit.tables import declared

EVENTS = "etl_gp_raw_opera.business_events"
PROGRESS = "audit.event_refetches"
LAST_DELIVERY = "nightaudit.last-delivery"
LONGEST_BACKOFF_MINUTES = 60
DELIVERIES_PER_COMPACTION = 100


class LakeEndpoint:
    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._settings, self._clock = settings, clock

    @cached_property
    def _lake(self) -> Lake:
        return Lake.open(self._settings)

    def __call__(self, group: Group) -> None:
        """Appends the events that the table does not have yet, as a group may come twice."""
        table = declared(EVENTS)
        with self._lake.turn(EVENTS):
            delivery = _last_delivery(self._lake) + 1
            shared = {
                "synced_date": self._clock.today(self._settings.timezone),
                "delivered_at": self._clock.now(),
                "delivery": delivery,
                "external_system_id": group.system,
            }
            rows = [
                shared | _row(event) | {"position": position, "is_late": event.id in group.late_ids}
                for position, event in enumerate(map(stored, group.data), start=1)
                if isinstance(event, Event)
            ]
            new = self._lake.query(
                f"select * from offered anti join {EVENTS} using (external_system_id, digest)",
                offered=pa.Table.from_pylist(rows, table.arrow_schema),
            )
            if new.num_rows:
                self._lake.append(table, new, {LAST_DELIVERY: str(delivery)})
        # A busy chain makes thousands of small commits a day, too many to leave to the nightly maintenance.
        if new.num_rows and delivery % DELIVERIES_PER_COMPACTION == 0:
            grace = timedelta(hours=self._settings.lake.grace_hours)
            maintain(self._lake, self._clock.now(), grace, [EVENTS])


def _row(event: Event) -> dict[str, Any]:
    changed = [each for each in event.details if each.get("oldValue") != each.get("newValue")]
    return {
        "business_event_id": event.id,
        "digest": event.digest,
        "property_id": event.hotel,
        "module_name": _label(event.module),
        "action_type": event.action,
        "primary_key": event.key,
        "created_date_time": event.created.isoformat(" "),
        "changed_elements": [_label(each.get("dataElement")) for each in changed],
        "reservation_ids": sorted(event.reservation_ids),
        # A reservation's guest is fetched with the reservation, when that is due.
        "profile_ids": sorted(event.profile_ids) if event.module == "profile" else [],
    }


def _label(value: Any) -> str:
    return value[:200] if isinstance(value, str) and value.isprintable() else ""


def _last_delivery(lake: Lake) -> int:
    return int(lake.properties(EVENTS).get(LAST_DELIVERY, 0))


@dataclass
class Progress:
    """A row of `PROGRESS`."""

    property_id: str
    through_delivery: int = 0
    failures: int = 0
    retry_at: datetime | None = None

    def is_due(self, last_delivery: int, now: datetime) -> bool:
        return self.through_delivery < last_delivery and (self.retry_at is None or self.retry_at <= now)

    def reach(self, delivery: int) -> None:
        self.through_delivery, self.failures, self.retry_at = delivery, 0, None

    def put_off(self, now: datetime) -> None:
        self.retry_at = now + timedelta(minutes=min(2**self.failures, LONGEST_BACKOFF_MINUTES))
        self.failures += 1


def _progress(settings: Settings, lake: Lake) -> list[Progress]:
    known = {row["property_id"]: Progress(**row) for row in lake.query(f"select * from {PROGRESS}").to_pylist()}
    return [known.get(hotel.id, Progress(hotel.id)) for hotel in settings.properties_of("opera") if settings.opera]


def is_refetch_due(settings: Settings, lake: Lake, clock: Clock) -> bool:
    """Not while one is under way: it may be waiting for a long backfill, and others would pile up behind it."""
    try:
        with lake.turn(PROGRESS).acquire(timeout=0):
            last = _last_delivery(lake)
            return last > 0 and any(each.is_due(last, clock.now()) for each in _progress(settings, lake))
    except Timeout:
        return False


def refetch_named(settings: Settings, lake: Lake, clock: Clock) -> Load:
    """Fetches what the events since the last time name. A property that fails is tried again later, alone."""
    assert settings.opera
    rows: Counter[str] = Counter()
    named = Counter({"reservations named": 0, "profiles named": 0})
    problems = []
    with lake.turn(PROGRESS), Client(settings.opera, clock) as client:
        last, progress = _last_delivery(lake), _progress(settings, lake)
        for hotel in [each for each in progress if each.is_due(last, clock.now())]:
            name, load = hotel.property_id, Load()
            reservations, profiles = _named(lake, hotel, last, [each.property_id for each in progress])
            try:
                if reservations or profiles:
                    load = refetch(settings, lake, clock, {name: reservations}, {name: profiles}, client)
            except NightauditError as error:
                load.problems.append(f"{name}: {error}")
            named.update({"reservations named": len(reservations), "profiles named": len(profiles)})
            rows.update(load.rows)
            problems += load.problems
            if load.problems:
                hotel.put_off(clock.now())
            else:
                hotel.reach(last)
        table = declared(PROGRESS)
        lake.replace(table, pa.Table.from_pylist(list(map(asdict, progress)), table.arrow_schema))
    return Load(dict(rows), problems, facts=dict(named))


def _named(lake: Lake, hotel: Progress, last: int, hotels: list[str]) -> tuple[list[str], list[str]]:
    """Profiles belong to the chain, so the first property takes those changed at a hub or a hotel we do not load."""
    ids = lake.query(
        f"""
        with news as (select * from {EVENTS} where delivery > $1 and delivery <= $2)
        select
            array(select distinct unnest(reservation_ids) as id from news where property_id = $3 order by id),
            array(
                select distinct unnest(profile_ids) as id from news
                where if(list_contains($4, property_id), property_id, $4[1]) = $3 order by id
            )
        """,
        [hotel.through_delivery, last, hotel.property_id, hotels],
    )
    return ids[0][0].as_py(), ids[1][0].as_py()


def refetch_and_build(settings: Settings, lake: Lake, clock: Clock) -> tuple[Load, list[Built]]:
    with lake.turn(PROGRESS):
        load = refetch_named(settings, lake, clock)
        built = build(settings, lake, clock) if any(load.rows.values()) else []
    return load, [model for model in built if model.how != "unchanged"]
