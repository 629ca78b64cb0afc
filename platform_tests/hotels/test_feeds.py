import os

import pytest

from nightaudit.config.hotels import HotelsSettings
from nightaudit.hotels.doctor import diagnose
from platform_tests.hotels.desk import HERON, hotel


def many(numbers, provider="Sabre"):
    return [hotel(f"{provider}:{number}", name=f"Cabin {number}") for number in numbers]


def test_absence_retires_only_in_a_complete_feed_and_only_a_plausible_share(desk):
    desk.configure('complete_feeds = ["all-*.csv"]')
    desk.write(*many(range(20)), *many(range(3), "Galileo"))
    desk.write(*many(range(2)))
    desk.send(*many(range(18)), hotel("Sabre:18"), name="all-1.csv")
    assert len(desk.ids()) == 22
    assert "Sabre:19" not in desk.ids()

    desk.write(*many([50], "Galileo"), name="more.csv")
    load = desk.send(*many(range(4)), name="all-2.csv")
    assert "all-2.csv would retire 15 of the 19 hotels of Sabre (79%)" in load.problems[0]
    assert len(desk.ids()) == 23

    assert desk.run(allow_retirements=True).problems == []
    assert len(desk.ids()) == 8


def test_faulty_lines_are_listed_and_the_rest_loaded(desk):
    (desk.feeds / "broken.csv").write_text("provider,name\nSabre,Heron\n")
    load = desk.send(
        hotel("Sabre:zero", HERON, latitude=0, longitude=0),
        hotel("Sabre:swapped", HERON, latitude=151.2, longitude="-33,9"),
        hotel("Sabre:lost", HERON, latitude="n/a", longitude=4),
        hotel("Sabre:nameless"),
        hotel("Sabre:unsure", HERON, is_active="maybe"),
        hotel("Sabre:", HERON),
        hotel("Sabre:twice", name="Earlier"),
        hotel("Sabre:twice", name="Later", latitude=1, longitude=2),
    )
    assert desk.home.rows("select provider_hotel_id, latitude, longitude from hotels.hotel_description order by 1") == [
        ("lost", None, None),
        ("swapped", -33.9, 151.2),
        ("twice", 1, 2),
        ("zero", None, None),
    ]
    assert desk.home.rows("select file_line, reason, is_loaded from hotels.feed_faults order by 1") == [
        (4, "latitude and longitude are not a place", True),
        (5, "name is empty", False),
        (6, "is_active is neither true nor false", False),
        (7, "provider_hotel_id is empty", False),
    ]
    assert "broken.csv has no column provider_hotel_id" in load.problems[0]
    assert desk.send(hotel("Sabre:twice", name="Later"), name="001.csv").rows["hotels.feed_faults"] == 0


def test_an_old_file_that_is_copied_again_undoes_nothing(desk):
    desk.write(hotel("Sabre:1", name="Old Name"))
    desk.send(hotel("Sabre:1", name="New Name"))
    os.utime(desk.feeds / "001.csv", (4e9, 4e9))
    desk.run()
    assert desk.consolidated("name") == {1: ("New Name",)}


def test_a_refused_feed_does_not_undo_the_newer_ones_later(desk):
    desk.configure('complete_feeds = ["all-*.csv"]')
    desk.write(*many(range(20)), name="all-1.csv")
    desk.write(*many(range(4)), name="all-2.csv")
    assert "would retire 16" in desk.send(*many(range(21)), name="all-3.csv").problems[0]
    assert "newer feeds of Sabre" in desk.run(allow_retirements=True).problems[0]
    assert len(desk.ids()) == 21

    os.utime(desk.feeds / "all-2.csv", (4e9, 4e9))
    assert desk.run(allow_retirements=True).problems == []
    assert len(desk.ids()) == 4


def test_declaring_an_old_feed_complete_undoes_nothing(desk):
    desk.write(hotel("Sabre:1", name="Old Name"), name="all.csv")
    desk.send(hotel("Sabre:1", name="New Name"), hotel("Sabre:2", HERON), name="news.csv")
    desk.configure('complete_feeds = ["all.csv"]')
    assert desk.run().problems == []
    assert sorted(desk.consolidated("name").values()) == [("New Name",), (HERON["name"],)]


@pytest.mark.parametrize("line", ["Sabre,,Cabin 1", ",1,Cabin 1", "Sabre,1,Cabin,1"])
def test_a_complete_feed_is_refused_if_a_line_names_no_hotel(desk, line):
    desk.configure('complete_feeds = ["*"]')
    (desk.feeds / "all.csv").write_text(f"provider,provider_hotel_id,name\nSabre,0,Cabin 0\n{line}\n")
    assert "all.csv, line 3: " in desk.run().problems[0]
    assert desk.ids() == {}


def test_headers_can_be_mapped_and_the_doctor_says_when_they_must_be(desk):
    assert "Put the providers' CSV" in next(diagnose(desk.home.settings))[1]
    assert desk.run().facts["feeds read"] == 0
    (desk.feeds / "a.csv").write_text("Provider;Code;Name\nSabre;007;Heron\n")
    assert "hotels.columns.provider_hotel_id" in next(diagnose(desk.home.settings))[1]
    desk.configure('columns.provider_hotel_id = "code"')
    assert next(diagnose(desk.home.settings))[1] is None
    desk.run()
    assert desk.ids() == {"Sabre:007": 1}


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"columns": {"adress": "x"}}, "did you mean 'address'"),
        ({"provider_ids": {"A": 1, "B": 1}}, "same number"),
        ({"slots": [{"start": "22:00", "end": "02:00"}]}, "passes midnight"),
    ],
)
def test_bad_settings_are_refused(setting, message):
    with pytest.raises(ValueError, match=message):
        HotelsSettings(source="feeds", **setting)
