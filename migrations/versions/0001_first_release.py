"""First release."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

KEY = sa.String(320).with_variant(sa.String(320, collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "alerts",
        sa.Column("id", KEY, nullable=False),
        sa.Column("kind", KEY, nullable=False),
        sa.Column("subject", KEY, nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("people", sa.BigInteger(), nullable=True),
        sa.Column("evidence", sa.Text(), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=True),
        sa.Column("fired_at", sa.DateTime(), nullable=False),
        sa.Column("well_since", sa.DateTime(), nullable=True),
        sa.Column("resolved_at", sa.DateTime(), nullable=True),
        sa.Column("acknowledged_at", sa.DateTime(), nullable=True),
        sa.Column("acknowledged_by", sa.Text(), nullable=True),
        sa.Column("snoozed_until", sa.DateTime(), nullable=True),
        sa.Column("announced", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_alerts")),
    )
    with op.batch_alter_table("alerts", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_alerts_fired_at"), ["fired_at"], unique=False)
        batch_op.create_index(
            "ix_alerts_firing",
            ["kind", "subject"],
            unique=True,
            sqlite_where=sa.text("resolved_at IS NULL"),
            postgresql_where=sa.text("resolved_at IS NULL"),
        )

    op.create_table(
        "allowances",
        sa.Column("provider", KEY, nullable=False),
        sa.Column("spent_until", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("provider", name=op.f("pk_allowances")),
    )
    op.create_table(
        "api_keys",
        sa.Column("id", KEY, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("secret_hash", KEY, nullable=False),
        sa.Column("hint", sa.Text(), nullable=False),
        sa.Column("scopes", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("revoked_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_api_keys")),
        sa.UniqueConstraint("secret_hash", name=op.f("uq_api_keys_secret_hash")),
    )
    op.create_table(
        "audit_entries",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("actor", KEY, nullable=False),
        sa.Column("action", KEY, nullable=False),
        sa.Column("subject", KEY, nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_audit_entries")),
    )
    with op.batch_alter_table("audit_entries", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_audit_entries_actor_id"), ["actor", "id"], unique=False)
        batch_op.create_index(batch_op.f("ix_audit_entries_subject_id"), ["subject", "id"], unique=False)

    op.create_table(
        "backlog_samples",
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("channel", KEY, nullable=False),
        sa.Column("template_key", KEY, nullable=False),
        sa.Column("due", sa.Integer(), nullable=False),
        sa.Column("held", sa.Integer(), nullable=False),
        sa.Column("oldest_seconds", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("at", "channel", "template_key", name=op.f("pk_backlog_samples")),
    )
    op.create_table(
        "bookmarks",
        sa.Column("name", KEY, nullable=False),
        sa.Column("place", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_bookmarks")),
    )
    op.create_table(
        "callback_tallies",
        sa.Column("provider", KEY, nullable=False),
        sa.Column("minute", sa.DateTime(), nullable=False),
        sa.Column("passed", sa.Boolean(), nullable=False),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("provider", "minute", "passed", name=op.f("pk_callback_tallies")),
    )
    op.create_table(
        "category_texts",
        sa.Column("category", KEY, nullable=False),
        sa.Column("locale", KEY, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("category", "locale", name=op.f("pk_category_texts")),
    )
    op.create_table(
        "circuits",
        sa.Column("channel", KEY, nullable=False),
        sa.Column("provider", KEY, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("opened_at", sa.DateTime(), nullable=True),
        sa.Column("probe_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("channel", "provider", name=op.f("pk_circuits")),
    )
    op.create_table(
        "daily_domain_rollups",
        sa.Column("bucket", sa.DateTime(), nullable=False),
        sa.Column("domain", KEY, nullable=False),
        sa.Column("channel", KEY, nullable=False),
        sa.Column("provider", KEY, nullable=False),
        sa.Column("measure", KEY, nullable=False),
        sa.Column("count", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint(
            "bucket", "domain", "channel", "provider", "measure", name=op.f("pk_daily_domain_rollups")
        ),
    )
    op.create_table(
        "domain_rollups",
        sa.Column("bucket", sa.DateTime(), nullable=False),
        sa.Column("domain", KEY, nullable=False),
        sa.Column("template_key", KEY, nullable=False),
        sa.Column("channel", KEY, nullable=False),
        sa.Column("provider", KEY, nullable=False),
        sa.Column("measure", KEY, nullable=False),
        sa.Column("count", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint(
            "bucket", "domain", "template_key", "channel", "provider", "measure", name=op.f("pk_domain_rollups")
        ),
    )
    op.create_table(
        "events",
        sa.Column("id", KEY, nullable=False),
        sa.Column("template_key", KEY, nullable=False),
        sa.Column("data", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("earlier_data", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("secrets_wiped_at", sa.DateTime(), nullable=True),
        sa.Column("plan", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("priority", sa.Integer(), nullable=False),
        sa.Column("topic_key", KEY, nullable=True),
        sa.Column("broadcast", sa.Boolean(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("idempotency_key", KEY, nullable=True),
        sa.Column("body_hash", sa.Text(), nullable=True),
        sa.Column("cancel_key", KEY, nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("send_at", sa.DateTime(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=True),
        sa.Column("cancelled_at", sa.DateTime(), nullable=True),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("cursor", KEY, nullable=False),
        sa.Column("audience", sa.Integer(), nullable=False),
        sa.Column("message_count", sa.Integer(), nullable=False),
        sa.Column("fanned_out_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_events")),
        sa.UniqueConstraint("idempotency_key", name=op.f("uq_events_idempotency_key")),
    )
    with op.batch_alter_table("events", schema=None) as batch_op:
        batch_op.create_index(
            "ix_events_broadcasts",
            ["id"],
            unique=False,
            sqlite_where=sa.text("broadcast"),
            postgresql_where=sa.text("broadcast"),
        )
        batch_op.create_index(
            "ix_events_cancel_key",
            ["cancel_key"],
            unique=False,
            sqlite_where=sa.text("cancel_key IS NOT NULL"),
            postgresql_where=sa.text("cancel_key IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_events_pending",
            ["priority", "due_at"],
            unique=False,
            sqlite_where=sa.text("fanned_out_at IS NULL"),
            postgresql_where=sa.text("fanned_out_at IS NULL"),
        )
        batch_op.create_index(batch_op.f("ix_events_template_key_id"), ["template_key", "id"], unique=False)
        batch_op.create_index(
            "ix_events_unwiped",
            ["template_key", "id"],
            unique=False,
            sqlite_where=sa.text("secrets_wiped_at IS NULL"),
            postgresql_where=sa.text("secrets_wiped_at IS NULL"),
        )

    op.create_table(
        "imports",
        sa.Column("id", KEY, nullable=False),
        sa.Column("job", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("owner", KEY, nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("stage", KEY, nullable=False),
        sa.Column("task_id", KEY, nullable=True),
        sa.Column("counts", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("cleared_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_imports")),
    )
    op.create_table(
        "kept_opt_outs",
        sa.Column("address_hash", KEY, nullable=False),
        sa.Column("choices", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("address_hash", name=op.f("pk_kept_opt_outs")),
    )
    op.create_table(
        "leases",
        sa.Column("name", KEY, nullable=False),
        sa.Column("until", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_leases")),
    )
    op.create_table(
        "login_attempts",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("email", KEY, nullable=False),
        sa.Column("source", KEY, nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_login_attempts")),
    )
    with op.batch_alter_table("login_attempts", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_login_attempts_at"), ["at"], unique=False)
        batch_op.create_index(batch_op.f("ix_login_attempts_email_at"), ["email", "at"], unique=False)
        batch_op.create_index(batch_op.f("ix_login_attempts_source_at"), ["source", "at"], unique=False)

    op.create_table(
        "messages",
        sa.Column("id", KEY, nullable=False),
        sa.Column("event_id", KEY, nullable=True),
        sa.Column("template_key", KEY, nullable=False),
        sa.Column("recipient_id", KEY, nullable=True),
        sa.Column("channel", KEY, nullable=False),
        sa.Column("device_id", KEY, nullable=False),
        sa.Column("copy", sa.Integer(), nullable=False),
        sa.Column("step", sa.Integer(), nullable=True),
        sa.Column("priority", sa.Integer(), nullable=False),
        sa.Column("address", sa.Text(), nullable=True),
        sa.Column("address_key", KEY, nullable=True),
        sa.Column("pinned", sa.Boolean(), nullable=False),
        sa.Column("domain", KEY, nullable=False),
        sa.Column("status", KEY, nullable=False),
        sa.Column("reason", KEY, nullable=True),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.Column("history", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("held", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("dated_at", sa.DateTime(), nullable=False),
        sa.Column("ready_at", sa.DateTime(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("retries", sa.Integer(), nullable=False),
        sa.Column("resends_left", sa.Integer(), nullable=False),
        sa.Column("lease_until", sa.DateTime(), nullable=True),
        sa.Column("replayed_at", sa.DateTime(), nullable=True),
        sa.Column("version", sa.Integer(), nullable=True),
        sa.Column("locale", sa.Text(), nullable=True),
        sa.Column("variables", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("provider", KEY, nullable=True),
        sa.Column("provider_id", sa.Text(), nullable=True),
        sa.Column("provider_key", KEY, nullable=True),
        sa.Column("segments", sa.Integer(), nullable=True),
        sa.Column("sent_at", sa.DateTime(), nullable=True),
        sa.Column("opened_at", sa.DateTime(), nullable=True),
        sa.Column("machine_opened_at", sa.DateTime(), nullable=True),
        sa.Column("clicked_at", sa.DateTime(), nullable=True),
        sa.Column("complained_at", sa.DateTime(), nullable=True),
        sa.Column("unsubscribed_at", sa.DateTime(), nullable=True),
        sa.Column("read_at", sa.DateTime(), nullable=True),
        sa.Column("digest_id", KEY, nullable=True),
        sa.Column("digest_key", KEY, nullable=True),
        sa.Column("digest", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("alone", sa.Boolean(), nullable=False),
        sa.Column("exempt", sa.Boolean(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_messages")),
        sa.UniqueConstraint("event_id", "recipient_id", "channel", "device_id", "copy", name="uq_messages_once"),
    )
    with op.batch_alter_table("messages", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_messages_address_key_dated_at"), ["address_key", "dated_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_messages_dated_at_id"), ["dated_at", "id"], unique=False)
        batch_op.create_index(
            "ix_messages_digest_id",
            ["digest_id", "id"],
            unique=False,
            sqlite_where=sa.text("digest_id IS NOT NULL"),
            postgresql_where=sa.text("digest_id IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_messages_digest_key",
            ["digest_key"],
            unique=True,
            sqlite_where=sa.text("digest_key IS NOT NULL"),
            postgresql_where=sa.text("digest_key IS NOT NULL"),
        )
        batch_op.create_index(batch_op.f("ix_messages_event_id_id"), ["event_id", "id"], unique=False)
        batch_op.create_index(
            "ix_messages_held",
            ["reason", "channel", "template_key"],
            unique=False,
            sqlite_where=sa.text("held"),
            postgresql_where=sa.text("held"),
        )
        batch_op.create_index(
            "ix_messages_provider_key",
            ["provider_key"],
            unique=False,
            sqlite_where=sa.text("provider_key IS NOT NULL"),
            postgresql_where=sa.text("provider_key IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_messages_queued",
            ["channel", "priority", "due_at"],
            unique=False,
            sqlite_where=sa.text("status = 'waiting' AND NOT held"),
            postgresql_where=sa.text("status = 'waiting' AND NOT held"),
        )
        batch_op.create_index(
            batch_op.f("ix_messages_recipient_id_dated_at"), ["recipient_id", "dated_at"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_messages_status_dated_at"), ["status", "dated_at"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_messages_template_key_dated_at"), ["template_key", "dated_at"], unique=False
        )

    op.create_table(
        "past_pauses",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("scope", KEY, nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("ended_at", sa.DateTime(), nullable=False),
        sa.Column("ended_by", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_past_pauses")),
    )
    with op.batch_alter_table("past_pauses", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_past_pauses_ended_at"), ["ended_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_past_pauses_scope"), ["scope"], unique=False)

    op.create_table(
        "pauses",
        sa.Column("scope", KEY, nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("scope", name=op.f("pk_pauses")),
    )
    op.create_table(
        "policies",
        sa.Column("name", KEY, nullable=False),
        sa.Column("value", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_policies")),
    )
    op.create_table(
        "receipts",
        sa.Column("id", KEY, nullable=False),
        sa.Column("message_id", KEY, nullable=True),
        sa.Column("provider", KEY, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("received_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_receipts")),
    )
    with op.batch_alter_table("receipts", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_receipts_message_id"), ["message_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_receipts_provider_received_at"), ["provider", "received_at"], unique=False)

    op.create_table(
        "recipients",
        sa.Column("id", KEY, nullable=False),
        sa.Column("id_key", KEY, nullable=True),
        sa.Column("handle", KEY, nullable=False),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("email_key", KEY, nullable=True),
        sa.Column("phone", sa.Text(), nullable=True),
        sa.Column("phone_key", KEY, nullable=True),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("name_key", KEY, nullable=True),
        sa.Column("surname_key", KEY, nullable=True),
        sa.Column("locale", sa.Text(), nullable=True),
        sa.Column("timezone", sa.Text(), nullable=True),
        sa.Column("attributes", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("preferences", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_recipients")),
        sa.UniqueConstraint("handle", name=op.f("uq_recipients_handle")),
    )
    with op.batch_alter_table("recipients", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_recipients_created_at_id"), ["created_at", "id"], unique=False)
        batch_op.create_index(batch_op.f("ix_recipients_email_key"), ["email_key"], unique=False)
        batch_op.create_index(
            "ix_recipients_id_key",
            ["id_key"],
            unique=False,
            sqlite_where=sa.text("id_key IS NOT NULL"),
            postgresql_where=sa.text("id_key IS NOT NULL"),
        )
        batch_op.create_index(batch_op.f("ix_recipients_name_key"), ["name_key"], unique=False)
        batch_op.create_index(batch_op.f("ix_recipients_phone_key"), ["phone_key"], unique=False)
        batch_op.create_index(
            "ix_recipients_surname_key",
            ["surname_key"],
            unique=False,
            sqlite_where=sa.text("surname_key IS NOT NULL"),
            postgresql_where=sa.text("surname_key IS NOT NULL"),
        )

    op.create_table(
        "refused_calls",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("template_key", KEY, nullable=False),
        sa.Column("error", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_refused_calls")),
    )
    with op.batch_alter_table("refused_calls", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_refused_calls_at"), ["at"], unique=False)

    op.create_table(
        "rollup_deltas",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("bucket", sa.DateTime(), nullable=False),
        sa.Column("template_key", KEY, nullable=False),
        sa.Column("channel", KEY, nullable=False),
        sa.Column("provider", KEY, nullable=False),
        sa.Column("domain", KEY, nullable=False),
        sa.Column("measure", KEY, nullable=False),
        sa.Column("count", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_rollup_deltas")),
    )
    op.create_table(
        "rollups",
        sa.Column("bucket", sa.DateTime(), nullable=False),
        sa.Column("template_key", KEY, nullable=False),
        sa.Column("channel", KEY, nullable=False),
        sa.Column("provider", KEY, nullable=False),
        sa.Column("measure", KEY, nullable=False),
        sa.Column("count", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("bucket", "template_key", "channel", "provider", "measure", name=op.f("pk_rollups")),
    )
    op.create_table(
        "shared_parts",
        sa.Column("kind", KEY, nullable=False),
        sa.Column("key", KEY, nullable=False),
        sa.Column("value", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("edited_at", sa.DateTime(), nullable=False),
        sa.Column("edited_by", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("kind", "key", name=op.f("pk_shared_parts")),
    )
    op.create_table(
        "staff",
        sa.Column("id", KEY, nullable=False),
        sa.Column("email", KEY, nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=True),
        sa.Column("roles", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("timezone", sa.Text(), nullable=True),
        sa.Column("login_token", KEY, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("last_login_at", sa.DateTime(), nullable=True),
        sa.Column("sso_subject", KEY, nullable=True),
        sa.Column("totp_secret", sa.Text(), nullable=True),
        sa.Column("totp_step", sa.Integer(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_staff")),
        sa.UniqueConstraint("email", name=op.f("uq_staff_email")),
        sa.UniqueConstraint("login_token", name=op.f("uq_staff_login_token")),
    )
    with op.batch_alter_table("staff", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_staff_sso_subject"), ["sso_subject"], unique=True)

    op.create_table(
        "suppressions",
        sa.Column("address_hash", KEY, nullable=False),
        sa.Column("address", KEY, nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("message_id", KEY, nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("lifted_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("address_hash", name=op.f("pk_suppressions")),
    )
    with op.batch_alter_table("suppressions", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_suppressions_address"), ["address"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_suppressions_created_at_address_hash"), ["created_at", "address_hash"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_suppressions_message_id"), ["message_id"], unique=False)

    op.create_table(
        "tasks",
        sa.Column("id", KEY, nullable=False),
        sa.Column("kind", KEY, nullable=False),
        sa.Column("status", KEY, nullable=False),
        sa.Column("state", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("progress", sa.BigInteger(), nullable=False),
        sa.Column("total", sa.BigInteger(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_tasks")),
    )
    with op.batch_alter_table("tasks", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_tasks_status"), ["status"], unique=False)

    op.create_table(
        "templates",
        sa.Column("key", KEY, nullable=False),
        sa.Column("draft", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("edited_at", sa.DateTime(), nullable=False),
        sa.Column("edited_by", sa.Text(), nullable=False),
        sa.Column("live_version", sa.Integer(), nullable=True),
        sa.Column("secret_fields", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("archived_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_templates")),
    )
    op.create_table(
        "topics",
        sa.Column("key", KEY, nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_topics")),
    )
    with op.batch_alter_table("topics", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_topics_created_at"), ["created_at"], unique=False)

    op.create_table(
        "watches",
        sa.Column("name", KEY, nullable=False),
        sa.Column("ran_at", sa.DateTime(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("memory", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_watches")),
    )
    op.create_table(
        "workers",
        sa.Column("id", KEY, nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("pid", sa.Integer(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("seen_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_workers")),
    )
    op.create_table(
        "addressees",
        sa.Column("event_id", KEY, nullable=False),
        sa.Column("recipient_id", KEY, nullable=False),
        sa.Column("excluded", sa.Boolean(), nullable=False),
        sa.Column("pinned", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["event_id"], ["events.id"], name=op.f("fk_addressees_event_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("event_id", "recipient_id", name=op.f("pk_addressees")),
    )
    with op.batch_alter_table("addressees", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_addressees_recipient_id"), ["recipient_id"], unique=False)

    op.create_table(
        "alert_notices",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("alert_id", KEY, nullable=False),
        sa.Column("route", KEY, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=True),
        sa.Column("sent_at", sa.DateTime(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["alert_id"], ["alerts.id"], name=op.f("fk_alert_notices_alert_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_alert_notices")),
    )
    with op.batch_alter_table("alert_notices", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_alert_notices_alert_id"), ["alert_id"], unique=False)
        batch_op.create_index(
            "ix_alert_notices_owed",
            ["route", "id"],
            unique=False,
            sqlite_where=sa.text("due_at IS NOT NULL"),
            postgresql_where=sa.text("due_at IS NOT NULL"),
        )

    op.create_table(
        "broadcasts",
        sa.Column("event_id", KEY, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("timezone", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["event_id"], ["events.id"], name=op.f("fk_broadcasts_event_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("event_id", name=op.f("pk_broadcasts")),
    )
    op.create_table(
        "devices",
        sa.Column("id", KEY, nullable=False),
        sa.Column("recipient_id", KEY, nullable=False),
        sa.Column("provider", sa.Text(), nullable=False),
        sa.Column("target", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("target_hash", KEY, nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("retired_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["recipient_id"], ["recipients.id"], name=op.f("fk_devices_recipient_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_devices")),
        sa.UniqueConstraint("target_hash", name=op.f("uq_devices_target_hash")),
    )
    with op.batch_alter_table("devices", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_devices_recipient_id"), ["recipient_id"], unique=False)

    op.create_table(
        "event_references",
        sa.Column("search_key", KEY, nullable=False),
        sa.Column("event_id", KEY, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["event_id"], ["events.id"], name=op.f("fk_event_references_event_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("search_key", "event_id", name=op.f("pk_event_references")),
    )
    with op.batch_alter_table("event_references", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_event_references_event_id"), ["event_id"], unique=False)

    op.create_table(
        "import_chunks",
        sa.Column("import_id", KEY, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("rows", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("refused", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["import_id"], ["imports.id"], name=op.f("fk_import_chunks_import_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("import_id", "number", name=op.f("pk_import_chunks")),
    )
    op.create_table(
        "inbox_items",
        sa.Column("id", KEY, nullable=False),
        sa.Column("message_id", KEY, nullable=False),
        sa.Column("recipient_id", KEY, nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("read_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["recipient_id"], ["recipients.id"], name=op.f("fk_inbox_items_recipient_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_inbox_items")),
        sa.UniqueConstraint("message_id", name=op.f("uq_inbox_items_message_id")),
    )
    with op.batch_alter_table("inbox_items", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_inbox_items_recipient_id_revision"), ["recipient_id", "revision"], unique=False
        )
        batch_op.create_index(
            "ix_inbox_items_unread",
            ["recipient_id", "revision"],
            unique=False,
            sqlite_where=sa.text("read_at IS NULL"),
            postgresql_where=sa.text("read_at IS NULL"),
        )

    op.create_table(
        "inboxes",
        sa.Column("recipient_id", KEY, nullable=False),
        sa.Column("unread", sa.Integer(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["recipient_id"], ["recipients.id"], name=op.f("fk_inboxes_recipient_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("recipient_id", name=op.f("pk_inboxes")),
    )
    op.create_table(
        "publish_requests",
        sa.Column("template_key", KEY, nullable=False),
        sa.Column("source", KEY, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("asked_at", sa.DateTime(), nullable=False),
        sa.Column("asked_by", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("declined_by", sa.Text(), nullable=True),
        sa.Column("answer", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["template_key"], ["templates.key"], name=op.f("fk_publish_requests_template_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("template_key", "source", name=op.f("pk_publish_requests")),
    )
    op.create_table(
        "recipient_changes",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("recipient_id", KEY, nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("field", sa.Text(), nullable=False),
        sa.Column("change", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("former_key", KEY, nullable=True),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("way", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["recipient_id"], ["recipients.id"], name=op.f("fk_recipient_changes_recipient_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_recipient_changes")),
    )
    with op.batch_alter_table("recipient_changes", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_recipient_changes_former_key"), ["former_key"], unique=False)
        batch_op.create_index(batch_op.f("ix_recipient_changes_recipient_id"), ["recipient_id"], unique=False)

    op.create_table(
        "refused_recipients",
        sa.Column("call_id", sa.BigInteger(), nullable=False),
        sa.Column("recipient_id", KEY, nullable=False),
        sa.ForeignKeyConstraint(
            ["call_id"], ["refused_calls.id"], name=op.f("fk_refused_recipients_call_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("call_id", "recipient_id", name=op.f("pk_refused_recipients")),
    )
    with op.batch_alter_table("refused_recipients", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_refused_recipients_recipient_id"), ["recipient_id"], unique=False)

    op.create_table(
        "topic_members",
        sa.Column("topic_key", KEY, nullable=False),
        sa.Column("recipient_id", KEY, nullable=False),
        sa.ForeignKeyConstraint(
            ["recipient_id"], ["recipients.id"], name=op.f("fk_topic_members_recipient_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["topic_key"], ["topics.key"], name=op.f("fk_topic_members_topic_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("topic_key", "recipient_id", name=op.f("pk_topic_members")),
    )
    with op.batch_alter_table("topic_members", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_topic_members_recipient_id"), ["recipient_id"], unique=False)

    op.create_table(
        "translation_sources",
        sa.Column("template_key", KEY, nullable=False),
        sa.Column("locale", KEY, nullable=False),
        sa.Column("unit", KEY, nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["template_key"], ["templates.key"], name=op.f("fk_translation_sources_template_key")),
        sa.PrimaryKeyConstraint("template_key", "locale", "unit", name=op.f("pk_translation_sources")),
    )
    op.create_table(
        "versions",
        sa.Column("template_key", KEY, nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("document", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("compiled", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("published_at", sa.DateTime(), nullable=False),
        sa.Column("published_by", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["template_key"], ["templates.key"], name=op.f("fk_versions_template_key")),
        sa.PrimaryKeyConstraint("template_key", "number", name=op.f("pk_versions")),
    )
