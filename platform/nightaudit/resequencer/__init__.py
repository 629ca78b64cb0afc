"""Takes business events from OHIP and hands them to external systems in order, at least once.

    OHIP -> capture -> spool (files) -> queue (database) -> groups -> dispatch -> endpoint

It knows neither the OHIP client nor the lake's tables: `flows.events` supplies both.
"""
