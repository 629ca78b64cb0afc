"""Failures that we expect. Their text names the cause and the remedy, and is shown without a traceback."""

from collections.abc import Callable


class NightauditError(Exception):
    """Work could not be done."""

    exit_code = 1


class SettingsError(NightauditError):
    """The settings, or the way a command was called, are wrong."""

    exit_code = 2


def remedy_for(attempt: Callable[[], object], failure: type[NightauditError] = NightauditError) -> str | None:
    """What `doctor` reports of an attempt: nothing if it works."""
    try:
        attempt()
    except failure as error:
        return str(error)
    return None
