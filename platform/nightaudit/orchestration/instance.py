"""The Dagster instance that a command records its run in."""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from uuid import uuid4

import dagster as dg
import sqlalchemy as sa
from dagster._core.storage.event_log import SqliteEventLogStorage
from filelock import FileLock

from nightaudit.config import Settings

DEFAULT_INSTANCE = Path(__file__).parents[1] / "starter" / "dagster.yaml"


def dagster_home(settings: Settings) -> Path:
    """$DAGSTER_HOME, or else a folder beside the settings that follows the dagster.yaml there."""
    if os.environ.get("DAGSTER_HOME"):
        return Path(os.environ["DAGSTER_HOME"])
    folder, own = settings.home / ".dagster", settings.home / "dagster.yaml"
    folder.mkdir(mode=0o700, exist_ok=True)
    shutil.copyfile(own if own.exists() else DEFAULT_INSTANCE, draft := folder / f"{uuid4().hex}.yaml")
    draft.replace(folder / "dagster.yaml")
    return folder


@contextmanager
def open_instance(settings: Settings) -> Iterator[dg.DagsterInstance]:
    folder = dagster_home(settings)
    logging.getLogger("dagster").setLevel(logging.ERROR)
    with ExitStack() as stack:
        # Two first runs would both create the tables.
        with FileLock(folder / "start.lock"):
            instance = stack.enter_context(dg.DagsterInstance.from_config(str(folder)))
            if isinstance(instance.event_log_storage, SqliteEventLogStorage):
                _keep_connections(instance.event_log_storage, stack)
            instance.get_runs(limit=1)
        yield instance


def _keep_connections(storage: SqliteEventLogStorage, stack: ExitStack) -> None:
    """Dagster connects and compiles its SQL anew for every event, which would take a fifth of a sync."""
    connect = storage._connect

    @cache
    def engine(shard: str) -> sa.Engine:
        with connect(shard):
            kept = sa.create_engine(storage.conn_string_for_shard(shard), connect_args={"timeout": 60})
        sa.event.listen(kept, "connect", lambda connection, _: connection.execute("pragma synchronous = normal"))
        stack.callback(kept.dispose)
        return kept

    storage._connect = lambda shard: engine(shard).begin()  # type: ignore[method-assign]
