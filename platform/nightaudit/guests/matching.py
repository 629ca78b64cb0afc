"""Finds the profiles that are one person. The rules are in profiles.sql and links.sql."""

from collections.abc import Iterator
from importlib.resources import files

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from nightaudit.config.guests import GuestsSettings
from nightaudit.guests.contacts import normal_email, normal_phone

BATCH = 50_000


def cluster(db: DuckDBPyConnection, settings: GuestsSettings) -> pa.Table:
    """Gives each guest a guest_cluster_id. The connection holds four tables:

    given_guests      guest_id, first_name, last_name, email, phone_number, birth_date, street, postal_code,
                      country, memberships (a list of text), is_anonymized
    given_stays       guest_id, property_id, booking_date, check_in_date, is_live
    given_migrations  res_id, guest_id: both guests of each booking that two systems know
    earlier           guest_id, guest_cluster_id: what the last run gave out
    """
    db.execute("""
        create temp table numbered as select row_number() over () - 1 as profile, guest_id from given_guests;
        create temp view guests as from numbered inner join given_guests using (guest_id);
        create temp view stays as from numbered inner join given_stays using (guest_id);
    """)
    db.execute("set variable max_names = ?", [settings.max_names_per_contact])
    db.execute("set variable max_surnames = ?", [settings.max_surnames_per_contact])
    db.execute(_script("profiles.sql"))
    _normalise_emails(db, settings)
    _normalise_phones(db)
    db.execute(_script("links.sql"))
    if settings.anonymisation_erases == "person":
        _link_anonymised(db)
    _group(db)
    # A profile without a birth date can chain a parent to a child. There, only birth dates are believed.
    db.execute("""
        delete from links where not by_birth_date and profile in (
            select profile from people where person in (
                select person from people inner join profiles using (profile)
                group by person having differ(birth_date)
            )
        )
    """)
    _group(db)
    return _identify(db)


def _script(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _distinct(db: DuckDBPyConnection, *columns: str) -> Iterator[pa.RecordBatch]:
    """Each way in which a contact is written, once, with the profiles that have it."""
    query = f"""
        select {", ".join(columns)}, list(profile) as profiles
        from profiles semi join candidates using (profile) where {columns[0]} is not null group by all
    """
    return iter(db.sql(query).to_arrow_table().to_batches(BATCH))


def _normalise_emails(db: DuckDBPyConnection, settings: GuestsSettings) -> None:
    db.execute("create temp table emails (profile bigint, email text)")
    for batch in _distinct(db, "email"):
        normal = [normal_email(text, settings) for text in batch["email"].to_pylist()]
        db.register("batch", pa.table({"profiles": batch["profiles"], "email": pa.array(normal, pa.string())}))
        db.execute("insert into emails select unnest(profiles), email from batch where email is not null")


def _normalise_phones(db: DuckDBPyConnection) -> None:
    db.execute("create temp table phones (profile bigint, number text, is_mobile boolean)")
    kind = pa.struct({"number": pa.string(), "is_mobile": pa.bool_()})
    for batch in _distinct(db, "phone_number", "country"):
        normal = list(map(normal_phone, batch["phone_number"].to_pylist(), batch["country"].to_pylist()))
        db.register("batch", pa.table({"profiles": batch["profiles"], "phone": pa.array(normal, kind)}))
        db.execute("insert into phones select unnest(profiles), phone.* from batch where phone is not null")


def _link_anonymised(db: DuckDBPyConnection) -> None:
    """An anonymised profile has nothing left to match, yet erasure must find the person's others by it."""
    db.execute("""
        insert into links
        with known as (
            select guest_cluster_id, arg_min(profile, guest_id) as other
            from guests inner join earlier using (guest_id) semi join profiles using (profile)
            group by guest_cluster_id
        )
        select profile, other, true
        from guests inner join earlier using (guest_id) inner join known using (guest_cluster_id)
        where is_anonymized
    """)


def _group(db: DuckDBPyConnection) -> None:
    """Makes `people`: each profile with the lowest one that a chain of links leads to."""
    [(count,)] = db.execute("select count(*) from numbered").fetchall()
    one, other = db.execute("select profile, other from links").fetchnumpy().values()
    person = np.arange(count)
    while (person[one] != person[other]).any():
        lowest = np.minimum(person[one], person[other])
        np.minimum.at(person, one, lowest)
        np.minimum.at(person, other, lowest)
        person = person[person]
    db.register("people", pa.table({"profile": np.arange(count), "person": person}))


def _identify(db: DuckDBPyConnection) -> pa.Table:
    """A person's id is the guest_id of one profile: the one that lent it before, else the first to book."""
    return db.sql("""
        with first_bookings as (select profile, min(booking_date) as booking_date from stays group by profile)
        select
            guest_id,
            first_value(guest_id) over (
                partition by person
                order by guest_id is distinct from earlier.guest_cluster_id, booking_date nulls last, guest_id
            ) as guest_cluster_id
        from numbered
        inner join people using (profile)
        left join first_bookings using (profile)
        left join earlier using (guest_id)
        order by guest_id
    """).to_arrow_table()
