"""Providers, which people and feeds name by number or by name in any case."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from unicodedata import normalize

from nightaudit.config.base import nearest
from nightaudit.config.hotels import HotelsSettings, Provider
from nightaudit.errors import SettingsError
from nightaudit.hotels.tables import ARCHIVE, DESCRIPTION
from nightaudit.lake import Lake


def _plain(written: Provider) -> str:
    return normalize("NFKC", str(written)).casefold().rstrip(". ")


class Providers:
    """Gives each provider one spelling: the one in the lake, else in the settings, else the first met."""

    def __init__(self, settings: HotelsSettings, lake: Lake) -> None:
        stored = lake.query(f"select provider from {DESCRIPTION} union select provider from {ARCHIVE}")
        self._spellings: dict[str, str] = {}
        for name in stored["provider"].to_pylist():
            self.admit(name)
        for name, number in settings.provider_ids.items():
            self._spellings.setdefault(str(number), self.admit(name))

    def __len__(self) -> int:
        return len(set(self._spellings.values()))

    def admit(self, written: Provider) -> str:
        return self._spellings.setdefault(_plain(written), str(written))

    def find(self, written: Provider) -> str | None:
        return self._spellings.get(_plain(written))

    def require(self, written: Provider) -> str:
        if found := self.find(written):
            return found
        known = sorted(set(self._spellings.values()))
        raise SettingsError(
            f"There is no provider {str(written)!r}{nearest(str(written), known)}. "
            f"The feeds and hotels.provider_ids name: {', '.join(known) or 'none'}."
        )

    def unknown(self, written: Iterable[Provider | None]) -> list[str]:
        return [str(each) for each in written if each is not None and not self.find(each)]


@dataclass(frozen=True)
class Roles:
    """The providers that the settings single out, as the lake spells them."""

    base: str | None
    never_matched: list[str]
    selected: list[str]  # empty for all

    @classmethod
    def of(cls, settings: HotelsSettings, providers: Providers, only: Sequence[Provider] = ()) -> "Roles":
        return cls(
            base=None if settings.base_provider is None else providers.find(settings.base_provider),
            never_matched=[name for each in settings.never_match if (name := providers.find(each))],
            selected=[providers.require(each) for each in only or settings.only_providers],
        )
