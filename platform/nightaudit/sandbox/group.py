"""A whole sample hotel group: its stand-in servers, its files, and the settings that point at them."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from nightaudit.clock import Clock
from nightaudit.sandbox.books import Chain
from nightaudit.sandbox.legacy_export import migrate
from nightaudit.sandbox.ohip import Gateway, gateway
from nightaudit.sandbox.sample import SampleHotel, sample_chain
from nightaudit.sandbox.sftp import SftpServer, athenaeum_server

ATHENAEUM = "ATH"
# Small hotels keep the demo quick: OPERA prices one reservation to a call.
HOTELS = (
    SampleHotel("LON", 12, "Sandbox London", typical_rate=210),
    SampleHotel("EDI", 8, "Sandbox Edinburgh", typical_rate=140, peak_month=8),
    SampleHotel("NYC", 10, "Sandbox New York", "America/New_York", "USD", typical_rate=290, peak_month=10),
    SampleHotel(ATHENAEUM, 10, "Sandbox Athenaeum", typical_rate=320),
)
IN_BRITAIN = tuple(hotel for hotel in HOTELS if hotel.currency == "GBP")
# The stand-in gateway is not shared with other vendors.
REQUESTS_PER_SECOND = 5000


@dataclass(frozen=True)
class Group:
    chain: Chain
    ohip: Gateway
    athenaeum: SftpServer | None
    settings: str


@contextmanager
def sample_group(
    folder: Path, clock: Clock, days: int, hotels: Sequence[SampleHotel] = HOTELS, seed: int = 1
) -> Iterator[Group]:
    """`days` of history. ATH is on Athenaeum, the others on OPERA, and EDI moved there half-way through."""
    start = clock.today("Europe/London") - timedelta(days=days)
    with serving(sample_chain(clock, start, hotels, seed), start, folder, start + timedelta(days=days // 2)) as group:
        yield group


@contextmanager
def serving(chain: Chain, start: date, folder: Path, cutoff: date | None = None) -> Iterator[Group]:
    sections = [f'start_date = {start}\ntimezone = "Europe/London"']
    for name in chain.hotels:
        hotel = chain.properties_toml(start, "athenaeum" if name == ATHENAEUM else "opera", only=[name]).strip()
        if cutoff and name == "EDI":
            sections += [f"{hotel}\ncutoff_date = {cutoff}", migrate(chain.hotels[name], cutoff, folder / "legacy")]
        else:
            sections.append(hotel)
    if {hotel.currency for hotel in chain.hotels.values()} == {"GBP", "USD"}:
        sections.append(_exchange_rates(folder, start))
    with ExitStack() as servers:
        ohip = servers.enter_context(gateway(chain))
        sections.append(ohip.toml(requests_per_second=REQUESTS_PER_SECOND))
        sftp = None
        if ATHENAEUM in chain.hotels:
            sftp = servers.enter_context(athenaeum_server([chain.hotels[ATHENAEUM]], start))
            sections.append(sftp.toml())
        yield Group(chain, ohip, sftp, "\n\n".join(section.strip() for section in sections) + "\n")


def _exchange_rates(folder: Path, start: date) -> str:
    (folder / "exchange_rates.csv").write_text(f"date,from_currency,to_currency,rate\n{start},USD,GBP,0.79\n")
    return '[analysis]\nreporting_currency = "GBP"\nexchange_rates = "exchange_rates.csv"\nrate_valid_days = 3660'
