"""The commands that run Zvonek. They import the web application late, so that the others start quickly."""

import logging
import signal
import socket
from functools import partial
from pathlib import Path

import click

from dashboard.cli.opening import open_service
from pipeline.base.loading import loading
from pipeline.base.logs import configure_logging
from pipeline.providers.registry import load_settings
from pipeline.runtime import schema
from pipeline.runtime.service import Service

log = logging.getLogger("zvonek")
port_option = click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@port_option
def serve(host: str, port: int) -> None:
    """Migrate and serve. Without Redis, also run the pipeline."""
    with loading():
        from dashboard.server import Server
        from pipeline.authoring.publishing.upgrading import republish_outdated

    configure_logging()
    settings = load_settings()
    _require_free(host, port)
    served = f"http://{'127.0.0.1' if host in ('0.0.0.0', '::') else host}:{port}"
    service = Service(settings.model_copy(update={"public_url": settings.public_url or served}))
    schema.migrate(service.db)
    for sentence in republish_outdated(service):
        log.warning("%s", sentence)
    server = Server(service, host, port)
    if settings.testing:
        log.warning("Testing mode: nothing is sent, and the API can move the clock and remove all people and traffic")
    elif not settings.real_providers:
        log.warning("Capturing: nothing is sent until ZVONEK_EMAIL_PROVIDERS names a provider")
    elif service.public_url.startswith("http:"):
        log.warning("ZVONEK_PUBLIC_URL is not https, which mailbox providers require for one-click unsubscribe")
    log.info("Serving on %s%s", served, "; start `zvonek worker` to send" if settings.redis_url else "")
    server.run()


@click.command()
def worker() -> None:
    """Run the pipeline: on RQ with Redis, else by polling the database. SIGTERM finishes what is in flight."""
    with loading():
        from pipeline.worker.runners.embedded import EmbeddedRunner
        from pipeline.worker.runners.rq import RqRunner

    configure_logging()
    load_settings().refuse_testing()
    service = open_service()
    runner = RqRunner(service) if service.settings.redis_url else EmbeddedRunner(service)
    endings = {signal.SIGTERM, signal.SIGINT}
    # Blocked before any thread starts, so that only this one receives them.
    signal.pthread_sigmask(signal.SIG_BLOCK, endings)
    runner.start()
    log.info("Working, %s", "on RQ" if service.settings.redis_url else "by polling the database")
    signal.sigwait(endings)
    log.info("Finishing what is in flight")
    runner.stop()


@click.command()
def migrate() -> None:
    """Upgrade the database. Safe to run twice, or twice at once."""
    from dashboard.auth.totp_secrets import encrypt_under_present_key
    from pipeline.authoring.publishing.upgrading import republish_outdated

    service = Service(load_settings())
    schema.migrate(service.db, partial(click.echo, err=True))
    encrypt_under_present_key(service)
    for sentence in republish_outdated(service):
        click.echo(sentence)
    click.echo("The database is up to date.")


@click.command()
@port_option
@click.option("--folder", default="zvonek-demo", show_default=True, type=click.Path(file_okay=False, path_type=Path))
def demo(port: int, folder: Path) -> None:
    """Serve sample data from a folder of its own. Reads no settings and sends nothing."""
    with loading():
        from dashboard.demo import run_demo

    configure_logging()
    _require_free("127.0.0.1", port)
    run_demo(folder, port)


def _require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise click.ClickException(f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port.") from None
