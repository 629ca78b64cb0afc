"""Made-up guest profiles whose true identities are known, with the traps that fool a guest matcher.

Every draw is independent of what the matcher can see, so some namesakes cannot be told apart at all.
"""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import accumulate, count, islice
from random import Random
from typing import NamedTuple

GIVEN_NAMES = """
    John Maria James Anna David Sofía Michael Emma José Olivia Thomas Laura Daniel Daniela Mario Chloé Peter
    Sarah Jürgen Hannah Paul Paula Christopher Elizabeth André Inês Luca Giulia Mohammed Fatima Wei Yuki
    Søren Ingrid Łukasz Zofia Jean-Pierre Jean-Paul Mary-Jane Seán Niamh Raj Priya Oliver Amelia George
    Charlotte Henry Grace William Isabel Robert Margaret Alexander Alexandra Nikos Eleni Ahmed Leila
""".split()  # noqa: SIM905
COMMON_SURNAMES = "Smith Jones Müller García Silva Martin Rossi Wang Kim O'Brien Nowak Patel".split()  # noqa: SIM905
SYLLABLES = "al bar cor den fel gar hol jan kes lam mor nor pel ros san tor val wes zim öst".split()  # noqa: SIM905
ENDINGS = ("son", "ton", "ley", "mann", "ez", "ini", "ski", "berg", "ard", "ova")
SURNAMES = COMMON_SURNAMES + [(a + b + c).title() for a in SYLLABLES for b in SYLLABLES for c in ENDINGS]
SURNAME_WEIGHTS = list(accumulate(1 / (rank + 10) for rank in range(len(SURNAMES))))
MAIL_DOMAINS = ("mail.example", "post.example", "inbox.example")
RELAYS = ("guest.booking.com", "m.expediapartnercentral.com")
PLACEHOLDER_PHONES = ("0000000000", "123456789", "+44 9999 999999", "020 7946 0000", "n/a")
PLACEHOLDER_EMAILS = ("noemail@hotel.example", "none@none.com", "walkin@hotel.example", "-")


class Country(NamedTuple):
    code: str
    calling_code: str
    trunk: str
    mobile: str
    landline: str


COUNTRIES = (
    Country("GB", "44", "0", "74", "20"),
    Country("DE", "49", "0", "171", "30"),
    Country("FR", "33", "0", "6", "1"),
    Country("US", "1", "", "21", "21"),
)


@dataclass(frozen=True)
class Person:
    number: int
    given: str
    family: str
    born: date
    country: Country
    street: str
    postal_code: str
    email: str
    phone: str
    agency: int | None = None
    membership: str | None = None
    suffix: str = ""


class Profile(NamedTuple):
    """One record of a person in a property system, and the stay for which it was made."""

    person: int
    guest_id: str
    first_name: str
    last_name: str
    email: str | None
    phone_number: str | None
    birth_date: date | None
    street: str | None
    postal_code: str | None
    country: str | None
    memberships: list[str]
    property_id: str
    booking_date: date
    check_in_date: date


def profiles(total: int, seed: int = 0, namesakes: float = 0.03, gaps: float = 0.03) -> Iterator[Profile]:
    """`namesakes` is the share of families with children in which one has a parent's name, and `gaps` the
    chance that an email, or a phone, is left out or is a placeholder.
    """
    return islice(_Town(seed, namesakes, gaps).profiles(), total)


def _ascii(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


class _Town:
    """Households, one after another, and the profiles that their stays leave behind."""

    def __init__(self, seed: int, namesakes: float, gaps: float) -> None:
        self.gaps = gaps
        self.namesakes = namesakes
        self.random = Random(seed)
        self.numbers = count(1)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def profiles(self) -> Iterator[Profile]:
        while True:
            holiday = self.trip()
            household = self.household()
            for person in household:
                for visit in range(self.random.choices((1, 2, 3, 5), (62, 22, 11, 5))[0]):
                    together = visit == 0 and self.chance(0.7)
                    yield self.profile(person, holiday if together else self.trip())
                    if together and self.chance(0.01):
                        yield self.profile(person, holiday)  # A second room under a profile of its own.

    def trip(self) -> tuple[str, date]:
        return f"H{self.random.randrange(20)}", date(2023, 1, 1) + timedelta(self.random.randrange(1095))

    def household(self) -> list[Person]:
        """One in seven is a family. Half of its members use its email, and half its landline."""
        head = self.stranger()
        if not self.chance(1 / 7):
            return [head]
        landline = self.phone(head.country.landline)
        members = [replace(head, phone=landline) if self.chance(0.5) else head]
        names = self.random.sample([each for each in GIVEN_NAMES if each != head.given], 3)
        for position, given in enumerate(names[: self.random.randint(1, 3)]):
            is_namesake = position == 1 and self.chance(self.namesakes)
            is_twin = position == 2 and self.chance(0.1)
            given = head.given if is_namesake else given
            years_younger = self.random.uniform(-4, 4) if position == 0 else self.random.uniform(20, 35)
            members.append(
                replace(
                    head,
                    number=next(self.numbers),
                    given=given,
                    born=members[-1].born if is_twin else head.born + timedelta(years_younger * 365),
                    email=head.email if self.chance(0.5) else self.email(given, head.family),
                    phone=landline if self.chance(0.5) else self.phone(head.country.mobile),
                    membership=self.membership(),
                    suffix=" Jr" if is_namesake and self.chance(0.3) else "",
                )
            )
        return members

    def stranger(self) -> Person:
        given, family = self.random.choice(GIVEN_NAMES), self.surname()
        country = self.random.choice(COUNTRIES)
        return Person(
            number=next(self.numbers),
            given=given,
            family=family,
            born=date(1940, 1, 1) + timedelta(self.random.randrange(13_000)),
            country=country,
            street=f"{self.random.randint(1, 200)} {self.surname()} Road",
            postal_code=f"{self.random.randrange(100_000):05}",
            email=self.email(given, family),
            phone=self.phone(country.mobile),
            # A few large agencies, and a long tail of small ones.
            agency=int(self.random.paretovariate(0.4)) if self.chance(0.08) else None,
            membership=self.membership(),
        )

    def surname(self) -> str:
        return self.random.choices(SURNAMES, cum_weights=SURNAME_WEIGHTS)[0]

    def email(self, given: str, family: str) -> str:
        return f"{_ascii(f'{given}.{family}').lower()}{next(self.numbers)}@{self.random.choice(MAIL_DOMAINS)}"

    def phone(self, prefix: str) -> str:
        return f"{prefix}{self.random.randrange(20_000_000, 100_000_000)}"

    def membership(self) -> str | None:
        return f"CLUB:{next(self.numbers)}" if self.chance(0.15) else None

    def profile(self, person: Person, trip: tuple[str, date]) -> Profile:
        first_name, last_name = self.written_name(person)
        email, phone = self.written_contacts(person)
        has_address = self.chance(0.5)
        birth_date = person.born if self.chance(0.4) else date(1900, 1, 1) if self.chance(0.03) else None
        return Profile(
            person=person.number,
            guest_id=f"{self.random.getrandbits(128):032x}",
            first_name=first_name,
            last_name=last_name,
            email=email,
            phone_number=phone,
            birth_date=birth_date,
            street=person.street if has_address else None,
            postal_code=person.postal_code if has_address else None,
            country=person.country.code if self.chance(0.8) else None,
            memberships=[person.membership] if person.membership and self.chance(0.8) else [],
            property_id=trip[0],
            booking_date=trip[1] - timedelta(self.random.randrange(120)),
            check_in_date=trip[1],
        )

    def written_name(self, person: Person) -> tuple[str, str]:
        given, family = person.given, person.family
        if self.chance(0.01):
            slip = self.random.randrange(1, len(family))
            family = family[:slip] + family[slip + 1 :]
        if self.chance(0.003):
            given = f"{given[0]}."
        if self.chance(0.003):
            family = self.surname()
        if self.chance(0.01):
            given, family = family, given
        family += person.suffix if self.chance(0.8) else ""
        if self.chance(0.2):
            return given.upper().replace("Ü", "UE"), family.upper().replace("Ü", "UE").replace("Ö", "OE")
        return (given.replace("é", "e"), family.replace("í", "i")) if self.chance(0.3) else (given, family)

    def written_contacts(self, person: Person) -> tuple[str | None, str | None]:
        email: str | None = self.random.choice((person.email,) * 4 + (person.email.upper(), f" {person.email}"))
        country, number = person.country, person.phone
        phone: str | None = self.random.choice(
            (
                f"+{country.calling_code}{number}",
                f"+{country.calling_code} {number[:3]} {number[3:]}",
                f"00{country.calling_code} {number}",
                f"({country.trunk}{number[:3]}) {number[3:6]}-{number[6:]}",
            )
        )
        if person.agency is not None and self.chance(0.5):
            email = f"{'bookings' if person.agency % 2 else 'sam'}@agency{person.agency}.example"
            phone = f"+44 20 7{person.agency % 10**7:07}" if self.chance(0.2) else phone
        elif self.chance(0.08):
            email = f"{_ascii(person.family).lower()}.{self.random.randrange(999)}@{self.random.choice(RELAYS)}"
        elif self.chance(self.gaps):
            email = self.random.choice((None, None, *PLACEHOLDER_EMAILS))
        elif self.chance(0.02):
            email = self.email(person.given, person.family)
        if self.chance(self.gaps):
            phone = self.random.choice((None,) * 5 + PLACEHOLDER_PHONES)
        elif self.chance(0.02):
            phone = f"+{country.calling_code}{self.phone(country.mobile)}"
        return email, phone
