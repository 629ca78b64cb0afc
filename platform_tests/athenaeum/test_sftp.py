import getpass
import os
import shutil
import socket
import subprocess
import threading
from pathlib import Path

import pytest

from nightaudit.athenaeum.source import open_source
from nightaudit.sandbox.sftp import new_key
from platform_tests.athenaeum.hotel import booking
from platform_tests.services import needs
from platform_tests.waiting import eventually, free_port, is_listening

MANY = [booking(number) for number in range(3000)]


@pytest.mark.parametrize("concurrent_reads", [128, 0])
def test_a_run_loads_everything_over_one_connection(ath, server, concurrent_reads):
    ath.configure(server.toml(concurrent_reads=concurrent_reads))
    path = ath.bookings(2, *MANY)
    path.symlink_to(path.rename(ath.root / "archived.csv"))
    assert not ath.sync().problems
    assert (len(ath.loaded()), len(server.connections)) == (3000, 1)


@pytest.mark.parametrize("pinned", [None, f"ssh-ed25519 {new_key().get_base64()}"], ids=["none", "another"])
def test_no_password_goes_to_a_host_whose_key_is_not_pinned(ath, server, pinned):
    ath.configure(server.toml(host_key=pinned))
    (problem,) = ath.sync().problems
    assert server.key.fingerprint in problem and server.settings()["host_key"] in problem
    assert server.login_attempts == 0


def test_a_wrong_password_is_named_but_not_shown(ath, server):
    ath.configure(server.toml(password="hunter2"))
    (problem,) = ath.sync().problems
    assert "refused the user reports. Check athenaeum.password" in problem and "hunter2" not in problem


def test_a_server_that_never_greets_is_given_up(ath, server):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        ath.configure(server.toml(source=f"sftp://me@127.0.0.1:{silent.getsockname()[1]}/", timeout_seconds=0.3))
        (problem,) = ath.sync().problems
    assert "no answer within athenaeum.timeout_seconds" in problem


@pytest.mark.slow
def test_a_server_that_stalls_in_a_download_is_given_up(ath, server):
    released = threading.Event()
    server.on_open = lambda path: released.wait(120)
    ath.configure(server.toml(timeout_seconds=5))
    (problem,) = ath.sync().problems
    released.set()
    assert "no answer within athenaeum.timeout_seconds" in problem


def test_a_lost_connection_keeps_the_days_that_came_before(ath, server):
    ath.bookings(1, booking("A"))
    second = ath.bookings(2, booking("B"))
    server.on_open = lambda path: path.name == second.name and server.hang_up()
    (problem,) = ath.sync().problems
    assert problem.startswith("Lost the connection to 127.0.0.1")
    assert (ath.loaded(), ath.complete()) == ([(1, "A")], [1])


def test_files_that_change_or_vanish_after_the_listing_fail_alone(ath, server):
    first, second = ath.bookings(1, booking("A")), ath.bookings(2, booking("B"))
    meddling = {first.name: lambda: ath.bookings(1, booking("A"), booking("C")), second.name: second.unlink}
    server.on_open = lambda path: meddling.get(path.name, lambda: None)()
    growing, gone = ath.sync().problems
    assert "still being uploaded" in growing and "Cannot read" in gone
    assert (ath.loaded(), ath.complete()) == ([], [3])


def test_the_sandbox_serves_nothing_outside_its_folder(ath, server):
    with open_source(ath.home.settings.athenaeum) as source, pytest.raises(PermissionError):
        source.fetch("../nightaudit.toml", 10)


@pytest.fixture
def openssh(tmp_path):
    """Debian's server with three host keys. Yields its port and the folder of the keys."""
    sshd = shutil.which("sshd", path=f"/usr/sbin:{os.environ['PATH']}")
    needs(sshd, "OpenSSH's server is not installed")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    keys = {"ed25519": "", "rsa": "", "ecdsa": "", "user": "open sesame"}
    for name, passphrase in keys.items():
        kind = "ed25519" if name == "user" else name
        subprocess.run(["ssh-keygen", "-q", "-t", kind, "-N", passphrase, "-f", tmp_path / name], check=True)
    port = free_port()
    options = [
        *(f"HostKey {tmp_path / name}" for name in ("ed25519", "rsa", "ecdsa")),
        *(f"ListenAddress 127.0.0.1:{port}", f"AuthorizedKeysFile {tmp_path / 'user.pub'}", "PidFile none"),
        *("StrictModes no", "PasswordAuthentication no", "Subsystem sftp internal-sftp", "ForceCommand internal-sftp"),
    ]
    (tmp_path / "sshd_config").write_text("\n".join(options))
    with subprocess.Popen([sshd, "-D", "-q", "-f", tmp_path / "sshd_config"]) as process:
        try:
            eventually(lambda: is_listening(port))
            yield port, tmp_path
        finally:
            process.terminate()


@pytest.mark.slow
def test_openssh_serves_us_whichever_of_its_keys_is_pinned(ath, openssh):
    port, keys = openssh

    def sync(host_key, passphrase):
        ath.configure(f"""
            [athenaeum]
            source = "sftp://{getpass.getuser()}@127.0.0.1:{port}{ath.root}"
            host_key = "{(keys / f"{host_key}.pub").read_text().strip()}"
            private_key = "{keys / "user"}"
            passphrase = "{passphrase}"
        """)
        return ath.sync().problems

    for day, host_key in enumerate(["ed25519", "rsa", "ecdsa"], start=1):
        ath.bookings(day, *MANY)
        assert sync(host_key, "open sesame") == []
        assert len(ath.loaded()) == 3000 * day
    assert "athenaeum.passphrase does not open it" in sync("rsa", "open barley")[0]
