"""A read-only SFTP server on loopback, speaking real SSH, that stands in for Athenaeum's."""

import hmac
import io
import json
import logging
import os
import secrets
import socket
import socketserver
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path, PurePosixPath
from typing import Any

import paramiko
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from paramiko.common import AUTH_FAILED, AUTH_SUCCESSFUL, OPEN_FAILED_ADMINISTRATIVELY_PROHIBITED, OPEN_SUCCEEDED
from paramiko.sftp import SFTP_PERMISSION_DENIED

from nightaudit.clock import DateRange
from nightaudit.sandbox.books import DAY, Hotel
from nightaudit.sandbox.sftp_files import write_daily_files

USER = "reports"
LOG = "nightaudit.sandbox.sftp"

# A client that hangs up is no news, but paramiko logs it as an error.
logging.getLogger(LOG).setLevel(logging.CRITICAL)


def new_key() -> paramiko.PKey:
    written = Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
    )
    return paramiko.Ed25519Key.from_private_key(io.StringIO(written.decode()))


class SftpServer(socketserver.ThreadingTCPServer):
    """Serves `root`. The two hooks let a caller change the files while a client is at work."""

    daemon_threads = allow_reuse_address = True

    def __init__(self, root: Path, port: int) -> None:
        super().__init__(("127.0.0.1", port), socketserver.BaseRequestHandler)
        self.root = root.resolve()
        self.key = new_key()
        self.password = secrets.token_urlsafe(12)
        self.on_login: Callable[[], object] = lambda: None
        self.on_open: Callable[[Path], object] = lambda path: None
        self.connections: list[paramiko.Transport] = []
        self.login_attempts = 0

    def settings(self, **more: Any) -> dict[str, Any]:
        return {
            "source": f"sftp://{USER}@127.0.0.1:{self.server_address[1]}/",
            "host_key": f"{self.key.get_name()} {self.key.get_base64()}",
            "password": self.password,
        } | more

    def toml(self, **more: Any) -> str:
        given = self.settings(**more).items()
        return "[athenaeum]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in given if value is not None)

    def hang_up(self) -> None:
        for transport in self.connections:
            transport.close()

    def finish_request(self, request: Any, client_address: Any) -> None:
        request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        transport = paramiko.Transport(request)
        transport.set_log_channel(LOG)
        transport.add_server_key(self.key)
        transport.set_subsystem_handler("sftp", paramiko.SFTPServer, _Files, self)
        self.connections.append(transport)
        with suppress(OSError, EOFError, paramiko.SSHException):
            transport.start_server(server=_Door(self))
            transport.join()


class _Door(paramiko.ServerInterface):
    def __init__(self, server: SftpServer) -> None:
        self._server = server

    def check_auth_password(self, username: str, password: str) -> int:
        self._server.login_attempts += 1
        if username != USER or not hmac.compare_digest(password.encode(), self._server.password.encode()):
            return AUTH_FAILED
        self._server.on_login()
        return AUTH_SUCCESSFUL

    def check_channel_request(self, kind: str, chanid: int) -> int:
        return OPEN_SUCCEEDED if kind == "session" else OPEN_FAILED_ADMINISTRATIVELY_PROHIBITED


class _Files(paramiko.SFTPServerInterface):
    def __init__(self, door: _Door, server: SftpServer) -> None:
        self._server = server

    def list_folder(self, path: str) -> Any:
        def listing(folder: Path) -> list[paramiko.SFTPAttributes]:
            return [paramiko.SFTPAttributes.from_stat(each.lstat(), each.name) for each in folder.iterdir()]

        return self._at(path, listing)

    def stat(self, path: str) -> Any:
        return self._at(path, lambda file: paramiko.SFTPAttributes.from_stat(file.stat()))

    lstat = stat

    def open(self, path: str, flags: int, attr: paramiko.SFTPAttributes) -> Any:
        def opened(file: Path) -> paramiko.SFTPHandle:
            self._server.on_open(file)
            return _OpenFile(file)

        return SFTP_PERMISSION_DENIED if flags & (os.O_WRONLY | os.O_RDWR) else self._at(path, opened)

    def _at(self, path: str, action: Callable[[Path], object]) -> object:
        """What `action` makes of a path below the root, or SFTP's code for why it failed."""
        local = self._server.root.joinpath(*PurePosixPath("/", path).parts[1:]).resolve()
        if not local.is_relative_to(self._server.root):
            return SFTP_PERMISSION_DENIED
        try:
            return action(local)
        except OSError as error:
            return paramiko.SFTPServer.convert_errno(error.errno or 0)


class _OpenFile(paramiko.SFTPHandle):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.readfile = path.open("rb")

    def stat(self) -> paramiko.SFTPAttributes:
        return paramiko.SFTPAttributes.from_stat(os.fstat(self.readfile.fileno()))


@contextmanager
def sftp_server(root: Path, port: int = 0) -> Iterator[SftpServer]:
    with SftpServer(root, port) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
            server.hang_up()


@contextmanager
def athenaeum_server(
    hotels: Sequence[Hotel], start: date, port: int = 0, *, snapshots: bool = False
) -> Iterator[SftpServer]:
    """Serves these hotels' files from `start` on. More appear as the chain's clock passes each night audit."""
    next_day = dict.fromkeys(hotels, start)
    with tempfile.TemporaryDirectory(prefix="athenaeum-") as folder, sftp_server(Path(folder), port) as server:

        def deliver() -> None:
            for hotel in hotels:
                with hotel.chain.lock:
                    hotel.chain.catch_up()
                    if days := DateRange(next_day[hotel], hotel.today - DAY):
                        write_daily_files(hotel, server.root, days, opening=days.start == start, snapshots=snapshots)
                        next_day[hotel] = days.end + DAY

        deliver()
        server.on_login = deliver
        yield server
