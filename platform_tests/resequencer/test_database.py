import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from nightaudit.errors import NightauditError, SettingsError
from nightaudit.resequencer.database import FORMAT, QueueUnavailable
from nightaudit.resequencer.queue import Queue
from nightaudit.resequencer.status import statuses
from nightaudit.resequencer.systems import reset, set_system
from nightaudit.resequencer.tables import metadata
from platform_tests.resequencer.parts import AheadClock, Desk, event


def test_the_migrations_arrive_at_the_declared_tables(desk):
    assert desk.sql("select version_num from nightaudit_queue_version") == [(FORMAT,)]
    inspector = sa.inspect(desk.queue.database.engine)
    for table in metadata.tables.values():
        found = [(each["name"], each["nullable"]) for each in inspector.get_columns(table.name)]
        assert found == [(each.name, each.nullable) for each in table.columns]


def test_oracles_sql_for_adding_a_system_works(desk, target):
    desk.sql(
        "insert into OHIP_OIC_EXT_SYS_CONFIG_TAB select err_status, parking_time, logging_enabled,"
        " current_timestamp, current_timestamp, call_parent_int, 'RMS', max_num_records, purge_freq,"
        f" 'rms@example.com', '{target.url}' from OHIP_OIC_EXT_SYS_CONFIG_TAB where external_system_id = 'GLOBAL'"
    )
    desk.receive([event(1)], system="RMS")
    assert desk.dispatch(system="RMS").events == 1
    with pytest.raises(QueueUnavailable, match="parking_time_is_30_to_150"):
        desk.sql("update OHIP_OIC_EXT_SYS_CONFIG_TAB set PARKING_TIME = 5")


def test_the_view_shows_events_whose_parking_time_is_over(desk):
    for id, age in [(1, 3600), (2, -3600)]:
        with Queue(desk.queue.settings, AheadClock(-age)) as queue:
            Desk(queue).receive([event(id)])
    assert desk.sql("select BUSINESS_EVENT_ID, STATUS, RETRY_CNT, EVENTS_SEQ, BYTES from OHIP_OIC_SORT_BE_VW") == [
        ("1", "N", 0, 1, len(desk.column("business_events_data")[0]))
    ]


def test_an_endpoint_set_by_sql_is_checked_before_use(desk):
    desk.sql("update ohip_oic_ext_sys_config_tab set ext_sys_endpoint = 'http://user:word@127.0.0.1:9/'")
    desk.receive([event(1)])
    desk.dispatch()
    assert "The endpoint must not hold a user name" in desk.status().failure


def test_a_queue_of_a_newer_format_is_refused(desk):
    desk.sql("update nightaudit_queue_version set version_num = '9999'")
    with Queue(desk.queue.settings) as queue, pytest.raises(NightauditError, match=r"9999.*Upgrade Nightaudit"):
        Desk(queue).receive(AssertionError("polled"))


def test_many_can_open_a_new_queue_at_once(home, database):
    settings = home.configure(f'[events]\ndatabase = "{database}"')

    def add(name):
        with Queue(settings, patience=60) as queue:
            set_system(queue, name)
            return len(statuses(queue))

    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(add, "ABCD")) == 4


def test_the_sqlite_file_is_private_and_its_commits_are_durable(home):
    with Queue(home.configure("[events]")) as queue:
        assert Desk(queue).sql("pragma synchronous") == [(2,)]
        assert {stat.S_IMODE(file.stat().st_mode) for file in home.path.glob("events.db*")} == {0o600}


@pytest.mark.parametrize(
    ("name", "change", "complaint"),
    [
        ("CRM", {"parking_time": 29}, "from 30 to 150"),
        ("CRM", {"parking_time": 151}, "from 30 to 150"),
        ("CRM", {"max_records": 0}, "from 1 to 10,000"),
        ("CRM", {"purge_days": -1}, "from 0"),
        ("CRM", {"endpoint": "http://crm.example.com/"}, "loopback only"),
        ("CRM", {"endpoint": "https://crm.example.com:port/"}, "endpoint"),
        ("CRM", {"email": "a@example.com\nBcc: b@example.com"}, "one mail address"),
        ("../CRM", {}, "letters, digits"),
        ("", {}, "letters, digits"),
    ],
)
def test_a_bad_configuration_is_refused(home, name, change, complaint):
    with Queue(home.configure("[events]")) as queue, pytest.raises(SettingsError, match=complaint):
        set_system(queue, name, **change)


def test_a_misspelt_system_gets_a_suggestion(desk):
    with pytest.raises(SettingsError, match="did you mean 'CRM'"):
        reset(desk.queue, "CRMS")


@pytest.mark.parametrize("address", ["events.db", "sqlite://", "mysql://me:hunter2@localhost/queue"])
def test_an_unknown_kind_of_database_is_refused_without_quoting_it(home, address):
    with pytest.raises(SettingsError, match=r"^events.database must be sqlite:///FILE or postgresql://USER:P"):
        Queue(home.configure(f'[events]\ndatabase = "{address}"'))
