"""Erasing people: from the raw tables and the queue, then the models, then every old file."""

from collections.abc import Callable, Collection
from datetime import timedelta

from nightaudit.clock import Clock
from nightaudit.config import Settings
from nightaudit.errors import NightauditError
from nightaudit.flows.privacy.search import Subject, by_anonymised
from nightaudit.lake import Lake, erased
from nightaudit.lake.erased import Cause, Erased, Key
from nightaudit.lake.maintenance import maintain
from nightaudit.models.runner import build

Progress = Callable[[str], None]


def erase(settings: Settings, lake: Lake, subject: Subject, cause: Cause, clock: Clock, progress: Progress) -> None:
    """Every step can be repeated, and the record stays unfinished until the last one is done."""
    with lake.turn("privacy"):
        erased.begin(lake, subject.keys, cause, clock.now())
        _finish(settings, lake, clock, progress, subject.own_emails)


def erase_anonymised(settings: Settings, lake: Lake, clock: Clock, progress: Progress) -> int:
    """Erases those whom a source has anonymised since last time, and counts them. Finishes what a kill left."""
    with lake.turn("privacy"):
        if keys := _newly_anonymised(settings, lake):
            erase(settings, lake, by_anonymised(settings, lake, keys), "anonymised", clock, progress)
        else:
            _finish(settings, lake, clock, progress)
    return len(keys)


def _newly_anonymised(settings: Settings, lake: Lake) -> set[Key]:
    keys: set[Key] = set()
    for table in erased.personal_tables():
        if "anonymised" in table.about:
            query = f"""
                select distinct 'guest' as kind, $1 as source, {erased.chain_of(settings, table)} as scope,
                    {table.about["guest"]} as identifier
                from {table.name} where ({table.about["anonymised"]}) and {table.about["guest"]} is not null
                except select {", ".join(Key._fields)} from {erased.TABLE}
            """
            keys |= erased.as_keys(lake.query(query, [table.about["source"]]))
    return keys


def _finish(settings: Settings, lake: Lake, clock: Clock, progress: Progress, emails: Collection[str] = ()) -> None:
    unfinished = erased.read_erased(lake, unfinished=True)
    if not unfinished.keys:
        return
    steps: dict[str, Callable[[], object]] = {
        "Blanking queued events": lambda: _blank_events(settings, unfinished, emails),
        "Blanking raw rows": lambda: _blank_raw_rows(settings, lake, unfinished),
        "Rebuilding the models": lambda: build(settings, lake, clock),
        "Deleting old snapshots and files": lambda: maintain(lake, clock.now(), grace=timedelta(0)),
    }
    # A queue that is down, or a broken model, is no reason to keep the details everywhere else.
    problems = []
    for doing, step in steps.items():
        progress(doing)
        try:
            step()
        except NightauditError as error:
            problems.append(str(error))
    if problems:
        remedy = "The erasure is not finished. Put that right, then run it again."
        raise NightauditError("\n".join([*problems, remedy]))
    erased.finish(lake)


def _blank_events(settings: Settings, people: Erased, emails: Collection[str]) -> None:
    if settings.events:
        from nightaudit.resequencer import erasure

        erasure.erase(settings, people.guest_ids("opera"), people.reservations("opera"), emails)


def _blank_raw_rows(settings: Settings, lake: Lake, people: Erased) -> None:
    # A load that is under way may have read the record before it changed, so each source's turn is waited for.
    for table in erased.personal_tables():
        with lake.turn(table.about["source"]):
            erased.blank(settings, lake, table, people.keys)
    # Bulk results that a crash left unread. The next sync asks for them again.
    with lake.turn("opera"):
        for path in lake.folder.glob("spool/opera/*.result"):
            path.unlink()
