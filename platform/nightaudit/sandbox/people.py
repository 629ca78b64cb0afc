"""Made-up guests. Their mail domains and telephone numbers are ones reserved for fiction."""

import unicodedata
from collections import Counter
from datetime import date, timedelta
from random import Random
from typing import Any, NamedTuple

from nightaudit.sandbox.books import Chain


class Country(NamedTuple):
    code: str
    share: int
    language: str
    first_names: str
    last_names: str
    cities: str
    street: str
    postal_code: str
    phone_prefixes: tuple[str, ...]
    phone_digits: int


COUNTRIES = (
    Country(
        "GB", 50, "E",
        "Oliver Amelia Harry Isla Jack Priya George Freya Callum Niamh Imran Eleanor Rhys Chloe Tom Grace",
        "Smith Jones Taylor Patel Davies Evans O'Brien MacLeod Hughes Khan Wright Okafor Walsh Bell Reid",
        "London Leeds Bristol Glasgow Cardiff York", "{} Mill Lane", "N{0} {0}AB",
        ("+44 20 7946 0", *(f"+44 {area} 496 0" for area in (113, 114, 115, 116, 117, 121, 131, 161))), 3,
    ),
    Country(
        "US", 25, "E",
        "James Emma Michael Olivia Carlos Madison Wei Aaliyah Ethan Sofia Noah Harper",
        "Johnson Williams Garcia Miller Nguyen Martinez Anderson Kim Jackson Cohen Rivera Brooks",
        "Boston Chicago Denver Austin Seattle", "{} Maple Avenue", "6060{}",
        tuple(f"+1 {area} 555 01" for area in (202, 206, 212, 213, 303, 305, 312, 415, 512, 617)), 2,
    ),
    Country(
        "FR", 13, "F",
        "Léa Hugo Camille Théo Inès Louis Manon François Zoé Karim",
        "Martin Bernard Dubois Lefèvre Moreau Girard Benali Rousseau Faure Chevalier",
        "Paris Lyon Nantes Lille", "{} rue des Tilleuls", "7500{}", ("+33 1 99 00 ",), 4,
    ),
    Country(
        "DE", 12, "G",
        "Lukas Hannah Jürgen Mia Felix Lena Emre Katrin Jonas Sören",
        "Müller Schmidt Schneider Fischer Weiß Becker Yilmaz Hoffmann Schäfer Krüger",
        "Berlin München Köln Hamburg", "Lindenstraße {}", "1011{}", ("+49 30 23125", "+49 69 90009"), 3,
    ),
)  # fmt: skip
PREFERENCES = ("HIGH_FLOOR", "QUIET", "FOAM_PILLOW", "NEAR_LIFT", "VEGETARIAN")


class People:
    """Hands out guests: mostly new ones, some who return, and some whom the desk enters a second time."""

    def __init__(self, chain: Chain, seed: int) -> None:
        self._chain = chain
        self._random = Random(f"{seed} people")
        self._known: list[str] = []
        self._phones_given: Counter[str] = Counter()

    def next_guest_id(self) -> str:
        luck = self._random.random()
        if self._known and luck < 0.25:
            # Squaring favours the earliest guests, who become the regulars.
            known = self._chain.guests.get(self._known[int(self._random.random() ** 2 * len(self._known))])
            if known and not known.anonymised:
                if luck < 0.21:
                    return known.id
                return self._chain.add_guest(
                    first_name=known.first_name,
                    last_name=known.last_name.upper(),
                    email=known.email and known.email.capitalize(),
                    phone=known.phone and known.phone.replace(" ", ""),
                    country=known.country,
                    person=known.person,
                ).id
        self._known.append(self._chain.add_guest(**self._stranger(len(self._known) + 1)).id)
        return self._known[-1]

    def _stranger(self, person: int) -> dict[str, Any]:
        pick, chance = self._random.choice, self._random.random
        [country] = self._random.choices(COUNTRIES, [country.share for country in COUNTRIES])
        first, last = pick(country.first_names.split()), pick(country.last_names.split())
        mailbox = unicodedata.normalize("NFKD", f"{first}.{last}{person}".casefold().replace("'", ""))
        email = f"{mailbox.encode('ascii', 'ignore').decode()}@example.{pick(('com', 'org', 'net'))}"
        is_member = chance() < 0.2
        return {
            "person": person,
            "first_name": first,
            "last_name": last,
            "title": pick((None, None, None, "Dr")),
            "email": email if chance() < 0.85 else None,
            "phone": self._phone(country) if chance() < 0.6 else None,
            "birth_date": date(1950, 1, 1) + timedelta(int(chance() * 19_000)) if chance() < 0.4 else None,
            "nationality": country.code,
            "language": country.language,
            "address_line": country.street.format(1 + int(chance() * 240)),
            "city": pick(country.cities.split()),
            "postal_code": country.postal_code.format(1 + int(chance() * 9)),
            "country": country.code,
            "vip": "VIP1" if chance() < 0.03 else None,
            "membership_number": f"NA{person:07}" if is_member else None,
            "membership_level": pick(("BLUE", "BLUE", "SILVER", "GOLD")) if is_member else None,
            "preferences": (pick(PREFERENCES),) if chance() < 0.25 else (),
            "allow_email": chance() < 0.55,
            "allow_phone": chance() < 0.2,
            "allow_sms": chance() < 0.25,
            "allow_post": chance() < 0.15,
            "passport": f"ZZ{person:07}" if chance() < 0.3 else None,
        }

    def _phone(self, country: Country) -> str | None:
        """A number that nobody else has, while the reserved ones last."""
        block, line = divmod(self._phones_given[country.code], 10**country.phone_digits)
        self._phones_given[country.code] += 1
        if block >= len(country.phone_prefixes):
            return None
        return f"{country.phone_prefixes[block]}{line:0{country.phone_digits}}"
