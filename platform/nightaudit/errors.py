"""Failures that we expect. Their text names the cause and the remedy, and is shown without a traceback."""


class NightauditError(Exception):
    """Work could not be done."""

    exit_code = 1


class SettingsError(NightauditError):
    """The settings, or the way a command was called, are wrong."""

    exit_code = 2
