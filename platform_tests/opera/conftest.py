import pytest

from nightaudit.sandbox.ohip import Switches, gateway
from platform_tests.opera.world import World, new_chain


@pytest.fixture
def world(home):
    chain = new_chain()
    with gateway(chain, Switches(), external_systems=("LAKE",)) as ohip:
        yield World(home, chain, ohip)


@pytest.fixture
def bulk(world):
    world.configure(bulk_external_system="LAKE")
    return world
