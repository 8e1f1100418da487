"""Push to browsers through Web Push."""

from pipeline.providers.protocol import Provider
from pipeline.providers.push import push_arrival
from pipeline.providers.spec import DeviceKind, DeviceTarget, ProviderSpec
from pipeline.providers.webpush.settings import WebPushSettings
from pipeline.providers.webpush.subscriptions import Subscription, browser_of, split_endpoint
from templates_store.base.errors import Invalid


def _connect(settings: WebPushSettings) -> Provider:
    from pipeline.providers.webpush.client import WebPush

    return WebPush(settings)


def _describe(settings: WebPushSettings, subscription: Subscription) -> DeviceTarget:
    try:
        host, path = split_endpoint(subscription.endpoint, settings.push_hosts)
    except ValueError as error:
        raise Invalid.field("subscription.endpoint", str(error)) from None
    return DeviceTarget(host + path, subscription.model_dump(), f"{browser_of(host) or 'Browser'} …{path[-4:]}")


SPEC = ProviderSpec(
    name="webpush",
    label="Web Push",
    channels=("push",),
    settings=WebPushSettings,
    connect=_connect,
    required=("vapid_private_key", "vapid_subject"),
    arrival=push_arrival,
    devices=(DeviceKind("webpush", "subscription", Subscription, _describe),),
)
