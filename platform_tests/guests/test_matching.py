"""Which profiles are one person."""

from datetime import date, timedelta
from random import Random

import pytest

from nightaudit.config.guests import GuestsSettings
from nightaudit.guests.contacts import normal_email, normal_phone
from nightaudit.sandbox.identities import Profile, profiles
from platform_tests.guests.scoring import clusters_of, precision_and_recall

OLD, YOUNG = date(1950, 3, 4), date(1981, 7, 9)
MOBILE, OTHER_MOBILE, LANDLINE = "+44 7911 135790", "+44 7911 246813", "+44 20 7946 0958"
HOME = {"street": "4 Elm Road", "postal_code": "N1 9GU"}
CROWD = [(f"{given} {family}") for given, family in zip("ABCD", ("Ode", "Pike", "Quill", "Rudd"), strict=True)]


def guest(person, name, email=None, phone=None, born=None, **more):
    first_name, _, last_name = name.partition(" ")
    return {
        "person": person,
        "first_name": first_name.replace("_", " "),
        "last_name": last_name,
        "email": email,
        "phone_number": phone,
        "birth_date": born,
    } | more


def as_profiles(guests):
    blank = dict.fromkeys(Profile._fields) | {"property_id": "CTQ"}
    days = (date(2025, 1, 1) + timedelta(position) for position in range(len(guests)))
    return [
        Profile(**blank | {"guest_id": f"g{999 - position}", "booking_date": day, "check_in_date": day} | each)
        for position, (each, day) in enumerate(zip(guests, days, strict=True))
    ]


def crowd(**contact):
    return [guest(10 + position, name, **contact) for position, name in enumerate(CROWD)]


CASES = {
    "spellings of a name and an email": [
        guest(1, "Jürgen Müller", "J.Mueller@Mail.example"),
        guest(1, "JUERGEN MUELLER", " j.mueller@mail.example"),
        guest(1, "Muller Dr._Jurgen", "Jurgen <j.mueller@mail.example>"),
    ],
    "spellings of a phone": [
        guest(1, "Ann O'Hara", phone=MOBILE),
        guest(1, "Ann OHara", phone="07911 135790", country="GB"),
        guest(1, "Ann O’Hara", phone="0044 (0)7911-135790"),
        guest(1, "Ann O Hara", phone="07911135790"),
    ],
    "a new phone, and a second email": [
        guest(1, "Ann Lee", "ann@mail.example", MOBILE),
        guest(1, "Ann Lee", "ann@mail.example", OTHER_MOBILE),
        guest(1, "Ann Lee", "ann@work.example", OTHER_MOBILE),
    ],
    "a new surname, a short form and a slip": [
        guest(1, "Christine Lee", "c@mail.example", born=OLD),
        guest(1, "Christine Okafor", "c@mail.example", born=OLD),
        guest(1, "Chris Lee", "c@mail.example", born=OLD),
        guest(2, "Tom Hartley", "t@mail.example"),
        guest(2, "Tom Hartly", "t@mail.example"),
    ],
    "a membership": [
        guest(1, "Ann Lee", memberships=["CLUB:71"]),
        guest(1, "Ann Lee", memberships=["CLUB:71"]),
    ],
    "a name alone, even with a birth date": [guest(1, "Ann Lee", born=OLD), guest(2, "Ann Lee", born=OLD)],
    "an agency's mailbox": [
        *crowd(email="sam@agency.example"),
        guest(1, "John Smith", "sam@agency.example"),
        guest(2, "John Smith", "sam@agency.example"),
    ],
    "an office's switchboard": [
        *crowd(phone=LANDLINE),
        guest(1, "John Smith", phone=LANDLINE),
        guest(2, "John Smith", phone=LANDLINE),
    ],
    "a relay address and a placeholder phone": [
        guest(person, "John Smith", "jsmith.1@guest.booking.com", "000 000 0000") for person in (1, 2)
    ],
    "a placeholder name": [guest(person, "Guest TBA", "sam@agency.example") for person in (1, 2)],
    "no name": [guest(person, "", "smiths@mail.example", MOBILE) for person in (1, 2)],
    "a family's one email": [
        guest(1, "John Smith", "smiths@mail.example", LANDLINE),
        guest(2, "Jane Smith", "smiths@mail.example", LANDLINE),
        guest(2, "Jane Smith", "smiths@mail.example", LANDLINE),
        guest(3, "J. Smith", "smiths@mail.example", LANDLINE),
    ],
    "a family typed in with the surname first": [
        guest(1, "Tan Mei", "tans@mail.example", LANDLINE),
        guest(2, "Tan Hao", "tans@mail.example", LANDLINE),
        *(guest(3 + position, f"{given} Tan") for position, given in enumerate(("Jun", "Li", "Min"))),
    ],
    "twins": [
        guest(person, name, "family@mail.example", born=YOUNG)
        for person, name in enumerate(("Daniel Rossi", "Daniela Rossi"))
    ],
    "twins whose names share a word": [
        guest(person, name, "family@mail.example", born=YOUNG)
        for person, name in enumerate(("Wei_Ming Tan", "Wei_Ling Tan"))
    ],
    "names that differ in a vowel sign": [
        guest(person, name, "family@mail.example") for person, name in enumerate(("राम शर्मा", "रमा शर्मा"))
    ],
    "namesakes, and a profile that could be either": [
        guest(1, "John Smith", "smiths@mail.example", born=OLD),
        guest(2, "John Smith", "smiths@mail.example", born=YOUNG),
        guest(2, "John Smith", "smiths@mail.example", born=YOUNG),
        guest(3, "John Smith", "smiths@mail.example"),
    ],
    "namesakes chained by a profile without a birth date": [
        guest(1, "John Smith", "dad@mail.example", born=OLD),
        guest(3, "John Smith", "dad@mail.example", MOBILE),
        guest(2, "John Smith", phone=MOBILE, born=YOUNG),
    ],
    "namesakes without birth dates at one home": [
        guest(1, "John Smith", "dad@mail.example", LANDLINE, **HOME),
        guest(2, "John Smith", "son@mail.example", LANDLINE, **HOME),
    ],
    "namesakes without birth dates on the family's email": [
        guest(1, "John Smith", "smiths@mail.example", MOBILE),
        guest(2, "John Smith", "smiths@mail.example", OTHER_MOBILE),
        guest(3, "Jane Smith", "smiths@mail.example"),
    ],
    "namesakes without birth dates who arrive together": [
        guest(1, "John Smith", "smiths@mail.example", MOBILE, check_in_date=date(2025, 8, 1)),
        guest(2, "John Smith", "smiths@mail.example", OTHER_MOBILE, check_in_date=date(2025, 8, 1)),
    ],
    "namesakes told apart by a suffix or an initial": [
        guest(1, "John Smith", "smiths@mail.example", LANDLINE),
        guest(2, "John Smith Jr.", "smiths@mail.example", LANDLINE),
        guest(3, "George_H Bush", "bushes@mail.example"),
        guest(4, "George_W. Bush", "bushes@mail.example"),
    ],
}


@pytest.mark.parametrize("guests", CASES.values(), ids=CASES)
def test_clusters_are_the_people(guests):
    given = as_profiles(guests)
    found = clusters_of(given)
    pairs = {(each.person, found[each.guest_id]) for each in given}
    assert len(pairs) == len({each.person for each in given}) == len(set(found.values()))


def test_generated_guests_are_told_apart_and_found_again():
    given = list(profiles(60_000, seed=1))
    found = clusters_of(given)
    precision, recall = precision_and_recall([e.person for e in given], [found[e.guest_id] for e in given])
    assert precision >= 0.999
    assert recall >= 0.95


def test_ids_depend_neither_on_the_order_of_rows_nor_on_a_rerun():
    given = list(profiles(2_000))
    found = clusters_of(given)
    Random(0).shuffle(given)
    assert clusters_of(given) == found == clusters_of(given, earlier=found)


def test_an_id_outlasts_new_profiles_and_equals_that_of_a_first_build():
    given = as_profiles([guest(1, "Ann Lee", "ann@mail.example")] * 3)
    first = clusters_of(given[:1])
    assert set(clusters_of(given, earlier=first).values()) == set(first.values())
    assert clusters_of(given, earlier=first) == clusters_of(given)


def test_an_id_outlasts_the_loading_of_older_history():
    given = as_profiles([guest(1, "Ann Lee", "ann@mail.example")] * 2)
    first = clusters_of(given[1:])
    assert set(clusters_of(given, earlier=first).values()) == set(first.values())


def test_a_person_who_turns_out_to_be_two_leaves_the_id_with_one():
    same = as_profiles([guest(1, "Ann Lee", "ann@mail.example")] * 2)
    two = [each._replace(birth_date=born) for each, born in zip(same, (OLD, YOUNG), strict=True)]
    assert clusters_of(two, earlier=clusters_of(same)) == {"g999": "g999", "g998": "g998"}


@pytest.mark.parametrize(
    "text",
    ["", "-", "ann@", "noemail@hotel.example", "Reservations@agency.example", "a" * 300 + "@mail.example"],
)
def test_an_email_that_is_nobodys_is_no_evidence(text):
    assert normal_email(text, GuestsSettings()) is None


def test_settings_name_more_shared_mailboxes():
    settings = GuestsSettings(shared_emails=["Sam@Tours.example"], shared_email_domains=["relay.example"])
    given = ["sam@tours.example", "ann@eu.relay.example", "ann@myrelay.example"]
    assert [normal_email(each, settings) for each in given] == [None, None, "ann@myrelay.example"]


@pytest.mark.parametrize("text", ["n/a", "12345", "1234567890", "+44 9999 999999", "+1 212 000 0000", "7" * 999])
def test_a_placeholder_phone_is_no_evidence(text):
    assert normal_phone(text, "GB") is None
