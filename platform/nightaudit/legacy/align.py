"""Brings an export's rows to our columns and types, and says why any cannot be used.

Each dataset becomes a DuckDB table of its name: its declared columns, where each row came from, and a `reason`
that is null for the good rows.
"""

import duckdb
import pyarrow as pa

from nightaudit.files import Sheet, StoredFile, check_date_order, check_decimal_mark, parsing, read_file
from nightaudit.files.layout import plain
from nightaudit.legacy.export import IDS, Dataset
from nightaudit.models.templates import literal, lookup, properties
from nightaudit.tables import Column, declared, quote

MAX_NIGHTS = 3_660
BOUNDS = {"money": "-1e10 and 1e10", "integer": "0 and 10000", "date": "date '1990-01-01' and date '2060-12-31'"}
MAY_NOT_BE_EMPTY = ("property_id", "res_id_og", "opera_res_id", "status", "check_in_date", "check_out_date")
STATUSES = {
    "confirmed": ("confirmed", "reserved", "duein"),
    "checked_in": ("checkedin", "inhouse", "dueout", "pendingcheckout", "walkin", "chkin"),
    "checked_out": ("checkedout", "chkout"),
    "cancelled": ("cancelled", "canceled"),
    "no_show": ("noshow",),
    "waitlist": ("waitlist", "waitlisted", "requested"),
}


def align(connection: duckdb.DuckDBPyConnection, dataset: Dataset) -> list[str]:
    """Reads the dataset's files one at a time. Returns the headers that match no column of ours."""
    origin = "'' as file_name, 0::bigint as file_line, '' as reason"
    connection.execute(f"create table {dataset.name} as select *, {origin} from ({dataset.table.no_rows})")
    unknown: set[str] = set()
    for file in dataset.files:
        sheet = read_file(file, dataset.layout)
        dates = [each.name for each in dataset.table.columns if each.type in ("date", "timestamp")]
        check_date_order(sheet, dates, day_first=dataset.legacy.day_first, setting="legacy.day_first")
        amounts = [each.name for each in dataset.table.columns if each.type == "money"]
        check_decimal_mark(sheet, amounts, decimal_mark=dataset.legacy.decimal_mark, setting="legacy.decimal_mark")
        _add(connection, dataset, file, sheet)
        unknown |= _unknown_headers(dataset, sheet)
    _settle_repeats(connection, dataset)
    if dataset.name == "rooms":
        connection.execute("""
            update rooms set reason = 'its reservation is not in the export, or was set aside'
            where reason is null and not exists (
                select 1 from reservations as stay
                where stay.reason is null and stay.property_id = rooms.property_id and stay.res_id_og = rooms.res_id_og
            )
        """)
    return sorted(unknown)


def _add(connection: duckdb.DuckDBPyConnection, dataset: Dataset, file: StoredFile, sheet: Sheet) -> None:
    columns = [each for each in dataset.table.columns if each.name in sheet.found]
    mapped = ", ".join(f"{_mapped(dataset, each.name)} as {_text(each.name)}" for each in columns)
    typed = ", ".join(f"{_cast(dataset, each)} as {quote(each.name)}" for each in columns)
    its_property = f"hotel.id = {_text('property_id')}" if "property_id" in sheet.found else "false"
    faults = " ".join(f"when {test} then {reason}" for test, reason in _faults(dataset, columns))
    connection.register("sheet", sheet.rows)
    connection.register("unsplit", sheet.set_aside)
    connection.execute(f"""
        insert into {dataset.name} by name
        with mapped as (select file_line, {mapped} from sheet),
        placed as (
            select mapped.*, hotel.cutoff_date, coalesce(hotel.timezone, {literal(dataset.settings.timezone)}) as zone,
                coalesce({_stated_currency(dataset, sheet)}, hotel.currency) as expected_currency
            from mapped
            left join (select property_id as id, * from {properties(dataset.settings)}) as hotel on {its_property}
        ),
        typed as (select *, {typed} from placed)
        select {", ".join(quote(each.name) for each in columns)},
            {literal(file.name)} as file_name, file_line, case {faults} end as reason
        from typed
        union all by name
        select {literal(file.name)} as file_name, file_line, reason from unsplit
    """)
    connection.unregister("sheet")


def _text(name: str) -> str:
    return f"{name}_text"


def _stated_currency(dataset: Dataset, sheet: Sheet) -> str:
    """A night's own currency, or else its reservation's."""
    if dataset.name != "rooms":
        return "null"
    own = f"upper({_text('currency')})" if "currency" in sheet.found else "null"
    return f"""coalesce({own}, (
        select any_value(stay.currency) from reservations as stay
        where stay.reason is null and stay.currency is not null
            and stay.property_id = {_text("property_id")} and stay.res_id_og = {_text("res_id_og")}
    ))"""


def _mapped(dataset: Dataset, name: str) -> str:
    """The column's text after the value map in the settings, where mapping to nothing empties it."""
    if values := dataset.legacy.values.get(name):
        return f"nullif(coalesce({lookup(quote(name), values)}, {quote(name)}), '')"
    return quote(name)


def _cast(dataset: Dataset, column: Column) -> str:
    text, spelling = _text(column.name), dataset.legacy
    if column.name == "status":
        spellings = {word: status for status, words in STATUSES.items() for word in words}
        return lookup(f"regexp_replace(lower({text}), '[ _-]', '', 'g')", spellings)
    if column.name == "currency":
        return f"case when regexp_full_match({text}, '[A-Za-z]{{3}}') then upper({text}) end"
    match column.type:
        case "date":
            return parsing.date(text, spelling.day_first)
        case "timestamp":
            return parsing.timestamp(text, "zone", spelling.day_first)
        case "money":
            return parsing.number(text, spelling.decimal_mark)
        case "integer":
            return parsing.integer(text)
        case "boolean":
            return parsing.flag(text)
    return f"try_cast({text} as {column.sql_type})"


def _faults(dataset: Dataset, columns: list[Column]) -> list[tuple[str, str]]:
    """Tests of a row, each with its reason, as SQL. The first that holds sets the row aside."""
    faults = []
    for column in columns:
        name, value, text = column.name, quote(column.name), _text(column.name)
        # Only a short code is quoted: in a shifted row, any field may hold a guest's details.
        code = f"coalesce(nullif(regexp_extract({text}, '^[\\w-]{{1,16}}$'), '') || ' ', '')"
        if name in MAY_NOT_BE_EMPTY or name in dataset.table.key:
            faults.append((f"{text} is null", literal(f"{name} is empty")))
        if name == "property_id":
            remedy = "'is not a property with a cutoff_date in the settings'"
            faults.append(("cutoff_date is null", f"'property_id ' || {code} || {remedy}"))
        elif name == "status":
            faults.append(("status is null", f"'status ' || {code} || 'is unknown: map it in legacy.values.status'"))
        else:
            faults.append((f"{text} is not null and {value} is null", literal(f"{name} cannot be read")))
        if name in IDS and name in dataset.layout.required:
            faults.append((parsing.is_rounded_id(text), literal(f"{name} was rounded by a spreadsheet")))
        if column.type == "money":
            reason = f"'{name} is not in ' || expected_currency || ': give the row its currency'"
            faults.append((f"{parsing.currency(text, 'expected_currency')} <> expected_currency", reason))
        if column.type in BOUNDS and name != "birth_date":
            faults.append((f"{value} not between {BOUNDS[column.type]}", literal(f"{name} is out of range")))
    if dataset.name == "reservations":
        faults += [
            ("check_out_date < check_in_date", "'check_out_date is before check_in_date'"),
            (f"check_out_date - check_in_date > {MAX_NIGHTS}", f"'the stay has over {MAX_NIGHTS:,} nights'"),
        ]
    return faults


def _settle_repeats(connection: duckdb.DuckDBPyConnection, dataset: Dataset) -> None:
    """Of the rows with one key, the newest counts, once. Where they still differ, none is preferred."""
    table, name = dataset.table, dataset.name
    key, values = ", ".join(table.key), ", ".join(map(quote, table.column_names))
    modified = "last_modified_timestamp" if "last_modified_timestamp" in table.column_names else "null::date"
    clash = "more than one legacy partner" if name == "id_mapping" else "differing rows"
    connection.execute(f"""
        create or replace table repeats as
        with repeated as (select {key} from {name} where reason is null group by all having count(*) > 1),
        ranked as (
            select rowid as row_id, *, rank() over (partition by {key} order by {modified} desc nulls last) as age
            from {name} semi join repeated using ({key})
            where reason is null
        ),
        newest as (
            select {key}, min(row_id) as kept, count(distinct ({values})) > 1 as is_disputed,
                array_to_string(min(file_name || ':' || file_line, 5), ', ') as places
            from ranked where age = 1 group by all
        )
        select row_id, kept, age = 1 and is_disputed as is_disputed, places from ranked join newest using ({key});

        update {name} set reason = 'its {key} come with {clash}: ' || places
        from repeats where {name}.rowid = row_id and is_disputed;
        delete from {name} where rowid in (select row_id from repeats where not is_disputed and row_id <> kept);
    """)


def _unknown_headers(dataset: Dataset, sheet: Sheet) -> set[str]:
    """A Processed column that the merge works out anew is no surprise."""
    processed = declared(f"processed.{dataset.name}").column_names if dataset.name != "id_mapping" else []
    expected = {"", *map(plain, processed)}
    return {each for each in sheet.header if not dataset.layout.column_for(each) and plain(each) not in expected}


def good_rows(connection: duckdb.DuckDBPyConnection, dataset: Dataset) -> pa.Table:
    columns = ", ".join(map(quote, dataset.table.column_names))
    return connection.sql(f"select {columns} from {dataset.name} where reason is null").to_arrow_table()


def rows_set_aside(connection: duckdb.DuckDBPyConnection, dataset: Dataset) -> pa.Table:
    """A property's id is passed on only if it is one of ours: the field may hold anything."""
    ours = literal([each.id for each in dataset.settings.properties])
    has_property = "property_id" in dataset.table.column_names
    property_id = f"case when property_id in ({ours}) then property_id end" if has_property else "null::text"
    return connection.sql(f"""
        select 'legacy' as source_system, '{dataset.table.name}' as source_table, {property_id} as property_id,
            file_name || ':' || file_line as source_key, reason
        from {dataset.name} where reason is not null
    """).to_arrow_table()
