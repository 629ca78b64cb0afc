"""The queue's tables as they are now. `migrations` says how a database gets there.

The first three are Oracle's, with its column names, so that an operator's SQL carries over.
"""

from datetime import UTC, datetime

import sqlalchemy as sa

NEW, LOCKED, PROCESSING, ERROR, COMPLETED = "NLPEC"
UNREADABLE, SKIPPED = "unreadable", "skipped"
GAP = "gap"


class Timestamp(sa.TypeDecorator[datetime]):
    """SQLite keeps no zone, so times are always written in UTC and read as UTC."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


metadata = sa.MetaData()

# Oracle's guide inserts into this table by position, so it must keep exactly these columns.
systems = sa.Table(
    "ohip_oic_ext_sys_config_tab",
    metadata,
    sa.Column("err_status", sa.CHAR(1), nullable=False),
    sa.Column("parking_time", sa.Integer, nullable=False),
    sa.Column("logging_enabled", sa.CHAR(1), nullable=False),
    sa.Column("creation_timestamp", Timestamp),
    sa.Column("update_timestamp", Timestamp),
    sa.Column("call_parent_int", sa.CHAR(1), nullable=False),
    sa.Column("external_system_id", sa.String(200), primary_key=True),
    sa.Column("max_num_records", sa.Integer, nullable=False),
    sa.Column("purge_freq", sa.Integer, nullable=False),
    sa.Column("err_email", sa.String(100)),
    sa.Column("ext_sys_endpoint", sa.String(3999)),
)

events = sa.Table(
    "ohip_oic_business_events_q_tab",
    metadata,
    sa.Column("business_events_data", sa.LargeBinary, nullable=False),
    sa.Column("action_type", sa.String(200)),
    sa.Column("business_event_id", sa.String(100), nullable=False),
    sa.Column("external_system_id", sa.String(200), nullable=False),
    sa.Column("status", sa.CHAR(1), nullable=False),
    sa.Column("hotel_id", sa.String(200)),
    sa.Column("retry_cnt", sa.Integer, nullable=False),
    sa.Column("error_mail_timestamp", Timestamp),
    sa.Column("business_event_timestamp", Timestamp, nullable=False),
    sa.Column("batch_timestamp", Timestamp, nullable=False),
    sa.Column("events_seq", sa.Integer, nullable=False),
    sa.Column("creation_timestamp", Timestamp, nullable=False),
    sa.Column("update_timestamp", Timestamp, nullable=False),
    sa.Column("group_id", sa.BigInteger),
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("digest", sa.String(32), nullable=False),
    sa.Column("late", sa.CHAR(1), nullable=False),
    sa.Column("set_aside", sa.String(20)),
)

log = sa.Table(
    "ohip_oic_log_tab",
    metadata,
    sa.Column("group_id", sa.BigInteger),
    sa.Column("instance_id", sa.String(100)),
    sa.Column("integration_id", sa.String(100)),
    sa.Column("retry_cnt", sa.Integer),
    sa.Column("error_mail_timestamp", Timestamp),
    sa.Column("log_message", sa.String(2000)),
    sa.Column("status", sa.CHAR(1)),
    sa.Column("creation_timestamp", Timestamp, nullable=False),
    sa.Column("business_event_id", sa.String(100)),
    sa.Column("external_system_id", sa.String(200), nullable=False),
)

states = sa.Table(
    "nightaudit_system_state",
    metadata,
    sa.Column("external_system_id", sa.String(200), primary_key=True),
    sa.Column("lease_holder", sa.String(100)),
    sa.Column("lease_expires", Timestamp),
    sa.Column("last_group_id", sa.BigInteger, nullable=False, server_default="0"),
    sa.Column("sent_through", Timestamp),
    sa.Column("mail_due", Timestamp),
)

# Spelt out, and just as in the partial indexes: SQLite cannot match those to bound parameters.
IS_PENDING = sa.text("status <> 'C' and set_aside is null")
IS_IN_OPEN_GROUP = sa.text("status in ('L', 'P', 'E') and set_aside is null")
IS_UNREADABLE = sa.text("status = 'E' and set_aside = 'unreadable'")

# The id is text. Shorter first puts 9 before 10.
ORDER = (
    events.c.business_event_timestamp,
    events.c.batch_timestamp,
    events.c.events_seq,
    sa.func.length(events.c.business_event_id),
    events.c.business_event_id,
    events.c.id,
)
