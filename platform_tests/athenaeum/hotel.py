"""A hotel whose files a test writes by hand."""

from datetime import UTC, date, datetime
from itertools import count
from os import utime

from nightaudit.athenaeum.sync import sync
from nightaudit.clock import ManualClock
from nightaudit.lake.progress import loaded_days
from nightaudit.sandbox.sftp_files import bookings_path, revenue_path

BOOKINGS = "CONFIRMATIONNUMBER|STATUSCODE|ARRIVALDATE|DEPARTUREDATE|RESVDATE|UPDATEDON|PROFILEID|EMAILADD"
REVENUE = "TRANSACTIONID|CONFIRMATIONNUMBER|BUSINESSDATE|TRANSACTIONTYPE|NETAMOUNT|ISFUTURE|PROFILEID|LASTNAME"
PROPERTY = """
start_date = 2025-03-01
[[properties]]
id = "ATH"
source = "athenaeum"
timezone = "Europe/London"
currency = "GBP"
rooms = 10
"""
FOLDER = '[athenaeum]\nsource = "drop"\n'


def march(day):
    return date(2025, 3, day)


def booking(id, status="CONFIRMED", stay=(10, 12), updated="01/03/2025 09:00", profile="", email=""):
    return f"{id}|{status}|{stay[0]:02}/03/2025|{stay[1]:02}/03/2025|01/03/2025|{updated}|{profile}|{email}"


def charge(id, booking, day, amount, kind="Room", future="N", profile="", name=""):
    return f"{id}|{booking}|{day:02}/03/2025|{kind}|{amount}|{future}|{profile}|{name}"


class Athenaeum:
    """It is noon on `today` in March 2025, and each day before has two files without rows."""

    def __init__(self, home, today=4):
        self.home, self.root = home, home.path / "drop"
        self.clock = ManualClock(datetime(2025, 3, today, 12, tzinfo=UTC))
        self._uploads = count(1_700_000_000)
        self.configure(FOLDER)
        for day in range(1, today):
            self.bookings(day)
            self.revenue(day)

    def configure(self, section):
        self.home.configure(PROPERTY + section)

    def bookings(self, day, *lines, header=BOOKINGS):
        return self.upload(bookings_path(self.root, "ATH", march(day)), "\n".join([header, *lines, ""]).encode())

    def revenue(self, day, *lines, header=REVENUE):
        return self.upload(revenue_path(self.root, "ATH", march(day)), "\n".join([header, *lines, ""]).encode())

    def upload(self, path, data):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        utime(path, (next(self._uploads),) * 2)
        return path

    def sync(self, days=None):
        return sync(self.home.settings, self.home.lake, days, self.clock)

    def complete(self, dataset="reservations"):
        return sorted(day.day for day in loaded_days(self.home.lake, "athenaeum", dataset)["ATH"])

    def loaded(self):
        """The day and confirmation number of each raw booking."""
        return self.home.rows(
            "select day(synced_date), confirmationnumber from etl_gp_raw_athenaeum.reservations order by all"
        )
