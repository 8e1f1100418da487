"""The redirect from `/`, and Plotly's script."""

from importlib.util import find_spec
from pathlib import Path

from flask import Blueprint, Flask, Response, redirect, send_file, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from dashboard.web import guards
from dashboard.web.home import home_url

routes = Blueprint("assets", __name__)


def set_up(app: Flask) -> None:
    app.register_blueprint(routes)


@routes.get("/")
@guards.public("only a redirect")
def home() -> ResponseReturnValue:
    return redirect(home_url() if current_user.is_authenticated else url_for("login.form"))


@routes.get("/static/vendor/plotly.min.js")
@guards.public("a script, from the Plotly package itself")
def plotly() -> Response:
    package = find_spec("plotly")
    assert package and package.origin
    return send_file(Path(package.origin).with_name("package_data") / "plotly.min.js", max_age=86400)
