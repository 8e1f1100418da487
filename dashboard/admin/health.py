"""Is it working, and will mailboxes believe that the mail is ours?"""

from flask import request
from flask_admin import expose

from dashboard import guards
from dashboard.admin.screen import Screen, flashing
from dashboard.auth.roles import Permission
from dashboard.context import service
from pipeline.monitoring import domains
from pipeline.monitoring.health import Health
from pipeline.monitoring.queues import MOST_COUNTED

REFUSED_CALLS_SHOWN = 15
CIRCUITS = {"closed": ("Working", "good"), "trial": ("Trying again", "warn"), "open": ("Down", "bad")}
RECORD_TONES = {"good": "good", "weak": "warn", "missing": "bad", "broken": "bad", "unchecked": "quiet"}


class HealthView(Screen):
    title, slug, section, icon = "Health", "health_page", "Monitor", "heart-pulse"
    place = 10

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
            context = {"circuits": CIRCUITS, "most_counted": MOST_COUNTED}
            return self.render("admin/health.html", health=health, refused=refused, **context)

    @expose("/deliverability")
    @guards.staff(Permission.OPERATE)
    def deliverability(self) -> str:
        with service().db.read() as conn:
            ours = domains.sending_domains(conn, service())
        domain, records = request.args.get("domain", "").strip() or next(iter(ours), ""), []
        if domain:
            with flashing():
                records = domains.check_domain(service().settings, domain)
        context = {"states": domains.STATES, "tones": RECORD_TONES}
        return self.render("admin/deliverability.html", ours=ours, domain=domain, records=records, **context)
