"""Every command, timed at a given length of history and size of group.

    python -m benchmarks.scale FOLDER --years 10                    two hotels, loaded from the sandbox
    python -m benchmarks.scale FOLDER --years 10 --properties 20 --copies 3 --only build status sql

A larger group is made of copies of the two hotels' raw rows under new ids, since the sandbox would take hours to serve
it; it has no daily run. What is loaded stays in FOLDER, so a second call on the same day starts from there.
"""

import argparse
import re
from datetime import timedelta
from pathlib import Path

from benchmarks.measuring import measure
from nightaudit.clock import Clock, ManualClock
from nightaudit.config import load_settings
from nightaudit.lake import Lake, files
from nightaudit.lake.progress import TABLE as LOADED_DAYS
from nightaudit.models.runner import build
from nightaudit.opera.names import TABLES
from nightaudit.opera.sync import sync
from nightaudit.sandbox.group import serving
from nightaudit.sandbox.sample import SampleHotel, sample_chain
from nightaudit.tables import Column, declared, quote

COMMANDS = {
    "build": [("build", "--full"), ("build",)],
    "status": [("status",)],
    "sql": [
        ("sql", "select property_id, sum(room_revenue) from reports.daily_performance group by 1"),
        ("sql", "select status, count(*), sum(total_net) from processed.reservations group by 1"),
    ],
    "report": [("report",)],
    "maintain": [("maintain",)],
}
# What makes a copy another booking, in another room, of another person.
IDS = ("reservation_id", "profile_id")
NESTED_IDS = '("(?:id|surname|email|emailAddress|roomId|roomNumber|membershipId)":")'


def live_hotels(folder: Path, years: int, rooms: int, seed: int, daily: bool) -> Path:
    """Loads two hotels up to yesterday, and times today's run if asked to."""
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / "nightaudit.toml"
    if file.exists() and not daily:
        return file
    clock = ManualClock(Clock().now() - timedelta(days=1))
    start = clock.today("Europe/London") - timedelta(days=365 * years)
    chain = sample_chain(clock, start, [SampleHotel("H0", rooms), SampleHotel("H1", rooms)], seed)
    with serving(chain, start, folder) as group:
        file.write_text(group.settings)
        settings = load_settings(file)
        lake = Lake.open(settings)
        if not lake.version(LOADED_DAYS):
            assert not sync(settings, lake, None, clock, lambda _: None).problems
        if daily:
            build(settings, lake, clock)
            clock.advance(seconds=(Clock().now() - clock.now()).total_seconds())
            chain.catch_up()
            before, calls = _bytes(folder / "lake"), group.ohip.calls.total()
            run = measure(file, "sync")
            written = (_bytes(folder / "lake") - before) / 1e6
            print(f"{run}  sync of one day: {written:.1f} MB written, {group.ohip.calls.total() - calls} calls")
            print("    of which", *re.findall(r"identity.guest_clusters: .*", run.output))
            job = ("job", "execute", "-m", "nightaudit.definitions", "-j", "daily")
            print(f"{measure(file, *job, program='dagster')}  dagster job execute -j daily, with nothing new")
    return file


def _bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def _copied(column: Column, hotel: str, mark: str) -> str:
    name = quote(column.name)
    if column.name == "property_id":
        return f"'{hotel}'"
    if column.name in IDS:
        return f"'{mark}' || {name}"
    if "struct" in column.type and re.search(r"\b(id|surname|emailAddress|roomId|membershipId)\b", column.type):
        return f"cast(cast(regexp_replace(to_json({name}), '{NESTED_IDS}', '\\1{mark}', 'g') as json) as {column.type})"
    return name


def copied_group(original: Path, folder: Path, properties: int, copies: int) -> Path:
    file = folder / "nightaudit.toml"
    if file.exists():
        return file
    head, hotel, _, opera = re.split(r"(?=\[\[properties\]\]|\[opera\])", original.read_text())
    hotel = re.sub(r"rooms = (\d+)", lambda found: f"rooms = {int(found[1]) * copies}", hotel)
    folder.mkdir()
    file.write_text(head + "".join(hotel.replace('"H0"', f'"H{n}"') for n in range(properties)) + opera)
    source, lake = Lake.open(load_settings(original)), Lake.open(load_settings(file))
    for name in (*TABLES, LOADED_DAYS):
        table, engine = declared(name), lake.engine()
        engine.scan("original", table, files.paths(files.files_of(source.find(name))))
        stored = lake.create(table)
        for n in range(properties):
            marks = [f"q{chr(97 + n)}{chr(97 + copy)}" for copy in range(1 if name == LOADED_DAYS else copies)]
            engine.define("copies", " union all ".join(_copy(table.columns, n, mark) for mark in marks))
            files.commit(stored, files.write(engine, stored, table, "select * from copies"), ())
    return file


def _copy(columns: tuple[Column, ...], number: int, mark: str) -> str:
    values = ", ".join(f"{_copied(each, f'H{number}', mark)} as {quote(each.name)}" for each in columns)
    return f"select {values} from original where property_id = 'H{number % 2}'"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    for name, default in {"years": 1, "rooms": 40, "properties": 2, "copies": 1, "seed": 20270105}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--only", nargs="*", choices=["daily", *COMMANDS, "spark"], default=["daily", *COMMANDS])
    given = parser.parse_args()

    is_copied = (given.properties, given.copies) != (2, 1)
    folder = given.folder.absolute() / f"{given.years}-years-{given.rooms}-rooms"
    file = live_hotels(folder, given.years, given.rooms, given.seed, "daily" in given.only and not is_copied)
    if is_copied:
        larger = folder.with_name(f"{folder.name}-{given.properties}x{given.copies}")
        file = copied_group(file, larger, given.properties, given.copies)
    count = "select count(distinct (property_id, reservation_id)) from etl_gp_raw_opera.reservations"
    print(f"{Lake.open(load_settings(file)).query(count)[0][0].as_py():,} reservations")

    for command in (command for name in given.only for command in COMMANDS.get(name, ())):
        run = measure(file, *command)
        print(f"{run}  {' '.join(command)}", flush=True)
        slowest = sorted(re.findall(r"(\S+): .* in ([\d.]+) s", run.output), key=lambda each: -float(each[1]))
        if slowest:
            print("    slowest:", ", ".join(f"{name} {seconds} s" for name, seconds in slowest[:8]))
    if "spark" in given.only:
        (on_spark := file.with_name("spark.toml")).write_text(f'engine = "spark"\n{file.read_text()}')
        print(f"{measure(on_spark, 'build', '--full')}  build --full on local Spark")


if __name__ == "__main__":
    main()
