"""One HTML page that needs no network. Jinja writes and escapes all its text; a script only draws the charts."""

import base64
import gzip
import hashlib
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from nightaudit.clock import Clock
from nightaudit.config import Settings
from nightaudit.errors import NightauditError
from nightaudit.lake import Lake
from nightaudit.report.figures import GROUP, Figures, figures
from nightaudit.report.formats import FILTERS
from nightaudit.report.queries import Row
from nightaudit.report.state import state

ASSETS = Path(__file__).with_name("assets")
CHARTED = {"occupancy": 4, "adr": 2, "revpar": 2}  # with the decimals to keep


def write_report(settings: Settings, lake: Lake, out: Path, clock: Clock) -> None:
    page = render(settings, lake, clock)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_text(page, encoding="utf-8")
    except OSError as error:
        raise NightauditError(f"Cannot write the report to {out}: {error.strerror}.") from None


def render(settings: Settings, lake: Lake, clock: Clock) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(FILTERS)
    numbers = figures(settings, lake)
    currencies = {GROUP: settings.analysis.group_currency(settings.properties)}
    currencies |= {each.id: each.currency for each in settings.properties}
    script = (ASSETS / "report.js").read_text(encoding="utf-8")
    return environment.get_template("page.html").render(
        group=GROUP,
        settings=settings,
        currencies=currencies,
        now=clock.now(),
        figures=numbers,
        state=state(settings, lake, clock),
        charts=_charts(numbers) if numbers else {},
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        plotly=_packed_plotly() if numbers else "",
    )


def _packed_plotly() -> str:
    """The library is 4.7 MB as it comes, and under 2 MB like this."""
    library = files("plotly").joinpath("package_data/plotly.min.js").read_bytes()
    return base64.b64encode(gzip.compress(library, compresslevel=6, mtime=0)).decode()


def _charts(numbers: Figures) -> dict[str, Any]:
    """For each scope, what the script plots: dates and numbers, and no text from the data."""
    charts: dict[str, Any] = {}
    for (scope, period), performance in numbers.performance.items():
        charts.setdefault(scope, {})[period] = _series(performance.points, "point", CHARTED)
    for scope, pace in numbers.pace.items():
        charts[scope]["pace"] = _series(pace.days, "stay_date", {"rooms": 0})
    return charts


def _series(rows: list[Row], day: str, measures: dict[str, int]) -> dict[str, list[Any]]:
    return {"days": [str(row[day]) for row in rows]} | {
        name: [None if row[name] is None else round(row[name], decimals) for row in rows]
        for measure, decimals in measures.items()
        for name in (measure, f"{measure}_last_year")
    }
