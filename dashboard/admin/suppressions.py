from flask import flash, request
from flask.typing import ResponseReturnValue
from flask_admin import expose

from dashboard import guards
from dashboard.admin.screen import Screen, flashing
from dashboard.auth.roles import Permission
from dashboard.context import actor, member, service
from pipeline.tracking.suppressions import add_suppression, get_suppression, lift_suppression, list_suppressions
from templates_store.errors import Forbidden


class SuppressionsView(Screen):
    title, slug, section, icon = "Suppressions", "suppressions", "Support", "ban"
    place = 40

    @expose("/")
    @guards.staff(Permission.SEE_PEOPLE)
    def index(self) -> str:
        query = request.args
        with service().db.read() as conn:
            page = list_suppressions(
                conn, query.get("cursor"), reason=query.get("reason"), containing=query.get("q", "")
            )
        return self.render("admin/suppressions.html", page=page)

    @expose("/add", methods=["POST"])
    @guards.staff(Permission.HELP_PEOPLE)
    def add(self) -> ResponseReturnValue:
        with flashing(), service().db.write() as conn:
            added = add_suppression(conn, request.form["address"], "manual", request.form["note"][:1000], actor())
            flash(f"Nothing more will be sent to {added.address or 'this address'}.", "good")
        return self.go()

    @expose("/lift", methods=["POST"])
    @guards.staff(Permission.HELP_PEOPLE)
    def lift(self) -> ResponseReturnValue:
        address = request.form["address"]
        with flashing(), service().db.write() as conn:
            if get_suppression(conn, address).reason == "complaint" and not member().is_admin:
                raise Forbidden("Only an admin can lift a spam complaint.")
            lift_suppression(conn, address, request.form["note"][:1000], actor())
            flash(f"{address} can get messages again.", "good")
        return self.go()
