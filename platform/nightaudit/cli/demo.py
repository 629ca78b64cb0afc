"""Commands that need no hotel: `demo` and `sandbox`."""

import shutil
import signal
import sys
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nightaudit.cli.output import print_table
from nightaudit.cli.serving import Port, serve_dagit, stop_on_signals
from nightaudit.clock import Clock
from nightaudit.errors import NightauditError, SettingsError

if TYPE_CHECKING:
    from nightaudit.config import Settings
    from nightaudit.sandbox.group import Group

DAYS = 380
MARK = ".nightaudit-demo"
# Each demo is a new sample history, so it cannot add to the lake of the last.
STATE = ("lake", "legacy", "feeds", ".dagster", "events.db", "events.db-wal", "events.db-shm")
SUMMARY = """
    select property_id as property, currency, cast(sum(rooms_sold) as bigint) as "rooms sold",
        cast(100 * sum(rooms_sold) / sum(rooms_available) as decimal(9, 1)) as "occupancy %",
        cast(sum(room_revenue) / sum(rooms_sold - rooms_unpriced) as decimal(18, 2)) as "ADR",
        cast(sum(room_revenue) / sum(rooms_available) as decimal(18, 2)) as "RevPAR",
        cast(sum(total_revenue) as decimal(18, 2)) as revenue
    from reports.daily_performance where is_complete group by all order by 1
"""


def demo(
    home: Annotated[Path, typer.Option(help="The folder for the demo's settings and lake.")] = Path("nightaudit-demo"),
    ui: Annotated[bool, typer.Option(help="Serve Dagit afterwards, when run in a terminal.")] = True,
    port: Port = 3000,
) -> None:
    """Run everything on sample hotels, then serve Dagit."""
    from nightaudit.config import load_settings
    from nightaudit.orchestration.running import run_job
    from nightaudit.sandbox.group import IN_BRITAIN, sample_group
    from nightaudit.sandbox.hotel_feeds import write_feeds

    home = _clear(home.absolute())
    typer.echo(f"Starting stand-ins for OPERA and Athenaeum, with {DAYS} days of sample hotels", err=True)
    with sample_group(home, Clock(), DAYS, IN_BRITAIN) as group:
        (home / "nightaudit.toml").write_text(f"{group.settings}\n[events]\n\n{write_feeds(home / 'feeds')}", "utf-8")
        settings = load_settings(home / "nightaudit.toml")
        run_job(settings, "daily")
        followed = _follow_an_event(settings, group)
        run_job(settings, "hotel_consolidation")
        _print_results(settings, followed)
        if ui and sys.stdout.isatty():
            serve_dagit(settings, port)


def sandbox(
    bookings: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Serve this bookings file, not sample hotels.")
    ] = None,
) -> None:
    """Serve only the stand-ins for OPERA and Athenaeum, and print settings that point at them."""
    from nightaudit.sandbox.bookings_file import chain_from_file
    from nightaudit.sandbox.group import IN_BRITAIN, serving
    from nightaudit.sandbox.sample import sample_chain

    clock = Clock()
    start = clock.today("Europe/London") - timedelta(days=DAYS)
    if bookings:
        chain = chain_from_file(bookings, clock)
        arrivals = (each.arrival for hotel in chain.hotels.values() for each in hotel.bookings.values())
        start = min(arrivals, default=start)
    else:
        chain = sample_chain(clock, start, IN_BRITAIN)
    stop_on_signals()
    with serving(chain, start, Path.cwd()) as group, suppress(KeyboardInterrupt):
        print(group.settings, flush=True)
        typer.echo("Serving. Save the above as nightaudit.toml; Ctrl-C stops the servers.", err=True)
        signal.pause()


def _clear(home: Path) -> Path:
    if home.exists() and any(home.iterdir()) and not (home / MARK).exists():
        raise SettingsError(f"{home} holds files that are not the demo's. Give --home a new or empty folder.")
    for path in (home / name for name in STATE):
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    home.mkdir(parents=True, exist_ok=True)
    (home / MARK).touch()
    return home


def _follow_an_event(settings: "Settings", group: "Group") -> str:
    """Cancels a booking in the stand-in OPERA, and follows the business event into the numbers."""
    from nightaudit.flows.events import follow_now
    from nightaudit.lake import Lake
    from nightaudit.models.runner import build
    from nightaudit.resequencer.queue import Queue
    from nightaudit.resequencer.systems import set_system

    with Queue(settings) as queue:
        set_system(queue, "LAKE", endpoint="lake:")
    group.ohip.events.subscribe("LAKE")
    with group.chain.lock:
        hotel = group.chain.hotels["LON"]
        coming = [each for each in hotel.bookings.values() if each.status == "confirmed"]
        booking = hotel.cancel(max(coming, key=lambda each: each.arrival).id)
    followed = follow_now(settings)
    if followed.problems:
        raise NightauditError("\n".join(followed.problems))
    lake = Lake.open(settings)
    build(settings, lake)
    found = lake.query("select status from processed.reservations where res_id_og = ?", [booking.id])
    return (
        f"Reservation {booking.id} was cancelled in OPERA just now. Business events captured: {followed.captured}, "
        f"delivered: {followed.delivered}. Its status in processed.reservations: {found['status'][0]}."
    )


def _print_results(settings: "Settings", followed: str) -> None:
    from nightaudit.cli.status import print_status
    from nightaudit.lake import Lake
    from nightaudit.report.page import write_report

    lake, report = Lake.open(settings), settings.home / "report.html"
    write_report(settings, lake, report, Clock())
    summary = lake.query(SUMMARY)
    print()
    print_table(summary.column_names, (list(row.values()) for row in summary.to_pylist()), f"The last {DAYS} days")
    print_status(settings)
    (hotels,) = lake.query(
        "select count(*) as listings, count(distinct consolidated_id) as hotels from hotels.hotel_crossreference"
    ).to_pylist()
    print(f"\n{followed}\n{hotels['listings']} providers' listings were consolidated into {hotels['hotels']} hotels.")
    print(f"\nOpen {report}, or try this in {settings.home}:")
    print('  nightaudit sql "select * from reports.guest_loyalty order by stays desc limit 5"')
