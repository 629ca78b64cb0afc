"""Hotel descriptions, normalised and weighted for comparison."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nightaudit.hotels.matching.arrays import Array, Lookup, in_parallel, mixed, scratch
from nightaudit.hotels.matching.phrases import Phrases, among
from nightaudit.hotels.matching.vocabulary import AMENITY, FORMERLY, Kind, address_words, name_words

NAME_WORDS, ADDRESS_WORDS, CITY_WORDS = 10, 10, 3
# Rarity is judged as if there were at least this many listings: in a short feed every word is frequent.
SMALLEST_CENSUS = 5_000
LODGING_WEIGHT, CITY_WEIGHT = 0.12, 0.25
HEAVIEST = {Kind.LODGING: LODGING_WEIGHT, Kind.FACILITY: 0.3, Kind.BRAND: 0.6}

NORMALISED = f"""
    with cleaned as (
        select *,
            -- Spreadsheets drop leading zeros, and only some providers give the +4 of a ZIP code.
            regexp_replace(upper(postal_code), '^(?:[A-Z]{{2}}-)?0*|[^A-Z0-9]', '', 'g') as postcode,
            regexp_replace(phone, '[^0-9]', '', 'g') as digits,
            if(regexp_matches(lower(name), '.({FORMERLY})'),
               regexp_split_to_array(lower(name), '{FORMERLY}'), null) as names
        from descriptions
    )
    select
        coalesce(names[1], name) as name, names[2] as former_name, address, city,
        coalesce(latitude, 'nan') as latitude, coalesce(longitude, 'nan') as longitude,
        hashed(provider) as provider,
        hashed(if(length(country_code) = 2, replace(country_code, 'UK', 'GB'), null)) as country,
        hashed(nullif(lower(chain), lower($any_chain))) as chain,
        hashed(if(country_code = 'US' and length(postcode) > 6, postcode[:-5], postcode)) as postcode,
        hashed(if(length(postcode) > 3, postcode[:2], null)) as district,
        -- The last digits are the same with or without a country or trunk prefix.
        hashed(if(length(digits) >= 7 and trim(digits, digits[-1]) <> '', digits[-7:], null)) as phone,
        if(latitude is null, 0, hash(latitude, longitude)) as point
    from cleaned
"""


@dataclass(frozen=True)
class Census:
    """How many listings have each word, phone number, point on the map and whole name."""

    listings: int
    counts: Lookup


@dataclass(frozen=True)
class Listings:
    """Each array has a row for each listing. Text that is only ever compared whole is a hash, 0 if absent."""

    census: Census
    provider: Array
    country: Array
    chain: Array
    postcode: Array
    district: Array
    phone: Array
    latitude: Array
    longitude: Array
    names: Phrases  # has further rows, for former names
    name_weights: Array
    names_the_place: Array  # for each word of a name, whether it is in the listing's own city or address
    former_name: Array  # a row of `names`, or -1
    whole_name: Array
    is_facility: Array
    is_lodging: Array  # by its name
    is_bare_brand: Array  # the name says nothing but the chain, the town and the kind of lodging
    addresses: Phrases
    address_weights: Array
    city_words: Array  # short hashes, comparable with those of any other words
    namesakes: Array
    sharing_phone: Array
    sharing_point: Array

    def __len__(self) -> int:
        return len(self.provider)


def prepare(descriptions: pa.Table, any_chain: str = "", census: Census | None = None) -> Listings:
    """`census` counts the whole of which these descriptions are a part; without it they are the whole."""
    with scratch() as db:
        db.register("descriptions", descriptions)
        table = db.sql(NORMALISED, params={"any_chain": any_chain}).to_arrow_table()
    size = len(table)
    text = {name: table[name].combine_chunks() for name in ("name", "former_name", "address", "city")}
    plain = {name: table[name].to_numpy() for name in table.column_names if name not in text}

    renamed = np.flatnonzero(text["former_name"].is_valid())
    former_name = np.full(size, -1)
    former_name[renamed] = size + np.arange(len(renamed))
    owner = np.concatenate([np.arange(size), renamed])
    names, addresses, cities = in_parallel(
        Phrases.of,
        (pa.concat_arrays([text["name"], text["former_name"].drop_null()]), text["address"], text["city"]),
        (name_words, address_words, name_words),
        (NAME_WORDS, ADDRESS_WORDS, CITY_WORDS),
    )

    city_words = cities.short_hash[cities.words]
    name_hashes, address_hashes = names.short_hash[names.words.T], addresses.short_hash[addresses.words.T]
    name_is_city = among(name_hashes, city_words[owner].T).T
    address_is_city = among(address_hashes, city_words.T).T
    own_words = (names.words * ~name_is_city)[:size]
    whole_name = (names.hash * (names.kind != Kind.LODGING))[own_words].sum(axis=1)

    counted = [
        _word_counts(names, salt=1),
        _word_counts(addresses, salt=2),
        *in_parallel(_counts, (mixed(whole_name, 3), plain["phone"], plain.pop("point"))),
    ]
    in_names, in_addresses, namesakes, sharing_phone, sharing_point = (each.within(census) for each in counted)
    census = census or _census(size, counted)
    name_rarity = _rarity(in_names, census)
    for kind, weight in HEAVIEST.items():
        name_rarity[(names.kind == kind) & (name_rarity > weight)] = weight

    is_facility = names.has(own_words, Kind.FACILITY)
    amenities = pc.match_substring_regex(text["name"].filter(is_facility), AMENITY, ignore_case=True)
    is_facility[is_facility] = pc.invert(amenities)
    return Listings(
        census=census,
        **plain,
        names=names,
        name_weights=_discounted(name_rarity[names.words], name_is_city),
        names_the_place=name_is_city | among(name_hashes, address_hashes[:, owner]).T,
        former_name=former_name,
        whole_name=whole_name,
        is_facility=is_facility,
        is_lodging=names.has(own_words, Kind.LODGING, Kind.BRAND),
        is_bare_brand=~names.has(own_words, Kind.ORDINARY, Kind.VARIANT),
        addresses=addresses,
        address_weights=_discounted(_rarity(in_addresses, census)[addresses.words], address_is_city),
        city_words=city_words,
        namesakes=namesakes,
        sharing_phone=sharing_phone,
        sharing_point=sharing_point,
    )


def _discounted(weights: Array, is_city: Array) -> Array:
    weights[is_city] *= CITY_WEIGHT
    return weights


@dataclass(frozen=True)
class _Counted:
    keys: Array
    counts: Array
    key_of_row: Array

    def within(self, census: Census | None) -> Array:
        """Each row's count. What the census has not seen yet is counted among these listings."""
        counts = np.maximum(self.counts, census.counts.get(self.keys, 0)) if census else self.counts
        return (counts * (self.keys != 0)).astype(np.int32)[self.key_of_row]


def _counts(keys: Array) -> _Counted:
    distinct, key_of_row, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return _Counted(distinct, counts, key_of_row)


def _word_counts(phrases: Phrases, salt: int) -> _Counted:
    counts = np.bincount(phrases.words.ravel(), minlength=len(phrases.hash))
    return _Counted(mixed(phrases.hash, salt), counts, np.arange(len(counts)))


def _census(size: int, counted: list[_Counted]) -> Census:
    keys, counts = np.concatenate([c.keys for c in counted]), np.concatenate([c.counts for c in counted])
    order = np.argsort(keys)
    return Census(size, Lookup(keys[order], counts[order].astype(np.int32)))


def _rarity(counts: Array, census: Census) -> Array:
    """Near 1 for a word of one hotel, falling to 0 for a word of all. The padding, word 0, weighs nothing."""
    listings = max(census.listings, SMALLEST_CENSUS)
    rarity = np.log(listings / counts.clip(min=1)) / np.log(SMALLEST_CENSUS / 2)
    return (rarity.clip(0.1, 1) * (counts > 0)).astype(np.float32)
