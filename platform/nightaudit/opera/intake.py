"""Taking reservations in: storing those that changed, with their rates and their guests."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import islice

from nightaudit.clock import DateRange
from nightaudit.config import Property
from nightaudit.opera.client import Client
from nightaudit.opera.documents import objects
from nightaudit.opera.errors import CallError
from nightaudit.opera.names import PROFILES, RATES, RESERVATIONS
from nightaudit.opera.profiles import fetch_profiles
from nightaudit.opera.rates import fetch_rates
from nightaudit.opera.raw import RawTables, Stay
from nightaudit.opera.reservations import Header, Search
from nightaudit.opera.transport import Json
from nightaudit.opera.versions import RATE_INFO, header_version, profile_version, rate_version

BATCH = 4000  # bounds memory, and what a killed run has to pay for again


@dataclass
class _News:
    """What differs from the lake, with the lake's newest versions of it. It is gathered to save commits."""

    changed: dict[str, Header] = field(default_factory=dict)
    unpriced: dict[str, Header] = field(default_factory=dict)
    held: dict[str, Json] = field(default_factory=dict)
    held_rates: dict[str, Json] = field(default_factory=dict)


class Intake:
    """One hotel, for one run. A failed rate or profile is stored as a failure, so that it is asked for again."""

    def __init__(self, hotel: Property, client: Client, raw: RawTables, progress: Callable[[str], None]) -> None:
        self.hotel, self.raw = hotel, raw
        self.search = Search(client, hotel.id)
        self.synced_date = hotel.business_date(client.clock.now())
        self._client, self._progress = client, progress
        self._priced: set[str] = set()
        self._profiled: set[str] = set()

    def take(self, headers: Iterable[Header]) -> set[str]:
        """Returns the ids seen, changed or not."""
        seen: set[str] = set()
        remaining, news = iter(headers), _News()
        while batch := {header.id: header for header in islice(remaining, BATCH)}:
            self._sift(batch, news)
            seen |= batch.keys()
            if max(len(news.changed), len(news.unpriced)) >= BATCH // 2:
                self._store(news)
                news = _News()
        self._store(news)
        return seen

    def take_by_id(self, ids: Collection[str]) -> set[str]:
        ordered = sorted(ids)
        batches = (ordered[at : at + BATCH] for at in range(0, len(ordered), BATCH))
        return self.take(header for batch in batches for header in self.search.by_id(batch))

    def take_profiles(self, ids: Iterable[str]) -> None:
        wanted = sorted(set(ids) - self._profiled)
        self._profiled.update(wanted)
        for at in range(0, len(wanted), BATCH):
            answers = fetch_profiles(self._client, self.hotel.id, wanted[at : at + BATCH])
            versions = {key: profile_version(key, answer) for key, answer in answers.items()}
            self.raw.add(PROFILES, versions, self._client.clock.now(), self.synced_date)

    def refresh_profiles(self, days: DateRange) -> None:
        """Reads the profiles whose turn fell on these days: an opt-out or a merge changes no reservation."""
        cycle = self._client.settings.profile_refresh_days
        if turns := {day.toordinal() % cycle for day in days}:
            self.take_profiles(self.raw.profiles_due(turns, cycle))

    def follow_merges(self) -> None:
        """Reads again the reservations of profiles that are gone. One step a run, so no chain of merges can loop."""
        lately = self._client.clock.now() - timedelta(days=self._client.settings.profile_refresh_days)
        self.take_by_id(self.raw.stays_naming(self.raw.profiles_gone_since(lately), or_mentioning=True))

    def retry_failures(self) -> None:
        self.take_profiles(self.raw.errors(PROFILES))
        if not self._client.settings.bulk_external_system:
            stays = list(self.raw.stays(self.raw.errors(RATES).keys() - self._priced).items())
            for at in range(0, len(stays), BATCH):
                self._price(dict(stays[at : at + BATCH]), self._client.clock.now())

    def _sift(self, headers: dict[str, Header], news: _News) -> None:
        held = self.raw.newest(RESERVATIONS, headers, "terms_digest")
        uses_rate_info = not self._client.settings.bulk_external_system
        rates = self.raw.newest(RATES, headers, "basis") if uses_rate_info else {}
        for key, header in headers.items():
            before, rate = held.get(key, {}), rates.get(key, {})
            if before.get("digest") != header.digest or key in news.changed:
                news.changed[key], news.held[key] = header, before
            is_priced = before.get("terms_digest") == header.terms_digest and rate.get("basis") == RATE_INFO
            if uses_rate_info and header.own_id and not is_priced:
                news.unpriced[key], news.held_rates[key] = header, rate

    def _store(self, news: _News) -> None:
        fetched_at = self._client.clock.now()
        if news.changed:
            self._progress(f"{self.hotel.id}: fetching {len(news.changed):,} new or changed reservations")
        self._price(news.unpriced, fetched_at, news.held_rates)
        self.take_profiles(each.profile_id for each in news.changed.values() if each.profile_id)
        # Last, because a stored reservation is taken for done: a run killed before this finds it changed again.
        versions = {key: header_version(each) for key, each in news.changed.items()}
        self.raw.add(RESERVATIONS, versions, fetched_at, self.synced_date, news.held)

    def _price(
        self, stays: Mapping[str, Header | Stay], fetched_at: datetime, held: Mapping[str, Json] | None = None
    ) -> None:
        self._priced.update(stays)
        replies = self._client.each(lambda key: self._rates_of(key, stays[key]), stays)
        business_date = self.hotel.business_date(fetched_at)
        versions = {key: rate_version(reply, business_date) for key, reply in zip(stays, replies, strict=True)}
        self.raw.add(RATES, versions, fetched_at, self.synced_date, held)

    def _rates_of(self, reservation_id: str, stay: Header | Stay) -> Json:
        """OPERA may have no price for a cancelled stay, a pseudo room or day use. For any other that is a failure."""
        needs_a_price = stay.takes_a_room and stay.dates is not None and len(stay.dates) > 1
        try:
            reply = fetch_rates(self._client, self.hotel.id, reservation_id, stay.dates)
        except CallError as error:
            if needs_a_price or error.status != 404:
                raise
            return {}
        if needs_a_price and not objects(reply, "summary", "details"):
            raise CallError("rateInfo answered without any night")
        return reply
