"""Legacy exports for tests."""

import csv

from nightaudit.config.legacy import DATASETS
from nightaudit.legacy.load import load
from platform_tests.stays.staged import CLOCK, day

SECTION = "[legacy]\n" + "".join(f'{name} = "export/{name}"\n' for name in DATASETS)
HEADERS = {
    "reservations": "property_id,res_id_og,status,booking_date,check_in_date,check_out_date,"
    "guest_id_og,confirmation_number",
    "rooms": "property_id,res_id_og,room_stay_date,room_stay_date_rate_net,room_stay_date_fnb_net,room_count,currency",
    "guests": "guest_id_og,last_name",
    "id_mapping": "property_id,opera_res_id,res_id_og",
}


class Export:
    def __init__(self, home):
        self.home = home
        self.rows = {name: [] for name in DATASETS}

    def stay(self, id, arrival, departure, rate=70, property_id="A", status="checked_out", to=(), confirmation=None):
        dates = day(-30), day(arrival), day(departure)
        self.rows["reservations"].append((property_id, id, status, *dates, f"G{id}", confirmation))
        self.rows["guests"].append((f"G{id}", f"Guest of {id}"))
        self.rows["id_mapping"] += [(property_id, each, id) for each in to]
        for night in range(arrival, max(departure, arrival + 1)):
            self.night(id, night, rate, property_id=property_id)

    def night(self, id, number, rate=None, food=None, rooms=None, currency=None, property_id="A"):
        self.rows["rooms"].append((property_id, id, day(number), rate, food, rooms, currency))

    def write(self, *names):
        for name in names or DATASETS:
            with self.file(name).open("w", newline="") as file:
                csv.writer(file).writerows([HEADERS[name].split(","), *self.rows[name]])
        return self

    def file(self, dataset, name="part-0.csv"):
        folder = self.home.path / "export" / dataset
        folder.mkdir(parents=True, exist_ok=True)
        return folder / name

    def load(self):
        return load(self.home.settings, self.home.lake, CLOCK, print)
