"""A small group whose guests are in OPERA, Athenaeum, a legacy export, the event queue and a user's own model."""

import json
import shutil
from datetime import UTC, date, datetime, timedelta

from nightaudit.athenaeum import sync as athenaeum
from nightaudit.clock import DateRange, ManualClock
from nightaudit.legacy.load import load
from nightaudit.opera import sync as opera
from nightaudit.resequencer.capture import capture
from nightaudit.resequencer.erasure import ErasedPeople
from nightaudit.resequencer.queue import Queue
from nightaudit.resequencer.systems import set_system
from nightaudit.sandbox.books import Chain
from nightaudit.sandbox.legacy_export import migrate
from nightaudit.sandbox.sftp_files import bookings_path, write_daily_files
from platform_tests.home import Home
from platform_tests.resequencer.parts import event, reply

NOW = datetime(2025, 6, 11, 9, tzinfo=UTC)
ZELDA = {
    "first_name": "Zelda",
    "last_name": "Quarrington",
    "email": "zq1871@mail.example",
    "phone": "+447911135790",
    "birth_date": date(1971, 2, 3),
    "address_line": "14 Wistaria Row",
    "postal_code": "ZE9 9QQ",
    "membership_number": "MX7788123",
}
FORMER_EMAIL = "zelq@former.example"
MAIDEN_NAME = "Pemberwick"
HER_DETAILS = [*map(str, ZELDA.values()), FORMER_EMAIL, "7911135790", MAIDEN_NAME]
FAMILY_EMAIL = "voss.family@mail.example"
BORIS = {"first_name": "Boris", "last_name": "Ulyanenko", "email": "bu2204@mail.example"}


def day(offset):
    return NOW.date() + timedelta(offset)


def quiet(message):
    pass


class Books:
    def __init__(self):
        self.chain = chain = Chain(ManualClock(NOW))
        self.london = chain.add_hotel("LON", timezone="Europe/London", currency="GBP", rooms=10)
        self.athens = chain.add_hotel("ATH", timezone="Europe/London", currency="GBP", rooms=10)
        with chain.backdated(NOW - timedelta(40)):
            self.zelda = chain.add_guest(**ZELDA | {"email": FORMER_EMAIL}, allow_email=True)
            self.zelda_in_athens = chain.add_guest(**ZELDA)
            self.boris = chain.add_guest(**BORIS)
            self.london.book(day(-12), nights=2, rate=90, guest_id=self.zelda.id)
            self.her_stay = self.london.book(day(-4), nights=2, rate=100, guest_id=self.zelda.id)
            self.london.share(self.her_stay.id, rate=30, guest_id=self.boris.id)
            self.athens.book(day(-3), nights=1, rate=150, guest_id=self.zelda_in_athens.id)
            self.athens.book(day(-3), nights=2, rate=70, guest_id=chain.add_guest(**BORIS).id)
            self.family = [
                chain.add_guest(first_name=name, last_name="Voss", email=FAMILY_EMAIL) for name in ("Ottilie", "Caspar")
            ]
            for member in self.family:
                self.london.book(day(-2), nights=1, rate=80, guest_id=member.id)
        for offset in range(-12, 0):
            with chain.backdated(self.london.at(day(offset), 16)):
                self.london.work_the_desk()
                self.athens.work_the_desk()


class Group:
    """The sources lie outside `home`, so that whatever is found inside it was put there by Nightaudit."""

    def __init__(self, folder, books, ohip):
        self.folder, self.books, self.clock = folder, books, books.chain.clock
        legacy = migrate(books.london, day(-6), folder / "legacy")
        self.home = Home(folder / "home")
        (self.home.path / "models").mkdir()
        (self.home.path / "models/mailing_list.sql").write_text(
            "select guest_id, upper(last_name) as shout, email from {{ ref('processed.guests') }}"
        )
        self.home.configure(
            f"start_date = {day(-6)}\n"
            + books.chain.properties_toml(day(-6), only=["LON"]).rstrip()
            + f"\ncutoff_date = {day(-6)}\n"
            + books.chain.properties_toml(day(-6), "athenaeum", only=["ATH"])
            + f"{ohip.toml(requests_per_second=100_000)}\n{legacy}\n"
            + f'[athenaeum]\nsource = {json.dumps(str(folder / "sftp"))}\n[events]\n[models]\npath = "models"\n'
        )
        duplicate = books.chain.add_guest(last_name=MAIDEN_NAME)
        booking = books.london.book(day(9), nights=1, rate=60, guest_id=duplicate.id)
        self.deliver_files()
        self.load()
        self.clock.advance(minutes=5)
        books.chain.merge(duplicate.id, books.zelda.id)
        self.refetch(duplicate, booking)
        books.chain.edit_guest(books.zelda.id, email=ZELDA["email"])
        self.refetch(books.zelda)
        self.capture_events()
        self.home.build(clock=self.clock)
        self.home.lake.catalog.close()
        shutil.copytree(self.home.path, folder / "as loaded")

    def restore(self):
        shutil.rmtree(self.home.path)
        shutil.copytree(self.folder / "as loaded", self.home.path)
        self.home.configure(self.home.file.read_text())

    def deliver_files(self):
        """With two lines of hers that are set aside: one cannot be split, and one has a profile id of its own."""
        root = self.folder / "sftp"
        write_daily_files(self.books.athens, root, DateRange(day(-6), day(-1)))
        path = bookings_path(root, "ATH", day(-6))
        header, *lines = path.read_text().splitlines()
        hers = next(line for line in lines if ZELDA["email"] in line)
        fields = dict(zip(header.split("|"), hers.split("|"), strict=True))
        stray = fields | {"CONFIRMATIONNUMBER": "555001", "PROFILEID": "555002", "STATUSCODE": "MYSTERY"}
        overlong = hers.replace(ZELDA["email"], "") + "|one|too many"
        path.write_text("\n".join([header, *lines, "|".join(stray.values()), overlong, ""]))

    def load(self, days=None):
        context = self.home.settings, self.home.lake
        loads = [source.sync(*context, days, self.clock, quiet) for source in (opera, athenaeum)]
        loads.append(load(*context, self.clock, quiet))
        assert [each.problems for each in loads] == [[], [], []]

    def refetch(self, guest, *bookings):
        named = {"reservations": {"LON": [each.id for each in bookings]}, "profiles": {"LON": [guest.id]}}
        opera.refetch(self.home.settings, self.home.lake, self.clock, **named)

    def capture_events(self, first_id=1):
        profile = {"moduleName": "Profile", "actionType": "UPDATE PROFILE"}
        replies = iter(
            [
                reply(
                    event(first_id, details={"LAST": ZELDA["last_name"]}, primaryKey=self.books.zelda.id, **profile),
                    event(first_id + 1, details={"NAME": ZELDA["first_name"]}, primaryKey=self.books.her_stay.id),
                    event(
                        first_id + 2, details={"LAST": BORIS["last_name"]}, primaryKey=self.books.boris.id, **profile
                    ),
                )
            ]
        )
        with Queue(self.home.settings) as queue:
            set_system(queue, "CRM", endpoint="http://127.0.0.1:9/")
            assert capture(queue, lambda feed: next(replies, b""), ErasedPeople(self.home.settings)).events == 3

    def figures(self):
        return [
            self.home.rows(query)
            for query in (
                "select res_id, room_stay_date, room_count, room_stay_date_total_net from processed.rooms order by all",
                "select stay_date, rooms_sold, total_revenue from reports.daily_performance where stay_date < "
                f"'{day(0)}' order by all",
                "select sum(stays), sum(total_stay_nights), sum(lifetime_total_value) from reports.guest_loyalty",
            )
        ]
