"""The deployments of docs/production.md, set up with settings alone."""

import json
import re
from pathlib import Path

import boto3
import dagster as dg
import polars
import pytest
from pyiceberg.catalog import load_catalog

from nightaudit.clock import Clock
from nightaudit.lake import files
from platform_tests.whole.world import SMALL_HOTELS, small_group

pytestmark = pytest.mark.slow

GUIDE = (Path(__file__).parents[2] / "docs/production.md").read_text(encoding="utf-8")
LON = SMALL_HOTELS[0]


def revenue_in_the_books(group):
    hotel = group.chain.hotels["LON"]
    live = [each for each in hotel.bookings.values() if each.is_live]
    return sum(night.rate for each in live for night in each.nights if night.day < hotel.today)


def sync_and_read_back(home, group, **catalog):
    synced = home.run("sync")
    assert synced.returncode == 0, synced.stderr
    table = load_catalog("nightaudit", **catalog).load_table("reports.daily_performance")
    by_pyiceberg = sum(table.scan("property_id = 'LON'").to_arrow()["room_revenue"].to_pylist())
    assert by_pyiceberg == revenue_in_the_books(group) > 0
    return table


def test_the_lake_on_s3_with_glue_and_a_secret_from_secrets_manager(tmp_path, s3):
    boto3.client("s3").create_bucket(Bucket="glue-lake")
    more = '[lake]\ngrace_hours = 0\n[lake.catalog]\ntype = "glue"\nwarehouse = "s3://glue-lake/warehouse"\n'
    with small_group(tmp_path, Clock(), days=5, more=more, hotels=[LON]) as (home, group):
        secret = group.ohip.credentials.client_secret
        boto3.client("secretsmanager").create_secret(Name="ohip", SecretString=json.dumps({"secret": secret}))
        home.configure(home.file.read_text().replace(secret, "aws-secrets:ohip#secret"))
        assert home.run("doctor").returncode == 0
        sync_and_read_back(home, group, type="glue", **{"s3.region": "us-east-1", "s3.endpoint": s3})

    home.build("clean.reservations", full=True)
    assert home.run("maintain").returncode == 0
    listed = boto3.client("s3").list_objects_v2(Bucket="glue-lake", Prefix="warehouse/clean.db/reservations/data/")
    stored = [f"s3://glue-lake/{each['Key']}" for each in listed["Contents"]]
    assert [key for key in stored if not key.endswith("/")] == files.paths(
        files.files_of(home.lake.find("clean.reservations"))
    )
    assert not list(tmp_path.rglob("*.parquet"))


def test_the_catalog_and_dagsters_storage_in_postgresql(tmp_path, postgres_server, monkeypatch):
    catalog = postgres_server()
    monkeypatch.setenv("CATALOG", catalog)
    monkeypatch.setenv("DAGSTER_DATABASE", postgres_server())
    monkeypatch.setenv("DAGSTER_HOME", str(tmp_path))
    (tmp_path / "dagster.yaml").write_text(re.search(r"```yaml\n(.*?)```", GUIDE, re.DOTALL)[1])
    with small_group(tmp_path, Clock(), days=5, more='[lake.catalog]\nuri = "env:CATALOG"', hotels=[LON]) as world:
        table = sync_and_read_back(*world, uri=catalog)
        assert polars.scan_iceberg(table).collect()["room_revenue"].sum() == revenue_in_the_books(world[1])

    with dg.DagsterInstance.get() as instance:
        assert [run.is_success for run in instance.get_runs()] == [True]
    assert not list(tmp_path.rglob("*.db"))
