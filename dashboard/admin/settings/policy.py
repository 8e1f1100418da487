"""The Policy screen: caps with a simulation of their effect, and the limits that come from settings."""

from collections.abc import Sequence
from contextlib import suppress

from flask import flash, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose

from dashboard.admin.screen import Screen
from dashboard.staff.roles import Permission
from dashboard.web import guards, wording
from dashboard.web.context import actor, service
from dashboard.web.forms import Form, fields
from pipeline.incidents.cap_settings import CAPS_PER_CHANNEL, change_caps, simulate_caps
from pipeline.providers.registry import PROVIDER_SPECS
from pipeline.rules.caps import Cap, get_caps
from templates_store.base.durations import parse_duration
from templates_store.documents.channels import CHANNELS, Channel

ROWS = [tuple(f"{name}{number or ''}" for name in ("count", "per", "overflow")) for number in range(CAPS_PER_CHANNEL)]
OVERFLOWS = {"digest": "Goes as one digest", "wait": "Waits its turn", "skip": "Is skipped"}


class Period(fields.Text):
    def read(self, text: str) -> str:
        with suppress(ValueError):
            if parse_duration(text):
                return text
        raise ValueError("Write a number and s, m, h or d, such as 30m. It can be up to ten years.")


class ChannelCaps(Form):
    # A channel's caps are saved or refused together, since a row means something else once the one above it is gone.
    all_caps = fields.Hidden()

    @property
    def rows(self) -> list[tuple[fields.Field, ...]]:
        return [tuple(self[name] for name in names) for names in ROWS]

    @property
    def caps(self) -> list[Cap]:
        return [
            Cap(count=count.data, per=per.data, overflow=overflow.data or "digest")
            for count, per, overflow in self.rows
            if count.data
        ]

    def validate(self) -> bool:
        for count, per, _ in self.rows:
            count.required = per.required = bool(count.text.strip() or per.text.strip())
        return bool(super().validate())


CapsForm = ChannelCaps.with_fields(
    {count: fields.Number("At most", least=1, most=100_000, placeholder="Messages") for count, _, _ in ROWS}
    | {per: Period("In any", placeholder="1h or 7d") for _, per, _ in ROWS}
    | {overflow: fields.Select("The rest", OVERFLOWS, default="digest") for _, _, overflow in ROWS}
)


class PolicyView(Screen):
    title, slug = "Policy", "policy"

    @expose("/")
    @guards.staff(Permission.ADMINISTER)
    def index(self) -> str:
        settings = service().settings
        with service().db.read() as conn:
            caps = get_caps(conn)
            by_channel = {
                channel: CapsForm(url_for(".change", channel=channel), _values(caps.get(channel, [])))
                for channel in wording.CHANNELS
            }
            trials = {
                channel: simulate_caps(conn, channel, form.caps)
                for channel, form in by_channel.items()
                if form.was_sent_back and not form.notice and form.validate()
            }
        return self.render(
            "admin/policy.html",
            caps=caps,
            by_channel=by_channel,
            trials=trials,
            overflows=OVERFLOWS,
            rates={name: getattr(settings, f"{name}_rate") for name, spec in PROVIDER_SPECS.items() if spec.has_rate},
            allow_list=settings.allow_list,
        )

    @expose(f"/<any({', '.join(CHANNELS)}):channel>", methods=["POST"])
    @guards.staff(Permission.ADMINISTER)
    def change(self, channel: Channel) -> ResponseReturnValue:
        form = CapsForm.submitted()
        if not form.pressed("save"):
            return form.show_again()
        form.all_caps.data = _in_words(form.caps)
        with service().db.write() as conn:
            # An empty change locks the caps and reads them.
            caps = change_caps(conn, {}, actor()).get(channel, [])
            if form.merged({"all_caps": _in_words(caps)})["all_caps"] == form.all_caps.data:
                caps = change_caps(conn, {channel: form.caps}, actor()).get(channel, [])
        flash(f"Saved. {wording.CHANNELS[channel]} has {_in_words(caps)}.", "good")
        return self.go()


def _values(caps: Sequence[Cap]) -> dict[str, object]:
    values: dict[str, object] = {"all_caps": _in_words(caps)}
    for (count, per, overflow), cap in zip(ROWS, caps, strict=False):
        values |= {count: cap.count, per: cap.per, overflow: cap.overflow}
    return values


def _in_words(caps: Sequence[Cap]) -> str:
    endings = {"digest": "", "wait": " over which messages wait", "skip": " over which messages are skipped"}
    return " and ".join(f"a cap of {cap.count:,} in {cap.per}{endings[cap.overflow]}" for cap in caps) or "no cap"
