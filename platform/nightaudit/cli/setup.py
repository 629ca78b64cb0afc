"""Commands for setting up: `init` and `doctor`."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from nightaudit.errors import NightauditError

if TYPE_CHECKING:
    from nightaudit.config import Settings

STARTER = Path(__file__).parents[1] / "starter"
# The package behind each section of the settings.
SYSTEMS = {"opera": "opera", "athenaeum": "athenaeum", "legacy": "legacy", "events": "resequencer", "hotels": "hotels"}

Diagnosis = Iterator[tuple[str, str | None]]


def init() -> None:
    """Write a commented nightaudit.toml, workspace.yaml and dagster.yaml here."""
    for name in ("nightaudit.toml", "workspace.yaml", "dagster.yaml"):
        if Path(name).exists():
            print(f"Kept {name}, which was there already.")
        else:
            Path(name).write_bytes((STARTER / name).read_bytes())
            print(f"Wrote {name}.")
    print("Add your properties and sources to nightaudit.toml, then run `nightaudit doctor`.")


def doctor() -> None:
    """Try every configured connection and say what to fix. It never polls events."""
    from nightaudit.config import load_settings

    settings = load_settings()
    examinations = {"settings": _settings, "lake": _lake, "models": _models} | {
        section: import_module(f"nightaudit.{package}.doctor").diagnose
        for section, package in SYSTEMS.items()
        if getattr(settings, section)
    }
    is_well = True
    for name, examine in examinations.items():
        for what, remedy in _guarded(name, examine(settings)):
            print(f"FIX  {what}: {remedy}" if remedy else f"ok   {what}")
            is_well &= not remedy
    if not is_well:
        raise typer.Exit(1)


def _guarded(name: str, diagnosis: Diagnosis) -> Diagnosis:
    try:
        yield from diagnosis
    except (NightauditError, OSError) as error:
        yield name, str(error)


def _settings(settings: "Settings") -> Diagnosis:
    is_empty = not (settings.properties or settings.hotels or settings.events)
    yield (
        str(settings.file),
        "Add [[properties]] for each hotel, and its source's section." if is_empty else None,
    )
    for hotel in settings.properties:
        if not getattr(settings, hotel.source):
            yield f"property {hotel.id}", f"Add the [{hotel.source}] section that it is loaded from."


def _lake(settings: "Settings") -> Diagnosis:
    from nightaudit.lake import Lake

    lake = Lake.open(settings)
    lake.probe()
    yield f"the lake, with {len(lake.names())} tables", None


def _models(settings: "Settings") -> Diagnosis:
    from shutil import which

    from nightaudit.models.project import load_project

    yield f"{len(load_project(settings).models)} models", None
    if settings.engine == "spark":
        yield "Java, for Spark", None if which("java") else "Install Java 17 or later, and put it on the PATH."
