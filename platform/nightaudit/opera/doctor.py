"""Tries each kind of call that a sync makes, once. It starts no job and polls no events."""

from collections.abc import Iterator
from datetime import timedelta

from nightaudit.clock import Clock, DateRange
from nightaudit.config import Property, Settings
from nightaudit.errors import NightauditError, remedy_for
from nightaudit.opera.client import Client
from nightaudit.opera.errors import CallError
from nightaudit.opera.profiles import fetch_profiles
from nightaudit.opera.rates import fetch_rates
from nightaudit.opera.reservations import EVER, Search, Window
from nightaudit.opera.sync import opera_of

Diagnosis = Iterator[tuple[str, str | None]]


def diagnose(settings: Settings) -> Diagnosis:
    opera = opera_of(settings)
    signing_in = f"OPERA: sign in at {opera.gateway_url}"
    impatient = opera.model_copy(update={"attempts": 1, "timeout_seconds": min(opera.timeout_seconds, 20)})
    try:
        with Client(impatient, Clock()) as client:
            client.sign_in()
            yield signing_in, None
            for hotel in settings.properties_of("opera"):
                yield from _diagnose_hotel(client, hotel)
    except NightauditError as error:
        yield signing_in, str(error)


def _diagnose_hotel(client: Client, hotel: Property) -> Diagnosis:
    searching = f"OPERA: search the reservations of {hotel.id}"
    recent = DateRange(hotel.business_date(client.clock.now()) - timedelta(days=7), EVER.end)
    try:
        header = Search(client, hotel.id).first(Window(departures=recent))
    except CallError as error:
        yield searching, str(error)
        return
    yield searching, None
    if header and not client.settings.bulk_external_system:
        yield (
            f"OPERA: read a rate of {hotel.id}",
            remedy_for(lambda: fetch_rates(client, hotel.id, header.id, None), CallError),
        )
    if header and header.profile_id:
        [answer] = fetch_profiles(client, hotel.id, [header.profile_id]).values()
        yield f"OPERA: read a profile of {hotel.id}", str(answer) if isinstance(answer, CallError) else None
