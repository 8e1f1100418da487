"""The checks of `zvonek doctor`. They send no message."""

import shutil
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from pipeline.base.db import UNAVAILABLE
from pipeline.base.postgresql import connections_allowed, is_behind_pooler
from pipeline.base.settings import Settings
from pipeline.base.words import count_of
from pipeline.monitoring.alerts.kinds import KINDS
from pipeline.monitoring.alerts.notifiers import routes_in_use
from pipeline.monitoring.dns.domains import check_domain, is_surveyed, sending_domains
from pipeline.monitoring.health.status import Health
from pipeline.monitoring.probes import can_be_probed
from pipeline.providers.registry import PROVIDER_SPECS
from pipeline.runtime.labels import named
from pipeline.runtime.schema import WrongSchema, require_current
from pipeline.runtime.service import Service

LEAST_FREE_BYTES = 500 * 2**20


class Diagnosis(NamedTuple):
    level: Literal["ok", "note", "problem"]
    what: str
    fix: str = ""


def examine(service: Service, *more_checks: Callable[[Service], Iterator[Diagnosis]]) -> Iterator[Diagnosis]:
    """`more_checks` belong to higher layers. They run only if the database can be used."""
    yield from _settings(service.settings)
    yield from _redis(service)
    yield from _providers(service)
    try:
        require_current(service.db)
        yield Diagnosis("ok", "The database answers, and its schema is this release's.")
        yield from _connections(service)
        yield from _disk(service)
        yield from _pipeline(service)
        yield from _domains(service)
        for check in more_checks:
            yield from check(service)
    except WrongSchema as refusal:
        yield Diagnosis("problem", refusal.message)
    except UNAVAILABLE as error:
        cause = " ".join(str(getattr(error, "orig", error)).split())
        fix = f"Check ZVONEK_DATABASE_URL. {KINDS['database_down'].steps[0]}"
        yield Diagnosis("problem", f"The database is not answering: {cause}", fix)


def _settings(settings: Settings) -> Iterator[Diagnosis]:
    if settings.testing:
        yield Diagnosis("note", "The testing mode is on: no message is sent, and alerts go to no route.")
        return
    if not settings.real_providers:
        yield Diagnosis("note", "Messages are captured, and none is sent.", "Set ZVONEK_EMAIL_PROVIDERS.")
    elif (settings.public_url or "").startswith("http:"):
        yield Diagnosis("note", "One-click unsubscribe needs https.", "Set ZVONEK_PUBLIC_URL to an https address.")
    for spec in (PROVIDER_SPECS[name] for name in settings.real_providers):
        if spec.webhook and (fix := spec.webhook(settings).set_up_advice):
            yield Diagnosis("problem", f"No receipt from {spec.label} can be accepted, so bounces go unseen.", fix)
    if settings.allow_list:
        yield Diagnosis("note", "Only the allow-list gets messages.", "In production, unset ZVONEK_ALLOW_LIST.")
    if not routes_in_use(settings):
        fix = "Set ZVONEK_ALERT_WEBHOOK_URL, ZVONEK_ALERT_PAGERDUTY_KEY or ZVONEK_ALERT_SMTP_URL."
        yield Diagnosis("note", "Alerts show only in the dashboard and the log.", fix)
    if not settings.heartbeat_url:
        yield Diagnosis("note", "Nobody would notice if all of Zvonek stopped.", "Set ZVONEK_HEARTBEAT_URL.")


def _redis(service: Service) -> Iterator[Diagnosis]:
    if not service.settings.redis_url:
        return
    from redis import RedisError

    from pipeline.base.redis import connect

    try:
        with connect(service.settings) as redis:
            redis.ping()
        yield Diagnosis("ok", "Redis answers.")
    except RedisError as error:
        fix = "Check the server and ZVONEK_REDIS_URL. Workers poll the database meanwhile, and nothing is lost."
        yield Diagnosis("problem", f"Redis is not answering: {error}", fix)


def _providers(service: Service) -> Iterator[Diagnosis]:
    for provider in (each for providers in service.providers.values() for each in providers):
        if not can_be_probed(provider):
            continue
        result, name = provider.probe(), named(provider.name)
        if result.outcome == "accepted":
            yield Diagnosis("ok", f"{name} answers, and takes our credentials.")
            yield from (Diagnosis(*issue) for issue in provider.account_issues())
        else:
            fix = f"Check the ZVONEK_{provider.name.upper()}_… settings, the network and the provider's status page."
            yield Diagnosis("problem", f"{name} does not work: {result.detail}", fix)


def _connections(service: Service) -> Iterator[Diagnosis]:
    if service.db.embedded:
        return
    with service.db.read() as conn:
        pooled, allowed = is_behind_pooler(conn), connections_allowed(conn)
        workers = len(Health(conn, service).living_workers)
    if pooled:
        yield Diagnosis("ok", "PostgreSQL is behind a pooler such as PgBouncer, so no statement is prepared.")
        return
    settings = service.settings
    # Without Redis, the workers are threads of the web processes.
    processes = settings.web_processes + workers if settings.redis_url else max(workers, 1)
    needed = processes * settings.database_connections
    what = (
        f"Zvonek may open {needed} connections, {settings.database_connections} for each of this machine's web "
        f"processes and the running workers, and PostgreSQL allows it {allowed}."
    )
    if needed <= allowed:
        yield Diagnosis("ok", what)
    else:
        yield Diagnosis("problem", what, "Lower ZVONEK_DATABASE_CONNECTIONS, raise max_connections, or use PgBouncer.")


def _disk(service: Service) -> Iterator[Diagnosis]:
    folder = service.settings.data_dir
    if service.db.embedded and (free := shutil.disk_usage(folder).free) < LEAST_FREE_BYTES:
        fix = "Free some space, or lower ZVONEK_RETENTION."
        yield Diagnosis("problem", f"Only {free // 2**20} MB are free in {folder}.", fix)


def _pipeline(service: Service) -> list[Diagnosis]:
    with service.db.read() as conn:
        health = Health(conn, service)
        # The doctor looks the records up afresh, and names each.
        told_later = {each.id for each in health.last_round.firing if each.kind == "dns"}
        problems = [each for each in health.problems if each.alert_id not in told_later]
        diagnoses = [Diagnosis("problem", problem.what, problem.fix) for problem in problems]
        diagnoses += [Diagnosis("note", warning.what, warning.fix) for warning in health.warnings]
        if health.living_workers and not health.stall:
            diagnoses.append(
                Diagnosis("ok", f"Nothing is stalled, with {count_of(len(health.living_workers), 'worker')}.")
            )
        for pause in health.pauses:
            what = f"{pause.actor} has paused {pause.scope}."
            diagnoses.append(Diagnosis("note", what, f"`zvonek resume {pause.scope}` lets it go on."))
    return diagnoses


def _domains(service: Service) -> Iterator[Diagnosis]:
    if not is_surveyed(service.settings):
        return
    with service.db.read() as conn:
        domains = sending_domains(conn, service)
    for domain in domains:
        for record in check_domain(service.settings, domain):
            level: Literal["ok", "note", "problem"] = "ok" if record.state == "good" else "note"
            fix = f"Add: {record.to_add}" if record.to_add else ""
            yield Diagnosis(
                "problem" if record.is_wrong else level, f"{record.title} of {domain}: {record.sentence}", fix
            )
