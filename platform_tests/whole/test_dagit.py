"""`nightaudit ui` in a browser."""

import re
import shutil
import subprocess
from contextlib import contextmanager, suppress
from datetime import timedelta

import dagster as dg
import psutil
import pytest
from playwright.sync_api import sync_playwright

from nightaudit.clock import Clock
from platform_tests.home import BIN
from platform_tests.services import needs
from platform_tests.waiting import eventually, free_port, is_listening
from platform_tests.whole.world import SMALL_HOTELS, small_group

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

RESERVATIONS = dg.AssetKey(["etl_gp_raw_opera", "reservations"])


@contextmanager
def dagit(home):
    port = free_port()
    with subprocess.Popen([BIN / "nightaudit", "ui", "--port", str(port)], env=home.environment) as server:
        try:
            eventually(lambda: is_listening(port), 240)
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1500, "height": 950}, base_url=f"http://127.0.0.1:{port}")
                page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
                page.add_init_script("localStorage.setItem('communityNux', 'true')")
                page.set_default_timeout(150_000)
                yield page
        finally:
            for process in [psutil.Process(server.pid), *psutil.Process(server.pid).children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()


def launch(page, days, count):
    page.goto("/locations/nightaudit/jobs/opera_ingest")
    page.get_by_role("button", name=re.compile("Materialize all")).click()
    dialog = page.get_by_role("dialog")

    def is_chosen():
        """The dialog may still be loading, so look at what it took."""
        choice = dialog.get_by_role("textbox").first
        choice.fill(days)
        choice.press("Enter")
        page.wait_for_timeout(1000)
        return choice.input_value() == days and dialog.get_by_text(re.compile(f"^{count} partitions?$")).is_visible()

    eventually(is_chosen)
    page.get_by_role("button", name=re.compile("^Launch (backfill|1 run)")).click()


def test_a_partition_and_a_backfill_are_launched_from_dagit(tmp_path):
    needs(shutil.which("chromium"), "Chromium is not installed")
    with small_group(tmp_path, Clock(), days=8, hotels=SMALL_HOTELS[:1]) as (home, group):
        # The daily schedule must not load every day while the test is looking.
        home.configure(f'schedule = "0 0 29 2 *"\n{group.settings}')
        day = [str(home.settings.start_date + timedelta(days=offset)) for offset in range(5)]
        with dagit(home) as page, dg.DagsterInstance.from_config(str(tmp_path / ".dagster")) as instance:
            launch(page, day[0], 1)
            eventually(lambda: instance.get_materialized_partitions(RESERVATIONS) == {day[0]}, 240)

            launch(page, f"[{day[2]}...{day[4]}]", 3)
            eventually(lambda: instance.get_materialized_partitions(RESERVATIONS) == {day[0], *day[2:]}, 240)
            assert sum(run.job_name != "lake_maintenance" for run in instance.get_runs()) == 2

            page.goto("/assets/processed/rooms")
            page.get_by_text("room_stay_date_is_stay_night").first.wait_for()
