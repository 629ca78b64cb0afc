"""What loads and checks report. It is shown in Dagit and logs, so it holds counts and ids only."""

from dataclasses import dataclass, field
from typing import Literal

Severity = Literal["warn", "error"]


@dataclass(frozen=True)
class Finding:
    """The result of one check on one table. It passed if it counted no failures."""

    check: str
    table: str
    failures: int
    detail: str = ""
    severity: Severity = "warn"


@dataclass
class Load:
    """What one run of a source did. Any problem fails the run, once the rest of the work is done."""

    rows: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    facts: dict[str, int | str] = field(default_factory=dict)
