"""Fixtures that every area's tests use. Tests reach loopback only."""

import os
from pathlib import Path

import pytest

from platform_tests.home import Home
from platform_tests.services import needs, postgres_server, postgres_url, s3, s3_server  # noqa: F401

os.environ |= {
    "DAGSTER_DISABLE_TELEMETRY": "1",
    "SPARK_LOCAL_IP": "127.0.0.1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_DEFAULT_REGION": "us-east-1",
}
for name in ("NIGHTAUDIT_CONFIG", "DAGSTER_HOME"):
    os.environ.pop(name, None)


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    needs(folder.is_dir(), f"the reference data is not in {folder}")
    return folder
