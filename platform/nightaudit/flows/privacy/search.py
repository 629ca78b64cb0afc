"""From an email address or an id to everything by which a person's rows are known."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields

import pyarrow as pa

from nightaudit.config import Settings
from nightaudit.errors import NightauditError
from nightaudit.guests.contacts import normal_email
from nightaudit.lake import Lake
from nightaudit.lake.erased import Erased, Key, as_keys, as_rows, find_rows, personal_tables

MODELS = ("processed.guests", "processed.reservations")


@dataclass(frozen=True)
class Profile:
    guest_id: str
    guest_cluster_id: str
    source_system: str
    chain_id: str | None
    guest_id_og: str
    first_name: str | None = field(repr=False)
    last_name: str | None = field(repr=False)
    email: str | None = field(repr=False)
    is_anonymized: bool | None

    @property
    def key(self) -> Key:
        return Key("guest", self.source_system, self.chain_id, self.guest_id_og)

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.first_name, self.last_name)))


@dataclass(frozen=True)
class Subject:
    """The person, or people, whom a request is about."""

    profiles: list[Profile]
    keys: set[Key]
    own_emails: set[str] = field(repr=False)
    shared_emails: set[str] = field(repr=False)

    @property
    def in_opera(self) -> tuple[set[str], set[tuple[str, str]], set[str]]:
        """Their profile ids, reservations and addresses, as the event queue takes them."""
        return Erased(self.keys).guest_ids("opera"), Erased(self.keys).reservations("opera"), self.own_emails


class SeveralPeople(NightauditError):
    """The message holds no details, so that it can be logged. `profiles` has them."""

    def __init__(self, what: str, profiles: list[Profile]) -> None:
        count = len({each.guest_cluster_id for each in profiles})
        super().__init__(f"{what} belongs to {count} people. Choose with --id, or give --all for every one of them.")
        self.profiles = profiles


def by_email(settings: Settings, lake: Lake, address: str, *, everyone: bool = False) -> Subject:
    """Looks in every version of every raw row, so a former address, or one on a rejected row, is found too."""
    address = address.strip().lower()
    holders = {key for _, key in _holders(settings, lake, {address}) if key}
    profiles = _people(lake, holders, "lower(trim(email)) = $1", [address])
    people = {each.guest_cluster_id for each in profiles}
    named = {each.guest_cluster_id for each in profiles if each.name}
    # A profile without a name cannot be clustered. On one guest's own address it is taken to be that guest's.
    is_one_guests = (
        len(named) <= 1
        and len(people) <= settings.guests.max_names_per_contact
        and normal_email(address, settings.guests)
    )
    if len(people) > 1 and not is_one_guests and not everyone:
        raise SeveralPeople("That address", profiles)
    return _subject(settings, lake, profiles, holders, {address})


def by_ids(settings: Settings, lake: Lake, ids: Collection[str], *, everyone: bool = False) -> Subject:
    """Each id is a guest_cluster_id, a guest_id or a source's own profile id."""
    profiles: list[Profile] = []
    for each in ids:
        found = _people(lake, (), "$1 in (guest_id, guest_id_og)", [each])
        if not found:
            raise NightauditError(f"No guest has the id {each!r}. Ids are in processed.guests.")
        if len({profile.guest_cluster_id for profile in found}) > 1 and not everyone:
            raise SeveralPeople(f"The id {each!r}", found)
        profiles += found
    return _subject(settings, lake, list(dict.fromkeys(profiles)))


def by_anonymised(settings: Settings, lake: Lake, keys: set[Key]) -> Subject:
    profiles = _people(lake, keys)
    if settings.guests.anonymisation_erases == "profile":
        profiles = [each for each in profiles if each.key in keys]
    return _subject(settings, lake, profiles, keys)


def _people(lake: Lake, keys: Collection[Key], also: str = "false", params: Collection[str] = ()) -> list[Profile]:
    """Every profile of the people who have one of these guests or reservations, or a profile that meets `also`."""
    rows = lake.query(
        f"""
        with met as (
            select guest_id from processed.guests where {also}
            union
            select guest_id from processed.guests g semi join given k
                on k.kind = 'guest' and k.source_system = g.source_system and k.identifier = g.guest_id_og
                and coalesce(k.scope = g.chain_id, true)
            union
            select guest_id from processed.reservations r semi join given k
                on k.kind = 'reservation' and k.scope = r.property_id and k.source_system = r.source_system
                and k.identifier = coalesce(r.current_res_id_og, r.res_id_og)
        )
        select {", ".join(each.name for each in fields(Profile))} from processed.guests
        where guest_cluster_id in (select guest_cluster_id from processed.guests semi join met using (guest_id))
        order by guest_cluster_id, guest_id
        """,
        list(params),
        given=as_rows(keys),
    )
    return [Profile(**row) for row in rows.to_pylist()]


def _holders(
    settings: Settings, lake: Lake, addresses: set[str], apart_from: Collection[Key] = ()
) -> set[tuple[str, Key | None]]:
    """Each address with the guest, or else the reservation, of every raw row that holds it."""
    wanted = {Key.of_email(each).identifier: each for each in addresses}
    holders: set[tuple[str, Key | None]] = set()
    for table in personal_tables() if addresses else ():
        rows = find_rows(settings, lake, table, [*map(Key.of_email, addresses), *apart_from]).to_pylist()
        left_out = {row["fingerprint"] for row in rows if row["part"] != "email"}
        source = table.about.get("source")
        for row in rows:
            if row["fingerprint"] not in left_out:
                guest = row["guest"] and Key("guest", source, row["chain"], row["guest"])
                reservation = row["reservation"] and Key("reservation", source, row["property"], row["reservation"])
                holders.add((wanted[row["identifier"]], guest or reservation or None))
    return holders


def _subject(
    settings: Settings, lake: Lake, profiles: list[Profile], known: Collection[Key] = (), asked: Collection[str] = ()
) -> Subject:
    keys = {*known, *(each.key for each in profiles), *_reservations(lake, profiles)}
    keys |= _merged_away(settings, lake, keys)
    written = {each.email.strip().lower() for each in profiles if each.email and not each.is_anonymized}
    # A desk's mailbox must not be recorded: the next guest to give it would be blanked.
    addresses = {each for each in (*asked, *written) if normal_email(each, settings.guests)}

    # An address that somebody else uses is theirs as well, and stays on their rows.
    holders = _holders(settings, lake, addresses, apart_from=keys)
    others = _somebodys(lake, {key for _, key in holders if key})
    shared = {address for address, key in holders if key in others}
    own = addresses - shared
    return Subject(profiles, keys | set(map(Key.of_email, own)), own, shared)


def _somebodys(lake: Lake, keys: set[Key]) -> set[Key]:
    """Those of the guests that have a profile with details today."""
    return keys & {each.key for each in _people(lake, keys) if each.name or each.email}


def _merged_away(settings: Settings, lake: Lake, keys: set[Key]) -> set[Key]:
    """A merge moves the reservations and removes the profile, which then lives on in old versions only."""
    reservations = [key for key in keys if key.kind == "reservation"]
    former = {
        Key("guest", table.about["source"], row["chain"], row["guest"])
        for table in personal_tables()
        if "reservation" in table.about
        for row in find_rows(settings, lake, table, reservations).to_pylist()
        if row["guest"]
    }
    return former - _somebodys(lake, former)


def _reservations(lake: Lake, profiles: list[Profile]) -> set[Key]:
    rows = lake.query(
        """
        with theirs as (from processed.reservations semi join given using (guest_id))
        select 'reservation' as kind, source_system, property_id, current_res_id_og from theirs
        where current_res_id_og is not null
        union
        select 'reservation', 'legacy', property_id, res_id_og from theirs where legacy_class is not null
        """,
        given=pa.table({"guest_id": pa.array([each.guest_id for each in profiles], pa.string())}),
    )
    return as_keys(rows)
