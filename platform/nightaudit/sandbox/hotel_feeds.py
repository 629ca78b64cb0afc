"""Invented hotels as five providers would list them, with the truth about which listings are the same."""

import json
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

# Each provider's number, the share of hotels that it lists, and how careless it is.
PROVIDERS = {
    "Expedia": (7, 0.85, 0.5),
    "Sabre": (2, 0.6, 1.2),
    "Galileo": (1, 0.5, 1.5),
    "Amadeus": (3, 0.5, 1.0),
    "Hotelbeds": (9, 0.55, 0.8),
}
COUNTRIES = {"GB": 44, "US": 1, "FR": 33, "DE": 49, "ES": 34, "IT": 39, "AU": 61, "NZ": 64, "TH": 66, "BR": 55}
SYLLABLES = [
    start + vowel + end for start in "bcdfghklmnprstvw" for vowel in "aeiou" for end in ("", "", "n", "r", "l")
]
COMMON = [
    "Grand",
    "Royal",
    "Park",
    "Central",
    "City",
    "Plaza",
    "Palace",
    "Garden",
    "Harbour",
    "River",
    "Station",
    "Crown",
    "Golden",
    "Star",
    "Bay",
    "Sun",
]
KINDS = ["Hotel", "Hotel", "Hotel", "Inn", "Suites", "Resort", "Guest House", "Apartments", "Lodge", "Hostel"]
QUARTERS = ["", "Central", "Airport", "North", "South", "East", "West", "Riverside", "Old Town", "Station"]
STREETS = {"Street": "St", "Road": "Rd", "Avenue": "Ave", "Lane": "Ln", "Boulevard": "Blvd", "Square": "Sq"}
METRES_PER_DEGREE = 111_195
SCHEMA = pa.schema(
    dict.fromkeys(["provider", "provider_hotel_id", "name", "address", "city", "postal_code", "country_code"], "string")
    | {"latitude": "double", "longitude": "double", "phone": "string", "chain": "string", "entity_id": "int64"}
)


@dataclass(frozen=True)
class _Town:
    name: str
    country: str
    number: int
    latitude: float
    longitude: float
    hotels: int


@dataclass(frozen=True)
class _Hotel:
    town: _Town
    name: str
    number: int
    street: str
    street_kind: str
    postcode: str
    north: float  # metres from the centre of the town
    east: float
    phone: int
    chain: str | None


def listings(size: int, seed: int = 0) -> pa.Table:
    """`size` rows of a feed, in no order. Rows with the same `entity_id` are the same hotel."""
    chance = random.Random(seed)
    batches, rows = [], []
    for entity, hotel in enumerate(_hotels(chance, size // 3 + 1)):
        for provider, (number, share, carelessness) in PROVIDERS.items():
            if chance.random() < share:
                hotel_id = str((entity + 1) * (7919 + number) % 99_999_989)
                rows.append((provider, hotel_id, *_listed(chance, hotel, carelessness), entity))
        if len(rows) >= min(size, 50_000):
            batches.append(pa.table(list(zip(*rows, strict=True)), SCHEMA))
            rows = []
            if sum(map(len, batches)) >= size:
                break
    return pa.concat_tables(batches).take(chance.sample(range(size), size))


def write_feeds(folder: Path, size: int = 600, seed: int = 0) -> str:
    """Writes a CSV file for each provider, and returns the settings that read them."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = listings(size, seed).drop_columns("entity_id")
    for provider in PROVIDERS:
        pyarrow.csv.write_csv(rows.filter(pc.field("provider") == provider), folder / f"{provider.lower()}.csv")
    numbers = ", ".join(f"{provider} = {number}" for provider, (number, *_) in PROVIDERS.items())
    return f'[hotels]\nsource = {json.dumps(str(folder))}\nbase_provider = "Expedia"\nprovider_ids = {{ {numbers} }}\n'


def _word(chance: random.Random) -> str:
    return "".join(chance.choices(SYLLABLES, k=chance.choice((2, 3, 3)))).title()


def _hotels(chance: random.Random, expected: int) -> Iterator[_Hotel]:
    """Towns and words follow Zipf's law, so the largest town has about a tenth of all hotels."""
    ranks = range(1, expected // 60 + 3)
    harmonic = sum(1 / rank for rank in ranks)
    words = [_word(chance) for _ in range(expected // 4 + 500)]
    popularity = list(accumulate(1 / (rank + 20) for rank in range(len(words))))
    chains = [(f"{_word(chance)} {chance.choice(KINDS)}", chance.randrange(8 * 10**8, 9 * 10**8)) for _ in range(60)]
    while True:
        for rank in ranks:
            place = chance.uniform(-45, 60), chance.uniform(-170, 170)
            town = _Town(
                _word(chance), chance.choice(list(COUNTRIES)), rank, *place, 1 + int(expected / rank / harmonic)
            )
            spread = 500 + 25 * math.sqrt(town.hotels)
            streets = [
                (
                    name,
                    chance.choice(list(STREETS)),
                    chance.gauss(0, spread),
                    chance.gauss(0, spread),
                    chance.uniform(0, 6.3),
                )
                for name in chance.choices(words, cum_weights=popularity, k=town.hotels // 6 + 3)
            ]
            for _ in range(town.hotels):
                street, street_kind, north, east, bearing = chance.choice(streets)
                number, phone = chance.randrange(1, 300), chance.randrange(10**8, 8 * 10**8)
                north, east = north + 4 * number * math.cos(bearing), east + 4 * number * math.sin(bearing)
                own, chain = chance.choices(words, cum_weights=popularity)[0], None
                if chance.random() < 0.25:
                    chain, call_centre = chance.choice(chains)
                    name = f"{chain} {town.name} {chance.choice([*QUARTERS, street, street, own])}".strip()
                    phone = call_centre if chance.random() < 0.3 else phone
                else:
                    first, second = chance.sample(COMMON, 2)
                    core = chance.choice([own, own, f"{own} {first}", f"{first} {own}", f"{first} {second}"])
                    name = chance.choice([f"{core} {chance.choice(KINDS)}", f"Hotel {core}"])
                postcode = f"{(rank * 7919 + int(north // 900) * 37 + int(east // 900)) % 90_000 + 10_000}"
                hotel = _Hotel(town, name, number, street, street_kind, postcode, north, east, phone, chain)
                yield hotel
                if chance.random() < 0.02:
                    yield replace(hotel, name=f"{name} {chance.choice(['Annex', 'Express', 'II'])}", number=number + 2)
                if chance.random() < 0.02:
                    yield replace(hotel, name=f"Villa {_word(chance)}", phone=phone + 1, chain=None)


def _misspelt(chance: random.Random, text: str) -> str:
    at = chance.randrange(1, len(text))
    return text[:at] + chance.choice(["", text[at] * 2, chance.choice("aeiou")]) + text[at + 1 :]


def _listed(chance: random.Random, hotel: _Hotel, carelessness: float) -> tuple[Any, ...]:
    def slips(share: float) -> bool:
        return chance.random() < share * carelessness

    town, name = hotel.town, hotel.name
    if slips(0.15):
        name = name.replace("Hotel", "").strip() if "Hotel" in name else f"{name} Hotel"
    if slips(0.15):
        name = name.replace(f" {town.name}", "") if town.name in name else f"{name} {town.name}"
    name = f"The {name}" if slips(0.05) else name
    name = _misspelt(chance, name) if slips(0.06) else name
    name = name.upper()[:24].strip() if slips(0.1) else name

    street = _misspelt(chance, hotel.street) if slips(0.05) else hotel.street
    street += f" {STREETS[hotel.street_kind] if slips(0.4) else hotel.street_kind}"
    address = street if slips(0.08) else f"{street}, {hotel.number}" if slips(0.2) else f"{hotel.number} {street}"

    error = 400 if slips(0.04) else 30
    north, east = (0, 0) if slips(0.01) else (chance.gauss(hotel.north, error), chance.gauss(hotel.east, error))
    point: tuple[Any, Any] = (
        round(town.latitude + north / METRES_PER_DEGREE, 5),
        round(town.longitude + east / METRES_PER_DEGREE / math.cos(math.radians(town.latitude)), 5),
    )
    point = (None, None) if slips(0.12) else (0, 0) if slips(0.005) else point[::-1] if slips(0.005) else point
    phone = f"0{hotel.phone}" if slips(0.4) else f"+{COUNTRIES[town.country]} {hotel.phone}"
    return (
        name,
        None if slips(0.05) else address,
        f"{town.name} {chance.choice(QUARTERS[1:])}" if slips(0.08) else town.name,
        None if slips(0.2) else hotel.postcode,
        town.country,
        *point,
        None if slips(0.35) else phone,
        None if slips(0.4) else hotel.chain,
    )
