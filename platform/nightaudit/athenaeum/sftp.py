"""One SFTP connection to a server whose key is pinned. No wait is without a limit."""

import logging
import posixpath
import socket
import stat
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

import paramiko
from paramiko.pkey import UnknownKeyType
from paramiko.ssh_exception import IncompatiblePeer

from nightaudit.athenaeum.source import Stamp, Unreachable
from nightaudit.config.athenaeum import AthenaeumSettings

READ_BYTES = paramiko.SFTPFile.MAX_REQUEST_SIZE
BROKEN = (OSError, EOFError, paramiko.SSHException, paramiko.SFTPError)

# paramiko logs a traceback for every failure that it also raises.
logging.getLogger("paramiko").setLevel(logging.CRITICAL)


class Server:
    def __init__(self, client: paramiko.SFTPClient, transport: paramiko.Transport, settings: AthenaeumSettings) -> None:
        self._client, self._transport, self._settings = client, transport, settings
        # As in curl, a path is absolute unless it is empty or starts with /~/.
        path = unquote(urlsplit(settings.source).path)
        self._root = "." + path[2:] if path.split("/")[1:2] == ["~"] else path or "."

    def listing(self, folder: str) -> dict[str, Stamp]:
        folder = posixpath.join(self._root, folder)
        with self._while_connected():
            entries = {entry.filename: entry for entry in self._client.listdir_attr(folder)}
            for name in [name for name, entry in entries.items() if stat.S_ISLNK(entry.st_mode or 0)]:
                try:
                    entries[name] = self._client.stat(posixpath.join(folder, name))
                except FileNotFoundError:
                    del entries[name]
        return {name: _stamp(entry) for name, entry in entries.items() if not stat.S_ISDIR(entry.st_mode or 0)}

    def fetch(self, path: str, size: int) -> tuple[bytes, Stamp]:
        path = posixpath.join(self._root, path)
        with self._while_connected(), self._client.open(path, "rb") as file:
            if self._settings.concurrent_reads and size > READ_BYTES:
                file.prefetch(size, self._settings.concurrent_reads)
            data = b"".join(file.read(min(READ_BYTES, size - at)) for at in range(0, size, READ_BYTES))
            return data, _stamp(self._client.stat(path))

    @contextmanager
    def _while_connected(self) -> Iterator[None]:
        """Tells a lost connection from the server's refusal of one path: paramiko raises OSError for both."""
        try:
            yield
        except BROKEN as error:
            refusal = isinstance(error, OSError) and not isinstance(error, TimeoutError | ConnectionError)
            if refusal and self._transport.is_active() and not self._client.sock.closed:
                raise
            raise Unreachable(f"Lost the connection to {_address(self._settings)}: {_cause(error)}.") from None


@contextmanager
def connect(settings: AthenaeumSettings) -> Iterator[Server]:
    url, seconds = urlsplit(settings.source), settings.timeout_seconds
    with ExitStack() as stack:
        try:
            line = stack.enter_context(socket.create_connection((url.hostname, url.port or 22), seconds))
            line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            transport = stack.enter_context(closing(paramiko.Transport(line)))
            with _hang_up_after(seconds, transport):
                _verify_host(transport, settings)
                _log_in(transport, unquote(url.username or ""), settings)
                channel = transport.open_session()
                channel.settimeout(seconds)
                channel.invoke_subsystem("sftp")
                client = paramiko.SFTPClient(channel)
        except IncompatiblePeer as error:
            raise Unreachable(
                f"{_address(settings)} offers no algorithm that is still safe: {error}. "
                "Ask its owner to enable SHA-2 or Ed25519 host keys and key exchange."
            ) from None
        except BROKEN as error:
            raise Unreachable(
                f"Cannot connect to {_address(settings)}: {_cause(error)}. Check athenaeum.source."
            ) from None
        yield Server(client, transport, settings)


@contextmanager
def _hang_up_after(seconds: float, transport: paramiko.Transport) -> Iterator[None]:
    """One limit for the whole greeting: paramiko has none for the request that starts SFTP."""
    transport.banner_timeout = transport.handshake_timeout = transport.auth_timeout = seconds + 1
    expired = threading.Event()

    def hang_up() -> None:
        expired.set()
        transport.close()

    timer = threading.Timer(seconds, hang_up)
    timer.start()
    try:
        yield
    except (*BROKEN, Unreachable):
        if expired.is_set():
            raise TimeoutError from None
        raise
    finally:
        timer.cancel()


def _verify_host(transport: paramiko.Transport, settings: AthenaeumSettings) -> None:
    # A server has a key of each type, and shows the first that we ask for.
    pinned_type = (settings.host_key or "").partition(" ")[0].replace("ssh-rsa", "rsa-sha2")
    options = transport.get_security_options()
    options.key_types = sorted(options.key_types, key=lambda name: not name.startswith(pinned_type))
    transport.start_client()
    key = transport.get_remote_server_key()
    if (offered := f"{key.get_name()} {key.get_base64()}") != settings.host_key:
        problem = "is not the one in athenaeum.host_key" if settings.host_key else "is not pinned"
        raise Unreachable(
            f"The host key of {_address(settings)} {problem}, so no credentials were sent. It offered "
            f'{key.fingerprint}. If its owner confirms that fingerprint, set host_key = "{offered}"'
        )


def _log_in(transport: paramiko.Transport, user: str, settings: AthenaeumSettings) -> None:
    try:
        if settings.private_key:
            passphrase = settings.passphrase.reveal().encode() if settings.passphrase else None
            transport.auth_publickey(user, _private_key(settings.private_key, passphrase))
        elif settings.password:
            transport.auth_password(user, settings.password.reveal())
    except paramiko.AuthenticationException:
        if not transport.is_active():
            raise
    if not transport.is_authenticated():
        secret = "private_key" if settings.private_key else "password"
        raise Unreachable(f"{_address(settings)} refused the user {user}. Check athenaeum.{secret}.")


def _private_key(path: Path, passphrase: bytes | None) -> paramiko.PKey:
    try:
        # Declared as text, but handed to cryptography, which takes only bytes.
        return paramiko.PKey.from_path(path, passphrase)  # type: ignore[arg-type]
    except OSError as error:
        raise Unreachable(f"Cannot read athenaeum.private_key, {path}: {error.strerror}.") from None
    except (ValueError, TypeError, paramiko.SSHException, UnknownKeyType):
        raise Unreachable(
            f"athenaeum.private_key, {path}, is not an OpenSSH or PEM private key, "
            "or athenaeum.passphrase does not open it."
        ) from None


def _stamp(entry: paramiko.SFTPAttributes) -> Stamp:
    return Stamp(entry.st_size or 0, float(entry.st_mtime or 0))


def _address(settings: AthenaeumSettings) -> str:
    return urlsplit(settings.source).netloc.rpartition("@")[2]


def _cause(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "no answer within athenaeum.timeout_seconds"
    return getattr(error, "strerror", None) or str(error).strip(" :.") or "the server hung up"
