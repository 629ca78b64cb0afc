import csv
from datetime import UTC, datetime

import dagster as dg
import pytest
from typer.testing import CliRunner

from nightaudit.cli.hotels import app
from nightaudit.errors import NightauditError
from nightaudit.orchestration.hotels import definitions
from nightaudit.orchestration.running import run_job
from platform_tests.hotels.desk import HERON, OTTER, hotel


def test_a_doubtful_pair_is_reviewed_explained_and_linked(desk):
    def hotels(*arguments):
        result = CliRunner().invoke(app, arguments, env=desk.home.environment, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    desk.write(hotel("Expedia:1", HERON), hotel("Sabre:1", HERON, name="=Badger Inn"), hotel("Galileo:1", OTTER))
    assert "added: 2" in hotels("consolidate", "-p", "2", "Expedia")

    (doubt,) = csv.DictReader(hotels("review", "--format", "csv").splitlines())
    assert {doubt["hotel_a"], doubt["hotel_b"]} == {"Expedia:1", "Sabre:1"}
    assert "'=Badger Inn, 12 Mill Lane, Wexcombe" in doubt.values()
    explained = hotels("explain", "7:1", "sabre:1")
    assert "house number" in explained
    assert "Different hotels: the pair is in the review queue (weak evidence)." in explained

    replaced = desk.ids()["Sabre:1"]
    hotels("link", "Expedia:1", "Sabre:1", "--note", "Rebranded")
    assert "nothing to review" in hotels("review")
    assert "a person linked them" in hotels("explain", "Expedia:1", "Sabre:1")
    assert "The Heron Hotel" in hotels("resolve", str(replaced))
    assert "manual" in hotels("changes")
    with pytest.raises(NightauditError, match="Sabre has no active hotel '2'"):
        hotels("explain", "Expedia:1", "Sabre:2")


@pytest.mark.parametrize(
    ("day", "hour", "runs"), [(3, 0, True), (3, 4, False), (7, 20, True), (8, 8, False), (9, 20, False)]
)
def test_the_schedule_keeps_to_weekdays_outside_three_to_five(desk, day, hour, runs):
    (schedule,) = definitions(desk.home.settings).schedules
    assert schedule.cron_schedule == "0 0,4,8,12,16,20 * * *"
    context = dg.build_schedule_context(scheduled_execution_time=datetime(2025, 3, day, hour, tzinfo=UTC))
    assert isinstance(schedule(context), dg.RunRequest) == runs


@pytest.mark.slow
def test_the_job_loads_the_good_feeds_and_fails_on_a_bad_one(desk):
    desk.write(hotel("Expedia:1", HERON), hotel("Sabre:1", HERON))
    run_job(desk.home.settings, "hotel_consolidation")
    assert desk.ids() == {"Expedia:1": 1, "Sabre:1": 1}

    (desk.feeds / "bad.csv").write_text("name\nHeron\n")
    desk.write(hotel("Galileo:1", HERON))
    with pytest.raises(NightauditError, match="has no column provider"):
        run_job(desk.home.settings, "hotel_consolidation")
    assert desk.ids()["Galileo:1"] == 1
