"""Slips in the settings, and queries as people write them."""

import json

import pytest
from typer.testing import CliRunner

from nightaudit.cli.main import app
from nightaudit.errors import SettingsError

HOTEL = '[[properties]]\nid = "A"\nsource = "opera"\ncurrency = "GBP"\nrooms = 3\n'


@pytest.fixture
def command(home):
    return lambda *arguments: CliRunner().invoke(app, arguments, env=home.environment, catch_exceptions=False)


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        (HOTEL + "night_audit = 4", "night_audit: .* like 04:00:00"),
        (HOTEL + 'night_audit = "04:00Z"', "without a zone"),
        (HOTEL + "start_date = 0025-01-01", "1990"),
        (HOTEL.replace("3", "true"), "rooms.*valid integer"),
        (HOTEL.replace("3", "99999999999"), "rooms.*less than"),
        (HOTEL.replace("3", "[{ rooms = 3, form = 2025-01-01 }]"), "valid:\n.*did you mean 'from'"),
        (HOTEL.replace("[[properties]]", "[properties]"), "double brackets"),
        ('schedule = "every day at 5 am"', "cron expression"),
        ('schedule = "5 30 * * *"', "cron expression"),
        ('[opera]\ngateway_url = "http://127.0.0.1:80a"', "port number"),
    ],
    ids=range(10),
)
def test_a_slip_in_the_settings_is_named(home, toml, message):
    with pytest.raises(SettingsError, match=message):
        home.configure(toml)


@pytest.mark.parametrize("cron", ["30 05 * * *", "*/15 6-22/2 1,15,L jan-JUN mon-fri", "0 5 * * 7"])
def test_a_cron_expression_is_accepted(home, cron):
    assert home.configure(f'schedule = "{cron}"').schedule == cron


def test_sync_says_which_property_has_no_source(home, command):
    home.configure(HOTEL)
    assert "A is not loaded: the settings have no [opera]" in command("sync", "--plan").stderr


def test_json_is_valid_whatever_the_query_and_its_column_names(command):
    query = 'select 1 as result, 0 / 0 as adr, 1 / 4 as adr, 2 as "é;""b"; -- a comment'
    assert json.loads(command("sql", query, "--format", "json").stdout) == [
        {"result": 1, "adr": None, "adr_1": 0.25, 'é;"b': 2}
    ]


def test_csv_holds_no_python_spellings(command):
    query = "select [{'a': date '2025-01-02'}] as x, interval 1 day as x, date 'infinity' as y"
    assert command("sql", query, "--format", "csv").stdout == 'x,x,y\n"[{""a"":""2025-01-02""}]",1 day,infinity\n'


def test_show_tables_lists_the_lake(world, command):
    world.sync()
    assert "audit.loaded_days" in command("sql", "SHOW TABLES;").stdout
