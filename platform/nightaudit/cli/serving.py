"""`nightaudit ui`."""

import os
import signal
import subprocess
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from nightaudit.cli.setup import STARTER

if TYPE_CHECKING:
    from nightaudit.config import Settings

Port = Annotated[int, typer.Option(min=1, max=65535, help="The port that Dagit listens on, on loopback.")]


def ui(port: Port = 3000) -> None:
    """Serve Dagit, and run the schedules and sensors."""
    from nightaudit.config import load_settings

    serve_dagit(load_settings(), port)


def serve_dagit(settings: "Settings", port: int) -> None:
    """Until interrupted. Dagit has no login, so it listens on loopback only."""
    from nightaudit.config.settings import VARIABLE
    from nightaudit.models.project import load_project
    from nightaudit.orchestration.instance import dagster_home

    load_project(settings)
    own = settings.home / "workspace.yaml"
    workspace = own if own.exists() else STARTER / "workspace.yaml"
    environment = {VARIABLE: str(settings.file), "DAGSTER_HOME": str(dagster_home(settings))}
    command = [sys.executable, "-W", "ignore", "-m", "dagster", "dev", "-w", str(workspace), "--log-level", "warning"]
    print(f"Dagit is starting at http://127.0.0.1:{port}. Ctrl-C stops it.", flush=True)
    stop_on_signals()
    with subprocess.Popen([*command, "-h", "127.0.0.1", "-p", str(port)], env=os.environ | environment) as dagit:
        try:
            raise typer.Exit(1 if dagit.wait() else 0)
        except KeyboardInterrupt:
            dagit.send_signal(signal.SIGINT)
            dagit.wait()


def stop_on_signals() -> None:
    """Both raise KeyboardInterrupt. A shell's background job starts with SIGINT ignored, which Dagit would inherit."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
