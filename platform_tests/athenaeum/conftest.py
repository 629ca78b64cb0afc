import pytest

from nightaudit.sandbox.sftp import sftp_server
from platform_tests.athenaeum.hotel import Athenaeum


@pytest.fixture
def ath(home):
    return Athenaeum(home)


@pytest.fixture
def server(ath):
    with sftp_server(ath.root) as server:
        ath.configure(server.toml())
        yield server
