import pytest

from platform_tests.opera.world import open_world


@pytest.fixture
def world(home):
    with open_world(home) as world:
        yield world


@pytest.fixture
def bulk(world):
    world.configure(bulk_external_system="LAKE")
    return world


@pytest.fixture
def client(world):
    with world.client() as client:
        yield client
