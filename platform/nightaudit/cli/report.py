"""`nightaudit report`."""

from pathlib import Path
from typing import Annotated

import typer


def report(
    out: Annotated[Path, typer.Option(help="The file to write.", dir_okay=False)] = Path("report.html"),
) -> None:
    """Write one HTML page: performance, pace, mix and the state of the data."""
    from nightaudit.clock import Clock
    from nightaudit.config import load_settings
    from nightaudit.lake import Lake
    from nightaudit.report.page import write_report

    settings = load_settings()
    write_report(settings, Lake.open(settings), out, Clock())
    print(f"Wrote {out.absolute()}")
