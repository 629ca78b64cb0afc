"""The one Dagster entry point. Loading it reads the settings, and needs no network, secret or JVM."""

from nightaudit.config import load_settings
from nightaudit.orchestration.platform import definitions

defs = definitions(load_settings())
