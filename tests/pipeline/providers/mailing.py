"""Helpers for testing an e-mail provider without the pipeline."""

from contextlib import closing
from datetime import timedelta

from pipeline.base import clock
from pipeline.providers.protocol import OutboundMessage
from pipeline.providers.registry import PROVIDER_SPECS, AllSettings
from tests.caller import COMMON_SETTINGS


def settings_of(fake, **changes):
    return AllSettings(
        _env_file=None, **{"public_url": "http://localhost", **COMMON_SETTINGS, **fake.settings, **changes}
    )


def connected(fake, **changes):
    return closing(PROVIDER_SPECS[fake.settings["email_providers"]].connect(settings_of(fake, **changes)))


def mail(address="eva@example.com", html="<p>Hello</p>", **more):
    fields = {"subject": "Hello", "text": "Hello", "html": html}
    return OutboundMessage("msg_1", "email", address, fields, clock.now() + timedelta(hours=1), **more)


def verdict(result):
    return result.outcome, result.fault


def post(site, name, body, headers=None):
    return site.app.test_client().post(f"/webhooks/{name}", data=body, headers=headers)


def issues_of(provider):
    return [(issue.level, f"{issue.what} {issue.fix}") for issue in provider.account_issues()]
