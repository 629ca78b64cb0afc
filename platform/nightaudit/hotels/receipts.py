"""What is remembered of each feed, so that none is loaded twice, and no older one undoes a newer."""

import json
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

Kind = Literal["complete", "partial"]


class Receipt(NamedTuple):
    stamp: str
    digest: str
    arrival: int
    loaded_as: Kind | None = None  # None while the file is refused


@dataclass
class Delivery:
    """What the feeds brought. The hotels that changed are in the table `revised`, their faults in `faults`."""

    receipts: dict[str, Receipt]
    newest: dict[str, int]  # for each provider, the arrival of the last file that was loaded
    read: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @classmethod
    def after(cls, properties: dict[str, str], present: Container[str]) -> Self:
        before = json.loads(properties.get("receipts", "{}"))
        receipts = {name: Receipt(*values) for name, values in before.items() if name in present}
        return cls(receipts, json.loads(properties.get("newest", "{}")))

    @property
    def properties(self) -> dict[str, str]:
        return {
            "receipts": json.dumps(self.receipts, sort_keys=True),
            "newest": json.dumps(self.newest, sort_keys=True),
        }

    def receive(self, name: str, stamp: str, digest: str) -> Receipt:
        """A loaded file that was only copied again keeps its place. A refused one that was saved again is new."""
        old = self.receipts.get(name)
        if old and old.digest == digest and (old.loaded_as or old.stamp == stamp):
            self.receipts[name] = old._replace(stamp=stamp)
        else:
            last = max([0, *self.newest.values(), *(each.arrival for each in self.receipts.values())])
            self.receipts[name] = Receipt(stamp, digest, last + 1)
        return self.receipts[name]

    def overtaking(self, receipt: Receipt, providers: Iterable[str]) -> list[str]:
        """The providers of which a later file has been loaded."""
        return sorted({each for each in providers if self.newest.get(each, 0) > receipt.arrival})
