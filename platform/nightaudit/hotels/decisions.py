"""A person's decisions to link or unlink two hotels, which outrank the matcher."""

from typing import Literal

import pyarrow as pa

from nightaudit.clock import Clock
from nightaudit.config.hotels import HotelsSettings, Processor
from nightaudit.errors import NightauditError
from nightaudit.hotels.consolidation import TURN, process
from nightaudit.hotels.providers import Providers, Roles
from nightaudit.hotels.publishing import publish
from nightaudit.hotels.review import Hotel, Row, described
from nightaudit.hotels.tables import DECISIONS, PAIR
from nightaudit.lake import Lake
from nightaudit.tables import declared

Decision = Literal["link", "unlink"]


def decide(
    settings: HotelsSettings, lake: Lake, clock: Clock, decision: Decision, one: Hotel, other: Hotel, note: str = ""
) -> None:
    """Records a decision, in place of any earlier one on the pair, and carries it out."""
    with lake.turn(TURN):
        publish(lake)
        described(lake, one, other)
        providers = Providers(settings, lake)
        roles = Roles.of(settings, providers)
        if decision == "link" and (barred := {one[0], other[0]} & set(roles.never_matched)):
            raise NightauditError(f"Hotels of {min(barred)} are never matched: see hotels.never_match.")

        one, other = sorted((one, other))
        made: Row = dict(zip(PAIR.split(", "), (*one, *other), strict=True))
        made |= {"decision": decision, "note": note or None, "decided_at": clock.now()}
        earlier = lake.query(f"select * from {DECISIONS}").to_pylist()
        decisions = [made, *(each for each in earlier if _pair(each) != (one, other))]
        _refuse_contradiction(decisions)
        lake.replace(declared(DECISIONS), pa.Table.from_pylist(decisions, declared(DECISIONS).arrow_schema))

        off = Processor(enabled=False)
        process(settings.model_copy(update={"new": off, "updated": off}), lake, providers, roles, clock.now())


def _pair(row: Row) -> tuple[Hotel, Hotel]:
    return (row["provider_a"], row["provider_hotel_id_a"]), (row["provider_b"], row["provider_hotel_id_b"])


def _refuse_contradiction(decisions: list[Row]) -> None:
    linked: dict[Hotel, set[Hotel]] = {}
    for one, other in (_pair(each) for each in decisions if each["decision"] == "link"):
        group = linked.get(one, {one}) | linked.get(other, {other})
        linked |= dict.fromkeys(group, group)
    for one, other in (_pair(each) for each in decisions if each["decision"] == "unlink"):
        if other in linked.get(one, ()):
            through = ", ".join(":".join(each) for each in sorted(linked[one] - {one, other}))
            raise NightauditError(
                f"{':'.join(one)} and {':'.join(other)} would be both unlinked and linked through {through}. "
                f"Reverse one of those decisions first; they are in {DECISIONS}."
            )
