"""Building only what changed gives what a full build gives."""

from datetime import timedelta
from random import Random

import pytest

from nightaudit.lake import files
from nightaudit.lake.maintenance import maintain
from platform_tests.whole.world import contents, differences, load, small_group

NIGHTS = "select res_id, sum(room_count) * {factor} as nights from {{{{ ref('processed.rooms') }}}} group by 1"
REBUILD = "rebuild: {by: [res_id], inputs: {processed.rooms: [res_id]}}"


def amend_some_stays(group, random):
    for hotel in group.chain.hotels.values():
        coming = [each for each in hotel.bookings.values() if each.status == "confirmed" and len(each.nights) > 1]
        cancelled, shortened, moved, repriced, shared = random.sample(coming, 5)
        hotel.cancel(cancelled.id)
        hotel.shorten(shortened.id)
        hotel.move(moved.id, moved.arrival + timedelta(days=random.randint(1, 45)))
        hotel.reprice(repriced.id, repriced.arrival, random.randint(0, 400))
        hotel.share(shared.id, rate=40)
        group.chain.edit_guest(repriced.guest_id, allow_email=False, last_name="Changed")


def change_a_setting(home, random):
    old, new = random.choice([('["COMP"]', '["COMP", "CORP"]'), ("rooms = 5", "rooms = 6")])
    home.configure(home.file.read_text().replace(old, new))


@pytest.mark.parametrize(("seed", "rounds"), [(1, 1), pytest.param(2, 4, marks=pytest.mark.slow)])
def test_after_any_days_every_model_equals_its_full_build(tmp_path, seed, rounds):
    random = Random(seed)
    (tmp_path / "models").mkdir()
    (tmp_path / "models/nights.yml").write_text(REBUILD)
    (tmp_path / "models/nights.sql").write_text(NIGHTS.format(factor=1))
    with small_group(tmp_path, more='[models]\npath = "models"\n', seed=seed) as (home, group):
        clock = group.chain.clock
        load(home, clock)
        home.build(clock=clock)
        upsets = [
            lambda: None,
            lambda: change_a_setting(home, random),
            lambda: (tmp_path / "models/nights.sql").write_text(NIGHTS.format(factor=2)),
            lambda: maintain(home.lake, clock.now(), timedelta(0)),
        ]
        for upset in upsets[:rounds]:
            clock.advance(hours=1)
            amend_some_stays(group, random)
            clock.advance(days=random.choice([1, 1, 3]))
            load(home, clock)
            upset()
            how = {each.name: each.how for each in home.build(clock=clock)}
            if upset is upsets[0]:
                assert {how[name] for name in ("clean.rooms", "processed.rooms", "custom.nights")} == {"changes"}

            by_changes = contents(home)
            home.build(clock=clock, full=True)
            assert differences(home, by_changes) == {}

        rooms = files.files_of(home.lake.find("processed.rooms"))
        assert {each.how for each in home.build(clock=clock)} == {"unchanged"}
        assert files.files_of(home.lake.find("processed.rooms")) == rooms
