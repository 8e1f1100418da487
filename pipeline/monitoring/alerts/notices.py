"""Sends alerts to their routes. A notification is stored with the alert's change, and retried until it is accepted."""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from functools import partial

from sqlalchemy import Connection, exists, insert, select, update
from sqlalchemy.orm import aliased

from pipeline.base import clock
from pipeline.base.ids import new_id
from pipeline.base.settings import Settings
from pipeline.models.alerts import Alert, AlertNotice
from pipeline.monitoring.alerts.notifiers import ROUTES, AlertMessage, RouteFailed, alert_message, call, routes_in_use
from pipeline.monitoring.check_states import save_check_state
from pipeline.runtime.due_work import NOW, DueWork
from pipeline.runtime.service import Service
from templates_store.base.errors import NotFound
from templates_store.base.orm import row, rows

HEARTBEAT = "heartbeat"
# If the process dies while it sends, another takes the notice after this long.
CLAIMED_FOR = timedelta(minutes=2)
LONGEST_WAIT = timedelta(minutes=5)
GIVEN_UP_AFTER = timedelta(days=1)
ANY_DUE = DueWork(select(AlertNotice.id).where(AlertNotice.due_at.is_not(None), AlertNotice.due_at <= NOW))
log = logging.getLogger(__name__)


def announce(conn: Connection, settings: Settings, alert: Alert, state: str) -> None:
    now = clock.now()
    level = logging.WARNING if state == "firing" else logging.INFO
    log.log(level, "Alert %s is %s: %s", alert.kind, state, alert.summary, extra={"alert_id": alert.id})
    for name, route in routes_in_use(settings).items():
        if state in route.states:
            conn.execute(
                insert(AlertNotice).values(alert_id=alert.id, route=name, state=state, created_at=now, due_at=now)
            )


def notices_of(conn: Connection, alert_id: str) -> list[AlertNotice]:
    return rows(conn, select(AlertNotice).where(AlertNotice.alert_id == alert_id).order_by(AlertNotice.id))


def send_notices(service: Service) -> None:
    """Sends what is due. Each route has its own thread, so that one which hangs does not delay the others."""
    if not (routes := routes_in_use(service.settings)):
        return
    with service.db.autocommit() as conn:
        due = [name for name in routes if _next_due(conn, name)] if ANY_DUE(conn, clock.now()) else []
    with ThreadPoolExecutor(len(ROUTES), "alert-route") as pool:
        list(pool.map(partial(_drain, service), due))


def _next_due(conn: Connection, route: str) -> AlertNotice | None:
    """The route's next notification. Those of one alert go in order, so "resolved" never arrives before "firing"."""
    earlier = aliased(AlertNotice)
    is_behind = exists().where(
        earlier.alert_id == AlertNotice.alert_id,
        earlier.route == route,
        earlier.id < AlertNotice.id,
        earlier.due_at.is_not(None),
    )
    owed = select(AlertNotice).where(
        AlertNotice.due_at.is_not(None), AlertNotice.route == route, AlertNotice.due_at <= clock.now()
    )
    return row(conn, owed.where(~is_behind).order_by(AlertNotice.id).limit(1))


def _drain(service: Service, route: str) -> None:
    while claimed := _claim(service, route):
        notice, alert = claimed
        failure = attempt(service.settings, route, alert_message(alert, notice.state, service.public_url))
        _record(service, notice, failure)
        if failure:
            return


def _claim(service: Service, route: str) -> tuple[AlertNotice, Alert] | None:
    with service.db.write() as conn:
        if notice := _next_due(conn, route):
            untouched = update(AlertNotice).where(AlertNotice.id == notice.id, AlertNotice.attempts == notice.attempts)
            if conn.execute(untouched.values(attempts=notice.attempts + 1, due_at=clock.now() + CLAIMED_FOR)).rowcount:
                return notice, rows(conn, select(Alert).where(Alert.id == notice.alert_id))[0]
    return None


def attempt(settings: Settings, route: str, message: AlertMessage) -> RouteFailed | None:
    try:
        ROUTES[route].send(settings, message)
    except Exception as error:
        # Of an unforeseen error only the type, since its text could quote the route's secret.
        failure = error if isinstance(error, RouteFailed) else RouteFailed(type(error).__name__)
        log.warning("An alert could not leave by the %s route: %s", route, failure)
        return failure
    return None


def _record(service: Service, notice: AlertNotice, failure: RouteFailed | None) -> None:
    now, error = clock.now(), str(failure) if failure else None
    is_over = not failure or failure.for_good or now - notice.created_at > GIVEN_UP_AFTER
    wait = min(service.settings.alert_interval * 2 ** min(notice.attempts, 10), LONGEST_WAIT)
    outcome = {"due_at": None if is_over else now + wait, "sent_at": None if failure else now, "error": error}
    with service.db.write() as conn:
        conn.execute(update(AlertNotice).where(AlertNotice.id == notice.id).values(outcome))
        save_check_state(conn, f"route:{notice.route}", now, error)


def try_route(service: Service, route: str, actor: str) -> str | None:
    """Sends a test alert at once. Returns the error, if there was one."""
    if route == HEARTBEAT and service.settings.heartbeat_url:
        return ping_heartbeat(service)
    if route not in routes_in_use(service.settings):
        raise NotFound(f"The route {route!r} is not set up.")
    lines = (f"{actor} is testing this route. Nothing is wrong.",)
    message = AlertMessage(
        new_id("test"), "test", "firing", "A test alert", lines, f"{service.public_url}/admin/alerts/routes"
    )
    failure = attempt(service.settings, route, message)
    if route == "pagerduty" and not failure:
        # Or the incident would stay open.
        failure = attempt(service.settings, route, replace(message, state="resolved"))
    return _noted(service, route, failure)


def ping_heartbeat(service: Service) -> str | None:
    assert service.settings.heartbeat_url
    try:
        call(service.settings.heartbeat_url.get_secret_value())
    except RouteFailed as failure:
        return _noted(service, HEARTBEAT, failure)
    return _noted(service, HEARTBEAT, None)


def _noted(service: Service, route: str, failure: RouteFailed | None) -> str | None:
    error = str(failure) if failure else None
    with service.db.write() as conn:
        save_check_state(conn, f"route:{route}", clock.now(), error)
    return error
