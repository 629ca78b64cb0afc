"""The place where the daily files arrive, seen the same way whether it is a server or a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Protocol

from nightaudit.config.athenaeum import AthenaeumSettings
from nightaudit.errors import NightauditError


class Unreachable(NightauditError):
    """Nothing more can be had from the source in this run."""


class Stamp(NamedTuple):
    """What tells one upload of a file from another without reading it."""

    size: int
    modified: float


class Source(Protocol):
    """Paths start at the source's root. Trouble with one of them is an OSError."""

    def listing(self, folder: str) -> dict[str, Stamp]: ...

    def fetch(self, path: str, size: int) -> tuple[bytes, Stamp]:
        """Up to `size` bytes, and the file's stamp once they were read."""


class Folder:
    def __init__(self, root: Path) -> None:
        self._root = root

    def listing(self, folder: str) -> dict[str, Stamp]:
        return {path.name: _stamp(path) for path in (self._root / folder).iterdir() if path.is_file()}

    def fetch(self, path: str, size: int) -> tuple[bytes, Stamp]:
        with (self._root / path).open("rb") as file:
            return file.read(size), _stamp(self._root / path)


def _stamp(path: Path) -> Stamp:
    status = path.stat()
    return Stamp(status.st_size, status.st_mtime)


@contextmanager
def open_source(settings: AthenaeumSettings) -> Iterator[Source]:
    if settings.is_remote:
        from nightaudit.athenaeum.sftp import connect

        with connect(settings) as server:
            yield server
    else:
        yield Folder(Path(settings.source))
