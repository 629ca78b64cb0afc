"""`nightaudit events`: the business-events resequencer, without Dagster."""

import logging
import signal
from typing import TYPE_CHECKING, Annotated

import typer

from nightaudit.cli.output import print_table

if TYPE_CHECKING:
    from nightaudit.config import Settings
    from nightaudit.resequencer.queue import Queue
    from nightaudit.resequencer.status import SystemStatus

app = typer.Typer(help="Deliver OPERA's business events to external systems, in order.", no_args_is_help=True)

System = Annotated[str, typer.Argument(metavar="ID", help="The external system's code in OPERA.")]


def _queue() -> "Queue":
    from nightaudit.config import load_settings
    from nightaudit.resequencer.queue import Queue

    return Queue(load_settings())


@app.command("set")
def set_(
    system: System,
    endpoint: Annotated[str | None, typer.Option(metavar="URL", help="Where groups are posted, or lake:")] = None,
    email: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Who hears that it has halted.")] = None,
    parking_time: Annotated[int | None, typer.Option(help="Seconds to wait for earlier events, 30 to 150.")] = None,
    max_records: Annotated[int | None, typer.Option(help="The most events in one group.")] = None,
    purge_days: Annotated[int | None, typer.Option(help="Days to keep completed events. 0 is for ever.")] = None,
    logging: Annotated[bool | None, typer.Option("--logging/--no-logging", help="Log completed events too.")] = None,
    paused: Annotated[bool | None, typer.Option("--pause/--resume", help="Capture, but do not deliver.")] = None,
) -> None:
    """Create or change an external system. New ones start as a copy of the system GLOBAL.

    Secret headers, and the hotels to poll, are in the settings file: events.systems.ID.headers and .hotels.
    """
    from nightaudit.resequencer.delivery import shown
    from nightaudit.resequencer.systems import set_system

    with _queue() as queue:
        row = set_system(
            queue,
            system,
            endpoint=endpoint,
            email=email,
            parking_time=parking_time,
            max_records=max_records,
            purge_days=purge_days,
            logging=logging,
            paused=paused,
        )
    typer.echo(
        f"{system}: endpoint {shown(row.ext_sys_endpoint)}, mail to {row.err_email or 'the global address'}, "
        f"parking {row.parking_time} s, groups of {row.max_num_records}, "
        f"purge {f'after {row.purge_freq} days' if row.purge_freq else 'never'}, logging {row.logging_enabled}."
    )
    if row.err_status == "Y":
        typer.echo(f"It has halted, and nothing is sent until `nightaudit events reset {system}`.")
    elif row.call_parent_int == "N":
        typer.echo(f"It is paused, and nothing is sent until `nightaudit events set {system} --resume`.")


@app.command()
def status(system: Annotated[str | None, typer.Argument(metavar="[ID]", help="Only this system.")] = None) -> None:
    """Show each system's state and backlog. Exits with 1 if one has halted."""
    from nightaudit.config import load_settings

    if not print_status(load_settings(), system):
        raise typer.Exit(1)


def print_status(settings: "Settings", only: str | None = None) -> bool:
    """False if an error-level check fails."""
    from nightaudit.resequencer.delivery import shown
    from nightaudit.resequencer.queue import Queue
    from nightaudit.resequencer.status import findings, statuses

    with Queue(settings) as queue:
        found = statuses(queue, only)
        failing = [each for each in findings(queue, found) if each.failures]
    rows = [
        (
            each.name,
            each.state,
            each.pending,
            f"{each.backlog_seconds:,} s" if each.pending else "",
            _next_group(each),
            shown(each.configuration.ext_sys_endpoint),
        )
        for each in found
    ]
    if rows:
        print_table(("System", "State", "Waiting", "Oldest", "Next group", "Endpoint"), rows, "Business events")
    else:
        typer.echo("No external systems yet. Add one with `nightaudit events set ID --endpoint URL`.")
    for each in found:
        if each.failure and not each.halted:
            typer.echo(f"{each.name} will be tried again. {each.failure}")
    for finding in failing:
        typer.echo(f"{'Error' if finding.severity == 'error' else 'Warning'}: {finding.detail}")
    return all(each.severity != "error" for each in failing)


def _next_group(system: "SystemStatus") -> str:
    if system.halted:
        return "halted"
    if system.configuration.call_parent_int == "N":
        return "paused"
    return "" if system.wait_seconds is None else f"in {system.wait_seconds} s" if system.wait_seconds else "due"


@app.command()
def reset(system: System) -> None:
    """Let a halted system go on. Completed events are not sent again."""
    from nightaudit.resequencer import systems

    with _queue() as queue:
        typer.echo(f"{system} is reset. Events to try afresh: {systems.reset(queue, system):,}.")


@app.command()
def skip(
    system: System,
    event: Annotated[str | None, typer.Argument(metavar="[EVENT_ID]", help="By default, the one that failed.")] = None,
) -> None:
    """Set an event aside for good. If it had halted the system, the system goes on."""
    from nightaudit.resequencer import systems

    with _queue() as queue:
        typer.echo(f"Event {systems.skip(queue, system, event)} of {system} is set aside, and will not be delivered.")


@app.command()
def purge() -> None:
    """Delete the completed events and log lines that are older than each system keeps them."""
    from nightaudit.resequencer import systems

    with _queue() as queue:
        typer.echo(f"Events purged: {systems.purge(queue):,}.")


@app.command()
def run(
    until_idle: Annotated[bool, typer.Option("--until-idle", help="End when nothing is left to poll or send.")] = False,
) -> None:
    """Capture and dispatch events, and re-fetch what those for the lake name."""
    from nightaudit.clock import Clock
    from nightaudit.config import load_settings
    from nightaudit.flows import events

    settings = load_settings()
    lines = logging.StreamHandler()
    lines.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%F %T"))
    logger = logging.getLogger("nightaudit.resequencer")
    logger.addHandler(lines)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        served = events.run(settings, Clock(), until_idle=until_idle)
    except KeyboardInterrupt:
        typer.echo("Stopped.")
        raise typer.Exit(1 if until_idle else 0) from None
    typer.echo(f"Events captured: {served.captured:,}. Delivered: {served.delivered:,}.")
    for problem in served.problems:
        typer.echo(problem, err=True)
    if not print_status(settings) or served.problems:
        raise typer.Exit(1)
