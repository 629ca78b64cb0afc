"""Measures how alike pairs of listings are. What each measure is worth is in evidence.py."""

from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Prefix
from rapidfuzz.process import cpdist

from nightaudit.hotels.matching.arrays import Array
from nightaudit.hotels.matching.listings import Listings
from nightaudit.hotels.matching.phrases import among, columns
from nightaudit.hotels.matching.vocabulary import Kind

METRES_PER_DEGREE = 111_195
# Providers append the town or street to a name as they please, so lacking such a word costs this share.
PLACE_DISCOUNT = 0.3
SHORTEST_CUT = 14


@dataclass(frozen=True)
class Overlap:
    """Two phrases compared by the weight of their words."""

    shared: Array
    lesser_rest: Array  # what is left of the phrase that is better covered by the other
    greater_rest: Array

    @classmethod
    def of(cls, shared: list[Array], rest: list[Array]) -> "Overlap":
        return cls((shared[0] + shared[1]) / 2, np.minimum(*rest), np.maximum(*rest))

    @property
    def contained(self) -> Array:
        return self.shared / (self.shared + self.lesser_rest + 1e-6)

    @property
    def alike(self) -> Array:
        return self.shared / (self.shared + self.greater_rest + 1e-6)


@dataclass(frozen=True)
class Names:
    overlap: Overlap
    spelling: Array
    # Of the two names, how many have a word of this kind that the other lacks.
    lacking: dict[Kind, Array]


def compare_names(listings: Listings, a: Array, b: Array, name_a: Array, name_b: Array) -> Names:
    names = listings.names
    words_a, words_b = names.columns(name_a), names.columns(name_b)
    shared, rest, lacking = [], [], []
    for name, words, other, other_name, other_words in (
        (name_a, words_a, b, name_b, words_b),
        (name_b, words_b, a, name_a, words_a),
    ):
        found, weights = names.found(words, other_words, other_name), columns(listings.name_weights, name)
        hashes = names.short_hash[words]
        in_city = among(hashes, columns(listings.city_words, other))
        in_address = among(hashes, listings.addresses.short_hash[listings.addresses.columns(other)])
        is_place = columns(listings.names_the_place, name) | in_city | in_address
        shared.append((weights * np.maximum(found, np.float32(0.5) * in_address)).sum(axis=0))
        rest.append((weights * (1 - found) * (1 - np.float32(1 - PLACE_DISCOUNT) * is_place)).sum(axis=0))
        lacking.append(np.bitwise_or.reduce((np.int8(1) << names.kind[words]) * ((found == 0) & ~in_city)))
    overlap, joined_a, joined_b = Overlap.of(shared, rest), names.joined[name_a], names.joined[name_b]
    # A booking system cuts a long name off, often within a word, which then looks like a word of its own.
    shorter = np.minimum(names.joined_length[name_a], names.joined_length[name_b])
    long = np.flatnonzero((shorter >= SHORTEST_CUT) & (overlap.lesser_rest > 0))
    overlap.lesser_rest[long[cpdist(joined_a[long], joined_b[long], scorer=Prefix.similarity) == shorter[long]]] = 0
    return Names(
        overlap,
        cpdist(joined_a, joined_b, scorer=fuzz.QRatio) / 100,
        {kind: (lacking[0] >> kind & 1) + (lacking[1] >> kind & 1) for kind in Kind},
    )


@dataclass(frozen=True)
class Addresses:
    street: Overlap
    has_streets: Array
    number: Array  # 1 if a number is in both, -1 if both have numbers and none is, else 0


def compare_addresses(listings: Listings, a: Array, b: Array) -> Addresses:
    addresses = listings.addresses
    words_a, words_b = addresses.columns(a), addresses.columns(b)
    shared, rest, numbered, agree = [], [], [], []
    for row, words, other, other_words in ((a, words_a, b, words_b), (b, words_b, a, words_a)):
        is_number = addresses.kind[words] == Kind.NUMBER
        found = addresses.found(words * ~is_number, other_words, other)
        weights = columns(listings.address_weights, row) * ~is_number
        in_city = among(addresses.short_hash[words], columns(listings.city_words, other))
        shared.append((weights * found).sum(axis=0))
        rest.append((weights * (1 - found) * ~in_city).sum(axis=0))
        numbered.append(is_number.any(axis=0))
        first_number = words[is_number.argmax(axis=0), np.arange(len(row))]
        agree.append((other_words == first_number).any(axis=0))
    return Addresses(
        street=Overlap.of(shared, rest),
        has_streets=(shared[0] + rest[0] > 0) & (shared[1] + rest[1] > 0),
        number=(numbered[0] & numbered[1]) * np.where(agree[0] | agree[1], 1, -1),
    )


def agreement(values: Array, a: Array, b: Array) -> Array:
    """1 where both have the value and it is the same, -1 where it differs, 0 where one lacks it."""
    one, other = values[a], values[b]
    return ((one != 0) & (other != 0)) * np.where(one == other, 1, -1)


def city_agreement(listings: Listings, a: Array, b: Array) -> Array:
    """Providers disagree on whether to give the village or the region, so the other's address counts too."""
    one, other = columns(listings.city_words, a), columns(listings.city_words, b)
    same = among(one[:1], other)[0] | among(other[:1], one)[0]
    differ = np.flatnonzero(~same)
    for city, rows in ((one, b), (other, a)):
        for phrases in (listings.addresses, listings.names):
            same[differ] |= among(city[:1, differ], phrases.short_hash[phrases.columns(rows[differ])])[0]
    return ((one[0] != 0) & (other[0] != 0)) * np.where(same, 1, -1)


def metres_apart(listings: Listings, a: Array, b: Array) -> Array:
    """NaN without coordinates. Where swapping one listing's pair brings them closer, it was swapped."""
    latitude, longitude = listings.latitude[a], listings.longitude[a]
    other_latitude, other_longitude = listings.latitude[b], listings.longitude[b]

    def apart(north: Array, east: Array) -> Array:
        across = 180 - np.abs(180 - np.abs(longitude - east))
        return np.hypot(latitude - north, across * np.cos(np.radians((latitude + north) / 2, dtype=np.float32)))

    straight, swapped = apart(other_latitude, other_longitude), apart(other_longitude, other_latitude)
    return np.where(swapped * 100 < straight, swapped, straight) * METRES_PER_DEGREE
