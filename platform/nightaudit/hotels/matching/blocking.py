"""Finds the pairs worth comparing: listings that share keys which few others have."""

from collections.abc import Iterator

import numpy as np

from nightaudit.errors import NightauditError
from nightaudit.hotels.matching.arrays import Array, in_parallel, largest, mixed, runs
from nightaudit.hotels.matching.listings import Listings
from nightaudit.hotels.matching.vocabulary import Kind

# An entry is one number, a key above a row, so that sorting entries brings each block together.
ROW_BITS = 24
ROW_MASK = (1 << ROW_BITS) - 1
DISTRICT_DEGREES, BLOCK_DEGREES = 0.01, 0.003
# A pair earns this much, divided by the number of other listings, from each block that it shares.
BLOCK_WEIGHT = 240
SHARES = 64
LEAST_WEIGHT, LEAST_SHARE_OF_BEST = 24, 0.15


def largest_block(providers: int) -> int:
    """A key of more listings than this says too little. Each hotel may be listed by every provider."""
    return 10 + 3 * providers


def entries(listings: Listings) -> Array:
    """The keys of every listing, sorted. A listing's keys depend on nothing but itself."""
    if len(listings) > ROW_MASK:
        raise NightauditError(f"The matcher takes at most {ROW_MASK:,} hotel descriptions.")
    found = np.concatenate(
        [(keys >> ROW_BITS << ROW_BITS | rows.astype(np.uint64))[keys != 0] for keys, rows in _keys(listings)]
    )
    found.sort()
    return found[runs(found)[0]]


def _keys(listings: Listings) -> Iterator[tuple[Array, Array]]:
    names, addresses, everyone = listings.names, listings.addresses, np.arange(len(listings))
    city = listings.city_words[:, 0].astype(np.uint64)

    owner = np.concatenate([everyone, np.flatnonzero(listings.former_name >= 0)])
    telling = (names.kind != Kind.LODGING) & (names.length > 0)
    rows, words = _first(names.words, telling, 4)
    rows, words = owner[rows], names.hash[words]
    yield words, rows
    for place in (city, listings.postcode, _cell(listings, DISTRICT_DEGREES)):
        yield mixed(words, place[rows]), rows
    yield mixed(listings.whole_name, 1), everyone
    yield mixed(*names.hash[names.words[: len(listings), :2].T]), everyone
    # The start of the name, for those that are misspelt, joined up or made only of common words.
    start = _start(names.joined[: len(listings)])
    for place in (city, listings.postcode, *(_cell(listings, BLOCK_DEGREES, offset) for offset in (0, 0.5))):
        yield mixed(start, place), everyone

    number = np.zeros(len(listings), np.uint64)
    rows, words = _first(addresses.words, addresses.kind == Kind.NUMBER, 1)
    number[rows] = addresses.hash[words]
    rows, words = _first(addresses.words, (addresses.kind != Kind.NUMBER) & (addresses.length > 2), 2)
    yield mixed(addresses.hash[words], number[rows] | 1), rows
    yield mixed(addresses.hash[words], start[rows]), rows
    yield mixed(addresses.hash[words], city[rows]), rows
    yield mixed(number, listings.postcode), everyone
    yield mixed(listings.whole_name, number), everyone
    yield listings.phone, everyone


def _first(words: Array, wanted: Array, most: int) -> tuple[Array, Array]:
    """The rows and numbers of the first few wanted words of each phrase."""
    chosen = wanted[words]
    chosen &= chosen.cumsum(axis=1, dtype=np.int8) <= most
    return np.nonzero(chosen)[0], words[chosen]


def _start(texts: Array) -> Array:
    return texts.astype("S5").astype("S8").view(np.uint64)


def _cell(listings: Listings, side: float, offset: float = 0.25) -> Array:
    """A square of the map, the same whichever way round latitude and longitude were written."""
    one, other = (
        np.floor(np.nan_to_num(degrees + 181) / side + offset).astype(np.uint64)
        for degrees in (listings.latitude, listings.longitude)
    )
    return mixed(np.minimum(one, other), np.maximum(one, other))


def candidates(entries: Array, wanted: Array, largest_size: int) -> tuple[Array, Array]:
    """Pairs of rows, in order and the lower first, of which at least one is wanted."""
    starts, sizes = runs(entries >> ROW_BITS)
    starts, sizes = starts[sizes > 1], sizes[sizes > 1]
    by_size = in_parallel(
        lambda size: _pairs_in(entries[starts[sizes == size, None] + np.arange(size)]), range(2, largest_size + 1)
    )
    # Pairs are shared out by their first row, so that each share can be sorted and summed by itself.
    bounds = np.linspace(0, len(wanted), SHARES + 1).astype(np.int64) << ROW_BITS + 8
    pieces = [np.split(codes, np.searchsorted(codes, bounds[1:-1])) for codes in by_size]
    codes, weights = map(np.concatenate, zip(*in_parallel(_summed, zip(*pieces, strict=True)), strict=True))
    a, b = codes >> ROW_BITS, codes & ROW_MASK
    best = np.maximum(largest(len(wanted), a, weights, 0), largest(len(wanted), b, weights, 0))
    kept = (weights >= LEAST_SHARE_OF_BEST * np.minimum(best[a], best[b])) & (wanted[a] | wanted[b])
    return a[kept], b[kept]


def _pairs_in(blocks: Array) -> Array:
    """The pairs in blocks of one size, sorted. A pair is one number: two rows, then eight bits of weight."""
    rows, size = (blocks & ROW_MASK).view(np.int64), blocks.shape[1]
    first, second = np.triu_indices(size, 1)
    codes = (rows << ROW_BITS + 8)[:, first] | (rows << 8 | BLOCK_WEIGHT // (size - 1))[:, second]
    return np.sort(codes, axis=None)


def _summed(pieces: tuple[Array, ...]) -> tuple[Array, Array]:
    """The distinct pairs that have weight enough, and their weights."""
    codes = np.sort(np.concatenate(pieces))
    starts = runs(codes >> 8)[0]
    weights = np.add.reduceat(codes.astype(np.uint8), starts, dtype=np.int32)
    enough = weights >= LEAST_WEIGHT
    return codes[starts[enough]] >> 8, weights[enough]
