from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from benchmarks.hotels_quality import score
from nightaudit.hotels.matching import blocking
from nightaudit.hotels.matching.evidence import evidence
from nightaudit.hotels.matching.grouping import join
from nightaudit.hotels.matching.listings import prepare
from nightaudit.hotels.matching.matcher import Situation, match
from nightaudit.sandbox import hotel_feeds

HERE = {"address": "12 Mill Lane", "city": "Wexcombe", "postal_code": "WX1 4AB", "country_code": "GB"}
EXACTLY_HERE = HERE | {"latitude": 51.3, "longitude": -1.6, "phone": "+44 1632 960123"}


def table(*rows):
    rows = [{"provider": f"p{number}"} | row for number, row in enumerate(rows)]
    return pa.Table.from_pylist(rows, hotel_feeds.SCHEMA)


def matched(rows):
    listings = prepare(rows)
    return match(listings, blocking.entries(listings), blocking.largest_block(5), Situation.from_scratch(len(rows)))


def groups(*rows):
    found = matched(table(*rows)).groups
    return sorted(np.flatnonzero(found == group).tolist() for group in set(found))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The Heron Hotel", "HOTEL HERON WEXCOMBE"),
        ("Château Bélair", "Chateau Belair"),
        ("Гостиница Ласточка", "Hotel Lastochka"),
        ("Kingfisher House", "King Fisher House"),
        ("Kingfisher House", "Kingfsher House"),
        ("Marlowe International Riverside Hotel", "MARLOWE INTERNATIONAL RI"),
        ("Otter Lodge (formerly The Heron)", "The Heron"),
        ("Heron Hotel & Spa", "Heron Hotel"),
        ("Heron Golf Resort", "Heron Resort"),
        ("Travelodge", "Travelodge Wexcombe"),
    ],
)
def test_these_names_at_one_address_are_one_hotel(one, other):
    assert groups(HERE | {"name": one}, HERE | {"name": other, "address": "Mill Ln., 12"}) == [[0, 1]]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The Heron Hotel", "The Spa at the Heron Hotel"),
        ("The Heron Hotel", "Heron Hotel Ballroom"),
        ("Holiday Inn Wexcombe", "Holiday Inn Express Wexcombe"),
        ("Ibis Wexcombe Mill", "Novotel Wexcombe Mill"),
        ("Heron Villa 1", "Heron Villa 2"),
        ("Heron Hotel North", "Heron Hotel South"),
        ("Heron Bay Villa Rosa", "Heron Bay Villa Bianca"),
        ("The Heron Hotel", "Otter Lodge"),
    ],
)
def test_these_names_at_one_address_are_left_for_review(one, other):
    found = matched(table(EXACTLY_HERE | {"name": one}, EXACTLY_HERE | {"name": other}))
    assert found.groups.tolist() == [0, 1]
    assert found.doubts.reason.tolist() == ["weak evidence"]


@pytest.mark.parametrize(
    ("name", "elsewhere"),
    [
        ("Travelodge", {"address": "340 Mill Lane"}),
        ("The Heron Hotel", {"address": "7 Fore Street", "city": "Dunmere", "postal_code": "DM3 2CD"}),
        ("The Heron Hotel", {"country_code": "NZ", "postal_code": None, "city": "Dunmere"}),
    ],
)
def test_a_namesake_elsewhere_is_another_hotel(name, elsewhere):
    assert groups(HERE | {"name": name}, HERE | {"name": name} | elsewhere) == [[0], [1]]


def test_the_address_settles_which_branch_a_bare_chain_name_is():
    first = HERE | {"provider": "a", "name": "Travelodge Wexcombe"}
    second = first | {"address": "340 Mill Lane"}
    assert groups(first, second, second | {"provider": "b", "name": "Travelodge"}) == [[0], [1, 2]]


def test_a_listing_that_fits_two_hotels_equally_joins_neither():
    villas = [HERE | {"provider": "a", "name": f"Heron Villa {number}"} for number in (1, 2)]
    found = matched(table(*villas, HERE | {"name": "Heron Villa"}))
    assert found.groups.tolist() == [0, 1, 2]
    assert found.doubts.reason.tolist() == ["close rival"] * 2


def test_two_hotels_are_not_chained_through_a_third():
    found = groups(*(HERE | {"name": name} for name in ("Heron Villa 1", "Heron Villa", "Heron Villa 2")))
    assert found in ([[0, 1], [2]], [[0], [1, 2]])


def test_swapped_coordinates_still_match():
    one = {"name": "The Heron", "latitude": 51.3, "longitude": -1.6}
    assert groups(one, one | {"latitude": -1.6, "longitude": 51.3}) == [[0, 1]]
    assert groups(one, one | {"latitude": 52.3}) == [[0], [1]]


def points(source, *rows, any_chain=""):
    return evidence(prepare(table(*rows), any_chain), np.array([0]), np.array([1]))[source][0]


def test_a_call_centre_number_is_no_evidence():
    pair = [{"name": "Heron", "phone": "+44 1632 960123"}, {"name": "Heron", "phone": "01632 960123"}]
    assert points("phone", *pair) > 0
    assert points("phone", *pair * 6) == 0


def test_the_any_chain_code_differs_from_no_chain():
    pair = [{"name": "Heron", "chain": "1034"}, {"name": "Heron", "chain": "HR"}]
    assert points("chain", *pair) < 0
    assert points("chain", *pair, any_chain="1034") == 0


def test_names_without_words_match_nothing():
    assert groups({"name": "???"}, {"name": "!!!"}, {"name": "The"}) == [[0], [1], [2]]


@pytest.mark.parametrize("seed", range(20))
def test_joining_in_rounds_gives_what_joining_one_by_one_does(seed):
    chance = np.random.default_rng(seed)
    a, b = chance.integers(0, 30, (2, 60))
    objection = chance.random((30, 30)) < 0.05
    objection |= objection.T
    expected = np.arange(30)
    for one, other in zip(a, b, strict=True):
        if not objection[np.ix_(expected == expected[one], expected == expected[other])].any():
            expected[expected == expected[other]] = expected[one]
    found = join(np.arange(30), a, b, lambda x, y: objection[x, y])
    assert ((found == found[:, None]) == (expected == expected[:, None])).all()


def test_generated_feeds_are_matched_with_few_errors():
    rows = hotel_feeds.listings(5_000, seed=3)
    found, truth = matched(rows).groups.tolist(), rows["entity_id"].to_pylist()
    right, joined, true = (
        sum(n * (n - 1) for n in Counter(labels).values()) for labels in (zip(found, truth, strict=True), found, truth)
    )
    assert right / joined > 0.995
    assert right / true > 0.97


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "f1", "precision"), [("agoda", 0.994, 0.99), ("agoda_gaps", 0.987, 0.99), ("geoer", 0.93, 0.95)]
)
def test_real_listings_are_matched_as_well_as_the_docs_say(shared, tmp_path, name, f1, precision):
    figures = score(shared / "data" / "matching" / name, tmp_path)
    assert figures["f1"] >= f1
    assert figures["precision"] >= precision


@pytest.mark.parametrize(("name", "towns"), [("Grand Hotel", ("Wexcombe", "Dunmere")), ("Best Western", (None, None))])
def test_namesakes_with_nothing_else_to_go_by_are_left_for_review(name, towns):
    found = matched(table(*({"name": name, "city": town} for town in towns)))
    assert found.groups.tolist() == [0, 1]
    assert found.doubts.reason.tolist() == ["weak evidence"]
