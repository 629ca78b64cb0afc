"""Mix, group totals, reconciliation and the HTML page, for a small group whose figures can be added up by eye."""

import shutil
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest

from nightaudit.clock import DateRange
from nightaudit.lake import findings
from nightaudit.lake.files import files_of
from nightaudit.lake.progress import DATASETS, mark_loaded, unmark_loaded
from nightaudit.models import changes
from nightaudit.models.project import load_project
from nightaudit.models.runner import Build, raise_problems
from nightaudit.outcome import Finding
from nightaudit.report.figures import GROUP, figures
from nightaudit.report.page import write_report
from nightaudit.tables import declared
from platform_tests.home import Home
from platform_tests.services import needs
from platform_tests.stays.staged import CLOCK, OPERA, Staged, day, hotel

HOSTILE = "</script><img src=x onerror=\"document.title='run'\">{{7*7}}"
REPORTS = [f"reports.{name}" for name in ("mix", "pace", "group_performance", "reconciliation")]
LONDON = hotel("A", start_date=day(-364), complimentary_rate_codes='["COMP"]')
NEW_YORK = hotel("B", start_date=day(0)).replace("GBP", "USD")
ANALYSIS = """
[analysis]
reporting_currency = "GBP"
exchange_rates = "rates.csv"
rate_valid_days = 2
night_audit_totals = "totals.csv"
replacements.channel = { www = "Web" }
"""
RATES = f"date,from_currency,to_currency,rate\n{day(1)},GBP,USD,2\n{day(19)},USD,GBP,0.8\n"
TOTALS = f"""property_id,business_date,rooms_sold,room_revenue
A,{day(1)},3,401
A,{day(2)},2,90
B,{day(5)},1,100
"""


@pytest.fixture(scope="module")
def group(tmp_path_factory):
    """Two hotels of ten rooms. B is new this year, lacks day 5, and has a rate only on days 1, 2 and 19."""
    home = Home(tmp_path_factory.mktemp("group"), OPERA + LONDON + NEW_YORK + ANALYSIS)
    (home.path / "rates.csv").write_text(RATES)
    (home.path / "totals.csv").write_text(TOTALS)
    staged = Staged(home)
    staged.stay("1", 1, 3, 100, channel="www", market_segment=HOSTILE, guests_adults=2, pms_room_revenue=Decimal(200))
    staged.stay("2", 1, 2, 300, channel="Web", rooms_booked=2, confirmation_number="C2", pms_room_revenue=Decimal(250))
    staged.stay("3", 1, 2, 0, channel="Phone", room_rate_code="COMP")
    staged.stay("4", 1, 2, 999, channel="Phone", status="cancelled", pms_room_revenue=Decimal(5))
    staged.stay("5", 3, 4, None, pms_room_revenue=Decimal(70))
    staged.stay("6", 1, 4, 240, "B", channel="Web", pms_room_revenue=Decimal(1), pms_currency="EUR")
    staged.stay("posted", 8, 8, None, channel="Phone", has_postings=True, pms_total_revenue=Decimal(31))
    staged.night("posted", 8, posted_fnb_net=30)
    staged.stay("last year", -363, -361, 125)
    staged.stay("to come", 25, 27, 100, status="confirmed")
    staged.stay("to come", 25, 26, 50, "B", status="confirmed")
    staged.close()
    last_year = DateRange(day(-364), day(-1))
    mark_loaded(home.lake, "opera", [(each, "A", on) for each in DATASETS["opera"] for on in last_year], CLOCK.now())
    unmark_loaded(home.lake, "opera", [("reservations", "B", day(5))])
    # The staged rows have no versions, so no close may count as observed.
    home.lake.rewrite(
        declared("audit.loaded_days"), "select * replace (loaded_at + interval 9 day as loaded_at) from current_rows"
    )
    rejected = {"source_system": "opera", "source_table": "reservations", "property_id": "B", "reason": HOSTILE}
    home.lake.append(declared("staging.opera_rejected"), pa.Table.from_pylist([rejected]))
    home.failing = staged.build(*REPORTS, "clean.rejected")
    return home


def test_the_wide_table_sums_to_the_daily_figures_without_a_filter(group):
    sums = "sum(rooms_sold)::int, sum(room_count)::int, sum(room_stay_date_rate_net), sum(adult_nights)::int"

    assert group.rows(f"select {sums} from reports.daily where property_id = 'A' and room_stay_date = ?", day(1)) == [
        (3, 4, 400, 2)
    ]


def test_the_mix_groups_by_the_replaced_names(group):
    assert group.rows(
        """select channel, sum(rooms_occupied)::int, sum(rooms_sold)::int, sum(rooms_unpriced)::int, sum(room_revenue)
        from reports.mix where property_id = 'A' and stay_date >= ? group by 1 order by 1""",
        day(0),
    ) == [("Phone", 1, 0, 0, 0), ("Unknown", 1, 1, 1, None), ("Web", 4, 4, 0, 500)]


def test_group_totals_are_converted_and_name_the_properties_they_lack(group):
    rows = group.rows(
        """select rooms_available, rooms_sold, room_revenue, adr, revpar, is_complete,
            properties_not_loaded, properties_not_converted
        from reports.group_performance where stay_date in (?, ?, ?, ?) order by stay_date""",
        *map(day, (-363, 1, 3, 5)),
    )

    assert rows == [
        (10, 1, 125, 125, Decimal("12.5"), True, None, None),
        (20, 4, 520, 130, 26, True, None, None),
        (20, 2, None, None, None, False, None, "B"),
        (10, 0, 0, None, 0, False, "B", None),
    ]
    assert "B GBP" in group.failing["every_property_has_a_rate_to_the_reporting_currency"].detail


def test_days_are_compared_with_the_night_audit_within_the_tolerance(group):
    assert group.rows(
        """select property_id, business_date, measure, difference, is_within_tolerance from reports.reconciliation
        where compared_with = 'night_audit' order by all"""
    ) == [
        ("A", day(1), "room_revenue", -1, True),
        ("A", day(1), "rooms_sold", 0, True),
        ("A", day(2), "room_revenue", 10, False),
        ("A", day(2), "rooms_sold", -1, False),
        ("B", day(5), "room_revenue", None, None),
        ("B", day(5), "rooms_sold", None, None),
    ]
    assert group.failing["days_tie_to_the_night_audit"].failures == 2


def test_departed_stays_in_the_propertys_currency_are_compared_with_operas_totals(group):
    assert group.rows(
        """select their_value, difference, is_within_tolerance from reports.reconciliation
        where compared_with = 'opera_stay' order by 1"""
    ) == [(31, -1, True), (70, None, None), (200, 0, True), (250, 50, False)]
    assert group.failing["stays_tie_to_opera"].severity == "warn"


def test_a_large_build_taken_one_property_at_a_time_gives_the_same_rows(group, monkeypatch):
    everything = "select * from reports.pace order by all"
    before = group.lake.query(everything)
    monkeypatch.setattr(changes, "ROWS_WORTH_COMPARING", 0)

    build = Build(group.settings, group.lake, load_project(group.settings), CLOCK)
    raise_problems(list(build.run({"staging.pace_changes", "reports.pace"}, full=True)))

    assert group.lake.query(everything) == before
    assert len({Path(file.path).parents[2] for file in files_of(group.lake.find("reports.pace"))}) == 2


def test_the_report_divides_after_summing_and_compares_like_with_like(group):
    found = figures(group.settings, group.lake)
    total = found.performance[GROUP, "Month to date"].total

    assert found.last_day == day(19)
    assert total["occupancy"] == pytest.approx(8 / 390)
    assert (total["revenue"], total["adr"]) == pytest.approx((740, 740 / 6))
    assert (total["revenue_now"], total["revenue_before"]) == (500, 250)
    assert total["not_loaded"] == total["not_converted"] == ["B"]
    assert found.performance["B", "Month to date"].total["revenue"] == 720
    assert found.pace[GROUP].total["revenue"] == pytest.approx(240)
    assert found.mix[GROUP, "Month to date", "channel"][0]["share"] == 7 / 8


def test_without_a_reporting_currency_the_report_adds_no_amounts(group, tmp_path):
    unset = Home(tmp_path, OPERA + LONDON + NEW_YORK).settings

    write_report(unset, group.lake, tmp_path / "report.html", CLOCK)

    assert figures(unset, group.lake).performance[GROUP, "30 days"].total["revenue"] is None
    assert "analysis.reporting_currency" in (tmp_path / "report.html").read_text()


def test_the_report_of_an_empty_lake_says_what_to_do(home):
    home.configure(OPERA + LONDON)

    assert home.run("report", "--out", "pages/empty.html").returncode == 0
    assert "nightaudit sync" in (home.path / "pages/empty.html").read_text()


@pytest.mark.slow
def test_the_page_draws_offline_and_shows_hostile_text_as_text(group, tmp_path):
    from playwright.sync_api import sync_playwright

    needs(shutil.which("chromium"), "Chromium is not installed")
    findings.record(group.lake, [Finding(HOSTILE, "custom.own", 1, HOSTILE)])
    out = tmp_path / "report.html"
    write_report(group.settings, group.lake, out, CLOCK)
    complaints, requests = [], []

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        page.set_default_timeout(120_000)
        page.on("pageerror", complaints.append)
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.on("request", lambda request: requests.append(request.url.partition(":")[0]))

        def shown(selector):
            page.wait_for_selector("body[data-drawn]")
            return " ".join(page.locator(f"{selector}:visible").inner_text().split())

        page.goto(out.as_uri())
        page.get_by_text("Month to date").click()
        assert "740 GBP +100.0%" in shown("[data-measure=revenue]")
        assert "lack 1 day not loaded for B" in shown(".notice")
        assert "Stay C2 room revenue 250.00 +50.00" in shown("[data-part=reconciliation]")
        assert HOSTILE in shown("#mix")
        assert shown("#state").count(HOSTILE) == 3
        assert page.locator("#chart-rooms .bars .point").count() == 90

        page.get_by_role("button", name="B").click()
        assert "720 USD" in shown("[data-measure=revenue]")
        occupancy = page.evaluate("document.getElementById('chart-occupancy').data[1].y")
        assert occupancy[:6] == [0, 0.1, 0.1, 0.1, 0, None]
        assert page.locator("img").count() == 0

    assert not complaints
    assert set(requests) <= {"file", "data", "blob"}
    assert out.stat().st_size < 5_000_000
