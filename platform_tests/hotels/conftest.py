import pytest

from platform_tests.hotels.desk import Desk


@pytest.fixture
def desk(home):
    return Desk(home)
