import pytest

from nightaudit.errors import NightauditError, SettingsError
from nightaudit.hotels import review
from nightaudit.tables import declared
from platform_tests.hotels.desk import HERON, OTTER, hotel


def test_the_base_provider_takes_over_and_the_id_outlives_it(desk):
    desk.send(hotel("Sabre:1", HERON))
    first = desk.ids()["Sabre:1"]

    desk.send(hotel("Expedia:9", HERON, name="Heron Hotel"))
    assert desk.ids() == {"Sabre:1": first, "Expedia:9": first}
    assert desk.consolidated() == {first: ("Expedia", "Heron Hotel")}

    load = desk.send(hotel("Expedia:9", is_active=False))
    assert desk.consolidated() == {first: ("Sabre", "The Heron Hotel")}
    assert (load.facts["retired"], load.facts["nominated"]) == (1, 1)
    assert desk.home.rows("select name from hotels.hotel_description_inactive") == [("Heron Hotel",)]
    assert desk.home.rows("select provider from hotels.hotel_description") == [("Sabre",)]

    desk.clock.advance(days=364)
    assert desk.run().rows["hotels.hotel_description_inactive"] == 1
    desk.clock.advance(days=2)
    assert desk.run().rows["hotels.hotel_description_inactive"] == 0


def test_a_renamed_hotel_is_rematched_and_replaced_ids_resolve(desk):
    desk.send(hotel("Sabre:1", HERON), hotel("Galileo:1", HERON), hotel("Expedia:1", OTTER))
    heron, otter = desk.ids()["Sabre:1"], desk.ids()["Expedia:1"]

    desk.send(hotel("Expedia:1", HERON))
    assert set(desk.ids().values()) == {otter}
    assert desk.consolidated("replaced_with_id") == {heron: (otter,), otter: (None,)}
    assert review.resolve(desk.home.lake, heron)["provider"].to_pylist() == ["Expedia", "Galileo", "Sabre"]

    desk.send(hotel("Expedia:1", HERON, name="Badger Inn"))
    ids = desk.ids()
    assert ids["Sabre:1"] == ids["Galileo:1"] == otter
    assert ids["Expedia:1"] not in (heron, otter)
    assert desk.failing() == []


@pytest.mark.slow
def test_a_hotel_that_comes_back_has_its_id_and_details_again(desk):
    desk.send(hotel("Sabre:1", HERON), hotel("Sabre:2", OTTER))
    before = desk.consolidated("name, address")
    desk.send(hotel("Sabre:1", is_active="N"))
    assert len(desk.consolidated()) == 1
    load = desk.send(hotel("Sabre:1", name=HERON["name"]), columns=["provider", "provider_hotel_id", "name"])
    assert desk.consolidated("name, address") == before
    assert load.rows["hotels.hotel_description_inactive"] == 0


def test_switches_hold_work_back_but_not_geocodes(desk):
    desk.send(hotel("Expedia:1", HERON), hotel("Sabre:1", HERON), hotel("Sabre:2", OTTER))
    before = desk.ids()
    desk.configure("new.enabled = false\nupdated.enabled = false\ninactive.enabled = false")
    desk.send(
        hotel("Expedia:1", HERON, phone="01632 960123"),
        hotel("Sabre:1", HERON, latitude=51.3, longitude=-1.6),
        hotel("Sabre:2", is_active=False),
        hotel("Galileo:1", HERON),
    )
    assert desk.ids() == before
    assert desk.consolidated("phone, latitude")[before["Sabre:1"]] == (None, 51.3)
    assert desk.failing() == []

    desk.configure()
    desk.run()
    assert desk.ids().keys() == {"Expedia:1", "Sabre:1", "Galileo:1"}
    assert desk.consolidated("phone, latitude") == {before["Sabre:1"]: ("01632 960123", 51.3)}


def test_each_batch_is_a_commit_of_one_run(desk):
    desk.configure("new.batch_size = 2")
    desk.send(hotel("Expedia:1", HERON), hotel("Galileo:1", OTTER), hotel("Sabre:1", HERON))
    added = "select run, batch, count(*) from hotels.changes where change = 'added' group by all order by all"
    assert desk.home.rows(added) == [(1, 1, 2), (1, 2, 1)]
    assert desk.ids()["Sabre:1"] == desk.ids()["Expedia:1"]


def test_providers_are_chosen_by_name_or_number(desk):
    desk.configure('only_providers = ["galileo"]')
    desk.send(hotel("7:1", HERON), hotel("SABRE.:1", HERON), hotel("Galileo:1", HERON), hotel("Lido:1", HERON))
    assert desk.ids().keys() == {"Galileo:1"}
    desk.run(only=["2", "Expedia"])
    assert desk.ids() == {"Galileo:1": 1, "Sabre:1": 1, "Expedia:1": 1}
    with pytest.raises(SettingsError, match="did you mean 'Sabre'"):
        desk.run(only=["Sabr"])


@pytest.mark.slow
def test_changing_the_roles_of_providers_applies_to_hotels_already_there(desk):
    desk.send(hotel("Expedia:1", HERON), hotel("Sabre:1", HERON), hotel("Lido:1", HERON))
    desk.configure('never_match = ["Lido"]', base="Sabre")
    desk.run()
    assert desk.consolidated("provider") == {1: ("Sabre",), 2: ("Lido",)}
    with pytest.raises(NightauditError, match="never matched"):
        desk.decide("link", "Lido:1", "Sabre:1")

    desk.configure(base="Sabre")
    desk.run()
    assert set(desk.ids().values()) == {1}


@pytest.mark.slow
def test_decisions_survive_later_feeds(desk):
    desk.send(hotel("Expedia:1", HERON), hotel("Sabre:1", HERON), hotel("Galileo:1", OTTER))
    desk.decide("unlink", "Sabre:1", "Expedia:1")
    desk.decide("link", "Galileo:1", "Expedia:1")
    with pytest.raises(NightauditError, match="both unlinked and linked through Galileo:1"):
        desk.decide("link", "Galileo:1", "Sabre:1")

    desk.send(hotel("Sabre:1", HERON, name="Heron"), hotel("Galileo:1", OTTER, name="Mole End"), hotel("Lido:1", HERON))
    ids = desk.ids()
    assert ids["Galileo:1"] == ids["Expedia:1"] != ids["Sabre:1"]
    assert desk.failing() == []


def test_the_checks_notice_damage(desk):
    desk.send(hotel("Expedia:1", HERON), hotel("Sabre:1", HERON), hotel("Sabre:2", OTTER))
    lake = desk.home.lake
    lake.rewrite(
        declared("hotels.hotel_crossreference"),
        "select * replace (provider = 'Sabre' as is_base) from current_rows where provider_hotel_id = '1'",
    )
    lake.append(declared("hotels.hotel_consolidated"), lake.query("select 8 as consolidated_id, 9 as replaced_with_id"))
    assert len(desk.failing()) == 4
