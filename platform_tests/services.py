"""Real servers for the slow tests, on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import pytest

from platform_tests.home import BIN
from platform_tests.waiting import eventually, free_port, is_listening


def needs(found, reason):
    """Skips a test whose tool is missing, except in CI, where every test must run."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def postgres_programs():
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), *filter(None, [shutil.which("initdb")])]
    return Path(found[0]).parent if found else None


@contextmanager
def running_postgres():
    """Yields a function that creates a database and returns its URL."""
    programs, port = postgres_programs(), free_port()
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            subprocess.run(
                [programs / program, *arguments], user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL
            )

        def create():
            name = f"test_{uuid4().hex}"
            run("createdb", "-h", "127.0.0.1", "-p", str(port), "-U", "postgres", name)
            return f"postgresql+psycopg2://postgres@127.0.0.1:{port}/{name}"

        run("initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "-D", "data", "-l", "log", "-w", "-o", f"-p {port} -h 127.0.0.1 -k {folder}", "start")
        try:
            yield create
        finally:
            run("pg_ctl", "-D", "data", "-m", "immediate", "stop")


@pytest.fixture(scope="session")
def postgres_server():
    needs(postgres_programs(), "PostgreSQL is not installed")
    with running_postgres() as create:
        yield create


@pytest.fixture
def postgres_url(postgres_server):
    return postgres_server()


@pytest.fixture(scope="session")
def s3_server():
    """moto, in a process of its own: DuckDB and pyarrow call it from threads that Python does not schedule."""
    port = free_port()
    command = [BIN / "moto_server", "-H", "127.0.0.1", "-p", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            eventually(lambda: is_listening(port))
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


@pytest.fixture
def s3(s3_server, monkeypatch):
    """The endpoint of S3, Glue and Secrets Manager, which every AWS client now uses."""
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3_server)
    return s3_server
