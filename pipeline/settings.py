"""Every `ZVONEK_` setting, checked once at the start."""

import os
import secrets
import tempfile
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from templates_store.document import checked_mailbox
from templates_store.durations import parse_duration
from templates_store.errors import Refusal


class BadSetting(Refusal):
    pass


class Rate(NamedTuple):
    messages: int
    per: timedelta


def parse_rate(text: Any) -> Rate:
    if isinstance(text, Rate):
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
RateSetting = Annotated[Rate, NoDecode, BeforeValidator(parse_rate)]
Commas = BeforeValidator(_split)
Words = Annotated[list[str], NoDecode, Commas]
BaseUrl = Annotated[str, url_with("https", "http"), AfterValidator(lambda url: url.rstrip("/"))]
SmtpUrl = Annotated[SecretStr, url_with("smtp", "smtps", "smtp+plain")]

REQUIRED_BY_PROVIDER = {
    "sendgrid": ("email_from", "sendgrid_api_key"),
    "smtp": ("email_from", "smtp_url"),
}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="ZVONEK_", env_file=".env", env_ignore_empty=True, extra="ignore", hide_input_in_errors=True
    )

    data_dir: Path = Path("zvonek-data")
    database_url: Annotated[SecretStr, url_with("postgresql", "postgres", "postgresql+psycopg")] | None = None
    redis_url: Annotated[SecretStr, url_with("redis", "rediss", "unix")] | None = None
    secret_key: Annotated[SecretStr, Field(min_length=16)] | None = None
    old_secret_keys: Annotated[list[SecretStr], NoDecode, Commas] = []
    public_url: BaseUrl | None = None

    email_providers: Annotated[list[Literal["capture", "sendgrid", "smtp"]], NoDecode, Commas] = []
    sms_providers: Annotated[list[Literal["capture"]], NoDecode, Commas] = []
    push_providers: Annotated[list[Literal["capture"]], NoDecode, Commas] = []
    email_from: Annotated[str, AfterValidator(checked_mailbox)] | None = None
    sendgrid_api_key: SecretStr | None = None
    sendgrid_webhook_key: Words = []
    sendgrid_url: BaseUrl = "https://api.sendgrid.com"
    smtp_url: SmtpUrl | None = None

    send_window: int = Field(32, ge=1, le=1000)
    provider_timeout: Duration = timedelta(seconds=15)
    lease: Duration = timedelta(seconds=60)
    resend_after: Duration = timedelta(minutes=5)
    retry_delays: Annotated[list[Duration], NoDecode, Commas, Field(min_length=1)] = [
        timedelta(seconds=seconds) for seconds in (10, 60, 300, 1800, 7200, 21600)
    ]

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for channel, names in self.chosen_providers.items():
            if ("capture" in names and len(names) > 1) or len(set(names)) < len(names):
                raise ValueError(f"ZVONEK_{channel.upper()}_PROVIDERS: name each provider once, or capture alone")
        for provider in self.real_providers:
            self._require(f"the provider {provider}", "public_url", *REQUIRED_BY_PROVIDER[provider])
        if self.database_url:
            self._require("ZVONEK_DATABASE_URL, since all machines must share it", "secret_key")
        return self

    def _require(self, why: str, *names: str) -> None:
        for name in names:
            if not getattr(self, name):
                raise ValueError(f"ZVONEK_{name.upper()}: required with {why}")

    @property
    def chosen_providers(self) -> dict[str, list[str]]:
        return {"email": [*self.email_providers], "sms": [*self.sms_providers], "push": [*self.push_providers]}

    @property
    def real_providers(self) -> list[str]:
        return [name for names in self.chosen_providers.values() for name in names if name != "capture"]

    def signing_keys(self) -> list[str]:
        """Oldest first: the last one signs, and all of them verify."""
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


def load_settings(**overrides: Any) -> Settings:
    try:
        return Settings(**overrides)
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ")
        raise BadSetting(f"ZVONEK_{str(first['loc'][0]).upper()}: {problem}" if first["loc"] else problem) from None
