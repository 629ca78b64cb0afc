"""The few array operations that the matcher is written in."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import duckdb
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Array = NDArray[Any]
T = TypeVar("T")
THREADS = min(os.cpu_count() or 1, 4)


@cache
def _database() -> duckdb.DuckDBPyConnection:
    db = duckdb.connect()
    db.execute("create macro hashed(text) as if(text <> '', hash(text), 0)")
    return db


def scratch() -> duckdb.DuckDBPyConnection:
    """DuckDB without tables, for its string functions. It keeps rows in their order."""
    return _database().cursor().execute("set enable_progress_bar = false")


def hashed(texts: pa.Array | pa.ChunkedArray) -> Array:
    """A 64-bit hash of each text, or 0 where there is none."""
    with scratch() as db:
        hashes = db.from_arrow(pa.table({"text": texts})).select("hashed(text) as hash")
        return hashes.fetchnumpy()["hash"].astype(np.uint64)


def in_parallel(work: Callable[..., T], *arguments: Iterable[Any]) -> list[T]:
    """Like `map`. NumPy, Arrow and RapidFuzz let other threads run while they work."""
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, *arguments))


def mixed(first: Array, second: Array | int) -> Array:
    """A hash of two hashes, or 0 where either is missing."""
    both = (first ^ (first >> 29)) * np.uint64(0x9E3779B97F4A7C15) + second
    return (both ^ (both >> 32)) * np.uint64(0xD6E8FEB86659FD93) * ((first != 0) & (second != 0))


def runs(ordered: Array) -> tuple[Array, Array]:
    """Where each run of equal values starts, and its length."""
    starts = np.flatnonzero(np.concatenate([[len(ordered) > 0], ordered[1:] != ordered[:-1]]))
    return starts, np.diff(starts, append=len(ordered))


def spans(starts: Array, lengths: Array) -> Array:
    """The ranges start .. start + length, end to end."""
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


def largest(size: int, places: Array, values: Array, otherwise: float) -> Array:
    """The largest of the values given for each of `size` places."""
    found = np.full(size, otherwise, values.dtype)
    np.maximum.at(found, places, values)
    return found


def pair_codes(a: Array, b: Array) -> Array:
    """One number for a pair of rows, whichever comes first."""
    return np.minimum(a, b).astype(np.int64) << 32 | np.maximum(a, b)


@dataclass(frozen=True)
class Lookup:
    """A mapping held as two arrays, in the order of its keys."""

    keys: Array
    values: Array

    @classmethod
    def counting(cls, keys: Array) -> "Lookup":
        return cls(*np.unique(keys[keys != 0], return_counts=True))

    def get(self, keys: Array, otherwise: float) -> Array:
        if not len(self.keys):
            return np.full(keys.shape, otherwise)
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.values[places], otherwise)
