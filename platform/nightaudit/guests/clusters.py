"""The model identity.guest_clusters."""

import pyarrow as pa

from nightaudit.clock import Clock
from nightaudit.config import Settings
from nightaudit.guests.matching import cluster
from nightaudit.lake import Lake
from nightaudit.tables import declaration_of

TABLE = "identity.guest_clusters"
DETAILS = """
    guest_id, first_name, last_name, email, phone_number, birth_date, is_anonymized,
    address_line as street,
    address_postal_code as postal_code,
    coalesce(address_country, nationality) as country,
    [upper(concat(m.program, ':', trim(m.number))) for m in memberships if m.number ~ '.*[1-9].*']
        as memberships
"""


def build(settings: Settings, lake: Lake, clock: Clock) -> pa.Table:
    with lake.connect(TABLE, *declaration_of(TABLE).inputs) as db:
        db.execute(f"""
            create view given_guests as
                select {DETAILS} from clean.guests union all select {DETAILS} from legacy_merge.guests;
            create view given_stays as
                select guest_id, property_id, booking_date, check_in_date,
                    status in ('confirmed', 'checked_in', 'checked_out') as is_live
                from processed.reservations;
            create view given_migrations as
                select res_id, unnest([legacy.guest_id, merged.guest_id]) as guest_id
                from legacy_merge.stays legacy inner join processed.reservations merged using (res_id)
                where legacy.guest_id <> merged.guest_id;
            create view earlier as from {TABLE};
        """)
        return cluster(db, settings.guests)
