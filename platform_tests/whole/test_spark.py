"""The same SQL on Spark, with the executors in processes of their own. These tests share one JVM."""

import shutil
from pathlib import Path

import pyspark
import pytest

from nightaudit.errors import NightauditError
from nightaudit.models.spark import Spark, session
from platform_tests.files.spellings import every_macro_on_every_spelling
from platform_tests.home import Home
from platform_tests.services import needs
from platform_tests.whole.world import contents, differences, load, small_group

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]

CLUSTER = """
[spark]
master = "local-cluster[2,1,1024]"
"driver.memory" = "2g"
"driver.extraJavaOptions" = "-XX:TieredStopAtLevel=1"
"executor.extraJavaOptions" = "-XX:TieredStopAtLevel=1"
"sql.shuffle.partitions" = 2
"sql.codegen.wholeStage" = false
"""


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    needs(shutil.which("java"), "Spark needs Java")
    folder = tmp_path_factory.mktemp("spark")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", str(Path(pyspark.__file__).parent))
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.chdir(folder)
        cluster = session(Home(folder, CLUSTER).settings)
        yield cluster
        cluster.stop()


def test_every_model_is_the_same_on_both_engines_and_no_rows_reach_the_driver(spark, tmp_path, monkeypatch):
    with small_group(tmp_path) as (home, group):
        clock, on_duckdb = group.chain.clock, home.file.read_text()
        for name in ("LON", "ATH"):
            hotel = group.chain.hotels[name]
            hotel.book(hotel.today, nights=0, rate="33.335")
            hotel.book(hotel.today, nights=3, rate="0.01", rooms=3, market=None, channel="O'Neil \\ ${x}")
            hotel.share(hotel.book(hotel.today, nights=2, rate="99.99").id, rate="0.07")
        clock.advance(days=1)
        load(home, clock)
    home.build(clock=clock)
    expected = contents(home)
    assert expected["legacy_merge.rooms"].num_rows > 0

    collected, rows = [], Spark.rows
    monkeypatch.setattr(Spark, "rows", lambda *args: collected.append(rows(*args)) or collected[-1])
    home.configure(f'engine = "spark"\n{on_duckdb}{CLUSTER}')
    home.build(clock=clock, full=True)

    assert differences(home, expected) == {}
    assert 0 < max(map(len, collected)) < 30
    assert spark.sparkContext._jsc.sc().getExecutorMemoryStatus().size() == 3


def test_spark_rebuilds_only_what_changed(spark, home):
    (models := home.path / "models").mkdir()
    rebuild = "rebuild: {by: [day], inputs: {settings.property_days: [day]}}"
    (models / "days.yml").write_text(f"slice: [property_id, month(day)]\n{rebuild}")
    (models / "days.sql").write_text("select * from {{ ref('settings.property_days') }}")
    hotel = '[[properties]]\nid = "Zü"\nsource = "opera"\ncurrency = "CHF"\nrooms = '
    common = f'engine = "spark"\n{CLUSTER}[models]\npath = "models"\n{hotel}'
    home.configure(common + "[{ rooms = 1, to = 2025-01-09 }]")
    home.build("custom.days")
    home.configure(common + "[{ rooms = 1, to = 2025-01-10 }]")

    built = home.build("custom.days")[-1]
    assert (built.how, built.rows_written) == ("changes", 31)
    assert home.rows("select property_id, sum(rooms_available) from custom.days group by 1") == [("Zü", 10)]


def test_both_engines_read_peoples_dates_and_numbers_alike(spark, home):
    sql = every_macro_on_every_spelling()
    assert sorted(Spark(lambda: spark).rows(sql), key=repr) == sorted(home.lake.engine().rows(sql), key=repr)


def test_sparks_errors_quote_no_values(spark):
    with pytest.raises(NightauditError, match="CAST_INVALID_INPUT") as raised:
        Spark(lambda: spark).rows("select cast(name as integer) from (values ('Marker')) as given(name)")
    assert "Marker" not in str(raised.value)
