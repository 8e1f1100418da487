"""Every `ZVONEK_` setting, checked once at the start."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from pipeline.base.addresses import parse_address
from templates_store.base.durations import parse_duration
from templates_store.base.errors import UserError
from templates_store.documents.channels import PROVIDER_CHANNELS
from templates_store.documents.content import checked_mailbox


class BadSetting(UserError):
    pass


class Rate(NamedTuple):
    messages: int
    per: timedelta


def parse_rate(text: Any) -> Rate | None:
    if text is None or isinstance(text, Rate):
        return text
    count, slash, period = str(text).partition("/")
    if not slash or not count.strip().isdecimal() or not int(count):
        raise ValueError("write a rate like 100/1s")
    return Rate(int(count), _duration(period))


def _duration(text: Any) -> timedelta:
    duration = text if isinstance(text, timedelta) else parse_duration(str(text))
    if not duration:
        raise ValueError("must be longer than zero")
    return duration


def _split(text: Any) -> Any:
    return [item.strip() for item in text.split(",") if item.strip()] if isinstance(text, str) else text


def _allowed(entry: str) -> str:
    key = parse_address(f"anyone{entry}" if entry.startswith("@") else entry).key
    if key is None:
        raise ValueError(f"{entry!r} is not an address, an @domain or a phone number")
    return key.removeprefix("anyone") if entry.startswith("@") else key


def _resolver(text: str) -> str:
    if text != "off" and not re.fullmatch(r"(\[[0-9a-fA-F:]+\]|[\w.-]+)(:[0-9]{1,5})?", text):
        raise ValueError("write host:port, or off")
    return text


def _link_scheme(entry: str) -> str:
    scheme = entry.lower().rstrip(":/")
    if not re.fullmatch(r"[a-z][a-z0-9+.-]*", scheme):
        raise ValueError(f"{entry!r} is not a scheme; write one like myapp")
    if scheme in ("javascript", "vbscript", "data", "blob", "file"):
        raise ValueError(f"a link that starts with {scheme}: is never safe to follow")
    return scheme


def _host(text: str) -> str:
    if not re.fullmatch(r"(\[[0-9a-fA-F:.]+\]|[\w.-]+)(:[0-9]{1,5})?", text):
        raise ValueError("write host or host:port, without http://")
    return text.lower()


def url_with(*schemes: str) -> AfterValidator:
    def check(url: Any) -> Any:
        # The value stays out of the message, since it may hold a password.
        try:
            parts = urlsplit(url.get_secret_value() if isinstance(url, SecretStr) else url)
            fine = parts.scheme in schemes and (parts.hostname or parts.path) and parts.port != 0
        except ValueError:
            fine = False
        if not fine or (parts.scheme.startswith(("http", "smtp")) and not parts.hostname):
            raise ValueError("write a URL that starts with " + " or ".join(f"{each}://" for each in schemes))
        return url

    return AfterValidator(check)


Duration = Annotated[timedelta, BeforeValidator(_duration)]
RateSetting = Annotated[Rate | None, NoDecode, BeforeValidator(parse_rate)]
Commas = BeforeValidator(_split)
Words = Annotated[list[str], NoDecode, Commas]
BaseUrl = Annotated[str, url_with("https", "http"), AfterValidator(lambda url: url.rstrip("/"))]
SmtpUrl = Annotated[SecretStr, url_with("smtp", "smtps", "smtp+plain")]
SecretUrl = Annotated[SecretStr, url_with("https", "http")]
CAPTURE = "capture"
"""The provider that sends nothing. It is the default until a real one is chosen."""


class Settings(BaseSettings):
    """The settings that belong to no provider. `pipeline.providers.registry` adds those of the providers."""

    model_config = SettingsConfigDict(
        env_prefix="ZVONEK_",
        env_file=".env",
        env_ignore_empty=True,
        extra="ignore",
        hide_input_in_errors=True,
        # Every provider has a subclass, and only the one that joins them all is ever used to validate.
        defer_build=True,
    )

    data_dir: Path = Path("zvonek-data")
    database_url: Annotated[SecretStr, url_with("postgresql", "postgres", "postgresql+psycopg")] | None = None
    database_connections: int = Field(16, ge=8, le=1000)
    redis_url: Annotated[SecretStr, url_with("redis", "rediss", "unix")] | None = None
    secret_key: Annotated[SecretStr, Field(min_length=16)] | None = None
    old_secret_keys: Annotated[list[SecretStr], NoDecode, Commas] = []
    public_url: BaseUrl | None = None
    testing: bool = False

    email_from: Annotated[str, AfterValidator(checked_mailbox)] | None = None
    tracking: Literal["provider", "own"] = "provider"
    link_schemes: Annotated[list[Annotated[str, AfterValidator(_link_scheme)]], NoDecode, Commas] = []
    inbox_origins: Words = []
    inbox_streams: int = Field(100, ge=0, le=2000)

    allow_list: Annotated[list[Annotated[str, AfterValidator(_allowed)]], NoDecode, Commas] = []
    retention: Duration = timedelta(days=90)

    webhook_hosts: Annotated[list[Annotated[str, AfterValidator(_host)]], NoDecode, Commas] = []

    alert_webhook_url: SecretUrl | None = None
    alert_pagerduty_key: SecretStr | None = None
    alert_pagerduty_url: BaseUrl = "https://events.pagerduty.com"
    alert_smtp_url: SmtpUrl | None = None
    alert_email_to: Annotated[list[Annotated[str, AfterValidator(checked_mailbox)]], NoDecode, Commas] = []
    heartbeat_url: SecretUrl | None = None
    alert_interval: Duration = timedelta(seconds=15)
    alert_stall_after: Duration = timedelta(minutes=2)
    alert_receipts_after: Duration = timedelta(minutes=15)
    dns_resolver: Annotated[str, AfterValidator(_resolver)] | None = None
    dkim_selectors: Words = []
    log_format: Literal["auto", "json", "text"] = "auto"

    trusted_proxies: int = Field(0, ge=0, le=10)
    web_processes: int = Field(1, ge=1, le=64)
    keep_alive: Duration = timedelta(seconds=75)
    read_timeout: Duration = timedelta(seconds=10)
    oidc_issuer: BaseUrl | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    oidc_scopes: Words = ["openid", "email", "profile"]
    oidc_roles_from: Literal["provider", "zvonek"] = "provider"
    oidc_roles_claim: str = "roles"

    send_window: int = Field(32, ge=1, le=1000)
    provider_timeout: Duration = timedelta(seconds=15)
    lease: Duration = timedelta(seconds=60)
    resend_after: Duration = timedelta(minutes=5)
    retry_delays: Annotated[list[Duration], NoDecode, Commas, Field(min_length=1)] = [
        timedelta(seconds=seconds) for seconds in (10, 60, 300, 1800, 7200, 21600)
    ]

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.testing:
            self._isolate()
        for channel, names in self.chosen_providers.items():
            if (CAPTURE in names and len(names) > 1) or len(set(names)) < len(names):
                raise ValueError(f"ZVONEK_{channel.upper()}_PROVIDERS: name each provider once, or capture alone")
        if self.alert_smtp_url:
            self.require("ZVONEK_ALERT_SMTP_URL", "alert_email_to")
        if self.oidc_issuer:
            self.require("ZVONEK_OIDC_ISSUER", "oidc_client_id", "oidc_client_secret", "public_url")
        if self.database_url:
            self.require("ZVONEK_DATABASE_URL, since all machines must share it", "secret_key")
        return self

    def _isolate(self) -> None:
        """Keeps the testing mode away from real people, and in one process, since that is where its clock lives."""
        for channel, names in self.chosen_providers.items():
            if real := [name for name in names if name != CAPTURE]:
                raise ValueError(
                    f"ZVONEK_TESTING: cannot be on beside the provider {real[0]}. "
                    f"Unset ZVONEK_{channel.upper()}_PROVIDERS."
                )
        for name in ("database_url", "redis_url"):
            if getattr(self, name):
                raise ValueError(f"ZVONEK_TESTING: runs only on the embedded store. Unset ZVONEK_{name.upper()}.")
        self.alert_webhook_url = self.alert_pagerduty_key = self.alert_smtp_url = self.heartbeat_url = None

    def refuse_testing(self) -> None:
        """For a process that would do the pipeline's work beside `zvonek serve`, by a clock that nobody moves."""
        if self.testing:
            raise BadSetting("ZVONEK_TESTING: start it with `zvonek serve` alone, which then does all the work")

    def require(self, why: str, *names: str) -> None:
        for name in names:
            if not getattr(self, name):
                raise ValueError(f"ZVONEK_{name.upper()}: required with {why}")

    @property
    def chosen_providers(self) -> dict[str, list[str]]:
        return {channel: getattr(self, f"{channel}_providers", []) for channel in PROVIDER_CHANNELS}

    @property
    def rates(self) -> dict[str, Rate | None]:
        return {name: getattr(self, f"{name}_rate", None) for name in self.real_providers}

    @property
    def real_providers(self) -> list[str]:
        return [name for names in self.chosen_providers.values() for name in names if name != CAPTURE]

    def signing_keys(self) -> list[str]:
        """The secret keys, oldest first. The last one signs, and all of them verify."""
        present = self.secret_key.get_secret_value() if self.secret_key else self._generated_key()
        return [*(key.get_secret_value() for key in self.old_secret_keys), present]

    def data_file(self, name: str) -> Path:
        try:
            self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise BadSetting(f"ZVONEK_DATA_DIR: cannot use {self.data_dir}: {error.strerror}") from None
        return self.data_dir.resolve() / name

    def _generated_key(self) -> str:
        path = self.data_file("secret-key")
        if not path.exists():
            # A link appears whole or not at all, so processes that start together agree on one key.
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
                draft.write(secrets.token_urlsafe(48))
                draft.flush()
                os.fsync(draft.fileno())
                with suppress(FileExistsError):
                    os.link(draft.name, path)
        return path.read_text().strip()
