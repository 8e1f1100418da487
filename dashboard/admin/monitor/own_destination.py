"""The forms with which on-call verifies a phone, device or hook of their own, for the Providers screen's tests."""

from pydantic import ValidationError

from dashboard.web import wording
from dashboard.web.forms import Form, fields
from dashboard.web.forms.kept import CREDENTIAL
from pipeline.authoring.editing.test_delivery import Destination, new_destination
from pipeline.base.settings import CAPTURE
from pipeline.providers.registry import DEVICE_KINDS, DEVICE_PROVIDERS, device_kinds_on
from pipeline.recipients.devices import Registration
from pipeline.runtime.service import Service
from templates_store.base.errors import Invalid
from templates_store.documents.channels import CHANNEL_SPECS

# By the field of a registration. A browser's subscription is missing, since it cannot be typed.
_QUESTIONS = {
    "url": ("Webhook URL", "An incoming webhook to a channel that you can read. Only its host is shown again."),
    "token": ("FCM token", "Your app's developer can read it from the app on your phone."),
}


class PhoneForm(Form):
    phone = fields.Text(
        "Phone number",
        required=True,
        longest=320,
        type="tel",
        description="With its country code, such as +420 601 123 456.",
    )


class CodeForm(Form):
    code = fields.Text("Code", required=True, longest=100, inputmode="numeric", autocomplete="one-time-code")


def destination_noun(channel: str) -> str:
    spec = CHANNEL_SPECS[channel]
    return spec.device_noun if spec.address == "device" else spec.address


def destination_form(service: Service, channel: str, provider: str) -> type[Form] | None:
    """None where no destination for this provider can be typed in."""
    if provider == CAPTURE or provider not in service.settings.chosen_providers.get(channel, ()):
        return None
    if CHANNEL_SPECS[channel].address == "phone":
        return PhoneForm
    theirs = [DEVICE_KINDS[each] for each in device_kinds_on(channel) if DEVICE_PROVIDERS[each].name == provider]
    if not theirs or theirs[0].field not in _QUESTIONS:
        return None
    label, hint = _QUESTIONS[theirs[0].field]
    kind = fields.Select("Service", {each.name: wording.DEVICES[each.name] for each in theirs}, required=True)
    target = fields.Text(label, required=True, longest=4096, description=hint, autocomplete="off")
    form = Form.with_fields({"kind": kind, CREDENTIAL: target})
    form.aliases = dict.fromkeys(_QUESTIONS, CREDENTIAL)
    return form


def typed_destination(service: Service, channel: str, owner: str, form: Form) -> Destination:
    if isinstance(form, PhoneForm):
        return new_destination(service, channel, owner, form.phone.data)
    kind = DEVICE_KINDS[form["kind"].data]
    try:
        device = Registration.model_validate({"provider": kind.name, kind.field: form[CREDENTIAL].data})
    except ValidationError as error:
        raise Invalid.of(error) from None
    return new_destination(service, channel, owner, device)
