"""The `nightaudit` command."""

import logging
import sys

import typer

from nightaudit.cli import demo, events, guests, hotels, pipeline, query, report, serving, setup, status
from nightaudit.errors import NightauditError

app = typer.Typer(
    help="One trustworthy set of tables from a hotel group's property systems.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(demo.demo, setup.init, setup.doctor),
    *(pipeline.sync, pipeline.build, status.status, query.sql, report.report),
    *(serving.ui, demo.sandbox, pipeline.maintain),
):
    app.command()(command)
app.add_typer(hotels.app, name="hotels")
app.add_typer(events.app, name="events")
app.add_typer(guests.app, name="guests")


def main() -> None:
    progress = logging.getLogger("nightaudit.progress")
    progress.addHandler(logging.StreamHandler())
    progress.setLevel(logging.INFO)
    progress.propagate = False
    try:
        app()
    except (NightauditError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(getattr(error, "exit_code", 1))
