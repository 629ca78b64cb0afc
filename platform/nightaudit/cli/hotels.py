"""`nightaudit hotels`."""

import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from nightaudit.cli.output import print_table, printable, write_csv
from nightaudit.errors import NightauditError, SettingsError

if TYPE_CHECKING:
    import pyarrow as pa

    from nightaudit.config.hotels import HotelsSettings
    from nightaudit.lake import Lake

app = typer.Typer(help="Consolidate providers' hotel feeds into one list.", no_args_is_help=True, rich_markup_mode=None)

Hotel = Annotated[str, typer.Argument(metavar="PROVIDER:ID", show_default=False)]
Note = Annotated[str, typer.Option(help="The reason, kept with the decision.")]
Limit = Annotated[int, typer.Option(min=1, max=10**9, help="The most rows to show.")]
Format = Annotated[Literal["table", "csv"], typer.Option()]


def _open() -> "tuple[HotelsSettings, Lake]":
    from nightaudit.config import load_settings
    from nightaudit.lake import Lake

    settings = load_settings()
    if not settings.hotels:
        raise SettingsError('The settings have no [hotels] section. Add one with source = "the folder of feeds".')
    return settings.hotels, Lake.open(settings)


def _show(rows: "pa.Table", format: str = "table", if_empty: str = "") -> None:
    values = [list(row.values()) for row in rows.to_pylist()]
    if format == "csv":
        write_csv(rows.column_names, values, sys.stdout)
    elif values:
        print_table(rows.column_names, values)
    else:
        print(if_empty)


@app.command()
def consolidate(
    providers: Annotated[
        list[str] | None, typer.Option("--providers", "-p", help="Only these, by name or number: -p Sabre 7.")
    ] = None,
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    allow_retirements: Annotated[
        bool, typer.Option("--allow-retirements", help="Load feeds that retire more than hotels.max_retired_share.")
    ] = False,
) -> None:
    """Load the feeds that are new, and match their hotels."""
    from nightaudit.clock import Clock
    from nightaudit.hotels import consolidation, tables
    from nightaudit.lake import findings

    if more and not providers:
        raise SettingsError(f"Put -p before the providers: -p {' '.join(more)}")
    only = [name.strip() for given in (*(providers or ()), *(more or ())) for name in given.split(",")]
    settings, lake = _open()
    load = consolidation.consolidate(
        settings,
        lake,
        Clock(),
        only=only,
        allow_retirements=allow_retirements,
        progress=lambda line: typer.echo(line, err=True),
    )
    findings.record(lake, [*load.findings, consolidation.refusals(load)])
    print(", ".join(f"{name}: {number:,}" for name, number in load.facts.items()).capitalize())
    if doubtful := load.rows[tables.REVIEW]:
        print(f"Doubtful pairs: {doubtful:,}. See them with `nightaudit hotels review`.")
    for finding in load.findings:
        if finding.failures:
            typer.echo(f"Warning: {printable(finding.detail)}", err=True)
    if load.problems:
        raise NightauditError("\n".join(map(printable, load.problems)))


@app.command()
def explain(one: Hotel, other: Hotel) -> None:
    """Show the evidence for and against two listings being the same hotel."""
    from nightaudit.hotels import review, tables

    settings, lake = _open()
    found = review.explain(settings, lake, *review.pair_named(settings, lake, one, other))
    fields = (*tables.DETAILS, "consolidated_id")
    print_table(["", one, other], [[name, *(printable(hotel[name]) for hotel in found.hotels)] for name in fields])
    points = [(source, round(value, 1)) for source, value in found.points.items() if round(value, 1)]
    print_table(["evidence", "points"], [*points, ("total (0 or more is a match)", round(found.total, 1))])
    print(found.verdict)


@app.command()
def review(limit: Limit = 50, format: Format = "table") -> None:
    """List the doubtful pairs, likeliest first. Settle each with link or unlink."""
    from nightaudit.hotels.review import doubtful_pairs

    _show(doubtful_pairs(_open()[1], limit), format, "There is nothing to review.")


@app.command()
def link(one: Hotel, other: Hotel, note: Note = "") -> None:
    """Declare two listings the same hotel, now and in every later run."""
    _decide("link", one, other, note)


@app.command()
def unlink(one: Hotel, other: Hotel, note: Note = "") -> None:
    """Declare two listings different hotels, now and in every later run."""
    _decide("unlink", one, other, note)


def _decide(decision: Literal["link", "unlink"], one: str, other: str, note: str) -> None:
    from nightaudit.clock import Clock
    from nightaudit.hotels import decisions, review

    settings, lake = _open()
    pair = review.pair_named(settings, lake, one, other)
    decisions.decide(settings, lake, Clock(), decision, *pair, note)
    _show(review.described(lake, *pair).select(["provider", "provider_hotel_id", "name", "consolidated_id"]))


@app.command()
def resolve(consolidated_id: Annotated[int, typer.Argument(min=1, max=2**63 - 1)], format: Format = "table") -> None:
    """List the members of the hotel that an id stands for, even if the id has been replaced."""
    from nightaudit.hotels import review

    _show(review.resolve(_open()[1], consolidated_id), format)


@app.command()
def changes(
    run: Annotated[
        int | None, typer.Option(min=1, max=2**63 - 1, help="By default the last that changed anything.")
    ] = None,
    limit: Limit = 50,
    format: Format = "table",
) -> None:
    """List what a run changed."""
    from nightaudit.hotels import review

    _show(review.changes(_open()[1], run, limit), format, "No changes are logged for that run.")
