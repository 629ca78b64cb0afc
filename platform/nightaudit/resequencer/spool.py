"""OHIP's replies on disk, from before the poll is made until their events are in the database.

A reply is one file, named after the microsecond of its poll: a line that says what was polled, then
the body as it came. The file is begun before the poll, so a full disk stops polling instead of losing
events, and a file left without a body shows that a poll's outcome is unknown.
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from filelock import FileLock, Timeout

from nightaudit.errors import NightauditError

STAMP = "%Y%m%dT%H%M%S.%f"


class PollLost(NightauditError):
    """A poll may have reached OPERA and removed events, but its reply did not arrive."""


@dataclass(frozen=True)
class Feed:
    """What one poll asks for: a system's events at one hotel, or in the whole chain."""

    system: str
    hotel: str | None = None

    def __str__(self) -> str:
        return f"{self.system} at {self.hotel}" if self.hotel else self.system


@dataclass(frozen=True)
class Reply:
    """An empty body means that the reply was lost."""

    feed: Feed
    polled_at: datetime
    body: bytes


class Spool:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._newest = datetime.min.replace(tzinfo=UTC)

    @contextmanager
    def turn(self, work: str, *, wait: float = 0) -> Iterator[bool]:
        """Whether this process is now the only one to do that work. A kill frees the turn."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = FileLock(self.folder / f"{work}.lock", timeout=wait)
            try:
                lock.acquire()
            except Timeout:
                yield False
                return
            try:
                yield True
            finally:
                lock.release()
        except OSError as error:
            raise NightauditError(f"Cannot use the event spool {self.folder}: {error.strerror}.") from None

    def recover(self) -> None:
        """Takes over from the last poller, which may have been killed. Needs the polling turn."""
        for begun in self.folder.glob("*.begun"):
            if b"\n" in begun.read_bytes():
                begun.rename(begun.with_suffix(".reply"))
            else:
                begun.unlink()
        self._newest = max([self._newest, *map(polled_at, self.waiting()[-1:])])

    def record(self, feed: Feed, now: datetime, poll: Callable[[], bytes]) -> bytes:
        """Makes the poll, and returns only when its reply is durable. Needs the polling turn."""
        self._newest = max(now, self._newest + timedelta(microseconds=1))
        begun = self.folder / f"{self._newest:{STAMP}}.begun"
        begun.touch(0o600)
        with begun.open("wb") as file:
            file.write(json.dumps([feed.system, feed.hotel]).encode() + b"\n")
            file.flush()
            try:
                body = poll()
            except PollLost:
                self._keep(begun, file.fileno())
                raise
            except NightauditError:
                begun.unlink()
                raise
            if body:
                file.write(body)
                file.flush()
                self._keep(begun, file.fileno())
            else:
                begun.unlink()
        return body

    def _keep(self, begun: Path, descriptor: int) -> None:
        os.fsync(descriptor)
        begun.rename(begun.with_suffix(".reply"))
        folder = os.open(self.folder, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def waiting(self) -> list[Path]:
        """The replies that are not yet in the database, oldest first."""
        return sorted(self.folder.glob("*.reply"))

    def remember(self, note: str, lines: list[str]) -> None:
        """Keeps what must be known even while the database is away."""
        with self.turn("note") as ours:
            if ours and lines != self.recall(note):
                draft = self.folder / "draft"
                draft.write_text("\n".join(lines), encoding="utf-8")
                draft.replace(self.folder / f"{note}.txt")

    def recall(self, note: str) -> list[str]:
        file = self.folder / f"{note}.txt"
        return file.read_text(encoding="utf-8").splitlines() if file.exists() else []


def polled_at(file: Path) -> datetime:
    try:
        return datetime.strptime(file.stem, STAMP).replace(tzinfo=UTC)
    except ValueError:
        raise _foreign(file) from None


def read(file: Path) -> Reply:
    first_line, _, body = file.read_bytes().partition(b"\n")
    try:
        return Reply(Feed(*json.loads(first_line)), polled_at(file), body)
    except (ValueError, TypeError):
        raise _foreign(file) from None


def _foreign(file: Path) -> NightauditError:
    return NightauditError(f"{file} is not a reply as Nightaudit writes them. Move it out of the spool.")
