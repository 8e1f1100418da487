"""The Health, Providers and Deliverability screens."""

from flask import flash, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose

from dashboard.admin.monitor.own_destination import CodeForm, destination_form, destination_noun, typed_destination
from dashboard.admin.monitor.provider_cards import ProviderCard, destinations_for, provider_cards, unused_specs
from dashboard.admin.screen import Screen
from dashboard.staff import destinations
from dashboard.staff.roles import Permission
from dashboard.web import guards, wording
from dashboard.web.context import actor, member, service
from dashboard.web.forms import Form, fields
from pipeline.authoring.editing.test_delivery import Destination
from pipeline.authoring.provider_tests import send_provider_test
from pipeline.base.settings import CAPTURE
from pipeline.monitoring.dns import domains
from pipeline.monitoring.dns.records import STATES
from pipeline.monitoring.health.status import Health
from pipeline.monitoring.probes import can_be_probed, probe_now
from pipeline.monitoring.queues import MOST_COUNTED
from pipeline.providers.protocol import Provider
from pipeline.runtime import heartbeats
from templates_store.base.errors import Invalid, NotFound

REFUSED_CALLS_SHOWN = 15
CONDITIONS = {
    "working": ("Working", "good"),
    "untried": ("Not tried yet", "quiet"),
    "failing": ("Failing", "warn"),
    "down": ("Down", "bad"),
    "denied": ("Refuses our key", "bad"),
}
RECORD_TONES = {
    "good": "good",
    "unneeded": "quiet",
    "weak": "warn",
    "missing": "bad",
    "broken": "bad",
    "unchecked": "quiet",
}


class DomainForm(Form):
    domain = fields.Text("Sending domain", required=True, longest=320, placeholder="example.com")


def _test_form_class(destinations: list[Destination]) -> type[Form]:
    """It never starts on a colleague's destination."""
    own_first = sorted(destinations, key=lambda each: each.owner != actor())
    blank = "" if own_first and own_first[0].owner == actor() else "Choose…"
    options = {each.id: each.described for each in own_first}
    return Form.with_fields({"to": fields.Select("To", options, blank, required=True)})


def _test_form(card: ProviderCard) -> Form:
    posts_to = url_for(".test_provider", channel=card.health.channel, key=card.spec.name)
    return _test_form_class(card.destinations)(posts_to)


def _provider_in_use(channel: str, name: str) -> Provider:
    for provider in service().providers.get(channel, []):
        if provider.name == name:
            return provider
    raise NotFound("This provider is not in use on this channel.")


def _destination_form(channel: str, name: str) -> type[Form]:
    if form := destination_form(service(), channel, name):
        return form
    raise NotFound("No destination for this provider can be added here.")


class HealthView(Screen):
    title, slug = "Health", "health_page"

    def __init__(self) -> None:
        super().__init__()
        # The endpoint `health` belongs to /healthz.
        self.url = "health"

    @expose("/")
    @guards.staff(Permission.OPERATE)
    def index(self) -> str:
        with service().db.read() as conn:
            health = Health(conn, service())
            refused = health.refused_calls(REFUSED_CALLS_SHOWN)
            context = {"conditions": CONDITIONS, "most_counted": MOST_COUNTED}
            return self.render("admin/health.html", health=health, refused=refused, **context)

    @expose("/workers/<worker_id>/forget", methods=["POST"])
    @guards.staff(Permission.OPERATE)
    def forget_worker(self, worker_id: str) -> ResponseReturnValue:
        with service().db.write() as conn:
            heartbeats.forget_worker(conn, worker_id, actor())
        flash("The worker is no longer expected.", "good")
        return self.go(".index")

    @expose("/providers")
    @guards.staff(Permission.OPERATE)
    def providers(self) -> str:
        with service().db.read() as conn:
            cards = provider_cards(conn, service())
        context = {"conditions": CONDITIONS, "capture": CAPTURE, "test_form": _test_form}
        return self.render("admin/providers.html", cards=cards, unused=unused_specs(service()), **context)

    @expose("/providers/<channel>/<key>/check", methods=["POST"])
    @guards.staff(Permission.OPERATE)
    def check_provider(self, channel: str, key: str) -> ResponseReturnValue:
        provider = _provider_in_use(channel, key)
        label = wording.PROVIDERS[key]
        if not can_be_probed(provider):
            raise Invalid(f"{label} cannot be checked without sending.")
        if error := probe_now(service(), channel, provider).error:
            flash(f"The check of {label} failed: {error}.", "bad")
        else:
            flash(f"{label} answers, and takes our credentials.", "good")
            for issue in provider.account_issues():
                flash(f"{issue.what} {issue.fix}", "bad" if issue.level == "problem" else "warn")
        return self.go(".providers")

    @expose("/providers/<channel>/<key>/test", methods=["POST"])
    @guards.staff(Permission.OPERATE)
    def test_provider(self, channel: str, key: str) -> ResponseReturnValue:
        provider = _provider_in_use(channel, key)
        with service().db.read() as conn:
            verified = destinations_for(conn, service(), channel, provider)
        form = _test_form_class(verified).submitted()
        send_provider_test(service(), provider, next(each for each in verified if each.id == form["to"].data), actor())
        return self.go(".providers", _anchor=f"{channel}-{key}")

    @expose("/providers/<channel>/<key>/mine")
    @guards.staff(Permission.OPERATE)
    def own_destination(self, channel: str, key: str) -> str:
        form = _destination_form(channel, key)(url_for(".send_code", channel=channel, key=key))
        with service().db.read() as conn:
            own = next((each for each in destinations.verified(conn, channel) if each.owner == actor()), None)
            awaited = destinations.awaiting_code(conn, member().staff, channel)
        context = {"channel": channel, "key": key, "noun": destination_noun(channel), "own": own, "awaited": awaited}
        code_form = CodeForm(url_for(".enter_code", channel=channel, key=key))
        return self.render("admin/own_destination.html", form=form, code_form=code_form, **context)

    @expose("/providers/<channel>/<key>/mine/send", methods=["POST"])
    @guards.staff(Permission.OPERATE)
    def send_code(self, channel: str, key: str) -> ResponseReturnValue:
        form = _destination_form(channel, key).submitted()
        destinations.send_code(service(), member().staff, typed_destination(service(), channel, actor(), form))
        return self.go(".own_destination", channel=channel, key=key)

    @expose("/providers/<channel>/<key>/mine/verify", methods=["POST"])
    @guards.staff(Permission.OPERATE)
    def enter_code(self, channel: str, key: str) -> ResponseReturnValue:
        _destination_form(channel, key)
        destinations.enter_code(service(), member().staff, channel, CodeForm.submitted().code.data)
        flash(f"Your {destination_noun(channel)} is verified, and tests can go to it.", "good")
        return self.go(".providers", _anchor=f"{channel}-{key}")

    @expose("/providers/<channel>/<key>/mine/remove", methods=["POST"])
    @guards.staff(Permission.OPERATE)
    def remove_destination(self, channel: str, key: str) -> ResponseReturnValue:
        _destination_form(channel, key)
        with service().db.write() as conn:
            destinations.remove(conn, member().staff, channel)
        return self.go(".own_destination", channel=channel, key=key)

    @expose("/deliverability")
    @guards.staff(Permission.OPERATE)
    def deliverability(self) -> str:
        with service().db.read() as conn:
            ours = domains.sending_domains(conn, service())
        form, records = DomainForm.from_query({"domain": next(iter(ours), "")}), []
        if (domain := form.domain.data) and not form.errors:
            with form.catching():
                records = domains.check_domain(service().settings, domain)
        context = {"form": form, "states": STATES, "tones": RECORD_TONES}
        return self.render("admin/deliverability.html", ours=ours, domain=domain, records=records, **context)
