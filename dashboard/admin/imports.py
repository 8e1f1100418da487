from flask import request
from flask_admin import expose

from dashboard import guards
from dashboard.admin.screen import Screen
from dashboard.auth.roles import Permission


class ImportsView(Screen):
    title, slug, section, icon = "Import and export", "imports", "Audience", "upload"
    place = 80

    @expose("/")
    @guards.staff(Permission.IMPORT_LISTS)
    def index(self) -> str:
        return self.render("admin/imports.html", topic=request.args.get("topic", ""))
