"""Export and erasure, on a lake that was loaded from every kind of source."""

import json
import signal
import subprocess
import sys

import pytest

from nightaudit.clock import DateRange
from nightaudit.errors import NightauditError
from nightaudit.flows.privacy.erase import erase, erase_anonymised
from nightaudit.flows.privacy.export import export
from nightaudit.flows.privacy.search import SeveralPeople, by_email, by_ids
from nightaudit.lake.erased import read_erased
from nightaudit.sandbox.ohip import gateway
from platform_tests.guests.disk import holding
from platform_tests.guests.group import BORIS, FAMILY_EMAIL, FORMER_EMAIL, HER_DETAILS, ZELDA, Books, Group, day, quiet

pytestmark = pytest.mark.slow

DIE_BEFORE_THE_REBUILD = """
import os, signal, sys, typer
from nightaudit.cli.main import main
typer.echo = lambda line, **_: line.startswith("Rebuilding") and os.kill(os.getpid(), signal.SIGKILL)
main()
"""


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    books = Books()
    with gateway(books.chain) as ohip:
        yield Group(tmp_path_factory.mktemp("group"), books, ohip)


@pytest.fixture
def group(loaded):
    loaded.restore()
    return loaded


def versions(home):
    return {name: home.lake.version(name) for name in home.lake.names()}


def test_her_profiles_in_three_systems_are_one_person_with_one_history(group):
    found = group.home.rows("""
        select list(source_system order by source_system), stays, total_stay_nights, lifetime_total_value, may_email
        from processed.guests join reports.guest_loyalty using (guest_cluster_id)
        join reports.guest_consent using (guest_cluster_id) where first_name = 'Zelda' group by all
    """)
    assert found == [(["athenaeum", "legacy", "opera"], 3, 5, 180 + 200 + 150, True)]


def test_erasure_leaves_no_detail_on_disk_changes_no_figure_and_lasts(group):
    home, figures = group.home, group.figures()
    (home.lake.folder / "spool/opera").mkdir(parents=True, exist_ok=True)
    (home.lake.folder / "spool/opera/left.result").write_text(ZELDA["last_name"])
    before = holding(home.path, HER_DETAILS)
    assert before.keys() == set(HER_DETAILS)
    for place in ("raw_opera", "raw_athenaeum", "legacy", "mailing_list", "events.db", "spool"):
        assert any(place in path for path in before[ZELDA["last_name"]]), place
    assert len(home.rows("from clean.rejected")) == 2

    done = home.run("guests", "erase", "--email", ZELDA["email"].upper(), "--yes")

    assert done.returncode == 0, done.stderr
    assert holding(home.path, HER_DETAILS) == {}
    assert group.figures() == figures
    assert home.rows("select count(*) from processed.guests where last_name in ('Ulyanenko', 'Voss')") == [(7,)]
    assert any("events.db" in path for path in holding(home.path, [BORIS["last_name"]])[BORIS["last_name"]])

    group.clock.advance(minutes=5)
    group.books.chain.edit_guest(group.books.zelda.id, language="fr")
    group.books.london.amend(group.books.her_stay.id, adults=2)
    for path in [*group.folder.glob("sftp/**/*.*"), *group.folder.glob("legacy/*/*.csv")]:
        path.write_text(path.read_text() + "\n")
    stored = versions(home)
    group.load(DateRange(day(-6), day(-1)))
    group.refetch(group.books.zelda)
    group.capture_events(first_id=11)
    home.build(clock=group.clock, full=True)

    reloaded = {name for name, version in versions(home).items() if version != stored[name]}
    assert reloaded >= {"legacy.guests", "etl_gp_raw_opera.guest_profiles", "etl_gp_raw_athenaeum.reservations"}
    assert holding(home.path, HER_DETAILS) == {}
    assert group.figures() == figures


def test_without_yes_it_only_shows_what_it_would_do(group):
    shown = group.home.run("guests", "erase", "--email", FORMER_EMAIL)
    assert shown.returncode == 0, shown.stderr
    assert shown.stdout.count("Zelda Quarrington") == 3
    assert "2  to blank in queued events" in shown.stdout
    assert not read_erased(group.home.lake).keys
    assert len(group.home.rows("from processed.guests where first_name = 'Zelda'")) == 3


def test_an_erasure_that_is_killed_is_finished_by_repeating_it(group):
    home, arguments = group.home, ["guests", "erase", "--email", ZELDA["email"], "--yes"]
    command = [sys.executable, "-c", DIE_BEFORE_THE_REBUILD, *arguments]
    assert subprocess.run(command, env=home.environment, timeout=300).returncode == -signal.SIGKILL
    assert holding(home.path, HER_DETAILS)

    assert home.run(*arguments).returncode == 0
    assert holding(home.path, HER_DETAILS) == {}


def test_one_of_a_family_is_erased_alone_and_a_broken_model_leaves_it_unfinished(group):
    home, context = group.home, (group.home.settings, group.home.lake)
    with pytest.raises(SeveralPeople, match="2 people"):
        by_email(*context, FAMILY_EMAIL)
    model = home.path / "models/mailing_list.sql"
    working = model.read_text()
    model.write_text(working + " where error('broken') is null")

    with pytest.raises(NightauditError, match=r"(?s)mailing_list.*not finished"):
        erase(*context, by_ids(*context, [group.books.family[0].id]), "request", group.clock, quiet)
    model.write_text(working)
    erase_anonymised(*context, group.clock, quiet)

    assert holding(home.path, ["Ottilie"]) == {}
    assert home.rows("select distinct first_name from processed.guests where email = ?", FAMILY_EMAIL) == [("Caspar",)]
    assert not read_erased(home.lake, unfinished=True).keys


def test_operas_anonymisation_erases_the_person_even_after_a_build(group):
    import dagster as dg

    from nightaudit.orchestration.guests import definitions

    home, chain, figures = group.home, group.books.chain, group.figures()
    group.clock.advance(minutes=5)
    chain.anonymise(group.books.boris.id)
    group.refetch(group.books.boris)
    chain.guests[group.books.boris.id] = group.books.boris
    home.build(clock=group.clock)

    assert dg.materialize(definitions(home.settings).assets).success

    assert holding(home.path, BORIS.values()) == {}
    assert group.figures() == figures
    assert len(home.rows("from processed.guests where first_name = 'Zelda'")) == 3
    stored = versions(home)
    assert erase_anonymised(home.settings, home.lake, group.clock, quiet) == 0
    assert versions(home) == stored


def test_an_export_has_all_of_her_and_nothing_of_her_sharer(group):
    context = group.home.settings, group.home.lake
    held = export(*context, by_email(*context, ZELDA["email"]))
    assert len(held["processed.guests"]) == len(held["custom.mailing_list"]) == 3
    assert len(held["processed.reservations"]) == 4
    assert len(held["queued events"]) == 2
    document = json.dumps(held, default=str)
    assert [detail for detail in HER_DETAILS if detail not in document] == []
    assert "MYSTERY" in document
    assert [detail for detail in (*BORIS.values(), "Voss") if detail in document] == []


def test_the_commands_write_json_and_refuse_what_they_cannot_find(group):
    home = group.home
    (home.path / "z.json").touch(0o644)
    assert home.run("guests", "export", "--id", group.books.zelda.id, "--out", "z.json").returncode == 0
    assert len(json.loads((home.path / "z.json").read_text())["processed.guests"]) == 3
    assert (home.path / "z.json").stat().st_mode & 0o077 == 0
    assert home.run("guests", "erase", "--yes").returncode == 2
    unknown = home.run("guests", "erase", "--email", "nobody'--@mail.example", "--yes")
    assert (unknown.returncode, unknown.stderr.strip()) == (1, "Nothing is held under that address.")
