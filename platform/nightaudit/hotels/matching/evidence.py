"""What each likeness and difference is worth, in points. The sum is roughly the log-odds of a match."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nightaudit.hotels.matching.arrays import Array, in_parallel
from nightaudit.hotels.matching.comparison import (
    agreement,
    city_agreement,
    compare_addresses,
    compare_names,
    metres_apart,
)
from nightaudit.hotels.matching.listings import Listings
from nightaudit.hotels.matching.vocabulary import Kind

MATCH = 0.0  # the least that joins two listings
MARGIN = 0.5  # how far a candidate must stand above the next from the same provider
DOUBT = -3.0  # from here up, a pair that is not joined is put up for review
# However much else agrees, a pair scores no more than these with...
OTHER_NAME = -1.0  # ...unrelated names: a rebrand, or a neighbour in the same building
NAMESAKES = -1.0  # ...different towns or only a chain's name, and nothing that puts them in one place
CONTRADICTION = -2.9  # ...a sister hotel's or a facility's name. Such pairs are never joined through a third

PLACE = ("distance", "street", "house number", "postcode", "phone")
PAIRS_AT_ONCE = 20_000
# Listings that all sit on one point were placed at the centre of their town, not at their doors.
MOST_ON_A_POINT, TOWN_METRES = 12, 20_000
POINTS_BY_METRES = {0: 4, 30: 3.5, 100: 2, 200: 0, 400: -2, 1_000: -5, 5_000: -7, 50_000: -14}

Points = dict[str, Array]


def scores(listings: Listings, a: Array, b: Array) -> Array:
    total = np.zeros(len(a), np.float32)

    def score(start: int) -> None:
        part = slice(start, start + PAIRS_AT_ONCE)
        total[part] = np.round(sum(evidence(listings, a[part], b[part]).values()), 3)

    in_parallel(score, range(0, len(a), PAIRS_AT_ONCE))
    return total


def evidence(listings: Listings, a: Array, b: Array) -> Points:
    """The points for and against each pair, by their source."""
    names = _closest_names(listings, a, b)
    ceiling = names.pop("ceiling")
    namesakes = np.minimum(listings.namesakes[a], listings.namesakes[b])
    bare_brands = listings.is_bare_brand[a] & listings.is_bare_brand[b]
    common = np.maximum(_curve(namesakes, {5: 0, 15: 0.7, 50: 1}), bare_brands)
    points = {
        "starting odds": np.full(len(a), -5.0),
        **names,
        **_place(listings, a, b, common),
        "phone": _phone(listings, a, b),
        "chain": _either(agreement(listings.chain, a, b), same=0, different=-0.5),
    }
    points["names tell them apart"] = np.minimum(0, ceiling - sum(points.values()))
    placed_together = np.any([points[source] > 0 for source in PLACE], axis=0)
    only_namesakes = ((points["city"] < 0) | bare_brands) & ~placed_together
    return points | {"only the name agrees": only_namesakes * np.minimum(0, NAMESAKES - sum(points.values()))}


def _curve(values: Array, through: Mapping[Any, float]) -> Array:
    return np.interp(values, list(through), list(through.values()))


def _either(agreed: Array, same: float | Array, different: float | Array) -> Array:
    return (agreed > 0) * same + (agreed < 0) * different


def _closest_names(listings: Listings, a: Array, b: Array) -> Points:
    """Compares the present names, or one with the other's former name if that is closer."""
    points = _names(listings, a, b, a, b)
    for name_a, name_b in ((listings.former_name[a], b), (a, listings.former_name[b])):
        renamed = np.flatnonzero((name_a >= 0) & (name_b >= 0))
        if len(renamed):
            former = _names(listings, a[renamed], b[renamed], name_a[renamed], name_b[renamed])
            closer = former["name"] > points["name"][renamed]
            for source, each in points.items():
                each[renamed[closer]] = former[source][closer]
    return points


def _names(listings: Listings, a: Array, b: Array, name_a: Array, name_b: Array) -> Points:
    names = compare_names(listings, a, b, name_a, name_b)
    overlap, lacking = names.overlap, names.lacking
    sisters = (lacking[Kind.VARIANT] == 2) | (lacking[Kind.NUMBER] == 2) | (lacking[Kind.BRAND] == 2)
    of_a_hotel = listings.is_lodging[a] | listings.is_lodging[b]
    part = (lacking[Kind.OFFSHOOT] > 0) | (lacking[Kind.FACILITY] > 0) & (
        listings.is_facility[a] != listings.is_facility[b]
    )
    unrelated = (overlap.contained < 0.45) & (names.spelling < 0.8) | of_a_hotel & (overlap.lesser_rest > 0.9)
    return {
        "name": _curve(overlap.contained, {0: -1.5, 0.5: 0, 0.8: 1, 1: 2.5})
        + 3 * overlap.alike
        + _curve(names.spelling, {0.4: 0, 0.8: 1.5, 1: 3}),
        "qualifier in one name": -1.0 * (part | (lacking[Kind.NUMBER] > 0))
        - 0.5 * ((lacking[Kind.VARIANT] > 0) | (lacking[Kind.LODGING] == 2)),
        "ceiling": np.select([sisters | part & of_a_hotel, unrelated], [CONTRADICTION, OTHER_NAME], np.inf),
    }


def _place(listings: Listings, a: Array, b: Array, common_name: Array) -> Points:
    addresses, metres = compare_addresses(listings, a, b), metres_apart(listings, a, b)
    precise = np.maximum(listings.sharing_point[a], listings.sharing_point[b]) <= MOST_ON_A_POINT
    located = ~np.isnan(metres) & (precise | (metres > TOWN_METRES))
    same_street = np.where(addresses.has_streets, addresses.street.contained, 0.5)
    street = _curve(same_street, {0: -1.5, 0.5: 0, 1: 1}) + 0.5 * addresses.street.shared.clip(max=2)
    # A number means less when the streets differ, and a name that many hotels have cannot make up for it.
    number = _either(addresses.number, same=0.5 + 2 * same_street, different=-2 - same_street - 2.5 * common_name)
    # Coordinates and addresses tell much the same thing, so together they must not count twice.
    postcode = agreement(listings.postcode, a, b)
    say = np.where(located, 0.5, 1)
    # Where the addresses agree, some distance within the town more likely means that one geocode is off.
    same_door = addresses.has_streets * _curve(same_street, {0.5: 0, 1: 1}) * np.array([0.4, 0.7, 0])[addresses.number]
    distance = np.where(located, _curve(metres, POINTS_BY_METRES), 0)
    distance *= 1 - same_door * (distance < 0) * (metres < TOWN_METRES)
    return {
        "common name": -1.5 * common_name * (1 - same_door),
        "distance": distance,
        "street": say * street,
        "house number": say * number,
        "postcode": say * _either(postcode, same=1, different=-0.5 - (agreement(listings.district, a, b) < 0)),
        "city": (~located & (postcode <= 0)) * _either(city_agreement(listings, a, b), same=0, different=-1.5),
        "country": _either(agreement(listings.country, a, b), same=0, different=-7),
    }


def _phone(listings: Listings, a: Array, b: Array) -> Array:
    """A number that many listings have is a chain's call centre, and says nothing."""
    sharing = np.maximum(listings.sharing_phone[a], listings.sharing_phone[b])
    return _either(agreement(listings.phone, a, b), same=1, different=-1.5) * _curve(sharing, {5: 1, 10: 0})
