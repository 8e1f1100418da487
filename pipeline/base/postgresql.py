"""Connections to PostgreSQL, made directly or through a pooler such as PgBouncer."""

import select
import time
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc

CONNECTION_DEFAULTS = {
    "connect_timeout": 5,
    "tcp_user_timeout": 30_000,
    "keepalives_idle": 30,
    "client_encoding": "utf8",
}
SERVER_SETTINGS = {
    # A frozen worker must not keep its rows locked for ever.
    "idle_in_transaction_session_timeout": "60s",
    "jit": "off",
    # A plan made while a table was small must not scan it once a fan-out has made it large.
    "enable_seqscan": "off",
}
PING_AFTER_IDLE_SECONDS = 5

# These are set by statements, because PgBouncer refuses the start-up parameter `options`, and the URL may have its own.
# A value from the URL's `options` has the source "client", and is left as it is.
_SET_FOR_SESSION = "SELECT set_config(name, %s, false) FROM pg_settings WHERE name = %s AND source <> 'client'"
_SET_FOR_TRANSACTION = "; ".join(f"SET LOCAL {name} = '{value}'" for name, value in SERVER_SETTINGS.items())
_CONNECTIONS_ALLOWED = """SELECT least(
    current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int,
    (SELECT nullif(rolconnlimit, -1) FROM pg_roles WHERE rolname = session_user),
    (SELECT nullif(datconnlimit, -1) FROM pg_database WHERE datname = current_database()))"""


def make_engine(url: URL, **options: Any) -> Engine:
    defaults = {name: value for name, value in CONNECTION_DEFAULTS.items() if name not in url.query}
    engine = create_engine(url.set(drivername="postgresql+psycopg"), connect_args=defaults, **options)
    event.listen(engine, "connect", _configure_connection)
    event.listen(engine, "checkout", _replace_if_dropped)
    return engine


def is_behind_pooler(conn: Connection) -> bool:
    return bool(conn.info.get("behind_pooler"))


def connections_allowed(conn: Connection) -> int:
    """The lowest of the server's, the role's and the database's limits, less those kept for superusers."""
    return int(conn.exec_driver_sql(_CONNECTIONS_ALLOWED).scalar_one())


def configure_transaction(conn: Connection) -> None:
    """Behind a pooler each transaction may get another server session, which other programs use too."""
    if is_behind_pooler(conn):
        conn.exec_driver_sql(_SET_FOR_TRANSACTION)


def _configure_connection(driver: Any, record: Any) -> None:
    # A pooler greets its client with a process id of its own making, since no one server process will serve it.
    (serving_process,) = driver.execute("SELECT pg_backend_pid()").fetchone()
    record.info["behind_pooler"] = serving_process != driver.info.backend_pid
    if record.info["behind_pooler"]:
        driver.prepare_threshold = None
    else:
        for name, value in SERVER_SETTINGS.items():
            driver.execute(_SET_FOR_SESSION, (value, name))
    driver.commit()
    record.info["last_use"] = time.monotonic()


def _replace_if_dropped(driver: Any, record: Any, proxy: Any) -> None:
    """Pings only a doubtful connection. SQLAlchemy's `pool_pre_ping` would add a round trip to every use.

    A server that closes a connection leaves something to read on it. A firewall that forgets an idle one does not.
    """
    last_use, record.info["last_use"] = record.info["last_use"], time.monotonic()
    socket = select.poll()
    socket.register(driver.fileno(), select.POLLIN)
    if not socket.poll(0) and time.monotonic() - last_use < PING_AFTER_IDLE_SECONDS:
        return
    try:
        driver.autocommit = True
        driver.execute("SELECT 1", prepare=False)
        driver.autocommit = False
    except driver.Error as error:
        # The pool answers this by opening a new connection for the same caller.
        raise exc.DisconnectionError(str(error)) from error
