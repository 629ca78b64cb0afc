"""`nightaudit guests`: a person's right to see, and to erase, what is held on them."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nightaudit.cli.output import printable
from nightaudit.errors import NightauditError, SettingsError

if TYPE_CHECKING:
    from nightaudit.config import Settings
    from nightaudit.flows.privacy.search import Profile, Subject
    from nightaudit.lake import Lake

app = typer.Typer(help="Export or erase what is held on a person.", no_args_is_help=True)

SHOWN = 40

Email = Annotated[str | None, typer.Option(help="An address that the person uses, or once used.")]
Ids = Annotated[
    list[str] | None, typer.Option("--id", help="A guest_cluster_id, guest_id or profile id. It can be repeated.")
]
Everyone = Annotated[bool, typer.Option("--all", help="Take everyone who has the address or the id.")]


@app.command()
def export(
    email: Email = None,
    ids: Ids = None,
    everyone: Everyone = False,
    out: Annotated[Path | None, typer.Option(help="Write to this file, which only you can read.")] = None,
) -> None:
    """Print everything that is held on a person, as JSON."""
    from nightaudit.flows.privacy.export import export

    held = export(*_find(email, ids, everyone))
    if not held:
        raise NightauditError("Nothing is held under that address.")
    document = json.dumps(held, indent=2, ensure_ascii=False, default=str)
    if out is None:
        typer.echo(document)
        return
    try:
        with open(out, "w", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            if out.is_file():
                out.chmod(0o600)  # a file that was there keeps its mode when it is opened
            file.write(document + "\n")
    except OSError as error:
        raise NightauditError(f"Cannot write {out}: {error.strerror}.") from None
    typer.echo(f"Wrote {sum(map(len, held.values())):,} rows to {out}.")


@app.command()
def erase(
    email: Email = None,
    ids: Ids = None,
    everyone: Everyone = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do it. Without this, only show what would be done.")] = False,
) -> None:
    """Remove a person's details for good. Their nights and revenue stay."""
    from nightaudit.clock import Clock
    from nightaudit.flows.privacy.erase import erase
    from nightaudit.flows.privacy.export import to_erase
    from nightaudit.lake.erased import read_erased

    settings, lake, subject = _find(email, ids, everyone)
    counts = to_erase(settings, lake, subject)
    is_repeated = subject.keys.intersection(read_erased(lake).keys) or read_erased(lake, unfinished=True).keys
    if not (counts or subject.profiles or is_repeated):
        raise NightauditError("Nothing is held under that address.")

    _show(subject.profiles)
    for name, count in counts.items():
        typer.echo(f"{count:>8,}  to blank in {name}")
    if not counts:
        typer.echo("No raw row has their details any more.")
    if subject.shared_emails:
        typer.echo("An email address of theirs is another guest's too, and stays on that guest's rows.")
    if not yes:
        typer.echo("Nothing was erased. Add --yes to do it; it cannot be undone, and deletes every old snapshot.")
        return
    erase(settings, lake, subject, "request", Clock(), typer.echo)
    typer.echo("Erased. Exports, backups and the source systems are yours to clear.")


def _find(email: str | None, ids: list[str] | None, everyone: bool) -> tuple["Settings", "Lake", "Subject"]:
    if bool(email) == bool(ids):
        raise SettingsError("Give either --email or --id.")
    if email and not (len(email) <= 254 and all(email.strip().partition("@"))):
        raise SettingsError("--email takes one email address.")

    from nightaudit.config import load_settings
    from nightaudit.flows.privacy import search
    from nightaudit.lake import Lake
    from nightaudit.models.runner import build

    settings = load_settings()
    lake = Lake.open(settings)
    # What was loaded since the last build has to be found too.
    build(settings, lake, only=search.MODELS)
    try:
        if email:
            return settings, lake, search.by_email(settings, lake, email, everyone=everyone)
        return settings, lake, search.by_ids(settings, lake, ids or [], everyone=everyone)
    except search.SeveralPeople as error:
        _show(error.profiles, err=True)
        raise


def _show(profiles: Iterable["Profile"], err: bool = False) -> None:
    lines = [
        f"{each.guest_cluster_id}  {each.source_system} profile {each.guest_id_og}  {each.name or '(no name)'}"
        for each in profiles
    ]
    for line in lines[:SHOWN]:
        typer.echo(printable(line), err=err)
    if lines[SHOWN:]:
        typer.echo(f"and {len(lines) - SHOWN:,} more profiles", err=err)
