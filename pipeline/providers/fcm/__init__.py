"""Push to mobile apps through Firebase Cloud Messaging."""

from typing import Annotated

from pydantic import Field

from pipeline.providers.fcm.settings import FcmSettings
from pipeline.providers.protocol import Provider
from pipeline.providers.push import push_arrival
from pipeline.providers.spec import DeviceKind, DeviceTarget, ProviderSpec

Token = Annotated[str, Field(max_length=4096, pattern=r"^[!-~]+$")]


def _connect(settings: FcmSettings) -> Provider:
    from pipeline.providers.fcm.client import Fcm

    return Fcm(settings)


def _describe(settings: FcmSettings, token: str) -> DeviceTarget:
    return DeviceTarget(token, {"token": token}, f"App …{token[-4:]}")


SPEC = ProviderSpec(
    name="fcm",
    label="FCM",
    channels=("push",),
    settings=FcmSettings,
    connect=_connect,
    required=("fcm_credentials_file",),
    arrival=push_arrival,
    devices=(DeviceKind("fcm", "token", Token, _describe),),
)
