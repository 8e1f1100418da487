"""Finds the AWS credentials: keys that are set like our own settings, or else whatever botocore finds."""

import threading
import time

from botocore.credentials import ReadOnlyCredentials
from botocore.exceptions import BotoCoreError, ClientError, ConfigParseError, ProfileNotFound
from botocore.session import Session
from pydantic import ValidationError
from pydantic_settings import BaseSettings

from pipeline.base.settings import BadSetting, Settings
from pipeline.providers.http import NoResponse
from pipeline.providers.keys import ProviderKey
from pipeline.providers.protocol import SendResult

NO_CREDENTIALS = "No AWS credentials were found. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give it a role"
# A look-up that fails takes seconds, and the sending threads would each wait for their own, one after another.
FAILURE_KEPT_SECONDS = 5


class _Keys(BaseSettings):
    model_config = Settings.model_config | {"env_prefix": "AWS_"}

    access_key_id: ProviderKey | None = None
    secret_access_key: ProviderKey | None = None
    session_token: ProviderKey | None = None


def _keys_set() -> ReadOnlyCredentials | None:
    try:
        keys = _Keys()
    except ValidationError as error:
        first = error.errors()[0]
        raise BadSetting(f"AWS_{str(first['loc'][0]).upper()}: {first['msg'].removeprefix('Value error, ')}") from None
    key_id, secret, token = (
        each and each.get_secret_value() for each in (keys.access_key_id, keys.secret_access_key, keys.session_token)
    )
    if key_id and not secret:
        raise BadSetting("AWS_SECRET_ACCESS_KEY: required with AWS_ACCESS_KEY_ID")
    if secret and not key_id:
        raise BadSetting("AWS_ACCESS_KEY_ID: required with AWS_SECRET_ACCESS_KEY")
    return ReadOnlyCredentials(key_id, secret, token) if key_id else None


class AwsCredentials:
    def __init__(self) -> None:
        """Raises BadSetting for what is certainly wrong. A role can be found only by a network call, which waits."""
        self._keys, self._session, self._lock = _keys_set(), Session(), threading.Lock()
        self._failure, self._failure_ends = "", 0.0
        try:
            if not self._keys:
                self._session.get_scoped_config()
        except ProfileNotFound as error:
            raise BadSetting(f"AWS_PROFILE: there is no profile {error.kwargs['profile']}") from None
        except ConfigParseError as error:
            raise BadSetting(f"AWS's file {error.kwargs['path']} cannot be parsed") from None

    def current(self) -> ReadOnlyCredentials:
        """Raises NoResponse. botocore renews a role's."""
        if self._keys:
            return self._keys
        with self._lock:
            if time.monotonic() >= self._failure_ends:
                try:
                    if found := self._session.get_credentials():
                        return found.get_frozen_credentials()
                    self._failure = NO_CREDENTIALS
                except (BotoCoreError, ClientError, OSError, RuntimeError, ValueError) as error:
                    # Only the kind of error: its text may quote a credentials file or a program's output.
                    self._failure = f"Could not get AWS credentials ({type(error).__name__})"
                self._failure_ends = time.monotonic() + FAILURE_KEPT_SECONDS
            raise NoResponse(SendResult("denied", self._failure))
