"""Oracle's three tables and view, our state table, and the GLOBAL row."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

TIMESTAMP = sa.DateTime(timezone=True)
QUEUE = "ohip_oic_business_events_q_tab"
PENDING = "status <> 'C' and set_aside is null"
HAS_PARKED = {
    "sqlite": "julianday(q.creation_timestamp) + c.parking_time / 86400.0 <= julianday('now')",
    "postgresql": "q.creation_timestamp + c.parking_time * interval '1 second' <= now()",
}


def upgrade() -> None:
    _configuration()
    _queue()
    _log()
    _view()
    op.create_table(
        "nightaudit_system_state",
        sa.Column("external_system_id", sa.String(200), primary_key=True),
        sa.Column("lease_holder", sa.String(100)),
        sa.Column("lease_expires", TIMESTAMP),
        sa.Column("last_group_id", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("sent_through", TIMESTAMP),
        sa.Column("mail_due", TIMESTAMP),
    )


def _configuration() -> None:
    op.create_table(
        "ohip_oic_ext_sys_config_tab",
        sa.Column("err_status", sa.CHAR(1), nullable=False, server_default="N"),
        sa.Column("parking_time", sa.Integer, nullable=False, server_default="30"),
        sa.Column("logging_enabled", sa.CHAR(1), nullable=False, server_default="N"),
        sa.Column("creation_timestamp", TIMESTAMP, server_default=sa.func.current_timestamp()),
        sa.Column("update_timestamp", TIMESTAMP, server_default=sa.func.current_timestamp()),
        sa.Column("call_parent_int", sa.CHAR(1), nullable=False, server_default="Y"),
        sa.Column("external_system_id", sa.String(200), primary_key=True),
        sa.Column("max_num_records", sa.Integer, nullable=False, server_default="200"),
        sa.Column("purge_freq", sa.Integer, nullable=False, server_default="7"),
        sa.Column("err_email", sa.String(100)),
        sa.Column("ext_sys_endpoint", sa.String(3999)),
        sa.CheckConstraint("err_status in ('Y', 'N')", name="err_status_is_y_or_n"),
        sa.CheckConstraint("logging_enabled in ('Y', 'N')", name="logging_enabled_is_y_or_n"),
        sa.CheckConstraint("call_parent_int in ('Y', 'N', 'L')", name="call_parent_int_is_y_n_or_l"),
        sa.CheckConstraint("parking_time between 30 and 150", name="parking_time_is_30_to_150"),
        sa.CheckConstraint("max_num_records between 1 and 10000", name="max_num_records_is_1_to_10000"),
        sa.CheckConstraint("purge_freq between 0 and 36500", name="purge_freq_is_0_to_36500"),
    )
    op.execute("insert into ohip_oic_ext_sys_config_tab (external_system_id) values ('GLOBAL')")


def _queue() -> None:
    op.create_table(
        QUEUE,
        sa.Column("business_events_data", sa.LargeBinary, nullable=False),
        sa.Column("action_type", sa.String(200)),
        sa.Column("business_event_id", sa.String(100), nullable=False),
        sa.Column("external_system_id", sa.String(200), nullable=False),
        sa.Column("status", sa.CHAR(1), nullable=False),
        sa.Column("hotel_id", sa.String(200)),
        sa.Column("retry_cnt", sa.Integer, nullable=False, server_default="0"),
        sa.Column("error_mail_timestamp", TIMESTAMP),
        sa.Column("business_event_timestamp", TIMESTAMP, nullable=False),
        sa.Column("batch_timestamp", TIMESTAMP, nullable=False),
        sa.Column("events_seq", sa.Integer, nullable=False),
        sa.Column("creation_timestamp", TIMESTAMP, nullable=False),
        sa.Column("update_timestamp", TIMESTAMP, nullable=False),
        sa.Column("group_id", sa.BigInteger),
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("digest", sa.String(32), nullable=False, server_default=""),
        sa.Column("late", sa.CHAR(1), nullable=False, server_default="N"),
        sa.Column("set_aside", sa.String(20)),
        sa.CheckConstraint("status in ('N', 'L', 'P', 'E', 'C')", name="status_is_known"),
        sqlite_autoincrement=True,
    )
    system = "external_system_id"
    order = [system, "business_event_timestamp", "batch_timestamp", "events_seq"]
    op.create_index("events_seen", QUEUE, [system, "business_event_id", "digest"], unique=True)
    for name, columns, condition in [
        ("events_pending_in_order", order, PENDING),
        ("events_pending_by_arrival", [system, "creation_timestamp"], PENDING),
        ("events_in_open_group", order, "status in ('L', 'P', 'E') and set_aside is null"),
        ("events_unreadable", [system], "status = 'E' and set_aside = 'unreadable'"),
    ]:
        op.create_index(name, QUEUE, columns, sqlite_where=sa.text(condition), postgresql_where=sa.text(condition))


def _log() -> None:
    op.create_table(
        "ohip_oic_log_tab",
        sa.Column("group_id", sa.BigInteger),
        sa.Column("instance_id", sa.String(100)),
        sa.Column("integration_id", sa.String(100)),
        sa.Column("retry_cnt", sa.Integer),
        sa.Column("error_mail_timestamp", TIMESTAMP),
        sa.Column("log_message", sa.String(2000)),
        sa.Column("status", sa.CHAR(1)),
        sa.Column("creation_timestamp", TIMESTAMP, nullable=False),
        sa.Column("business_event_id", sa.String(100)),
        sa.Column("external_system_id", sa.String(200), nullable=False),
    )
    op.create_index("log_by_age", "ohip_oic_log_tab", ["external_system_id", "status", "creation_timestamp"])


def _view() -> None:
    op.execute(f"""
        create view ohip_oic_sort_be_vw as
        select
            q.business_event_timestamp, q.external_system_id, q.batch_timestamp, q.events_seq,
            q.status, q.retry_cnt, q.business_event_id, length(q.business_events_data) as bytes
        from {QUEUE} as q
        join ohip_oic_ext_sys_config_tab as c on c.external_system_id = q.external_system_id
        where {PENDING} and {HAS_PARKED[op.get_bind().dialect.name]}
        order by
            q.business_event_timestamp, q.batch_timestamp, q.events_seq,
            length(q.business_event_id), q.business_event_id
    """)
