"""The `nightaudit` command."""

import logging
import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from nightaudit.cli import pipeline, query, serving, setup, status
from nightaudit.errors import NightauditError

app = typer.Typer(
    help="One trustworthy set of tables from a hotel group's property systems.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(setup.init, setup.doctor),
    *(pipeline.sync, pipeline.build, status.status, query.sql),
    *(serving.ui, pipeline.maintain),
):
    app.command()(command)
if find_spec("nightaudit.cli.report"):
    app.command()(import_module("nightaudit.cli.report").report)
for group in ("hotels", "events", "guests"):
    if find_spec(f"nightaudit.cli.{group}"):
        app.add_typer(import_module(f"nightaudit.cli.{group}").app, name=group)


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
