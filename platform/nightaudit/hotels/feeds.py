"""Reads the feeds that are new or changed, and works out what they change."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatch

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from nightaudit.config.hotels import OPTIONAL_COLUMNS, REQUIRED_COLUMNS, HotelsSettings
from nightaudit.files import FileError, Layout, Sheet, StoredFile, list_files, parsing, read_bytes
from nightaudit.hotels.providers import Providers
from nightaudit.hotels.receipts import Delivery, Kind
from nightaudit.hotels.tables import ARCHIVE, DESCRIPTION, DETAILS, KEY, PLACE, count
from nightaudit.tables import declared

LONGEST_FIELD = 1_000
MOST_PROVIDERS = 200
# However small a provider is, a feed may retire this many of its hotels.
ALWAYS_PLAUSIBLE = 5

TYPED = f"""
    create or replace table typed as
    with parsed as (
        select *,
            {parsing.number("latitude", "either", "double")} as north,
            {parsing.number("longitude", "either", "double")} as east,
            {parsing.flag("is_active")} as flag
        from sheet
    ), judged as (
        select *,
            abs(north) > 90 as is_swapped,
            coalesce(least(abs(north), abs(east)) <= 90 and greatest(abs(north), abs(east)) <= 180
                and north is not null and east is not null, false) as is_on_earth
        from parsed
    )
    select
        file_line, spelling as provider, provider_hotel_id, name, address, city, postal_code,
        upper(country_code) as country_code, phone, chain, coalesce(flag, true) as is_active,
        -- 0, 0 is what a geocoder gives when it fails.
        if(is_on_earth and (north <> 0 or east <> 0), if(is_swapped, east, north), null) as latitude,
        if(is_on_earth and (north <> 0 or east <> 0), if(is_swapped, north, east), null) as longitude,
        case
            when spelling is null then 'provider is empty'
            when provider_hotel_id is null then 'provider_hotel_id is empty'
            when judged.is_active is not null and flag is null then 'is_active is neither true nor false'
            when name is null and flag is not false then 'name is empty'
        end as fault,
        not is_on_earth and coalesce(judged.latitude, judged.longitude) is not null as has_bad_coordinates
    from judged left join spellings on provider = written
"""

# The archive is known too, so that a hotel comes back with its details and is not retired twice.
KNOWN = f"""
    create or replace view known as
    with stored as (
        select * from {DESCRIPTION}
        union all by name select * exclude (archived_at) from {ARCHIVE} anti join {DESCRIPTION} using ({KEY})
    )
    select * from stored anti join revised using ({KEY}) union all by name select * from revised
"""


def layout_of(settings: HotelsSettings) -> Layout:
    return Layout(
        required=REQUIRED_COLUMNS,
        optional=OPTIONAL_COLUMNS,
        headers=settings.columns,
        setting="hotels.columns",
        encoding=settings.encoding,
        encoding_setting="hotels.encoding",
        max_field=LONGEST_FIELD,
        ids=("provider", "provider_hotel_id"),
    )


@dataclass
class FeedReader:
    """`db` sees the descriptions and the archive."""

    settings: HotelsSettings
    db: DuckDBPyConnection
    providers: Providers
    now: datetime
    allow_retirements: bool
    _revised: pa.Table = field(default_factory=lambda: declared(DESCRIPTION).arrow_schema.empty_table(), init=False)

    def read_all(self, properties: dict[str, str]) -> Delivery:
        """Applies the files oldest first. One that is refused changes nothing and is tried again next time."""
        self.db.register("revised", self._revised)
        self.db.execute("create table faults (file text, file_line bigint, reason text, is_loaded boolean)")
        files = list_files(self.settings.source)
        delivery = Delivery.after(properties, {file.name for file in files})
        for file in sorted(files, key=lambda file: (file.modified.replace(microsecond=0), file.name)):
            try:
                self._read_if_changed(file, delivery)
            except FileError as error:
                delivery.problems.append(str(error))
        return delivery

    def _read_if_changed(self, file: StoredFile, delivery: Delivery) -> None:
        is_complete = any(fnmatch(file.name, pattern) for pattern in self.settings.complete_feeds)
        kind: Kind = "complete" if is_complete else "partial"
        stamp = f"{file.size} {file.modified.isoformat()}"
        if (old := delivery.receipts.get(file.name)) and (old.stamp, old.loaded_as) == (stamp, kind):
            return
        layout = layout_of(self.settings)
        layout.check_size(file.size, file.location)
        data = file.read()
        receipt = delivery.receive(file.name, stamp, hashlib.sha256(data).hexdigest()[:32])
        if receipt.loaded_as == kind:
            return
        sheet = read_bytes(data, file.location, layout, file.partition)
        spellings = self._spellings(sheet)
        if not (overtaking := delivery.overtaking(receipt, spellings.values())):
            self._apply(sheet, spellings, file.name, is_complete)
            delivery.read.append(file.name)
            delivery.newest |= dict.fromkeys(spellings.values(), receipt.arrival)
        elif not receipt.loaded_as:
            raise FileError(
                f"{sheet.name} was refused, and newer feeds of {overtaking[0]} have been loaded since. "
                "It would undo them. Take it away, or save it again to load it as the newest."
            )
        delivery.receipts[file.name] = receipt._replace(loaded_as=kind)

    def _spellings(self, sheet: Sheet) -> dict[str, str]:
        written = pc.unique(sheet.rows["provider"]).drop_null().to_pylist()
        if sum(not self.providers.find(each) for each in written) + len(self.providers) > MOST_PROVIDERS:
            raise FileError(f"{sheet.name} brings the providers past {MOST_PROVIDERS}. Are its columns mixed up?")
        return {each: self.providers.admit(each) for each in written}

    def _apply(self, sheet: Sheet, spelling_of: dict[str, str], file_name: str, is_complete: bool) -> None:
        db, written, spellings = self.db, list(spelling_of), list(spelling_of.values())
        db.register(
            "spellings", pa.table({"written": pa.array(written, "string"), "spelling": pa.array(spellings, "string")})
        )
        db.register("sheet", sheet.rows)
        db.register("unsplit", sheet.set_aside)
        db.execute(TYPED)
        if is_complete:
            self._refuse_lines_without_a_hotel(sheet.name)
        db.execute(KNOWN)
        parameters = {"now": self.now, "providers": spellings}
        differences = db.sql(_differences(sheet.found, is_complete), params=parameters).to_arrow_table()
        db.register("differences", differences)
        if not self.allow_retirements:
            self._refuse_mass_retirement(sheet.name)
        if count(db, "(select distinct provider from differences) semi join revised using (provider)"):
            self._revised = db.sql(f"from revised anti join differences using ({KEY})").to_arrow_table()
        self._revised = pa.concat_tables([self._revised, differences.select(self._revised.column_names)])
        db.register("revised", self._revised)
        db.execute(
            """
            insert into faults
            select $file, file_line, reason, false from unsplit
            union all
            select $file, file_line, coalesce(fault, 'latitude and longitude are not a place'), fault is null
            from typed where fault is not null or has_bad_coordinates
            """,
            {"file": file_name},
        )
        db.execute("drop table typed; drop view sheet")

    def _refuse_lines_without_a_hotel(self, file: str) -> None:
        for line, reason in self.db.execute("""
            select file_line, reason from unsplit
            union all select file_line, fault from typed where provider is null or provider_hotel_id is null
            order by file_line limit 1
        """).fetchall():
            raise FileError(
                f"{file}, line {line}: {reason}. The feed is declared complete, "
                "so the hotel on that line would be retired. Mend the line."
            )

    def _refuse_mass_retirement(self, file: str) -> None:
        if count(self.db, "differences where retires") <= ALWAYS_PLAUSIBLE:
            return
        for provider, retired, active in self.db.execute("""
            select provider, retired, active
            from (select provider, count(*) as retired from differences where retires group by all)
            join (select provider, count(*) as active from known where is_active group by all) using (provider)
            order by provider
        """).fetchall():
            if retired > max(ALWAYS_PLAUSIBLE, self.settings.max_retired_share * active):
                raise FileError(
                    f"{file} would retire {retired:,} of the {active:,} hotels of {provider} "
                    f"({retired / active:.0%}), and hotels.max_retired_share allows "
                    f"{self.settings.max_retired_share:.0%}. Nothing in it was loaded. "
                    "If it is right, run `nightaudit hotels consolidate --allow-retirements`."
                )


def _differences(found: frozenset[str], is_complete: bool) -> str:
    """The hotels that a feed changes. A column that it lacks, or a blank in a retired row, changes nothing."""
    merged = ", ".join(
        f"if(given.is_active, given.{name}, coalesce(given.{name}, old.{name})) as {name}"
        if name in found
        else f"old.{name} as {name}"
        for name in DETAILS
    )

    def differs(*names: str) -> str:
        return " or ".join(f"{name} is distinct from old.{name}" for name in names)

    absent = f"""
        union all by name
        select * replace (false as is_active, $now as modified_at), true as retires
        from old_hotels anti join typed using ({KEY}) where is_active
    """
    return f"""
        with old_hotels as not materialized (
            select * from known where provider in (select unnest($providers))
        ), last_lines as (
            select max(file_line) as file_line from typed where fault is null group by {KEY}
        ), merged as (
            select {KEY}, {merged}, given.is_active, old
            from (select * from typed semi join last_lines using (file_line)) as given
            left join old_hotels as old using ({KEY})
        )
        select * exclude (old), $now as modified_at,
            if({differs("name")}, $now, old.renamed_at) as renamed_at,
            if({differs(*PLACE)}, $now, old.moved_at) as moved_at,
            old.is_active and not is_active as retires
        from merged where name is not null and ({differs(*DETAILS, "is_active")})
        {absent if is_complete else ""}
    """
