"""The blocking keys and word counts of the last large run, kept so that a small run need not redo them.

It is only a cache. A description that it does not hold, or holds in an older version, is read from the lake.
"""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import duckdb
import numpy as np

from nightaudit.hotels.matching.arrays import Array, Lookup, spans
from nightaudit.hotels.matching.blocking import ROW_BITS, ROW_MASK
from nightaudit.hotels.matching.listings import Census
from nightaudit.lake import Lake

# Raise it when keys or words are made differently. They are DuckDB's hashes, so its version counts too.
FORMAT = 1


def _path(lake: Lake) -> Path:
    return lake.folder / "hotels" / f"index-{FORMAT}-{duckdb.__version__}.npy"


@dataclass(frozen=True)
class Index:
    versions: Array  # a hash of each row's hotel and modified_at
    entries: Array
    census: Census

    @classmethod
    def load(cls, lake: Lake) -> Self | None:
        try:
            stored = np.load(_path(lake), mmap_mode="r")
        except (FileNotFoundError, EOFError, ValueError):
            return None
        versions, words, counts, entries = np.split(stored[3:], stored[:3].astype(np.int64).cumsum())
        return cls(versions, entries, Census(len(versions), Lookup(words, counts.view(np.int64))))

    def save(self, lake: Lake) -> None:
        path = _path(lake)
        path.parent.mkdir(exist_ok=True)
        for outdated in path.parent.glob("index-*"):
            outdated.unlink()
        parts = [self.versions, self.census.counts.keys, self.census.counts.values.astype(np.uint64)]
        with path.with_suffix(".part").open("wb") as file:
            np.save(file, np.concatenate([np.array([len(each) for each in parts], np.uint64), *parts, self.entries]))
            file.flush()
            os.fsync(file.fileno())
        path.with_suffix(".part").replace(path)

    def neighbours(self, keys: Array, largest_block: int) -> tuple[Array, Array]:
        """Those of the keys that are not too common to use, and the versions of the hotels that have them."""
        starts = np.searchsorted(self.entries, keys << ROW_BITS)
        sizes = np.searchsorted(self.entries, keys << ROW_BITS | ROW_MASK, side="right") - starts
        usable = sizes <= largest_block
        rows = self.entries[spans(starts[usable], sizes[usable])] & ROW_MASK
        return keys[usable], self.versions[np.unique(rows)]
