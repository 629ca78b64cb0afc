"""What the commands print and refuse. These call them in process."""

import csv
import io
import json
import re
import subprocess
import sys
from datetime import UTC, date, datetime
from pathlib import Path

import pytest
from typer.testing import CliRunner

from nightaudit.cli.main import app
from nightaudit.config import load_settings
from nightaudit.errors import NightauditError, SettingsError
from nightaudit.models.dictionary import dictionary
from nightaudit.orchestration.platform import after_the_night_audits, definitions

ROOT = Path(__file__).parents[2]
HOTEL = '[[properties]]\nid = "A"\nsource = "opera"\ncurrency = "gbp"\nrooms = 3\n'


@pytest.fixture
def command(home, monkeypatch):
    monkeypatch.chdir(home.path)
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.fixture
def every_section(home, command):
    """The settings that `init` writes, with the # taken off every section."""
    home.file.unlink()
    command("init")
    (home.path / "models").mkdir()
    return home.configure(re.sub(r"(?m)^# (?=\[|\w+ = )", "", home.file.read_text()))


def test_init_keeps_a_users_file_and_doctor_says_what_it_lacks(home, command):
    home.configure(HOTEL)
    assert "Kept nightaudit.toml" in command("init").stdout
    assert (home.path / "workspace.yaml").read_text() == (ROOT / "workspace.yaml").read_text()

    examined = command("doctor")
    assert examined.exit_code == 1
    assert "property A: Add the [opera] section" in examined.stdout
    assert home.lake.names() == []


def test_every_section_that_init_suggests_loads_in_dagster_without_a_secret(every_section):
    repository = definitions(every_section).get_repository_def()
    repository.load_all_definitions()
    jobs = {"daily", "opera_ingest", "athenaeum_ingest", "models", "hotel_consolidation", "lake_maintenance"}
    assert jobs <= set(repository.job_names)
    assert repository.has_sensor_def("failure_mail")
    assert {key.path[0] for key in repository.get_job("opera_ingest").asset_layer.executable_asset_keys} == {
        "etl_gp_raw_opera",
        "privacy",
    }


def test_an_absent_section_leaves_its_assets_out(home):
    keys = definitions(home.configure(HOTEL)).resolve_all_asset_keys()
    assert {key.path[0] for key in keys}.isdisjoint({"etl_gp_raw_athenaeum", "legacy", "legacy_merge", "hotels"})
    assert "processed" in {key.path[0] for key in keys}


@pytest.mark.parametrize(
    ("more", "cron"),
    [
        ("", "0 5 * * *"),
        ("night_audit = 23:30:00", "30 0 * * *"),
        ('timezone = "America/New_York"', "0 10 * * *"),
        ('timezone = "Asia/Tokyo"', "0 21 * * *"),
    ],
)
def test_the_daily_run_comes_after_the_night_audit(home, more, cron):
    assert after_the_night_audits(home.configure(f'timezone = "Europe/London"\n{HOTEL}{more}')) == cron


@pytest.mark.parametrize(
    ("more", "hour", "closed"),
    [("", 3, 8), ("", 4, 9), ("night_audit = 23:00:00", 22, 9), ("night_audit = 23:00:00", 23, 10)],
)
def test_a_day_closes_at_its_night_audit(home, more, hour, closed):
    (hotel,) = home.configure(HOTEL + more).properties
    assert hotel.last_closed_day(datetime(2025, 1, 10, hour, tzinfo=UTC)) == date(2025, 1, closed)


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("timzone = 'UTC'", "did you mean 'timezone'"),
        ("timezone = 'London'", "not a time zone"),
        ("timezone = ", "line 1|end of document"),
        (HOTEL * 2, "more than one property has the id A"),
        (HOTEL.replace("3", "[{ rooms = 1 }, { rooms = 2, from = 2025-01-01 }]"), "before the next begins"),
        ("[opera]\ngateway_url = 'http://example.com'\napp_key = 1234567", "loopback only"),
        ("a = " + "[" * 5000, "Cannot read"),
    ],
    ids=range(7),
)
def test_bad_settings_name_the_place_and_not_the_value(home, toml, message):
    home.file.write_text(toml)
    with pytest.raises(SettingsError, match=message) as raised:
        load_settings(home.file)
    assert "1234567" not in str(raised.value)


def test_an_expected_failure_has_its_exit_code_and_no_traceback(home):
    home.file.unlink()
    done = home.run("status")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("There is no ")


def test_csv_is_safe_in_a_spreadsheet_and_json_is_exact(command):
    query = """select '=1+1' as "@name", -1.50 as amount, 'a,"b"' || chr(13) || '=c' as note, null as none"""
    rows = list(csv.reader(io.StringIO(command("sql", query, "--format", "csv").stdout)))
    assert rows == [["'@name", "amount", "note", "none"], ["'=1+1", "-1.50", 'a,"b"\n=c', ""]]
    assert json.loads(command("sql", query, "--format", "json").stdout) == [
        {"@name": "=1+1", "amount": -1.5, "note": 'a,"b"\r=c', "none": None}
    ]


def test_a_table_shows_markup_and_escapes_as_text(command):
    assert "[red]x [2J" in command("sql", "select '[red]x' || chr(27) || '[2J' as name").stdout


def test_sql_only_reads_and_names_an_unknown_table(command):
    assert command("sql", "copy (select 1) to 'out.csv'").exit_code == 2
    with pytest.raises(NightauditError, match="nothing"):
        command("sql", "select * from reports.nothing")


def test_sync_refuses_a_range_outside_the_partitions(home, command):
    home.configure(HOTEL)
    with pytest.raises(SettingsError, match="between start_date and today"):
        command("sync", "--from", "2024-12-31")


def test_the_demo_does_not_clear_a_folder_that_is_not_its_own(home, command):
    with pytest.raises(SettingsError, match="not the demo's"):
        command("demo", "--home", str(home.path))
    assert home.file.exists()


def test_help_imports_nothing_heavy():
    script = "import sys, nightaudit.cli.main; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert set(imported.split()).isdisjoint({"dagster", "duckdb", "pyarrow", "pyiceberg", "sqlalchemy"})


def test_the_dictionary_is_up_to_date():
    assert (ROOT / "docs/dictionary.md").read_text(encoding="utf-8") == dictionary(), "run `make docs`"
